"""Sum values by n-gram in a hash table, and deal the sums out into buckets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ngramkit.native.bits import LOOKAHEAD, mix, prefetch, scale
from ngramkit.native.jit import Array, helper, kernel, records
from ngramkit.native.strings import Strings
from ngramkit.tokens.scan import Spans
from ngramkit.tokens.vocabulary import UNKNOWN, word_keys

MAX_LOAD = 0.7
PRIME = 2**31 - 1
EMPTY = UNKNOWN  # No counted word has this id, so it marks a free slot.


class Piece(NamedTuple):
    """Partial sums that stand alone: `grams` indexes `words`, and `values` has a row for each."""

    words: pa.Array
    grams: Array
    values: Array

    @property
    def nbytes(self) -> int:
        return int(self.words.nbytes + self.grams.nbytes + self.values.nbytes)

    def to_bytes(self) -> bytes:
        sizes = np.array([len(self.words), *self.grams.shape, self.values.shape[1]], np.int64)
        words = Strings.from_arrow(self.words)
        return b"".join([sizes.data, words.offsets.data, self.values.data, self.grams.data, words.data.data])

    @classmethod
    def from_bytes(cls, data: bytes | pa.Buffer) -> "Piece":
        memory = np.frombuffer(data, np.uint8).copy()  # The copy is aligned.
        words, rows, order, width = memory[:32].view(np.int64)
        sizes = [32, 8 * (words + 1), 8 * rows * width, 4 * rows * order]
        _, offsets, values, grams, text = np.split(memory, np.cumsum(sizes))
        return cls(
            Strings(text, offsets.view(np.int64)).to_arrow(),
            grams.view(np.int32).reshape(rows, order),
            values.view(np.int64).reshape(rows, width),
        )


class GramTable:
    """`width` sums for each distinct row of `order` word ids."""

    def __init__(self, order: int, width: int, expected: int = 0) -> None:
        self.size = 0
        slot = records(values=(np.int64, (width,)), words=(np.int32, (order,)))
        self._slots = np.zeros(int(expected / MAX_LOAD) + 16, slot)

    def add(self, grams: Array, values: Array) -> None:
        if self.size + len(grams) > MAX_LOAD * len(self._slots):
            old = self.drain()
            self._slots = np.zeros(int((2 * len(old[0]) + len(grams)) / MAX_LOAD) + 16, self._slots.dtype)
            self.add(*old)
        self.size += _add(np.ascontiguousarray(grams), np.ascontiguousarray(values), self._slots)

    def drain(self) -> tuple[Array, Array]:
        """The n-grams and their sums. The table gives up its memory."""
        grams = np.empty((self.size + 1, *self._slots["words"].shape[1:]), np.int32)
        values = np.empty((self.size + 1, *self._slots["values"].shape[1:]), np.int64)
        _gather(self._slots, grams, values)
        self.size, self._slots = 0, np.zeros(16, self._slots.dtype)
        return grams[:-1], values[:-1]


def deal(words: pa.Array, grams: Array, values: Array, buckets: int) -> Iterator[tuple[int, Piece]]:
    """A piece for each bucket. An n-gram's bucket depends on its words alone, on any machine."""
    spelled = Strings.from_arrow(words)
    keys = word_keys(spelled.data, Spans(spelled.offsets[:-1], spelled.offsets[1:]))
    homes, ends = np.empty(len(grams), np.int32), np.zeros(buckets, np.int64)
    dealt, sums = np.empty_like(grams), np.empty_like(values)
    _sort_by_bucket(grams, values, (keys % PRIME).astype(np.int32), homes, ends, dealt, sums)
    del grams, values, homes
    renamed, used = np.zeros(len(words), np.int32), np.empty(len(words) + 1, np.int32)
    for bucket, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        if start < end:
            count = _renumber(dealt[start:end].reshape(-1), renamed, used)
            yield bucket, Piece(words.take(used[:count]), dealt[start:end], sums[start:end])


@kernel(patience=30_000)
def _add(grams: Array, values: Array, slots: Array) -> int:
    """Add the rows, and return how many were new."""
    new = 0
    for row in range(len(grams)):
        ahead = _home(slots, grams, min(row + LOOKAHEAD, len(grams) - 1))
        prefetch(slots, ahead)
        prefetch(slots, ahead + 2)  # A probe often runs on into the next cache line.
        at = _home(slots, grams, row)
        while _holds_another(slots[at].words, grams, row):
            at = at + 1 if at + 1 < len(slots) else 0
        slot = slots[at]
        new += slot.words[0] == EMPTY
        for k in range(len(slot.words)):
            slot.words[k] = grams[row, k]
        for k in range(len(slot.values)):
            slot.values[k] += values[row, k]
    return new


@helper
def _home(slots: Array, grams: Array, row: int) -> int:
    hashed = 0
    for k in range(len(slots[0].words)):
        hashed = mix(hashed, grams[row, k])
    return scale(hashed, len(slots))


@helper
def _holds_another(words: Array, grams: Array, row: int) -> bool:
    differences = 0
    for k in range(len(words)):
        differences |= words[k] ^ grams[row, k]
    return min(differences, words[0] - EMPTY) != 0


@kernel(patience=100_000)
def _gather(slots: Array, grams: Array, values: Array) -> None:
    """Copy out the full slots. Empty ones are copied too and overwritten, which beats a branch."""
    row = 0
    for at in range(len(slots)):
        slot = slots[at]
        for k in range(len(slot.words)):
            grams[row, k] = slot.words[k]
        for k in range(len(slot.values)):
            values[row, k] = slot.values[k]
        row += slot.words[0] != EMPTY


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
