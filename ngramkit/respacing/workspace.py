"""What the kernel in `mending` reads, and what it writes."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.network import Activations, Network
from ngramkit.respacing import windows
from ngramkit.respacing.characters import CHARACTER, MARGIN
from ngramkit.respacing.features import DAMAGE_KINDS, NAMES, views_of
from ngramkit.respacing.pieces import READING
from ngramkit.respacing.verdicts import DOUBT, KINDS
from ngramkit.segmentation import search
from ngramkit.segmentation.search import Tables


class Knowledge(NamedTuple):
    """All that the kernel reads. It is shared between threads."""

    tables: Tables
    tail: float
    joins_compounds: bool
    kinds: Array
    windows: Array
    first_look: Network
    second_look: Network


class Workspace(NamedTuple):
    """All that the kernel writes."""

    search: search.Workspace
    characters: Array
    readings: Array
    slots: Array
    damage: Array  # How many gaps of the line show each kind,
    sums: Array  # and how many are wrong by the first look.
    doubts: Array  # Those of one line; or if it `keeps_doubts`, of all.
    features: Array  # A row for each of those.
    as_cut: Array  # These three are the same memory.
    as_typed: Array
    feature_matrix: Array
    keeps_doubts: bool
    activations: Activations
    output: Array
    counts: Array  # Of the doubts that are kept.

    @classmethod
    def sized(cls, longest: int, total: int, doubts: int, density: int, keeps_doubts: bool) -> "Workspace":
        """Room for `total` bytes, in lines of up to `longest`."""
        matrix, searching = np.empty((doubts + 1, len(NAMES))), search.Workspace.sized(longest, density)
        features, as_cut, as_typed = views_of(matrix)
        return cls(
            search=searching,
            characters=np.empty(longest + 2 * MARGIN, CHARACTER),
            readings=np.empty(len(searching.row), READING),
            slots=np.empty(windows.COUNT, np.int64),
            damage=np.empty(DAMAGE_KINDS, np.int64),
            sums=np.empty(KINDS),
            doubts=np.empty(doubts, DOUBT),
            features=features,
            as_cut=as_cut,
            as_typed=as_typed,
            feature_matrix=matrix,
            keeps_doubts=keeps_doubts,
            activations=Activations.sized(len(NAMES)),
            output=np.empty(2 * total, np.uint8),
            counts=np.zeros(1, np.int64),
        )
