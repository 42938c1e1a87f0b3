"""The best few segmentations of each text, with their offsets and probabilities."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, offsets_of, ranges, read_only
from ngramkit.batches import grouped
from ngramkit.errors import check_top
from ngramkit.language.codes import Codes
from ngramkit.segmentation.ranking import Ranked, Tails, find_best_few
from ngramkit.segmentation.search import FULL, Found, Tables, growing_workspaces
from ngramkit.strings import Strings, character_offsets, gather

FEWEST_RANKED = 8  # Probabilities are shares of at least this many, so asking for fewer changes none.
BEAM, BEAM_GROWTH = 4.0, 2.0  # Wider than usual, and more so for more answers: here the runners-up matter.


class Segmentation(NamedTuple):
    words: list[str]
    offsets: list[tuple[int, int]]  # Of each word, in characters.
    score: float  # The log10 probability, with the evidence of case.
    probability: float  # Its share among the best segmentations.


class Alternatives(NamedTuple):
    """The answers to some texts, as columns. They are in the order of the texts, and then best first."""

    texts: Strings
    owners: Array  # Each one's text.
    found: Found
    scores: Array
    probabilities: Array

    def take(self, rows: Array) -> "Alternatives":
        starts, ends, offsets = self.found
        sizes = offsets[rows + 1] - offsets[rows]
        words = ranges(offsets[rows], sizes)
        found = Found(starts[words], ends[words], offsets_of(sizes))
        return Alternatives(self.texts, self.owners[rows], found, self.scores[rows], self.probabilities[rows])

    def spans(self) -> Array:
        """A row for each word: its start and its end, in characters of its text."""
        starts, ends, offsets = self.found
        origins = np.repeat(self.texts.offsets[self.owners], np.diff(offsets))
        in_characters = character_offsets(self.texts.data)
        spans: Array = in_characters[np.column_stack([starts, ends])] - in_characters[origins, None]
        return spans

    def by_text(self) -> Array:
        """Where each text's answers start, and where the last ones end."""
        return np.searchsorted(self.owners, np.arange(self.texts.size + 1))

    def to_lists(self) -> list[list[Segmentation]]:
        starts, ends, offsets = self.found
        words = grouped(gather(self.texts.data, starts, ends).to_list(), offsets)
        spans = grouped([(start, end) for start, end in self.spans().tolist()], offsets)
        answers = map(Segmentation, words, spans, self.scores.tolist(), self.probabilities.tolist())
        return grouped(list(answers), self.by_text())


def best_segmentations(tables: Tables, codes: Codes, top: int, texts: Strings) -> Alternatives:
    check_top(top)
    ranked = rank(tables, max(top, FEWEST_RANKED), texts)
    owners = np.repeat(np.arange(texts.size), np.diff(ranked.offsets))
    scores, sharpness = ranked.scores[: len(owners)], tables.weights["sharpness"][ranked.styles[owners]]
    shares = 10 ** (sharpness * (scores - scores[ranked.offsets[owners]]))
    found = ranked.answers._replace(offsets=ranked.answers.offsets[: len(owners) + 1])
    answers = Alternatives(texts, owners, found, scores, shares / np.bincount(owners, shares)[owners])
    if codes.are_possible:
        answers = _with_codes(answers, codes)
    places = np.arange(len(answers.owners)) - answers.by_text()[answers.owners]
    return answers.take(np.flatnonzero(places < top))


def rank(tables: Tables, wanted: int, texts: Strings) -> Ranked:
    beam = max(BEAM + BEAM_GROWTH * wanted**0.5, tables.beam)
    workspaces, ranked = growing_workspaces(texts), Ranked.sized(texts, wanted)
    for workspace in workspaces:
        space = tables, workspace, Tails.sized(workspace)
        if find_best_few(read_only(texts.data), texts.offsets, wanted, beam, space, ranked) != FULL:
            break
    return ranked


def _with_codes(answers: Alternatives, codes: Codes) -> Alternatives:
    """Answers that differ only inside a code become one."""
    starts, ends, offsets = answers.found
    found = Found(*codes.joined_in(answers.texts, starts[: offsets[-1]], ends[: offsets[-1]], offsets))
    cuts = (found.starts[first:stop].tobytes() for first, stop in pairwise(found.offsets.tolist()))
    firsts: dict[tuple[int, bytes], int] = {}
    twins = [firsts.setdefault(key, row) for row, key in enumerate(zip(answers.owners.tolist(), cuts, strict=True))]
    probabilities = np.bincount(np.array(twins, np.int64), answers.probabilities)
    return answers._replace(found=found, probabilities=probabilities).take(np.array([*firsts.values()], np.int64))
