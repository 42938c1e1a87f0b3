"""What a model of pairs in small letters cannot tell of a word: its usual case, and the kind of company that it keeps.

`near` often stands between two names, and `her` hardly ever does. `Japan` has a capital in mid-sentence, and `were`
has none. `tune` counts this in its text.
"""

from typing import Any

import numpy as np

from ngramkit.arrays import Array
from ngramkit.native.jit import helper
from ngramkit.spelling.words import PUNCTUATION, SENTENCE_END, SMALL

PLACES = "before", "itself", "after"
BEFORE, ITSELF, AFTER = range(len(PLACES))
KINDS = "other", "name", "code", "punctuation"  # Of what stands in a place.
OTHER, NAME, CODE, SIGN = range(len(KINDS))
COMMON_WORDS = 20_000


def no_company() -> Array:
    """By id, place and kind: how much likelier that kind is there than usual, in log10. Later ids share the last."""
    return np.zeros((COMMON_WORDS + 1, len(PLACES), len(KINDS)), np.float32)


@helper
def lift(company: Array, word: int, place: int, kind: int) -> float:
    log_ratio: float = company[min(word, COMMON_WORDS), place, kind]
    return log_ratio


@helper
def kind_of(word: Any) -> int:
    if word.is_code:
        return CODE
    return NAME if word.case != SMALL and word.gap < SENTENCE_END else OTHER


@helper
def kind_before(words: Array, i: int) -> int:
    return _kind_across(words[i].gap, words[max(i - 1, 0)])


@helper
def kind_after(words: Array, i: int) -> int:
    return _kind_across(words[i + 1].gap, words[i + 1])


@helper
def _kind_across(gap: int, neighbour: Any) -> int:
    if gap >= SENTENCE_END:
        return OTHER
    return SIGN if gap == PUNCTUATION else kind_of(neighbour)
