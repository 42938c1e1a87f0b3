"""Step three: each candidate's score. It is a natural logarithm of odds, against the word's being none of them."""

from typing import NamedTuple

from ngramkit.arrays import Array
from ngramkit.native.jit import helper
from ngramkit.network import Activations, Network, score_row, share_row
from ngramkit.spelling.features import SHARED


class Weights(NamedTuple):
    """`tune` learns the first two. The odds are the same for every model."""

    network: Network
    company: Array
    odds_for_right_word: float


@helper
def score_candidates(
    network: Network, work: Activations, features: Array, row: int, candidates: Array, count: int
) -> None:
    """Fill in each `score`. The candidates' features start at `row`, which also has those that they share."""
    share_row(network, work, features, row, SHARED)
    for k in range(count):
        candidates[k].score = score_row(network, work, features, row + k, SHARED)
