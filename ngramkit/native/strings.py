"""Many strings as one array of UTF-8 bytes and one of offsets, which is how kernels take them."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from ngramkit.native.jit import Array, helper, kernel

if TYPE_CHECKING:
    import pyarrow as pa

SURROGATES = "surrogatepass"  # A lone surrogate travels as three bytes, and comes back as it was.


class Strings(NamedTuple):
    """String `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: Array
    offsets: Array

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        encoded = [text.encode("utf-8", SURROGATES) for text in texts]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets_of(lengths))

    @classmethod
    def from_lines(cls, text: bytes) -> Self:
        """The lines of UTF-8 text, each of which ends with a line feed."""
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        return cls(np.frombuffer(text.replace(b"\n", b""), np.uint8), np.append(0, ends - np.arange(len(ends))))

    @classmethod
    def from_arrow(cls, texts: "pa.Array") -> Self:
        """The strings of an Arrow array, sharing its bytes. A null is an empty string."""
        import pyarrow as pa

        texts = texts.cast(pa.large_string())
        if isinstance(texts, pa.ChunkedArray):
            texts = texts.combine_chunks()
        if texts.null_count:
            texts = texts.fill_null("")
        _, offsets, data = texts.buffers()
        bounds = np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1]
        return cls(read_only(np.frombuffer(data or b"", np.uint8)), bounds.copy())

    def to_arrow(self) -> "pa.Array":
        import pyarrow as pa

        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), self.size, buffers)

    def to_lines(self) -> Array:
        """The bytes, with a line feed after each string."""
        data, offsets = self.part(0, self.size)
        return np.insert(data, offsets[1:], ord("\n"))

    def to_list(self) -> list[str]:
        data = self.data[self.offsets[0] : self.offsets[-1]].tobytes()
        offsets, text = self.offsets - self.offsets[0], data.decode("utf-8", SURROGATES)
        if len(text) < len(data):
            offsets = character_offsets(np.frombuffer(data, np.uint8))[offsets]
        return [text[start:end] for start, end in pairwise(offsets.tolist())]

    def text(self, index: int) -> str:
        return self.data[self.offsets[index] : self.offsets[index + 1]].tobytes().decode("utf-8", SURROGATES)

    def part(self, start: int, stop: int) -> "Strings":
        """Strings `start` to `stop`, on their own bytes."""
        offsets = self.offsets[start : stop + 1]
        return Strings(self.data[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, indices: Array) -> "Strings":
        return gather(self.data, self.offsets.take(indices, mode="clip"), self.offsets.take(indices + 1, mode="clip"))

    def replacing(self, texts: Mapping[int, str]) -> "Strings":
        """A copy with other texts at some indices."""
        if not texts:
            return self
        new, indices = Strings.of(texts.values()), np.arange(self.size)
        indices[[*texts]] = self.size + np.arange(new.size)
        data, offsets = self.part(0, self.size)
        return Strings(np.append(data, new.data), np.append(offsets, new.offsets[1:] + len(data))).take(indices)

    @property
    def size(self) -> int:
        return len(self.offsets) - 1


def offsets_of(lengths: Array) -> Array:
    """Where each of a run of items starts, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.cumsum(offsets, out=offsets)


def gather(data: Array, starts: Array, ends: Array) -> Strings:
    """Those ranges of `data`, end to end."""
    offsets = offsets_of(ends - starts)
    gathered = np.empty(offsets[-1], np.uint8)
    _gather(gathered, read_only(data), starts, offsets)
    return Strings(gathered, offsets)


@kernel(patience=20_000)
def _gather(gathered: Array, data: Array, starts: Array, offsets: Array) -> None:
    for i in range(len(starts)):
        for k in range(offsets[i + 1] - offsets[i]):
            gathered[offsets[i] + k] = data[starts[i] + k]


def character_offsets(data: Array) -> Array:
    """For each offset in UTF-8 bytes, the one in characters."""
    return offsets_of(data & 0xC0 != 0x80)


def read_only(array: Array) -> Array:
    """A view that numba types like mapped memory, so that one compiled kernel serves both."""
    view = array.view()
    view.flags.writeable = False
    return view


@helper
def decode(data: Array, at: int) -> tuple[int, int]:
    """The code point that starts at byte `at` of valid UTF-8, and its width in bytes."""
    lead = data[at] + 0
    if lead < 0x80:
        return lead, 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | data[at + 1] & 0x3F, 2
    tail = (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | tail, 3
    return (lead & 0x07) << 18 | tail << 6 | data[at + 3] & 0x3F, 4
