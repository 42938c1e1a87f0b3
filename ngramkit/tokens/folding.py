"""Letters as the searches compare them: without case, accents or ligatures, so that CAFE finds café."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.cache.indexes import cached
from ngramkit.strings import MAX_ASCII, Strings, is_continuation
from ngramkit.tokens.characters import CODE_POINTS, DIGIT, LETTER, MARK, character_kinds, classify
from ngramkit.tokens.definition import SOFT_HYPHEN

POINT_BITS = 21
MOST_FOLDED = 3  # The code points that fit in one 64-bit number.
POINT_MASK = (1 << POINT_BITS) - 1
ACCENTS = range(0x300, 0x370)  # Other marks, such as Thai vowels, are letters in their own right.
ONE_ACCENT, KINDS_OF_ACCENT = 1 << 10, 61
# Unicode does not take these apart. Those who cannot type them use the plain letters all the same.
STROKED = {"ı": "i\u0335", "ł": "l\u0335", "đ": "d\u0335", "ø": "o\u0335", "æ": "ae", "œ": "oe"}
SAME_ACCENTS = {"\u0326": "\u0327"}  # The comma and the cedilla of Romanian and Turkish.
FOLDED_AWAY = str.maketrans(STROKED | SAME_ACCENTS)

LOWER, UPPER, CASELESS, NUMERAL = range(4)


class Characters(NamedTuple):
    """Tables by code point."""

    kinds: Array
    shapes: Array
    folds: Array  # Up to MOST_FOLDED code points, the first in the low bits; none for an accent.
    accents: Array  # ONE_ACCENT for each that folding takes away, and a little more that tells which it is.


@cache
def characters() -> Characters:
    return Characters(*(_tables()[name] for name in Characters._fields))


@cache
def characters_with_numerals() -> Characters:
    """The same, but numerals such as ½, ² and Ⅳ act as digits. They are no tokens, yet `segment` must keep them."""
    return characters()._replace(kinds=_tables()["kinds_with_numerals"])


@cache
def _tables() -> Arrays:
    return cached("folding", "", "", _build)


def code_points(words: Strings) -> tuple[Array, Array]:
    """The words' code points, end to end, and where each word's begin."""
    continues = is_continuation(words.data)
    points = words.data[~continues].astype(np.int32)
    beyond_ascii = words.data[words.data > MAX_ASCII].tobytes().decode()
    points[points > MAX_ASCII] = np.frombuffer(beyond_ascii.encode("utf-32-le"), "<i4")
    return points, words.offsets - np.searchsorted(np.flatnonzero(continues), words.offsets)


def folded(words: Strings) -> tuple[Array, Array]:
    """Like `code_points`, but folded, and without apostrophes."""
    points, offsets = code_points(words)
    folds = characters().folds[points]
    letters = folds.astype(np.int32) & POINT_MASK
    # The few code points that fold to several letters, or to none.
    longer, dropped = np.flatnonzero(folds > POINT_MASK), np.flatnonzero(letters == 0)
    extra = (folds[longer, None] >> POINT_BITS * np.arange(1, MOST_FOLDED)) & POINT_MASK
    places = np.repeat(longer, MOST_FOLDED - 1)[extra.reshape(-1) > 0]
    letters = np.insert(letters, places + 1, extra[extra > 0])
    return letters[letters != 0], offsets + np.searchsorted(places, offsets) - np.searchsorted(dropped, offsets)


def accents_of(words: Strings) -> Array:
    """For each word, the sum of its letters' accents."""
    points, offsets = code_points(words)
    return np.diff(np.append(0, np.cumsum(characters().accents[points], dtype=np.int64))[offsets]).astype(np.int32)


def _build() -> Arrays:
    kinds = character_kinds()
    shapes = classify({CASELESS: r"\p{L}", LOWER: r"\p{Ll}", UPPER: r"\p{Lu}\p{Lt}", NUMERAL: r"\p{N}"})
    folds = np.where(np.isin(kinds, [LETTER, DIGIT, MARK]), np.arange(CODE_POINTS), 0)
    accents = np.zeros(CODE_POINTS, np.int16)
    for point in np.flatnonzero(folds).tolist():
        typed = chr(point)
        plain = unicodedata.normalize("NFKD", typed.casefold()).casefold().translate(FOLDED_AWAY)
        if not plain.isalpha() and typed != "İ":  # Its small letter is a plain i.
            accents[point] = sum(ONE_ACCENT + ord(c) % KINDS_OF_ACCENT for c in plain if ord(c) in ACCENTS)
        if plain != typed:
            letters = [ord(c) for c in plain if ord(c) not in ACCENTS and kinds[ord(c)] in (LETTER, DIGIT, MARK)]
            if 0 < len(letters) <= min(MOST_FOLDED, len(typed.encode())):  # No more letters than bytes.
                folds[point] = sum(letter << k * POINT_BITS for k, letter in enumerate(letters))
    folds[[*ACCENTS, ord(SOFT_HYPHEN)]] = 0
    numerals = np.flatnonzero((shapes == NUMERAL) & (kinds != DIGIT))
    with_numerals = kinds.copy()
    with_numerals[numerals], folds[numerals] = DIGIT, numerals
    return {"kinds": kinds, "kinds_with_numerals": with_numerals, "shapes": shapes, "folds": folds, "accents": accents}
