"""A corrected text, and its changes."""

from collections.abc import Sequence
from typing import NamedTuple

from ngramkit.locales.settings import DOT_ABOVE, NEUTRAL, Settings


class Change(NamedTuple):
    start: int  # In characters of the text as typed.
    end: int
    typed: str
    replacement: str
    confidence: float

    @classmethod
    def of(cls, text: str, start: int, end: int, spelling: str, confidence: float, settings: Settings) -> "Change":
        """The change of `text[start:end]` to a spelling in lower case."""
        typed = text[start:end]
        replacement = typed.replace(" ", "") if " " in typed else styled_like(typed, spelling, settings)
        return cls(start, end, typed, replacement, confidence)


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


def styled_like(typed: str, word: str, settings: Settings = NEUTRAL) -> str:
    """The lower-case `word` with the capitals and the kind of apostrophe that `typed` has. It may be several."""
    word = settings.with_elisions_joined(word)
    word = word.replace("'", "’") if "’" in typed else word
    if typed.isupper() and len(typed) > 1:
        word = settings.upper(word)
    elif typed[:1].isupper() or (typed[1:2].isupper() and typed[1].lower() == word[:1]):  # As in oLndon.
        word = settings.capitalize(word)
    # A model that was counted with no language has each İ as an i and a dot.
    return word.replace(f"I{DOT_ABOVE}", "İ").replace(f"i{DOT_ABOVE}", "i")
