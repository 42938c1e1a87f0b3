"""Step four: from scores to probabilities, and to the candidate that is chosen."""

import math
from typing import Any

from ngramkit.arrays import Array
from ngramkit.language.bigrams import IMPOSSIBLE
from ngramkit.native.jit import helper
from ngramkit.spelling.candidates import EDIT
from ngramkit.spelling.suspects import Noise
from ngramkit.spelling.tables import FORBIDDEN

TIE_BREAK = 1e-6


@helper
def choose(word: Any, noise: Noise, odds_for_right_word: float, candidates: Array, count: int) -> int:
    """Turn each `score` into a probability, and return the best. The first candidate is the word as typed.

    In a text that shows at most one slip, to replace a right word changes the meaning unawares, and so takes odds.
    """
    none_of_them, best = 0.0, 0
    must_stay = word.is_guarded or (word.is_right and noise.words == 1)
    if word.entry <= FORBIDDEN and count > 1:
        none_of_them = candidates[0].score = IMPOSSIBLE
    for k in range(1, count):
        is_barred = must_stay or (candidates[k].is_extra and candidates[best].score > IMPOSSIBLE)
        if candidates[k].score > candidates[best].score and not is_barred:
            best = k
    top = candidates[best].score
    shift = max(top, none_of_them)  # So that no power overflows.
    total = math.exp(none_of_them - shift)
    for k in range(count):
        score = top if k == best else min(candidates[k].score, top - TIE_BREAK)
        candidates[k].score = math.exp(score - shift)
        total += candidates[k].score
    for k in range(count):
        candidates[k].score /= total
    is_risky = word.is_right and noise.slips <= 1 and candidates[best].kind == EDIT
    return 0 if is_risky and candidates[best].score < odds_for_right_word * candidates[0].score else best


@helper
def likeliest(candidates: Array, count: int) -> int:
    best = 0
    for k in range(1, count):
        if candidates[k].score > candidates[best].score:
            best = k
    return best
