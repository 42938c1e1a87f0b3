"""An open file: its first bytes, which tell what it is, and its text as blocks of valid UTF-8."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from ngramkit.errors import reporting
from ngramkit.reading.compression import codec_of, decompressed
from ngramkit.reading.encodings import BYTE_ORDER_MARK, encoding_of
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split
from ngramkit.tokens.definition import last_cut

BLOCK = 1 << 20  # Small enough for a block's tokens to stay in the processor's cache.
HEAD_BYTES = 1 << 16
LINE_END_BYTE = re.compile(rb"[\r\n]")
# Text holds no NULs, so one check finds binary files and, through this, undecodable bytes.
codecs.register_error("nul", lambda error: ("\0", error.end))


class Block(NamedTuple):
    offset: int  # In the file's text: decompressed, in UTF-8, and without a byte-order mark.
    data: bytes


def after_last_line(data: bytes) -> int:
    end = data.rfind(b"\n") + 1
    return max(end, data.rfind(b"\r", end) + 1)


@contextmanager
def opened(split: Split, reading: Reading) -> Iterator["Content"]:
    with reporting(split.place, "read it", "check that it is there and readable"), split.place.open() as file:
        yield Content(file, split, reading)


class Content:
    """Each call that reads starts from the beginning, so only one may be under way."""

    def __init__(self, file: BinaryIO, split: Split, reading: Reading) -> None:
        self.file, self.split, self.place, self.reading = file, split, split.place, reading
        self.head = file.read(HEAD_BYTES)
        self.codec = codec_of(self.head)
        if self.codec:
            self.head = self.stream().read(HEAD_BYTES)
        self._encoding = encoding_of(self.head, reading.encoding)
        mark = BYTE_ORDER_MARK.encode(self._encoding, "ignore")
        self._origin = len(mark) if self.head.startswith(mark) else 0
        self.opening = self._transcoder()(self.head[self._origin :], False)  # The head as text, not yet checked.

    def stream(self) -> BinaryIO:
        """All of the file's bytes, decompressed."""
        self.file.seek(0)
        return decompressed(self.file, self.codec, self.place) if self.codec else self.file

    def blocks(self, whole_lines: bool = True) -> Iterator[Block]:
        """The split's text, in blocks of whole lines, or else of whole tokens."""
        return map(self._checked, recut(self._chunks(), whole_lines, self.reading, self.line_at))

    def line_at(self, offset: int) -> str:
        """The file and line number of an offset in its text."""
        line, previous = 1, b""
        with opened(self.split.whole(), self.reading) as again:
            for start, chunk in again._chunks():
                part = chunk[: offset - start]
                line += part.count(b"\n") + part.count(b"\r") - (previous + part).count(b"\r\n")
                if len(part) < len(chunk):
                    break
                previous = part[-1:]
        return f"{self.place}, line {line}"

    def bad(self, offset: int, fault: str) -> None:
        self.reading.bad(partial(self.line_at, offset), fault)

    def _checked(self, block: Block) -> Block:
        """The block with any bad line reported, and then blanked."""
        if is_text(block.data):
            return block
        kept, offset = [], block.offset
        # A compressed stream's checksum comes only after the nonsense that damage makes.
        remedy = "name the right --encoding" + (", check that the file is not damaged" if self.codec else "")
        for line in block.data.splitlines(keepends=True):
            if not is_text(line):
                self.bad(offset, f"binary data, or text that is not {self.reading.encoding}; {remedy}")
                line = b"\n" * len(line)
            kept.append(line)
            offset += len(line)
        return Block(block.offset, b"".join(kept))

    def _chunks(self) -> Iterator[Block]:
        """Pieces of the split's text, cut anywhere, in UTF-8 that is not yet checked."""
        if len(self.head) < HEAD_BYTES and self._encoding == "utf-8" and self.split.is_whole:
            yield Block(0, self.opening)  # Small files come by the million, so none is read twice.
        elif self._encoding == "utf-8" and not self.codec:
            for offset, chunk in _line_range(self.file, self.split.start or self._origin, self.split):
                yield Block(offset - self._origin, chunk)
        elif self.split.start == 0:  # Such a file cannot be entered midway, so its first split takes it all.
            stream, transcode, offset = self.stream(), self._transcoder(), 0
            stream.read(self._origin)
            while chunk := stream.read(BLOCK):
                yield Block(offset, text := transcode(chunk, False))
                offset += len(text)
            yield Block(offset, transcode(b"", True))

    def _transcoder(self) -> Callable[[bytes, bool], bytes]:
        if self._encoding == "utf-8":
            return lambda chunk, is_last: chunk
        decoder = codecs.getincrementaldecoder(self._encoding)("nul")
        return lambda chunk, is_last: decoder.decode(chunk, is_last).encode()


def recut(chunks: Iterable[Block], whole_lines: bool, reading: Reading, where: Callable[[int], str]) -> Iterator[Block]:
    """The chunks, joined and cut again at the end of each one's last line, or else of its last token."""
    cut, limit = (after_last_line, reading.max_record) if whole_lines else (last_cut, reading.max_word)
    held: list[bytes | memoryview] = []
    size = offset = 0
    for start, chunk in chunks:
        if not held:
            offset = start
        if end := cut(chunk):
            yield Block(offset, b"".join([*held, memoryview(chunk)[:end]]))
            held, size, offset = [], 0, start + end
        held.append(chunk[end:])
        size += len(chunk) - end
        if size > limit:
            raise reading.too_large(where(offset), is_word=not whole_lines)
    if size:
        yield Block(offset, b"".join(held))


def is_text(data: bytes) -> bool:
    return b"\0" not in data and is_utf8(data)


def is_utf8(data: bytes) -> bool:
    if len(data) < HEAD_BYTES:
        return data.isascii() or "\0" not in data.replace(b"\0", b"").decode(errors="nul")
    # Arrow is slow to start, but checks ten times faster than Python decodes, and lets other threads run.
    buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int64)), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.large_binary(), 1, buffers).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def _line_range(file: BinaryIO, offset: int, split: Split) -> Iterator[tuple[int, bytes]]:
    """From the first line end at or after the split's start, to the first at or after its stop."""
    file.seek(offset)
    started = split.start == 0
    while (started or offset < split.stop) and (chunk := file.read(BLOCK)):
        last = LINE_END_BYTE.search(chunk, max(split.stop - offset, 0))
        first = None if started else LINE_END_BYTE.search(chunk)
        if started or first:
            begin = first.end() if first else 0
            started = True
            if first and offset + first.start() >= split.stop:
                return
            yield offset + begin, chunk[begin : last.end() if last else None]
            if last:
                return
        offset += len(chunk)
