"""One-line calls on the built-in English model."""

from functools import cache
from typing import TYPE_CHECKING

from ngramkit.segmenter import Segmenter

if TYPE_CHECKING:
    from ngramkit.spelling.changes import Corrected
    from ngramkit.spelling.speller import Speller, Suggestion


def segment(text: str, *, url: bool = False) -> list[str]:
    """The words in `text`, as typed. With `url`, it is read as a URL or a host name."""
    return _segmenter().segment(text, url=url)


def respace(text: str) -> str:
    """`text` with missing spaces added and stray ones removed."""
    return _segmenter().respace(text)


def unwrap(text: str) -> str:
    """Wrapped and hyphenated text, as a line for each paragraph."""
    return _segmenter().unwrap(text)


def correct(text: str) -> "Corrected":
    """`text` with its spelling fixed in context."""
    return _speller().correct(text)


def suggest(word: str, top: int = 5) -> "list[Suggestion]":
    """The likeliest spellings of `word`."""
    return _speller().suggest(word, top)


@cache
def _segmenter() -> Segmenter:
    return Segmenter()


@cache
def _speller() -> "Speller":
    from ngramkit.spelling.speller import Speller

    return Speller(_segmenter().model)
