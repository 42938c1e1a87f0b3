"""What the speller never changes, whatever it has learned. The guards that need the lexicon are in `words`."""

from functools import cache
from typing import Any

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.cache.indexes import cached
from ngramkit.locales.settings import DOT_ABOVE
from ngramkit.native.jit import helper
from ngramkit.strings import NEWLINE, decode, start_of_previous
from ngramkit.tokens.characters import classify

# What a character tells.
OTHER, WHITESPACE, OTHER_LETTER, LATIN_LETTER, CODE_SIGN, DOT_OR_COLON, STAR, HYPHEN, DAMAGE, UNSPACED = range(10)
SIGNS = {
    OTHER_LETTER: r"\p{L}\p{M}",
    LATIN_LETTER: r"\p{Latin}\u0300-\u036f",
    DAMAGE: r"\p{Cc}\p{Co}\p{Cs}\ufffd",
    WHITESPACE: r"\t\n\r\p{Z}",
    CODE_SIGN: r"\p{Nd}@/\\_=#<>{}`$%&+|~^",
    DOT_OR_COLON: ".:",
    STAR: "*",
    HYPHEN: r"\-\u2010\u2011\u00ad",
}
OPEN_PARENTHESIS, CLOSE_PARENTHESIS, CLOSE_BRACKET, FULL_STOP = b"()]."
COMBINING_DOT = ord(DOT_ABOVE)
LONGEST_LABEL = 4  # As in viii.
ROMAN_I, ROMAN_V, ROMAN_X = b"ivx"


@cache
def signs(unspaced_scripts: str) -> Array:
    """What each code point tells."""

    def build() -> Arrays:
        signs = classify(SIGNS)
        signs[(signs == OTHER_LETTER) & (classify({1: unspaced_scripts}) > 0)] = UNSPACED
        return {"signs": signs}

    return cached("signs", unspaced_scripts, "", build)["signs"]


@helper
def read_run(text: Array, signs: Array, at: int, first: int, stop: int) -> tuple[int, bool]:
    """The end of the run of text around `at`, and whether it is an address, a path, a formula or code.

    A run ends at a space, or where the text of a Markdown link does. It is code if it has a digit or a CODE_SIGN,
    a dot or a colon before a letter, a star between letters, or the two hyphens that start an option.
    """
    while at > first and sign_before(text, signs, at, first) != WHITESPACE:
        at = start_of_previous(text, at)
    is_code = at + 1 < stop and signs[text[at]] == signs[text[at + 1]] == HYPHEN
    previous, has_letter = WHITESPACE, False
    while at < stop:
        point, width = decode(text, at)
        sign = signs[point]
        if sign == WHITESPACE:
            break
        at += width
        if point == CLOSE_BRACKET and at < stop and text[at] == OPEN_PARENTHESIS:
            break
        is_letter = sign in (LATIN_LETTER, OTHER_LETTER)
        is_code |= sign == CODE_SIGN or (is_letter and (previous == DOT_OR_COLON or (previous == STAR and has_letter)))
        previous, has_letter = sign, has_letter or is_letter
    return at, is_code


@helper
def is_beside_damage(text: Array, signs: Array, word: Any, first: int, stop: int) -> bool:
    """Whether it touches U+FFFD or a control character, which may stand for some of its letters."""
    return DAMAGE in (sign_before(text, signs, word.start, first), _sign_at(text, signs, word.end, stop))


@helper
def is_hyphen_broken(text: Array, signs: Array, word: Any, first: int, stop: int) -> bool:
    """Whether it is either piece of a word such as `prac- tices`."""
    last = start_of_previous(text, word.end)  # A soft hyphen is a part of the token before it.
    hyphen = last if _sign_at(text, signs, last, stop) == HYPHEN else word.end
    if _sign_at(text, signs, hyphen, stop) == HYPHEN:
        _, width = decode(text, hyphen)
        if _sign_at(text, signs, hyphen + width, stop) == WHITESPACE:
            return True
    return _follows_break(text, signs, word.start, first)


@helper
def _follows_break(text: Array, signs: Array, start: int, first: int) -> bool:
    at = start
    while at > first and sign_before(text, signs, at, first) == WHITESPACE:
        at = start_of_previous(text, at)
    if at == start or sign_before(text, signs, at, first) != HYPHEN:
        return False
    return sign_before(text, signs, start_of_previous(text, at), first) in (LATIN_LETTER, OTHER_LETTER)


@helper
def is_list_label(text: Array, normal: Array, word: Any, first: int, stop: int) -> bool:
    """Whether it is a short word in parentheses, or a label such as `aa)` or `iv.` at the start of a line."""
    if word.letters > LONGEST_LABEL or word.end == stop:
        return False
    is_roman = True
    for at in range(word.normal_start, word.normal_end):
        is_roman &= normal[at] in (ROMAN_I, ROMAN_V, ROMAN_X)
    if not (is_roman or word.letters <= 2):
        return False
    opens_line = word.start == first or text[word.start - 1] == NEWLINE
    closing: int = text[word.end]
    return closing == CLOSE_PARENTHESIS or (closing == FULL_STOP and (opens_line or is_roman))


@helper
def is_of_no_one_alphabet(text: Array, signs: Array, word: Any) -> bool:
    """Whether it is in a script without spaces, and so may be a clause; or has both Latin letters and others."""
    at, has_latin, has_other, has_unspaced = word.start, False, False, False
    while at < word.end:
        point, width = decode(text, at)
        has_latin |= signs[point] == LATIN_LETTER
        has_other |= signs[point] == OTHER_LETTER
        has_unspaced |= signs[point] == UNSPACED
        at += width
    return has_unspaced or (has_latin and has_other)


@helper
def has_stray_dot(normal: Array, word: Any) -> bool:
    """Whether it has a Turkish İ that the model's language lacks, so that its small form is an i and a dot."""
    for at in range(word.normal_start, word.normal_end - 1):
        if normal[at] == ROMAN_I and decode(normal, at + 1)[0] == COMBINING_DOT:
            return True
    return False


@helper
def sign_before(text: Array, signs: Array, at: int, first: int) -> int:
    return _sign_at(text, signs, start_of_previous(text, at), at) if at > first else WHITESPACE


@helper
def _sign_at(text: Array, signs: Array, at: int, stop: int) -> int:
    sign: int = signs[decode(text, at)[0]] if at < stop else WHITESPACE
    return sign
