"""Many strings as one array of UTF-8 bytes and one of offsets, which is how kernels take them."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from ngramkit.arrays import Array, offsets_of, read_only
from ngramkit.native.jit import helper, kernel

if TYPE_CHECKING:
    import pyarrow as pa

SURROGATES = "surrogatepass"  # A lone surrogate travels as three bytes, and comes back as it was.
NEWLINE = ord("\n")
MAX_ASCII = 0x7F
END_OF_TEXT = 0xFE  # UTF-8 never has this byte.
# In UTF-8, a character's first byte gives its width, and each later byte holds six more of its bits.
FIRST_OF_TWO, FIRST_OF_THREE, FIRST_OF_FOUR = 0b1100_0000, 0b1110_0000, 0b1111_0000
LATER_BITS, LATER_MASK = 6, 0b0011_1111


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
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == NEWLINE)
        ends_without_line_feeds = ends - np.arange(len(ends))
        return cls(np.frombuffer(text.replace(b"\n", b""), np.uint8), np.append(0, ends_without_line_feeds))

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
        return np.insert(data, offsets[1:], NEWLINE)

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


def gather(data: Array, starts: Array, ends: Array) -> Strings:
    """Those ranges of `data`, end to end."""
    offsets = offsets_of(ends - starts)
    gathered = np.empty(offsets[-1], np.uint8)
    _copy_ranges(gathered, read_only(data), starts, offsets)
    return Strings(gathered, offsets)


@kernel(microseconds=5, per_item_of="gathered")
def _copy_ranges(gathered: Array, data: Array, starts: Array, offsets: Array) -> None:
    for i in range(len(starts)):
        for k in range(offsets[i + 1] - offsets[i]):
            gathered[offsets[i] + k] = data[starts[i] + k]


def is_continuation(data: Array) -> Array:
    """Whether each byte of UTF-8 is a later one of its character."""
    continues: Array = data & FIRST_OF_TWO == MAX_ASCII + 1
    return continues


def character_offsets(data: Array) -> Array:
    """For each offset in UTF-8 bytes, the one in characters."""
    return offsets_of(~is_continuation(data))


@helper
def decode(data: Array, at: int) -> tuple[int, int]:
    """The code point that starts at byte `at` of valid UTF-8, and its width in bytes."""
    first = data[at]
    if first <= MAX_ASCII:
        return first, 1
    later = data[at + 1] & LATER_MASK
    if first < FIRST_OF_THREE:
        return (first - FIRST_OF_TWO) << LATER_BITS | later, 2
    later = later << LATER_BITS | data[at + 2] & LATER_MASK
    if first < FIRST_OF_FOUR:
        return (first - FIRST_OF_THREE) << 2 * LATER_BITS | later, 3
    later = later << LATER_BITS | data[at + 3] & LATER_MASK
    return (first - FIRST_OF_FOUR) << 3 * LATER_BITS | later, 4


@helper
def start_of_previous(data: Array, at: int) -> int:
    """Where the character before byte `at` starts."""
    at -= 1
    while MAX_ASCII < data[at] < FIRST_OF_TWO:
        at -= 1
    return at


@helper
def count_characters(data: Array, start: int, end: int) -> int:
    count = 0
    for at in range(start, end):
        count += data[at] & FIRST_OF_TWO != MAX_ASCII + 1
    return count
