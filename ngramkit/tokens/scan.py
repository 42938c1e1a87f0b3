"""Find the tokens of UTF-8 text, as `definition` describes them, at a few cycles a byte."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only
from ngramkit.native.jit import helper, kernel
from ngramkit.strings import Strings, decode
from ngramkit.tokens.characters import APOSTROPHE, BREAK, COMMA, DIGIT, GAP, LETTER, MARK, STOP, character_kinds


class Spans(NamedTuple):
    """Byte ranges. An empty one is the end of a sentence."""

    starts: Array
    ends: Array

    @classmethod
    def of(cls, strings: Strings) -> "Spans":
        return cls(strings.offsets[:-1], strings.offsets[1:])


def scan(text: Array, mid_sentence: bool = False, kinds: Array | None = None) -> Spans:
    """Each token of `text`, and the end of each sentence that has one."""
    starts, ends = np.empty((2, len(text) + 2), np.int32)
    roles = np.empty(len(text) + 2, np.uint8)
    kinds = character_kinds() if kinds is None else kinds
    count = _find_tokens(text, 0, len(text), kinds, mid_sentence, roles, Spans(starts, ends))
    return Spans(starts[:count], ends[:count])


def are_tokens(words: Strings) -> Array:
    """Whether each string is exactly one token."""
    starts = words.offsets - words.offsets[0] + np.arange(len(words.offsets))
    spans = scan(read_only(words.to_lines()))
    ends = np.full(starts[-1] + 1, -1)
    ends[spans.starts] = spans.ends
    whole: Array = (ends[starts[:-1]] == starts[1:] - 1) & (np.diff(starts) > 1)
    return whole


@helper
def find_tokens(text: Array, at: int, stop: int, kinds: Array, mid_sentence: bool, roles: Array, spans: Spans) -> int:
    """Fill `spans` for `text[at:stop]`, and return how many there are."""
    # Both loops write an entry at every step and keep it by adding a truth value to the count.
    # A branch there would be mispredicted about once a word.
    runs, previous = 0, GAP
    while at < stop:
        point, width = decode(text, at)
        role = kinds[point]
        if role > DIGIT:
            role = role_at(text, at + width, stop, kinds, role, previous)
        spans.starts[runs], roles[runs] = at, role
        runs += role != previous
        previous = role
        at += width
    spans.starts[runs] = at

    count = 0
    for run in range(runs):
        start, end, is_token = spans.starts[run], spans.starts[run + 1], roles[run] >= LETTER
        spans.starts[count] = start
        spans.ends[count] = end if is_token else start
        ends_sentence = mid_sentence & (roles[run] == BREAK)
        count += is_token | ends_sentence
        mid_sentence = is_token | (mid_sentence != ends_sentence)
    return count


_find_tokens = kernel(microseconds=0.5, per_item_of="text")(find_tokens)


@helper
def role_at(text: Array, after: int, end: int, kinds: Array, kind: int, previous: int) -> int:
    """Whether the mark or punctuation before byte `after` acts as a letter, a digit, a gap or a break."""
    following = kinds[decode(text, after)[0]] if after < end else GAP
    if kind == MARK:
        return LETTER if previous == LETTER else GAP
    if kind == APOSTROPHE:
        return LETTER if previous == LETTER and following == LETTER else GAP
    if kind != STOP and previous == DIGIT and following == DIGIT:
        return DIGIT
    word_follows = LETTER <= following <= DIGIT
    return GAP if kind == COMMA or word_follows else BREAK
