"""Deal partial sums out into buckets, as pieces that a shuffle can carry."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ngramkit.arrays import Array, offsets_of
from ngramkit.native.hashing import mix, scale
from ngramkit.native.jit import kernel
from ngramkit.strings import Strings
from ngramkit.tokens.scan import Spans
from ngramkit.tokens.vocabulary import word_keys

SIZES = struct.Struct("<ii5b")  # Words, rows, order, columns, and the bytes of an item in each of the three arrays.
PRIME = 2**31 - 1  # A word's key modulo this is its hash.
PIECES_IN_MEMORY = 32  # So that a table can stop close to its limit.


class Piece(NamedTuple):
    """Partial sums that stand alone: `grams` indexes `words`, and `values` has a row for each."""

    words: pa.Array
    grams: Array
    values: Array

    @property
    def order(self) -> int:
        return int(self.grams.shape[1])

    @property
    def nbytes(self) -> int:
        return int(self.words.nbytes + self.grams.nbytes + self.values.nbytes)

    def to_bytes(self) -> bytes:
        """The sizes, then the words' lengths, the n-grams and the sums in as few bytes as hold them, then the words."""
        words = Strings.from_arrow(self.words)
        text, offsets = words.part(0, words.size)
        arrays = [
            array.astype(np.min_scalar_type(array.max())) for array in (np.diff(offsets), self.grams, self.values)
        ]
        sizes = SIZES.pack(words.size, *self.grams.shape, self.values.shape[1], *(array.itemsize for array in arrays))
        return b"".join([sizes, *(array.data for array in arrays), text.data])

    @classmethod
    def from_bytes(cls, data: bytes | bytearray) -> "Piece":
        words, rows, order, width, *item_sizes = SIZES.unpack_from(data)
        arrays, at = [], SIZES.size
        for size, item_size in zip((words, rows * order, rows * width), item_sizes, strict=True):
            arrays.append(np.frombuffer(data, f"<u{item_size}", size, at))
            at += size * item_size
        lengths, grams, values = arrays
        return cls(
            Strings(np.frombuffer(data[at:], np.uint8), offsets_of(lengths)).to_arrow(),
            grams.astype(np.int32).reshape(rows, order),
            values.astype(np.int64).reshape(rows, width),
        )


def deal(sums: Piece, buckets: int, memory: int, depth: int = 0) -> Iterator[tuple[int, Piece]]:
    """Each bucket's share, in pieces that are small beside `memory`.

    An n-gram's bucket depends on its words alone, on any machine. Each `depth` hashes them in another way.
    """
    words, grams, values = sums
    spelled = Strings.from_arrow(words)
    hashes = (word_keys(spelled.data, Spans.of(spelled)) % PRIME).astype(np.int32)
    buckets_of_rows, ends = np.empty(len(grams), np.int32), np.zeros(buckets, np.int64)
    dealt = Piece(words, np.empty(grams.shape, np.int32), np.empty(values.shape, np.int64))
    _sort_by_bucket(grams, values, hashes, depth, buckets_of_rows, ends, dealt.grams, dealt.values)
    del sums, grams, values, spelled, hashes, buckets_of_rows
    yield from _cut(dealt, ends.tolist(), memory // PIECES_IN_MEMORY)


def _cut(whole: Piece, ends: list[int], most_bytes: int) -> Iterator[tuple[int, Piece]]:
    """The rows up to each end, with its number, as pieces that have only their own words."""
    renamed, used = np.zeros(len(whole.words), np.int32), np.empty(len(whole.words) + 1, np.int32)
    for number, (start, end) in enumerate(pairwise([0, *ends])):
        if start == end:
            continue
        count = _renumber(whole.grams[start:end].reshape(-1), renamed, used)
        piece = Piece(whole.words.take(used[:count]), whole.grams[start:end], whole.values[start:end])
        parts = min(piece.nbytes // most_bytes + 1, end - start)
        if parts == 1:
            yield number, piece
        else:
            for _, smaller in _cut(piece, [(end - start) * k // parts for k in range(1, parts + 1)], most_bytes):
                yield number, smaller


@kernel(microseconds=3, per_item_of="grams")
def _sort_by_bucket(
    grams: Array,
    values: Array,
    hashes: Array,
    depth: int,
    buckets_of_rows: Array,
    ends: Array,
    dealt: Array,
    sums: Array,
) -> None:
    """A counting sort into `dealt` and `sums`, which leaves each bucket's end in `ends`."""
    for row in range(len(grams)):
        hashed = 0
        for k in range(grams.shape[1]):
            hashed = mix(hashed, hashes[grams[row, k]])
        for _ in range(depth):
            hashed = mix(hashed, 0)
        buckets_of_rows[row] = scale(hashed, len(ends))
    for row in range(len(grams)):
        ends[buckets_of_rows[row]] += 1
    start = 0
    for bucket in range(len(ends)):
        size, ends[bucket] = ends[bucket], start
        start += size
    for row in range(len(grams)):
        to = ends[buckets_of_rows[row]]
        ends[buckets_of_rows[row]] += 1
        for k in range(grams.shape[1]):
            dealt[to, k] = grams[row, k]
        for k in range(values.shape[1]):
            sums[to, k] = values[row, k]


@kernel(microseconds=0.5, per_item_of="ids")
def _renumber(ids: Array, renamed: Array, used: Array) -> int:
    """Number the distinct `ids` from zero in place, list them in `used`, and return how many."""
    count = 0
    for i in range(len(ids)):
        old = ids[i]
        used[count] = old
        is_new = renamed[old] == 0
        count += is_new
        renamed[old] += is_new * count
        ids[i] = renamed[old] - 1
    for i in range(count):
        renamed[used[i]] = 0
    return count
