"""The one definition of a token and of a sentence. `scan` is its fast twin, and is tested against it."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

# Stored with every model. Counts made under other rules would silently miss their words.
SETTINGS = {"version": 1, "normalization": "NFC", "lowercase": True}

START, END, UNKNOWN_WORD = "<s>", "</s>", "<unk>"

LETTERS = r"\p{L}"
# Marks carry the vowels of Thai and Bengali. Persian and Indic words hold joiners, and typeset
# ones hold soft hyphens.
MARKS = r"\p{M}\u200c\u200d\u00ad"
SOFT_HYPHEN = "\u00ad"
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
DIGITS = r"\p{Nd}"
APOSTROPHES = "'’"
# These end a sentence unless a letter or digit follows, as in example.com and 3.14.
STOPS = ".!?…"
# Line ends, and the stops of scripts that need no space after them.
BREAKS = r"\n\v\f\r\x85\u2028\u2029。！？।॥؟۔።։"
# Scripts that put no spaces between words, with their punctuation.
UNSPACED_SCRIPTS = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\u3000-\u303f\u30fc\uff00-\uffef"
)

_RUN = f"[{LETTERS}][{LETTERS}{MARKS}]*"
WORD = f"{_RUN}(?:[{APOSTROPHES}]{_RUN})*"
NUMBER = f"[{DIGITS}]+(?:[.,][{DIGITS}]+)*"
TOKEN = f"{WORD}|{NUMBER}"
SENTENCE_END = f"[{BREAKS}]|[{STOPS}](?![{LETTERS}{DIGITS}])"
# Cut at such a place, a text's two parts have the tokens and the sentence ends of the whole: after a sign that
# joins nothing, between a letter and a digit, or before a sign that cannot continue what stands before it.
_JOINERS = f"{APOSTROPHES},{STOPS}"
_BYTES = r"\udc80-\udcff"  # Of a character that is itself cut.
CUT = (
    f"(?r)(?<=[^{LETTERS}{MARKS}{DIGITS}{_JOINERS}{_BYTES}])"
    f"|(?<=[{LETTERS}{MARKS}])(?=[{DIGITS},{STOPS}])"
    f"|(?<=[{DIGITS}])(?=[{LETTERS}{APOSTROPHES}!?…])"
    f"|(?<=[{_JOINERS}])(?=[{_JOINERS}])"
)


def sentences(text: str) -> list[list[str]]:
    """The normalised tokens of each sentence that has any."""
    return [found for part in pattern(SENTENCE_END).split(text) if (found := tokens(part))]


def tokens(text: str) -> list[str]:
    """The normalised words and numbers of `text`."""
    return [normalize(token) for token in pattern(TOKEN).findall(text)]


def normalize(token: str) -> str:
    """The form in which a token is counted and looked up."""
    if token.isascii():
        return token.lower()
    return unicodedata.normalize("NFC", token.replace("’", "'").replace(SOFT_HYPHEN, "").lower())


def normalize_text(text: str) -> str:
    """`text` with each of its tokens in normal form."""
    whole = normalize(text)
    # That is the same as token by token, unless it drops or joins characters, or picks a form of sigma by its context.
    if text.isascii() or (len(whole) == len(text) and SOFT_HYPHEN not in text and "Σ" not in text):
        return whole
    return pattern(TOKEN).sub(lambda token: normalize(token[0]), text)


def last_cut(data: bytes) -> int:
    """A late place where UTF-8 text may be cut, at a line end if it has one; or zero."""
    for gap in b"\n", b"\r", b" ":
        if (at := data.rfind(gap)) >= 0:
            return at + 1
    text = data.decode(errors="surrogateescape")
    found = None if text.isalpha() else pattern(CUT).search(text)
    return len(text[: found.start()].encode(errors="surrogateescape")) if found else 0


@cache
def pattern(source: str) -> "regex.Pattern[str]":
    """A compiled pattern. `regex` is loaded by the first, so commands that need none start sooner."""
    import regex

    return regex.compile(source)
