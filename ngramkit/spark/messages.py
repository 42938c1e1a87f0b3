"""Messages of any size, as small rows for Spark's shuffle.

Spark hands rows to Python 10,000 at a time, whatever their size. So a message is cut into rows of a
kilobyte, and no version or setting of Spark can make a batch large.
"""

import secrets
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ngramkit.arrays import Array
from ngramkit.strings import Strings

KEYS_TRIED = 32  # For each partition. The chance that none of them lands in one is e**-32.
ROW_BYTES = 1024
BATCH_BYTES = 1 << 21
COLUMNS = {"key": "int", "round": "int", "message": "long", "size": "long", "start": "long"}
SCHEMA = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items()) + ", data binary"

Batches = Iterator[pa.RecordBatch]


class Message(NamedTuple):
    round: int
    key: int  # It chooses the partition.
    data: bytes | bytearray


def to_rows(messages: Iterable[Message]) -> Batches:
    heads: list[tuple[int, ...]] = []
    held = bytearray()
    for round, key, data in messages:
        name = secrets.randbits(63)
        for start in range(0, len(data), BATCH_BYTES):
            part = memoryview(data)[start : start + BATCH_BYTES]
            heads.append((key, round, name, len(data), start, len(held), len(part)))
            held += part
            if len(held) >= BATCH_BYTES:
                yield _batch(heads, held)
                heads, held = [], bytearray()
    if heads:
        yield _batch(heads, held)


def _batch(heads: list[tuple[int, ...]], data: bytearray) -> pa.RecordBatch:
    """Rows for some parts of messages. A head has the columns' values, then the part's place and size in `data`."""
    parts = np.array(heads, np.int64)
    counts = (parts[:, -1] + ROW_BYTES - 1) // ROW_BYTES
    *columns, starts, places, _ = np.repeat(parts, counts, axis=0).T
    within = (np.arange(len(starts)) - np.repeat(counts.cumsum() - counts, counts)) * ROW_BYTES
    kinds = (np.int32 if kind == "int" else np.int64 for kind in COLUMNS.values())
    numbers = [pa.array(column.astype(kind)) for column, kind in zip([*columns, starts + within], kinds, strict=True)]
    offsets = np.append(places + within, len(data)).astype(np.int32)
    rows = pa.Array.from_buffers(pa.binary(), len(starts), [None, pa.py_buffer(offsets), pa.py_buffer(data)])
    return pa.RecordBatch.from_arrays([*numbers, rows], [*COLUMNS, "data"])


def from_rows(batches: Iterable[pa.RecordBatch]) -> Iterator[Message]:
    """Each message, once all of its rows have come. They come together, but need not."""
    unfinished: dict[int, tuple[bytearray, int]] = {}
    for batch in batches:
        keys, rounds, names, sizes, starts = (batch[name].to_numpy() for name in COLUMNS)
        data, offsets = Strings.from_arrow(batch["data"].cast(pa.large_binary()).view(pa.large_string()))
        follows = (np.diff(names) == 0) & (np.diff(starts) == ROW_BYTES)
        firsts = np.flatnonzero(np.append(True, ~follows)[: len(batch)]).tolist()
        for first, stop in zip(firsts, [*firsts[1:], len(batch)], strict=False):
            if names[first] not in unfinished:
                unfinished[names[first]] = bytearray(sizes[first]), 0
            message, received = unfinished.pop(names[first])
            run = data[offsets[first] : offsets[stop]]
            message[starts[first] : starts[first] + len(run)] = run.data
            if received + len(run) < len(message):
                unfinished[names[first]] = message, received + len(run)
            else:
                yield Message(int(rounds[first]), int(keys[first]), message)
    if unfinished:
        raise RuntimeError("the shuffle lost a part of a message")


@cache
def partition_keys(partitions: int) -> Array:
    """For each partition, a key that `repartition(partitions, key)` sends there.

    Were Spark to hash in another way, some tasks would get several buckets: slower, but as right.
    """
    tried = np.arange(KEYS_TRIED * partitions, dtype=np.uint32)
    keys = np.zeros(partitions, np.int32)
    keys[_murmur(tried).view(np.int32) % partitions] = tried
    return keys


def _murmur(keys: Array) -> Array:
    """MurmurHash3 of 32-bit keys with the seed 42, which is Spark's `hash`."""

    def rotated(values: Array, bits: int) -> Array:
        return values << bits | values >> (32 - bits)

    hashed = rotated(keys * np.uint32(0xCC9E2D51), 15) * np.uint32(0x1B873593) ^ 42
    hashed = (rotated(hashed, 13) * 5 + np.uint32(0xE6546B64)) ^ 4
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
        hashed = (hashed ^ hashed >> shift) * np.uint32(factor)
    return np.asarray(hashed)
