"""Read a text into letters, and price a cut before each one by what was typed there."""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import IMPOSSIBLE
from ngramkit.native.jit import helper
from ngramkit.segmentation.evidence import (
    CASE_COUNT,
    IN_CAPITALS,
    IN_SMALL_LETTERS,
    LONG,
    MEDIUM,
    MOST_IF_MEDIUM,
    MOST_IF_SHORT,
    SHORT,
    WITH_HUMPS,
)
from ngramkit.segmentation.states import NONE
from ngramkit.strings import decode
from ngramkit.tokens.characters import APOSTROPHE, DIGIT, GAP, LETTER, MARK
from ngramkit.tokens.folding import LOWER, NUMERAL, POINT_BITS, POINT_MASK, UPPER, Characters
from ngramkit.tokens.scan import role_at

# What lies between a letter and the one before it.
(
    PLAIN,
    HUMP,  # chooseSpain
    AFTER_CAPITAL,  # Iam
    CAPITALS,  # HTTP
    LAST_CAPITAL,  # HTTPResponse
    BESIDE_NUMBER,
    INNER_APOSTROPHE,
    INSIDE,  # One character or one number: never cut.
    SEPARATOR,  # Always cut.
) = range(9)
SPACE = -1  # While reading: a single one, which may be stray.
BLANK = ord(" ")
LETTERS_PER_WORD = 6

POSITION = records(
    price=np.float64,  # The log odds of a word starting here.
    future=np.float64,  # The best score from here to the end, by unigrams alone.
    best=np.float64,  # The best score with which a state that ends here backs off,
    via=np.int32,  # and that state.
    states=np.int32,  # The first of the states that end here.
    matches=np.int32,  # The first of the words that start here,
    choice=np.int32,  # and the one that gives `future`.
    letter=np.int32,
    accents=np.int32,
    start=np.int32,  # Its bytes in the text.
    end=np.int32,
    gap=np.int8,
    is_spaced=np.bool_,
    shape=np.int8,
    style=np.int8,  # Of its text.
    # The letter model's scores: for this letter after 0, 1, 2 or more letters of an unknown word,
    # and for a word of 1, 2 or more letters stopping after it.
    spelled=(np.float32, (4,)),
    stopped=(np.float32, (4,)),
)


class Spacing(NamedTuple):
    """In prose, a single space is no separator, and it costs something to disagree with the spaces as typed."""

    add: float
    remove: float
    is_prose: bool


AS_TYPED = Spacing(0.0, 0.0, False)


@helper
def read_letters(
    text: Array, start: int, end: int, tables: Characters, numbers: Array, spacing: Spacing, row: Array, count: int
) -> int:
    """Put the letters and digits of `text[start:end]` after the `count` in `row`, and return the new count.

    One more position is filled, for the end of the text.
    """
    at, previous, pending = start, GAP, SEPARATOR
    while at < end:
        point, width = decode(text, at)
        kind = tables.kinds[point]
        role = kind if kind <= DIGIT else role_at(text, at + width, end, tables.kinds, kind, previous)
        if role < LETTER:
            pending = SPACE if point == BLANK and previous == LETTER and spacing.is_prose else SEPARATOR
        elif kind == APOSTROPHE:
            pending = INNER_APOSTROPHE
        elif kind <= MARK:
            shape, fold, accents = tables.shapes[point], tables.folds[point], tables.accents[point]
            gap = pending
            if kind == MARK:
                gap, shape = INSIDE, row[count - 1].shape
                row[count - 1].end = at + width
                row[count - 1].accents += accents
            elif pending == PLAIN or (pending == SPACE and shape != NUMERAL):
                gap = _gap_between(row[count - 1], shape)
            elif shape == NUMERAL:
                gap = SEPARATOR
            while fold:
                position = row[count]
                position.letter, position.gap, position.shape = numbers[fold & POINT_MASK], gap, shape
                position.start, position.end, position.is_spaced = at, at + width, pending == SPACE
                position.accents, accents = accents, 0
                count += 1
                fold >>= POINT_BITS
                gap, pending = INSIDE, PLAIN
        at, previous = at + width, role
    row[count].gap, row[count].shape, row[count].letter, row[count].is_spaced = SEPARATOR, LOWER, 0, False
    return count


@helper
def _gap_between(before: Any, shape: int) -> int:
    if shape == before.shape:
        if shape == NUMERAL:
            return INSIDE
        return CAPITALS if shape == UPPER else PLAIN
    if shape == NUMERAL or before.shape == NUMERAL:
        return BESIDE_NUMBER
    if shape == UPPER:
        return HUMP
    if before.gap == CAPITALS and shape == LOWER:
        before.gap = LAST_CAPITAL
    return AFTER_CAPITAL if before.shape == UPPER else PLAIN


@helper
def style_of(row: Array, first: int, last: int, spacing: Spacing) -> tuple[int, float]:
    """The text's style, and about what share of its words start at a hump."""
    humps = acronyms = capitals = smalls = 0
    for i in range(first, last):
        humps += row[i].gap == HUMP
        acronyms += row[i].gap == CAPITALS
        capitals += row[i].shape == UPPER
        smalls += row[i].shape == LOWER
    case = IN_CAPITALS if capitals and not smalls else WITH_HUMPS if humps or acronyms else IN_SMALL_LETTERS
    size = last - first
    length = LONG if spacing.is_prose or size > MOST_IF_MEDIUM else MEDIUM if size > MOST_IF_SHORT else SHORT
    return length * CASE_COUNT + case, min(humps * LETTERS_PER_WORD / max(size, 1), 1.0)


@helper
def price_cuts(row: Array, first: int, last: int, style: int, hump_rate: float, weights: Any, spacing: Spacing) -> None:
    """Fill in each position's `price`, and what it costs that an unknown word begins there."""
    plain = weights.word
    if hump_rate:
        plain += weights.lower_among_humps + weights.lower_by_hump_rate * hump_rate
    for i in range(first, last + 1):
        here = row[i]
        here.price = plain if here.gap == PLAIN else weights.word + _price(here.gap, weights)
        if spacing.is_prose and here.gap < BESIDE_NUMBER:
            here.price += spacing.remove if here.is_spaced else -spacing.add
        here.spelled[0] = weights.unknown + weights.unknown_name * (here.shape == UPPER)
        here.style, here.best, here.matches, here.states = style, IMPOSSIBLE, NONE, NONE


@helper
def _price(gap: int, weights: Any) -> float:
    price: float = IMPOSSIBLE if gap == INSIDE else 0.0
    if gap == HUMP:
        price = weights.hump
    elif gap == LAST_CAPITAL:
        price = weights.last_capital
    elif gap in (AFTER_CAPITAL, CAPITALS):
        price = weights.capitals
    elif gap == INNER_APOSTROPHE:
        price = weights.apostrophe
    return price
