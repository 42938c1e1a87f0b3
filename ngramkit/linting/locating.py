"""From a change in a parser's prose to the same change in the source. The parsers keep no offsets."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from ngramkit.spelling.changes import Change
from ngramkit.tokens.definition import pattern

BETWEEN_PARAGRAPHS = "\n\n"
CONTEXT = 40  # Characters on each side.
MOST_PROBES = 4


class Locator:
    """A change's offsets are in the document's paragraphs, joined."""

    def __init__(self, source: str, parse: Callable[[str], Iterator[str]]) -> None:
        self._source, self._parse = source, parse
        self.paragraphs = list(parse(source))
        self.prose = BETWEEN_PARAGRAPHS.join(self.paragraphs)
        self._starts = cache(self._find_starts)

    def in_source(self, change: Change) -> Change | None:
        """None where markup or an escape stands inside the word."""
        in_prose, in_source = self._starts(change.typed)
        if change.start not in in_prose:
            return None
        if len(in_prose) == len(in_source):
            start: int | None = in_source[in_prose.index(change.start)]
        else:  # It is also in code, or in an address.
            around = _words_around(self.prose, change.start)
            likeliest = sorted(in_source, key=lambda start: -len(around & _words_around(self._source, start)))
            start = next((start for start in likeliest[:MOST_PROBES] if self._is_at(change, start)), None)
        return None if start is None else change._replace(start=start, end=start + len(change.typed))

    def _find_starts(self, typed: str) -> tuple[list[int], list[int]]:
        word = pattern(rf"(?<!\p{{L}}){re.escape(typed)}(?!\p{{L}})")
        in_prose = [found.start() for found in word.finditer(self.prose)]
        in_source = [found.start() for found in word.finditer(self._source)]
        return in_prose, in_source

    def _is_at(self, change: Change, start: int) -> bool:
        """Whether altering the source there alters that word of the prose, and nothing else."""
        other = "z" if change.typed.startswith("q") else "q"
        altered = self._source[:start] + other + self._source[start + 1 :]
        expected = self.prose[: change.start] + other + self.prose[change.start + 1 :]
        return BETWEEN_PARAGRAPHS.join(self._parse(altered)) == expected


def _words_around(text: str, at: int) -> set[str]:
    return set(re.findall(r"\w+", text[max(at - CONTEXT, 0) : at + CONTEXT]))
