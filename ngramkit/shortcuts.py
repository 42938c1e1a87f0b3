"""One-line calls on the built-in English model."""

from functools import cache
from typing import TYPE_CHECKING

from ngramkit.segmentation.segmenter import Segmenter

if TYPE_CHECKING:
    from ngramkit.spelling.changes import Corrected
    from ngramkit.spelling.speller import Speller, Suggestion


def segment(text: str) -> list[str]:
    """The words in `text`, as typed."""
    return _segmenter().segment(text)


def respace(text: str) -> str:
    """`text` with missing spaces added and stray ones removed."""
    return _segmenter().respace(text)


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
