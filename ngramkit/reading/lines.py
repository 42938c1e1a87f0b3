"""A file's bytes as blocks of whole lines in valid UTF-8, and the report of any that are not."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
from xopen import xopen

from ngramkit.errors import NgramkitError, first_line, reporting
from ngramkit.reading.encodings import codec_name, encoding_of
from ngramkit.reading.splits import Split
from ngramkit.storage.places import Place

BLOCK = 1 << 20  # Small enough for a block's tokens to stay in the processor's cache.
MAX_RECORD = 256 << 20
LINE_END = re.compile(rb"[\r\n]")
# Text holds no NULs, so one check finds binary files and, through this, undecodable bytes.
codecs.register_error("nul", lambda error: ("\0", error.end))


@dataclass
class Reading:
    """How to read files, and a tally of what was left out."""

    encoding: str = "utf-8"
    text_field: str = "text"
    language: str | None = None
    skip_bad: bool | None = None  # None where the command has no such option.
    skipped: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.encoding = codec_name(self.encoding)

    def bad(self, where: Callable[[], str], fault: str) -> None:
        """Stop at a bad record, or tally it. Finding its place can mean reading the file again."""
        if not self.skip_bad:
            option = "" if self.skip_bad is None else ", or pass over such records with --skip-bad"
            raise NgramkitError(f"{where()}: {fault}{option}")
        self.skipped["bad records"] += 1

    def line_at(self, place: Place, offset: int) -> str:
        """The file and line number of an offset that `blocks` gave."""
        line, previous = 1, b""
        for start, chunk in _chunks(whole(place), self.encoding):
            part = chunk[: offset - start]
            line += part.count(b"\n") + part.count(b"\r") - (previous + part).count(b"\r\n")
            if len(part) < len(chunk):
                break
            previous = part[-1:]
        return f"{place}, line {line}"


class Block(NamedTuple):
    offset: int  # In the file's text, once decompressed and in UTF-8.
    data: bytes


def whole(place: Place) -> Split:
    return Split(place, "text", 0, 1 << 62)


def after_last_line(data: bytes) -> int:
    end = data.rfind(b"\n") + 1
    return max(end, data.rfind(b"\r", end) + 1)


def blocks(split: Split, reading: Reading, cut: Callable[[bytes], int] = after_last_line) -> Iterator[Block]:
    """The split's text, in blocks that end where `cut` allows (it returns zero for nowhere)."""
    held: list[bytes | memoryview] = []
    size = offset = 0
    for start, chunk in _chunks(split, reading.encoding):
        if not held:
            offset = start
        if end := cut(chunk):
            yield _checked(Block(offset, b"".join([*held, memoryview(chunk)[:end]])), split.place, reading)
            held, size, offset = [], 0, start + end
        held.append(chunk[end:])
        if (size := size + len(chunk) - end) > MAX_RECORD:
            raise too_large(reading.line_at(split.place, offset))
    if size:
        yield _checked(Block(offset, b"".join(held)), split.place, reading)


def too_large(where: str) -> NgramkitError:
    return NgramkitError(f"{where}: a record is over the limit of {MAX_RECORD >> 20} MB; split it up")


def is_utf8(data: bytes) -> bool:
    """Arrow checks ten times faster than Python decodes, and lets other threads run."""
    buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int64)), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.large_binary(), 1, buffers).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def _checked(block: Block, place: Place, reading: Reading) -> Block:
    """The block with any bad line reported, and then blanked."""
    if b"\0" not in block.data and is_utf8(block.data):
        return block
    kept, offset = [], block.offset
    for line in block.data.splitlines(keepends=True):
        if b"\0" in line or not is_utf8(line):
            fault = f"binary data, or text that is not {reading.encoding}; name the right --encoding"
            reading.bad(partial(reading.line_at, place, offset), fault)
            line = b"\n" * len(line)
        kept.append(line)
        offset += len(line)
    return Block(block.offset, b"".join(kept))


@contextmanager
def decompressed(place: Place) -> Iterator[tuple[BinaryIO, bool]]:
    """The file's content, and whether it was compressed."""
    with reporting(place, "read it", "check that it is there, readable and whole"), place.open() as file:
        try:
            stream = xopen(file, "rb", threads=0)
            yield stream, stream is not file
        except (NgramkitError, OSError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has an error class of its own.
            raise NgramkitError(f"{place}: truncated or damaged ({first_line(error)}); fetch it again") from error


def _chunks(split: Split, encoding: str) -> Iterator[Block]:
    """Pieces of the split's text, cut anywhere, in UTF-8 that is not yet checked."""
    with decompressed(split.place) as (stream, compressed):
        head = stream.read(4)
        encoding = encoding_of(head, encoding)
        if encoding == "utf-8" and not compressed and stream.seekable():
            yield from _line_range(stream, split.start or 3 * head.startswith(codecs.BOM_UTF8), split)
        elif split.start == 0:  # Such a file cannot be entered midway, so its first split takes it all.
            decoder = codecs.getincrementaldecoder(encoding)("nul")
            chunk, offset, more = head.removeprefix("\ufeff".encode(encoding, "ignore")), 0, True
            while more:
                chunk += (rest := stream.read(BLOCK))
                more = bool(rest)
                text = chunk if encoding == "utf-8" else decoder.decode(chunk, not more).encode()
                yield Block(offset, text)
                chunk, offset = b"", offset + len(text)


def _line_range(file: BinaryIO, offset: int, split: Split) -> Iterator[Block]:
    """From the first line end at or after the split's start, to the first at or after its stop."""
    file.seek(offset)
    started = split.start == 0
    while (started or offset < split.stop) and (chunk := file.read(BLOCK)):
        last = LINE_END.search(chunk, max(split.stop - offset, 0))
        first = None if started else LINE_END.search(chunk)
        if started or first:
            begin, started = first.end() if first else 0, True
            if first and offset + first.start() >= split.stop:
                return
            yield Block(offset + begin, chunk[begin : last.end() if last else None])
            if last:
                return
        offset += len(chunk)
