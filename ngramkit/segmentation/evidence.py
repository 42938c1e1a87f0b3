"""Read a text into letters, and price a cut before each one by what was typed there."""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.lattice import IMPOSSIBLE, NONE
from ngramkit.native.jit import helper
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
    SPACE,  # A single one that may be stray.
    SEPARATOR,  # Always cut.
) = range(10)
BLANK = ord(" ")
SHORT_LETTERS, PROSE_LETTERS = 15, 40  # Between these lengths, the price of a word goes from one weight to the other.

POSITION = records(
    price=np.float64,  # The log odds of a word starting here.
    future=np.float64,  # The best score from here to the end, by unigrams alone.
    best=np.float64,  # The best score with which a state that ends here backs off,
    via=np.int32,  # and that state.
    states=np.int32,  # The first of the states that end here.
    matches=np.int32,  # The first of the words that start here,
    choice=np.int32,  # and the one that gives `future`.
    letter=np.int32,
    start=np.int32,  # Its bytes in the text.
    end=np.int32,
    gap=np.int16,
    shape=np.int16,
    # The letter model's scores: for this letter after 0, 1, 2 or more letters of an unknown word,
    # and for a word of 1, 2 or more letters stopping after it.
    spelled=(np.float32, (4,)),
    stopped=(np.float32, (4,)),
)


class Weights(NamedTuple):
    """The segmenter's settings, as log10 odds. They were fitted together on the sets in docs/benchmarks.md."""

    word: float = -0.8  # For each word. Short strings are mostly a name or a few content words;
    word_in_prose: float = -0.61  # long ones are mostly sentences.
    unknown: float = -1.43  # For a word outside the vocabulary,
    unknown_letter: float = -0.27  # for each of its letters, on top of the letter model,
    unknown_name: float = 1.0  # and for its starting with a capital.
    hump: float = 3.3
    capitals: float = -0.35  # For a cut after a capital that is not the last of several.
    last_capital: float = 1.65
    lower_among_humps: float = -1.8  # Who marks some words with capitals has likely marked them all.
    apostrophe: float = -1.5
    beam: float = 4.0  # A word is dropped if the best path through it looks this much worse than the leader.


class Spacing(NamedTuple):
    """What it costs to disagree with the spaces as typed."""

    add: float = 0.0
    remove: float = np.inf


@helper
def read_letters(text: Array, start: int, end: int, tables: Characters, numbers: Array, row: Array, count: int) -> int:
    """Put the letters and digits of `text[start:end]` after the `count` in `row`, and return the new count.

    One more position is filled, for the end of the text.
    """
    at, previous, pending = start, GAP, SEPARATOR
    while at < end:
        point, width = decode(text, at)
        kind = tables.kinds[point]
        role = kind if kind <= DIGIT else role_at(text, at + width, end, tables.kinds, kind, previous)
        if role < LETTER:
            pending = SPACE if point == BLANK and previous == LETTER else SEPARATOR
        elif kind == APOSTROPHE:
            pending = INNER_APOSTROPHE
        elif kind <= MARK:
            shape, fold = tables.shapes[point], tables.folds[point]
            gap = pending
            if kind == MARK:
                gap, shape = INSIDE, row[count - 1].shape
                row[count - 1].end = at + width
            elif pending == PLAIN:
                gap = _gap_between(row[count - 1], shape)
            elif shape == NUMERAL:
                gap = SEPARATOR
            while fold:
                position = row[count]
                position.letter, position.gap, position.shape = numbers[fold & POINT_MASK], gap, shape
                position.start, position.end = at, at + width
                count += 1
                fold >>= POINT_BITS
                gap, pending = INSIDE, PLAIN
        at, previous = at + width, role
    row[count].gap, row[count].shape, row[count].letter = SEPARATOR, LOWER, 0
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
def price_cuts(row: Array, first: int, last: int, weights: Weights, spacing: Spacing) -> None:
    prose = min(max(last - first - SHORT_LETTERS, 0) / (PROSE_LETTERS - SHORT_LETTERS), 1.0)
    word = weights.word + prose * (weights.word_in_prose - weights.word)
    humps = 0
    for i in range(first, last):
        humps += row[i].gap == HUMP
    plain = word - spacing.add + (weights.lower_among_humps if humps else 0.0)
    for i in range(first, last + 1):
        here = row[i]
        if here.gap == SPACE and spacing.remove == np.inf:
            here.gap = SEPARATOR
        here.price = plain if here.gap == PLAIN else word + _price(here.gap, weights, spacing)
        here.best, here.matches, here.states = IMPOSSIBLE, NONE, NONE


@helper
def _price(gap: int, weights: Weights, spacing: Spacing) -> float:
    if gap == HUMP:
        return weights.hump - spacing.add
    if gap == LAST_CAPITAL:
        return weights.last_capital - spacing.add
    if gap in (AFTER_CAPITAL, CAPITALS):
        return weights.capitals - spacing.add
    if gap == INNER_APOSTROPHE:
        return weights.apostrophe
    if gap == SPACE:
        return spacing.remove
    return IMPOSSIBLE if gap == INSIDE else 0.0
