"""Read a line into its characters other than spaces. Each has a gap before it, where a space may be."""

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.cache.array_files import Arrays
from ngramkit.language.model import Model
from ngramkit.native.jit import helper
from ngramkit.strings import decode
from ngramkit.tokens.characters import CODE_POINTS, classify
from ngramkit.tokens.folding import POINT_MASK, characters, code_points
from ngramkit.tokens.vocabulary import FIRST_WORD

# The kinds of character. No space is added or removed beside one of the first three.
OTHER, WHITESPACE, UNSPACED, MARK, PUNCTUATION, SYMBOL, DIGIT, FOREIGN, SMALL, CAPITAL = range(10)
KIND_MASK = 15
IS_UNUSUAL = 16  # A bit for a letter of the model's script that its language lacks, as ř in English.
CLASSES = {
    WHITESPACE: r"\s",
    MARK: r"\p{M}",
    PUNCTUATION: r"\p{P}",
    SYMBOL: r"\p{Sm}\p{Sc}\p{Sk}\p{No}°©®",
    OTHER: "•‣⁃",  # Bullets.
    DIGIT: r"\p{Nd}",
    SMALL: r"\p{L}",
    CAPITAL: r"\p{Lu}\p{Lt}",
}
COMMON_WORDS, RAREST_OWN_LETTER = 50_000, 1e-4  # A share of the letters in running text.
BLANK, QUOTE, OPENING_QUOTE, CLOSING_QUOTE = map(ord, ' "“”')
MARGIN = 5  # Empty characters on each side of a line, so that no window reads past it.

CHARACTER = records(
    start=np.int32,  # Its first byte.
    point=np.int32,
    outline=np.int32,  # Its kind, if it is a letter or a digit, and otherwise itself.
    position=np.int32,  # In the segmenter's row, or NOWHERE.
    kind=np.int8,
    is_unusual=np.bool_,
    is_spaced=np.bool_,  # Whether its gap has any white space,
    is_fixed=np.bool_,  # and whether that must stay as it is.
    is_changed=np.bool_,
)


def kinds_of(model: Model) -> Array:
    """The kind of each code point, to a reader who knows only this model's language."""
    return model.derived("alphabet", _build)["kinds"]


@helper
def read_line(text: Array, at: int, end: int, kinds: Array, line: Array) -> int:
    """Fill `line` from MARGIN on, and return where it ends."""
    for i in range(MARGIN):
        _clear(line, i, at)
    stop, blanks, other_spaces, is_quoted = MARGIN, 0, 0, False
    while at < end:
        point, width = decode(text, at)
        kind = kinds[point] & KIND_MASK
        if kind == WHITESPACE:
            blanks += point == BLANK
            other_spaces += point != BLANK
        else:
            here = line[stop]
            here.start, here.point, here.kind, here.is_unusual = at, point, kind, kinds[point] >= IS_UNUSUAL
            here.outline = kind if kind >= DIGIT else point
            if point == QUOTE:  # A straight quote opens and closes by turns.
                here.outline, is_quoted = CLOSING_QUOTE if is_quoted else OPENING_QUOTE, not is_quoted
            here.is_spaced, here.is_changed = blanks + other_spaces > 0, False
            here.is_fixed = blanks > 1 or other_spaces > 0 or kind <= MARK or line[stop - 1].kind <= UNSPACED
            stop, blanks, other_spaces = stop + 1, 0, 0
        at += width
    for i in range(stop, stop + MARGIN):
        _clear(line, i, end)
    return stop


@helper
def _clear(line: Array, i: int, start: int) -> None:
    here = line[i]
    here.start, here.point, here.outline, here.kind = start, 0, 0, OTHER
    here.is_spaced, here.is_fixed, here.is_changed, here.is_unusual = True, True, False, False


def _build(model: Model) -> Arrays:
    stop = min(model.spellings.size, COMMON_WORDS)
    points, offsets = code_points(model.spellings.part(FIRST_WORD, stop))
    shares = np.repeat(10.0 ** model.arrays.unigrams["log_prob"][FIRST_WORD:stop], np.diff(offsets))
    own = np.flatnonzero(np.bincount(points, shares, CODE_POINTS) >= RAREST_OWN_LETTER * shares.sum())
    is_usual, plain = np.zeros(CODE_POINTS, bool), characters().folds & POINT_MASK
    is_usual[own] = is_usual[[ord(chr(point).upper()[0]) for point in own.tolist()]] = True
    kinds = classify(CLASSES | {UNSPACED: model.settings.unspaced_scripts})
    is_letter = kinds >= SMALL
    kinds[is_letter & ~np.isin(plain, plain[own])] = FOREIGN
    kinds[(is_letter | (kinds == MARK)) & ~is_usual] |= IS_UNUSUAL
    return {"kinds": kinds}
