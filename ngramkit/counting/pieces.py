"""Deal partial sums out into buckets, as pieces that a shuffle can carry."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ngramkit.native.bits import mix, scale
from ngramkit.native.jit import Array, kernel
from ngramkit.native.strings import Strings
from ngramkit.tokens.scan import Spans
from ngramkit.tokens.vocabulary import word_keys

PRIME = 2**31 - 1


class Piece(NamedTuple):
    """Partial sums that stand alone: `grams` indexes `words`, and `values` has a row for each."""

    words: pa.Array
    grams: Array
    values: Array

    @property
    def nbytes(self) -> int:
        return int(self.words.nbytes + self.grams.nbytes + self.values.nbytes)

    def to_bytes(self) -> bytes:
        words, values = Strings.from_arrow(self.words), self.values.astype(np.min_scalar_type(self.values.max()))
        sizes = np.array([words.size, *self.grams.shape, values.shape[1], values.itemsize], np.int64)
        return b"".join([sizes.data, words.offsets.data, self.grams.data, values.data, words.data.data])

    @classmethod
    def from_bytes(cls, data: bytes | pa.Buffer) -> "Piece":
        memory = np.frombuffer(data, np.uint8).copy()  # The copy is aligned.
        words, rows, order, width, value_bytes = memory[:40].view(np.int64)
        sizes = [40, 8 * (words + 1), 4 * rows * order, value_bytes * rows * width]
        _, offsets, grams, values, text = np.split(memory, np.cumsum(sizes))
        return cls(
            Strings(text, offsets.view(np.int64)).to_arrow(),
            grams.view(np.int32).reshape(rows, order),
            values.view(f"u{value_bytes}").astype(np.int64).reshape(rows, width),
        )


def deal(words: pa.Array, grams: Array, values: Array, buckets: int) -> Iterator[tuple[int, Piece]]:
    """A piece for each bucket. An n-gram's bucket depends on its words alone, on any machine."""
    spelled = Strings.from_arrow(words)
    keys = word_keys(spelled.data, Spans(spelled.offsets[:-1], spelled.offsets[1:]))
    homes, ends = np.empty(len(grams), np.int32), np.zeros(buckets, np.int64)
    dealt, sums = np.empty(grams.shape, np.int32), np.empty_like(values)
    _sort_by_bucket(grams, values, (keys % PRIME).astype(np.int32), homes, ends, dealt, sums)
    del grams, values, homes
    renamed, used = np.zeros(len(words), np.int32), np.empty(len(words) + 1, np.int32)
    for bucket, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        if start < end:
            count = _renumber(dealt[start:end].reshape(-1), renamed, used)
            yield bucket, Piece(words.take(used[:count]), dealt[start:end], sums[start:end])


@kernel(patience=30_000)
def _sort_by_bucket(
    grams: Array, values: Array, hashes: Array, homes: Array, ends: Array, dealt: Array, sums: Array
) -> None:
    """A counting sort into `dealt` and `sums`, which leaves each bucket's end in `ends`."""
    for row in range(len(grams)):
        hashed = 0
        for k in range(grams.shape[1]):
            hashed = mix(hashed, hashes[grams[row, k]])
        homes[row] = scale(hashed, len(ends))
    for row in range(len(grams)):
        ends[homes[row]] += 1
    start = 0
    for bucket in range(len(ends)):
        start, ends[bucket] = start + ends[bucket], start
    for row in range(len(grams)):
        to = ends[homes[row]]
        ends[homes[row]] += 1
        for k in range(grams.shape[1]):
            dealt[to, k] = grams[row, k]
        for k in range(values.shape[1]):
            sums[to, k] = values[row, k]


@kernel(patience=200_000)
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
