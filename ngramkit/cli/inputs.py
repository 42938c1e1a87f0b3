"""The lines that a command works on: its arguments, or standard input."""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any, NamedTuple

from ngramkit.batches import MAX_TEXT_BYTES
from ngramkit.errors import NgramkitError
from ngramkit.reading.encodings import BYTE_ORDER_MARK, LINE_END, codec_name, encoding_of, with_line_feeds
from ngramkit.strings import Strings

PIPE_BYTES = 1 << 20
READ_BYTES = 1 << 22
ESCAPED_BYTE = re.compile("[\udc80-\udcff]")  # How Python passes on an argument's undecodable bytes.
UNDECODABLE = "\udc80"  # No decoder gives a lone surrogate otherwise.
codecs.register_error("mark", lambda error: (UNDECODABLE, error.end))


class TypedLines(NamedTuple):
    """Some lines, and what stood around them in the input."""

    texts: Strings
    typed: str = ""  # All of them, with their own line ends and any byte-order mark.

    def replaced(self, texts: Iterable[str]) -> bytes:
        """Other texts in the lines' places, with the same line ends and byte-order mark."""
        ends = LINE_END.findall(self.typed) if "\r" in self.typed else repeat("\n", self.texts.size)
        mark = BYTE_ORDER_MARK if self.typed.startswith(BYTE_ORDER_MARK) else ""
        return (mark + "".join(text + end for text, end in zip(texts, ends, strict=True))).encode()


def batches(arguments: Sequence[str], encoding: str) -> Iterator[TypedLines]:
    """Lines in batches of whatever has arrived: megabytes from a file, and one line from a keyboard."""
    if arguments:
        for number, text in enumerate(arguments, 1):
            if ESCAPED_BYTE.search(text):
                raise NgramkitError(f"argument {number}: it is not UTF-8; pipe it in and name its --encoding")
        yield TypedLines(Strings.of(arguments))
        return
    held, number, line_end = [""], 1, "\n"
    for chunk in _standard_input(codec_name(encoding)):
        text, undecodable, _ = chunk.partition(UNDECODABLE)
        if end := max(text.rfind("\n"), text.rfind("\r")) + 1:
            lines = _split("".join([*held, text[:end]]))
            held, number = [], number + lines.texts.size
            line_end = "\r\n" if lines.typed.endswith("\r\n") else lines.typed[-1]
            yield lines
        held.append(text[end:])
        if undecodable:
            raise NgramkitError(f"standard input, line {number}: the text is not {encoding}; name the right --encoding")
        if sum(map(len, held)) > MAX_TEXT_BYTES:
            raise NgramkitError(
                f"standard input, line {number}: over the limit of {MAX_TEXT_BYTES >> 20} MB; split it up"
            )
    if last := "".join(held):
        yield _split(last + line_end)


def _split(typed: str) -> TypedLines:
    data = typed.removeprefix(BYTE_ORDER_MARK).encode()
    return TypedLines(Strings.from_lines(with_line_feeds(data)), typed)


def file_batches(path: str, encoding: str) -> Iterator[Strings]:
    """The lines of a file of any size, or of standard input."""
    if path == "-":
        yield from (lines.texts for lines in batches((), encoding))
    else:
        from ngramkit.reading.options import Reading
        from ngramkit.reading.text import read_lines
        from ngramkit.storage.places import Place

        yield from read_lines([Place.parse(path)], Reading(encoding), any_lines=True)


def _standard_input(encoding: str) -> Iterator[str]:
    """The text as it arrives, with any byte-order mark, and never cut inside a CRLF."""
    stream: Any = sys.stdin.buffer
    _widen_pipe()
    data = stream.read1(READ_BYTES)
    characters = codecs.getincrementaldecoder(encoding_of(data, encoding))("mark")
    decoder = io.IncrementalNewlineDecoder(characters, translate=False)
    while data:
        yield decoder.decode(data)
        data = stream.read1(READ_BYTES)
    yield decoder.decode(b"", final=True)


def _widen_pipe() -> None:
    """A pipe holds 64 KB, too little to keep every core busy. Linux lets it hold a megabyte."""
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        fcntl.fcntl(sys.stdin, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
