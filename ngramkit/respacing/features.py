"""What the network is told of a line, and of each gap in it that is in doubt. Logarithms are base 10.

A model's weights name these. So a feature's meaning may never change: give a new meaning a new name.
"""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import link
from ngramkit.native.jit import helper
from ngramkit.respacing import windows
from ngramkit.respacing.characters import CAPITAL, DIGIT, FOREIGN, MARGIN, PUNCTUATION, SMALL, SYMBOL
from ngramkit.respacing.pieces import PIECE_NAMES, WORST
from ngramkit.segmentation.search import Tables
from ngramkit.smoothing.arrays import MISSING
from ngramkit.tokens.vocabulary import UNKNOWN

OF_THE_LINE = [
    *("tail", "has_bigrams", "length", "space_rate", "is_unspaced", "opens_small", "ends_with_stop"),
    *("capital_rate", "digit_rate", "punctuation_rate", "symbol_rate", "foreign_rate", "unusual_rate"),
    *(
        "unknown_rate",
        "rare_rate",
        "common_rate",
        "short_rate",
        "pair_rate",
        "fit",
    ),  # Of its words, as the segmenter reads them.
]
DAMAGE_NAMES = ["lost", "surely_lost", "stray", "surely_stray", "lost_by_signs", "stray_by_signs", "doubted"]
OF_THE_GAP = [
    *(f"other_{name}" for name in DAMAGE_NAMES),  # How damaged the rest of the line is.
    *(f"other_{name}_rate" for name in DAMAGE_NAMES),
    *("is_spaced", "is_cut", "is_between_letters", "run_before", "run_after", "near_start", "near_end"),
    *(f"{kind}_{side}" for side in ("before", "after") for kind in ("small", "capital", "digit", "foreign", "symbol")),
    *("word_before", "word_after", "opens_with_capital"),
    *(f"{name}_as_cut" for name in PIECE_NAMES),  # Between the segmenter's cuts on each side,
    *(f"{name}_as_typed" for name in PIECE_NAMES),  # and between the spaces.
    *windows.NAMES,  # The log odds that the gap is wrong as typed.
]
# What the first network made of this gap, of its neighbours, and of the rest of the line. Only the second is told.
VERDICT_KINDS = ["lost", "stray", "lost_by_signs", "stray_by_signs"]
OF_THE_VERDICTS = [
    *("verdict", "added_before", "removed_before", "added_after", "removed_after", "surest_other"),
    *(f"{kind}_by_verdicts" for kind in VERDICT_KINDS),
    *(f"{kind}_rate_by_verdicts" for kind in VERDICT_KINDS),
]
NAMES = [*OF_THE_LINE, *OF_THE_GAP, *OF_THE_VERDICTS]
SHARED = len(OF_THE_LINE)
FEATURES = records(**dict.fromkeys(NAMES, np.float64))
OTHER_DAMAGE, AS_CUT, AS_TYPED = (NAMES.index(name) for name in ("other_lost", "left_as_cut", "left_as_typed"))
ODDS = NAMES.index(windows.NAMES[0])
LOST, SURELY_LOST, STRAY, SURELY_STRAY, LOST_BY_SIGNS, STRAY_BY_SIGNS, DOUBTED = range(len(DAMAGE_NAMES))
DAMAGE_KINDS = len(DAMAGE_NAMES)

LIKELY_GAIN, SURE_GAIN, LIKELY_ODDS = 1.0, 4.5, 1.0
RARE, COMMON, SHORT_WORD = -6.0, -4.0, 2
LONG_LINE, LONG_RUN, MANY, PRIOR_WORDS, LETTERS_PER_WORD = 400, 30, 9, 3, 5
STOP = ord(".")


class Line(NamedTuple):
    """Its characters end at `stop`, and its letters in the segmenter's row at `last`."""

    characters: Array
    stop: int
    readings: Array
    last: int


def views_of(matrix: Array) -> tuple[Array, Array, Array]:
    """A matrix of features, with one spare row, as records: each whole row, and each of its two sets of pieces."""
    fields = {"names": PIECE_NAMES, "formats": [np.float64] * len(PIECE_NAMES), "itemsize": FEATURES.itemsize}
    rows, pieces = len(matrix) - 1, np.dtype(cast(Any, fields))
    as_cut, as_typed = (np.frombuffer(matrix, pieces, rows, first * matrix.itemsize) for first in (AS_CUT, AS_TYPED))
    return np.frombuffer(matrix, FEATURES, rows), as_cut, as_typed


@helper
def describe_line(tables: Tables, tail: float, line: Line, out: Any) -> None:
    characters, size = line.characters, line.stop - MARGIN
    spaces = capitals = digits = punctuation = symbols = foreign = unusual = 0
    for i in range(MARGIN, line.stop):
        kind = characters[i].kind
        spaces += characters[i].is_spaced
        capitals += kind == CAPITAL
        digits += kind == DIGIT
        punctuation += kind == PUNCTUATION
        symbols += kind == SYMBOL
        foreign += kind == FOREIGN
        unusual += characters[i].is_unusual and kind != FOREIGN
    out.tail, out.has_bigrams = tail, len(tables.language.model.bounds) > 2
    out.length, out.is_unspaced = math.log10(min(size, LONG_LINE)), spaces == 0
    out.space_rate, out.capital_rate = _rate(spaces, size), _rate(capitals, size)
    out.digit_rate, out.punctuation_rate = _rate(digits, size), _rate(punctuation, size)
    out.symbol_rate, out.foreign_rate = _rate(symbols, size), _rate(foreign, size)
    out.unusual_rate = _rate(unusual, size)
    out.opens_small, out.ends_with_stop = characters[MARGIN].kind == SMALL, characters[line.stop - 1].point == STOP

    at = unknown = rare = common = short = words = pairs = 0
    previous, fit = UNKNOWN, 0.0
    while at < line.last:
        reading = line.readings[at]
        letters, log_prob = reading.end - at, word_log_prob(tables, reading.word)
        unknown += letters * (reading.word == UNKNOWN)
        rare += letters * (log_prob < RARE)
        common += letters * (log_prob > COMMON and letters > SHORT_WORD)
        short += letters * (letters <= SHORT_WORD)
        gain, bigram = link(tables.language, previous, reading.word)
        words, pairs, fit = words + 1, pairs + (bigram != MISSING and letters > SHORT_WORD), fit + gain
        at, previous = reading.end, reading.word
    out.pair_rate, out.fit = pairs / (words + 1), fit / (words + PRIOR_WORDS)
    letters = max(line.last, 1)
    out.unknown_rate, out.rare_rate = unknown / letters, rare / letters
    out.common_rate, out.short_rate = common / letters, short / letters


@helper
def describe_gap(tables: Tables, line: Line, i: int, out: Any) -> None:
    """The gap before character `i`, but for its pieces, its windows and the damage."""
    characters, before, after = line.characters, line.characters[i - 1], line.characters[i]
    first, stop = i - 1, i + 1
    while i - first < LONG_RUN and first > MARGIN and not characters[first].is_spaced:
        first -= 1
    while stop - i < LONG_RUN and not characters[stop].is_spaced:
        stop += 1
    out.is_spaced, out.run_before, out.run_after = after.is_spaced, math.log10(i - first), math.log10(stop - i)
    out.near_start, out.near_end = first == MARGIN, stop == line.stop
    out.opens_with_capital = characters[first].kind == CAPITAL
    out.small_before, out.capital_before = before.kind == SMALL, before.kind == CAPITAL
    out.digit_before, out.foreign_before = before.kind == DIGIT, before.kind == FOREIGN
    out.small_after, out.capital_after = after.kind == SMALL, after.kind == CAPITAL
    out.digit_after, out.foreign_after = after.kind == DIGIT, after.kind == FOREIGN
    out.symbol_before, out.symbol_after = before.kind == SYMBOL, after.kind == SYMBOL
    at = after.position
    out.is_cut = line.readings[at].start == at
    out.word_before = word_log_prob(tables, line.readings[at - 1].word if at else UNKNOWN)
    out.word_after = word_log_prob(tables, line.readings[at].word)


@helper
def damage_shown(gap: Any) -> int:
    """A bit for each kind of damage that a gap's features suggest, at first sight."""
    if not gap.is_between_letters:
        return int(gap.outlines_2_2 > LIKELY_ODDS) << (STRAY_BY_SIGNS if gap.is_spaced else LOST_BY_SIGNS)
    if gap.is_spaced == gap.is_cut:
        return 0
    gain = -gap.gain_in_context_as_typed if gap.is_spaced else gap.gain_in_context_as_cut
    likely, sure = (STRAY, SURELY_STRAY) if gap.is_spaced else (LOST, SURELY_LOST)
    bits: int = (gain > LIKELY_GAIN) << likely | (gain > SURE_GAIN) << sure | 1 << DOUBTED
    return bits


@helper
def describe_damage(totals: Array, own: int, line: Line, matrix: Array, row: int) -> None:
    words, share = words_in(line)
    for kind in range(DAMAGE_KINDS):
        others = share * (totals[kind] - (own >> kind & 1))
        matrix[row, OTHER_DAMAGE + kind] = math.sqrt(min(others, MANY))
        matrix[row, OTHER_DAMAGE + DAMAGE_KINDS + kind] = math.sqrt(others / words)


@helper
def words_in(line: Line) -> tuple[float, float]:
    """About how many words a line has, if it is cut to a LONG_LINE; and the share of it that is then left."""
    size = line.stop - MARGIN
    return min(size, LONG_LINE) / LETTERS_PER_WORD + PRIOR_WORDS, min(LONG_LINE / size, 1.0)


@helper
def word_log_prob(tables: Tables, word: int) -> float:
    log_prob: float = WORST / 2 if word == UNKNOWN else max(tables.language.model.unigrams[word].log_prob, WORST / 2)
    return log_prob


@helper
def _rate(count: int, size: int) -> float:
    return math.sqrt(count / size)
