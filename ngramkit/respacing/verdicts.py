"""The features that a second look at a gap has: what the first made of it, and of the line's other gaps."""

import math
from typing import Any

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.native.jit import helper
from ngramkit.respacing.features import LONG_LINE, MANY, NAMES, VERDICT_KINDS, Line, words_in

DOUBT = records(
    character=np.int32,  # The one after the gap,
    byte=np.int32,  # and its first byte.
    damage=np.int32,  # A bit for each kind that the gap shows.
    kind=np.int32,  # Its place in VERDICT_KINDS.
    verdict=np.float64,  # The first network's log odds that it is wrong,
    probability=np.float64,  # and that as a probability.
    final=np.float64,  # The log odds after that.
    is_open=np.bool_,  # Whether it gets a second look.
)
KINDS, FIRST_SUM = len(VERDICT_KINDS), NAMES.index("lost_by_verdicts")
FIRST_VERDICT = NAMES.index("verdict")
NEAR, SUREST = 6, 12.0  # Characters; log odds.
SURELY_RIGHT, SURELY_WRONG = -6.0, 9.0


@helper
def record_verdict(doubt: Any, gap: Any, log_odds: float, sums: Array) -> None:
    doubt.verdict = min(max(log_odds, -SUREST), SUREST)
    doubt.probability = 1 / (1 + math.exp(-doubt.verdict))
    doubt.is_open = SURELY_RIGHT < log_odds < SURELY_WRONG
    doubt.kind = int(gap.is_spaced) + (0 if gap.is_between_letters else 2)
    sums[doubt.kind] += doubt.probability


@helper
def describe_verdicts(line: Line, doubts: Array, first: int, stop: int, k: int, out: Any) -> None:
    """Doubt `k` is among the line's, from `first` to `stop`."""
    own = doubts[k]
    out.verdict, out.surest_other = own.verdict, -SUREST
    for other in range(max(first, k - LONG_LINE // NEAR), min(stop, k + LONG_LINE // NEAR)):
        away, probability = doubts[other].character - own.character, doubts[other].probability
        if away:
            out.surest_other = max(out.surest_other, doubts[other].verdict)
        if 0 < abs(away) <= NEAR:
            removes = line.characters[doubts[other].character].is_spaced
            weight = probability / math.sqrt(abs(away))
            out.added_before += weight * (away < 0 and not removes)
            out.removed_before += weight * (away < 0 and removes)
            out.added_after += weight * (away > 0 and not removes)
            out.removed_after += weight * (away > 0 and removes)


@helper
def describe_sums(line: Line, own: Any, sums: Array, matrix: Array, row: int) -> None:
    words, share = words_in(line)
    for kind in range(KINDS):
        others = share * max(sums[kind] - own.probability * (own.kind == kind), 0.0)
        matrix[row, FIRST_SUM + kind] = math.sqrt(min(others, MANY))
        matrix[row, FIRST_SUM + KINDS + kind] = math.sqrt(others / words)
