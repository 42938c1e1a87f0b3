"""The lines that a command works on: its arguments, or standard input."""

import codecs
import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ngramkit.errors import NgramkitError
from ngramkit.native.batches import MAX_BYTES
from ngramkit.native.strings import Strings
from ngramkit.reading.encodings import codec_name, encoding_of

CHUNK = 1 << 22
UNDECODABLE = "\udc80"  # No decoder gives a lone surrogate otherwise.
codecs.register_error("mark", lambda error: (UNDECODABLE, error.end))


def batches(arguments: Sequence[str], encoding: str) -> Iterator[Strings]:
    """Lines in batches of whatever has arrived: megabytes from a file, and one line from a keyboard."""
    if arguments:
        for number, text in enumerate(arguments, 1):
            if any("\udc80" <= character <= "\udcff" for character in text):
                raise NgramkitError(f"argument {number}: it is not UTF-8; pipe it in and name its --encoding")
        yield Strings.of(arguments)
        return
    held, number = [""], 1
    for chunk in _standard_input(codec_name(encoding)):
        text, undecodable, _ = chunk.partition(UNDECODABLE)
        if end := text.rfind("\n") + 1:
            lines = Strings.from_lines("".join([*held, text[:end]]).encode())
            held, number = [], number + lines.size
            yield lines
        held.append(text[end:])
        if undecodable:
            raise NgramkitError(f"standard input, line {number}: the text is not {encoding}; name the right --encoding")
        if sum(map(len, held)) > MAX_BYTES:
            raise NgramkitError(f"standard input, line {number}: over the limit of {MAX_BYTES >> 20} MB; split it up")
    if any(held):
        yield Strings.from_lines("".join([*held, "\n"]).encode())


def file_batches(paths: Sequence[str], encoding: str) -> Iterator[Strings]:
    """The lines of files of any size, or of standard input."""
    for path in paths or ["-"]:
        if path == "-":
            yield from batches((), encoding)
            continue
        from ngramkit.reading.formats import read_lines

        yield from read_lines(path, encoding)


def _standard_input(encoding: str) -> Iterator[str]:
    """The text as it arrives, with plain line ends."""
    stream: Any = sys.stdin.buffer
    _widen_pipe()
    data = stream.read1(CHUNK)
    name = encoding_of(data, encoding)
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder("utf-8-sig" if name == "utf-8" else name)("mark"), True
    )
    while data:
        yield decoder.decode(data)
        data = stream.read1(CHUNK)
    yield decoder.decode(b"", final=True)


def _widen_pipe() -> None:
    """A pipe holds 64 KB, too little to keep every core busy. Linux lets it hold a megabyte."""
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        fcntl.fcntl(sys.stdin, fcntl.F_SETPIPE_SZ, 1 << 20)
