"""Which tokens of a text the speller may change: plain words in prose, and nothing that is an address or a code."""

import numpy as np

from ngramkit.arrays import Array, read_only
from ngramkit.language.scoring import Tokens
from ngramkit.native.jit import helper, kernel
from ngramkit.spelling.edits import LONGEST_WORD
from ngramkit.strings import Strings, decode
from ngramkit.tokens.characters import DIGIT, LETTER
from ngramkit.tokens.folding import LOWER, UPPER, Characters, characters

# How a token is written.
GUARDED, SMALL, OPENING, NAME, SHOUTED = range(5)  # An OPENING capital starts a sentence; a NAME's does not.

# A run of text with no space is an address, a path, a formula or code if it has one of these, a digit,
# or a dot or colon with a letter after it.
CODE_SIGNS = np.isin(np.arange(128), list(b"@/\\_=#<>{}`$%&+|~^*"))
DOT, COLON, BLANK, HYPHEN = b".: -"


def styles_of(texts: Strings, tokens: Tokens) -> Array:
    styles = np.zeros(len(tokens.ids), np.uint8)
    _find_styles(read_only(texts.data), texts.offsets, tokens, characters(), CODE_SIGNS, styles)
    return styles


@kernel(microseconds=3, per_item_of="text")
def _find_styles(text: Array, offsets: Array, tokens: Tokens, tables: Characters, signs: Array, styles: Array) -> None:
    starts, ends = tokens.spans
    for i in range(len(offsets) - 1):
        first, stop = tokens.offsets[i], tokens.offsets[i + 1]
        run_end, is_code, small_words, opens = 0, False, 0, True
        for token in range(first, stop):
            start, end = starts[token] - i, ends[token] - i  # Each earlier text has gained a line end.
            if start < end and start >= run_end:
                run_end, is_code = _read_run(text, start, max(offsets[i], run_end), offsets[i + 1], tables, signs)
            style = _style(text, start, end, tables) if start < end else GUARDED
            small_words += style == SMALL
            styles[token] = GUARDED if is_code else NAME if style == OPENING and not opens else style
            opens = start == end
        for token in range(first, stop if small_words or stop - first < 3 else first):
            if styles[token] == SHOUTED:  # Alone or among small letters, it is an acronym.
                styles[token] = GUARDED


@helper
def _read_run(text: Array, at: int, first: int, stop: int, tables: Characters, signs: Array) -> tuple[int, bool]:
    """The end of the run of text around `at`, and whether it is code."""
    while at > first and text[at - 1] > BLANK:
        at -= 1
    is_code, previous = at + 1 < stop and text[at] == HYPHEN and text[at + 1] == HYPHEN, 0
    while at < stop and text[at] > BLANK:
        point, width = decode(text, at)
        kind = tables.kinds[point]
        is_code |= signs[min(point, 127)] or kind == DIGIT or (kind == LETTER and previous in (DOT, COLON))
        at, previous = at + width, point
    return at, is_code


@helper
def _style(text: Array, start: int, end: int, tables: Characters) -> int:
    at, capitals, smalls, letters = start, 0, 0, 0
    while at < end:
        point, width = decode(text, at)
        if tables.kinds[point] == LETTER:
            capitals += tables.shapes[point] == UPPER
            smalls += tables.shapes[point] == LOWER
            letters += 1
        at += width
    if not 0 < letters <= LONGEST_WORD:
        return GUARDED
    if not capitals:
        return SMALL
    if capitals == 1 and tables.shapes[decode(text, start)[0]] == UPPER:
        return OPENING
    return GUARDED if smalls else SHOUTED
