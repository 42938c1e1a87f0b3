"""A corrected text, and its changes."""

from collections.abc import Sequence
from typing import NamedTuple


class Change(NamedTuple):
    start: int  # In characters of the text as typed.
    end: int
    typed: str
    replacement: str
    confidence: float

    @classmethod
    def of(cls, text: str, start: int, end: int, spelling: str, confidence: float) -> "Change":
        """The change of `text[start:end]` to a spelling in lower case."""
        typed = text[start:end]
        is_join = " " in typed
        return cls(start, end, typed, typed.replace(" ", "") if is_join else styled_like(typed, spelling), confidence)


class Doubt(NamedTuple):
    change: Change
    wrongness: float  # The probability that the word is wrong, be the change right or not.


class Corrected(str):
    """A corrected text. It is a string, and `changes` lists what was changed."""

    changes: Sequence[Change] = ()

    @classmethod
    def of(cls, text: str, changes: Sequence[Change]) -> "Corrected":
        if not changes:
            return cls(text)
        parts: list[str] = []
        done = 0
        for change in changes:
            parts += text[done : change.start], change.replacement
            done = change.end
        corrected = cls("".join(parts) + text[done:])
        corrected.changes = changes
        return corrected


def styled_like(typed: str, word: str) -> str:
    """The lower-case `word` with the capitals and the kind of apostrophe that `typed` has."""
    word = word.replace("'", "’") if "’" in typed else word
    if typed.isupper() and len(typed) > 1:
        return word.upper()
    is_capital_displaced = typed[1:2].isupper() and typed[1].lower() == word[:1]  # As in oLndon.
    return word[:1].title() + word[1:] if typed[:1].isupper() or is_capital_displaced else word
