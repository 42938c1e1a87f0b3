"""A compressed file's content, whole or with an error: never quietly short."""

import bz2
import io
import lzma
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO

from xopen import xopen

from ngramkit.errors import NgramkitError, TransferError, first_line

READ_BYTES = 1 << 18
CODEC_SIGNATURES = re.compile(
    rb"(?P<gz>\x1f\x8b)"
    rb"|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))"
    rb"|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zst>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"  # The second is a skippable frame, as pzstd writes first.
)
LONGEST_SIGNATURE = 10


class DamagedError(NgramkitError):
    def __init__(self, place: object, reason: str) -> None:
        super().__init__(f"{place}: truncated or damaged ({reason}); fetch it again")


def codec_of(head: bytes) -> str | None:
    found = CODEC_SIGNATURES.match(head)
    return found.lastgroup if found else None


def decompressed(file: BinaryIO, codec: str, place: object) -> BinaryIO:
    return io.BufferedReader(_Decompressed(CODECS[codec](file), place), READ_BYTES)


def _each_stream(new: Callable[[], Any], padding: bytes, file: BinaryIO) -> Iterator[bytes]:
    """Streams end to end. `bz2.open` and `lzma.open` take a bad later one, or padding, for the end of the file."""
    decompressor = new()
    while True:
        data = b""
        if decompressor.eof:
            data = decompressor.unused_data.lstrip(padding)
            while not data and (more := file.read(READ_BYTES)):
                data = more.lstrip(padding)
            if not data:
                return
            decompressor = new()
        elif decompressor.needs_input and not (data := file.read(READ_BYTES)):
            raise EOFError("it ends in the middle of a stream")
        yield decompressor.decompress(data, READ_BYTES)


def _by_xopen(codec: Any, file: BinaryIO) -> Iterator[bytes]:
    yield from iter(partial(xopen(file, "rb", threads=0, format=codec).read, READ_BYTES), b"")


CODECS: dict[str, Callable[[BinaryIO], Iterator[bytes]]] = {
    "gz": partial(_by_xopen, "gz"),
    "zst": partial(_by_xopen, "zst"),
    "bz2": partial(_each_stream, bz2.BZ2Decompressor, b""),
    "xz": partial(_each_stream, partial(lzma.LZMADecompressor, lzma.FORMAT_XZ), b"\0"),
}


class _Decompressed(io.RawIOBase):
    """A codec's chunks as a file, with its complaints in our words."""

    def __init__(self, chunks: Iterator[bytes], place: object) -> None:
        self._chunks, self._place = filter(None, chunks), place
        self._held, self._position = memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        held = self._held or memoryview(self._next())
        size = min(len(buffer), len(held))
        buffer[:size], self._held = held[:size], held[size:]
        self._position += size
        return size

    def _next(self) -> bytes:
        try:
            return next(self._chunks, b"")
        except Exception as error:  # Each codec has an error class of its own.
            if isinstance(error, NgramkitError | TransferError | MemoryError) or getattr(error, "errno", None):
                raise
            raise DamagedError(self._place, first_line(error)) from error
