"""The values in a JSON file, one by one, with the line that each starts on."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ngramkit.errors import NgramkitError
from ngramkit.reading.content import Block, Content, opened
from ngramkit.reading.encodings import BYTE_ORDER_MARK

Values = Iterator[tuple[Callable[[], str], Any]]  # With each comes a way to name its place.

# An array, or an object that goes on past its first line.
NOT_BY_LINE = re.compile(rb'\s*(\[|\{([^\r\n]*[{\[,])?[ \t]*[\r\n]+(\s+"|"|\s+\{\s*[\r\n]))')
BETWEEN = re.compile(r"[\s,]*")
DECODER = json.JSONDecoder(strict=False)
LONGEST_LITERAL = 16  # A value that fails this near the end of what was read may only be cut short.


def is_by_line(content: Content) -> bool:
    return not NOT_BY_LINE.match(content.opening)


def values_of(content: Content) -> Values:
    """All the values of the split."""
    if is_by_line(content):
        for block in content.blocks():
            yield from values_by_line(content, block)
    elif content.split.start == 0:
        # Past a fault in such a file, there is no telling where the next record begins.
        with opened(content.split.whole(), replace(content.reading, skip_bad=None)) as whole:
            yield from _Document(whole).values()


def values_by_line(content: Content, block: Block) -> Values:
    """A value for each line that is not blank: None for one that is not JSON."""
    offset = block.offset
    for line in block.data.splitlines(keepends=True):
        if not line.isspace():
            try:
                value = DECODER.decode(line.decode().removeprefix(BYTE_ORDER_MARK))
            except (ValueError, RecursionError):
                value = None
            yield partial(content.line_at, offset), value
        offset += len(line)


class _Document:
    """JSON that is laid out in any way. It is read a little at a time, so an array may be of any size."""

    def __init__(self, content: Content) -> None:
        self._content, self._blocks = content, content.blocks(whole_lines=False)
        self._text, self._at, self._offset = "", 0, 0  # The last is that of the text's start, in the file.

    def values(self) -> Values:
        """The values at the top, or the items of those that are arrays."""
        in_array = False
        while sign := self._next_sign():
            if sign == ("]" if in_array else "["):
                in_array, self._at = not in_array, self._at + 1
            else:
                yield partial(self._place, self._offset, self._text, self._at), self._value()
        if in_array:
            raise NgramkitError(f"{self._content.place}: truncated, as its JSON array never closes; fetch it again")

    def _next_sign(self) -> str:
        while True:
            between = BETWEEN.match(self._text, self._at)
            self._at = between.end() if between else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, self._at = DECODER.raw_decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                at, reason = getattr(error, "pos", self._at), getattr(error, "msg", "it is too deep or too long")
                where = partial(self._place, self._offset, self._text, at)
                may_go_on = reason.startswith("Unterminated") or at > len(self._text) - LONGEST_LITERAL
                if not (may_go_on and self._read_more()):
                    fault = f"not JSON ({reason.removesuffix(' at')}); mend it, or give --format text"
                    raise NgramkitError(f"{where()}: {fault}") from error
            else:
                return value

    def _read_more(self) -> bool:
        """Drop what is parsed, and double the rest, so that a long value is parsed only a few times."""
        rest, more = self._text[self._at :], bytearray()
        if len(rest) > self._content.reading.max_record:
            raise self._content.reading.too_large(self._place(self._offset, self._text, self._at))
        while len(more) <= len(rest) and (block := next(self._blocks, None)):
            more += block.data
        self._offset += len(self._text[: self._at].encode())
        self._text, self._at = rest + more.decode(), 0
        return bool(more)

    def _place(self, offset: int, text: str, at: int) -> str:
        return self._content.line_at(offset + len(text[:at].encode()))
