"""Sum values by n-gram, in an open-addressing hash table."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.native.bits import prefetch
from ngramkit.native.hashing import mix, scale
from ngramkit.native.jit import helper, kernel
from ngramkit.tokens.vocabulary import UNKNOWN

MAX_LOAD = 0.7
SPARE_SLOTS = 16  # So that even a tiny table has a free slot, where a probe stops.
WAVE = 1024
PROBE = records(row=np.int64, at=np.int64)
EMPTY = UNKNOWN  # No listed n-gram begins with this id, so it marks a free slot.


class GramTable:
    """`width` sums for each distinct row of `order` word ids. Threads may `find` while no new n-gram is added."""

    def __init__(
        self, order: int, width: int, expected: int = 0, kind: Any = np.int64, zeros: Callable[..., Array] = np.zeros
    ) -> None:
        self.size, self._zeros = 0, zeros
        self._slots = zeros(_slots_for(expected), slot_type(order, width, kind))

    @property
    def values(self) -> Array:
        """A row of sums for each slot. A free one's are zero."""
        return self._slots["values"]

    def capacity_for(self, more: int) -> int:
        """How many n-grams the table will have slots for, once it has taken that many more."""
        capacity = int(MAX_LOAD * len(self._slots))
        return capacity if self.size + more <= capacity else 2 * self.size + more

    def add(self, grams: Array, values: Array) -> None:
        """Add `values` to the n-gram that begins each row."""
        if (capacity := self.capacity_for(len(grams))) > self.capacity_for(0):
            old = self.drain()
            self._slots = self._zeros(_slots_for(capacity), self._slots.dtype)
            self.add(*old)
        self.size += self._visit(grams, 0, np.ascontiguousarray(values), adding=True)

    def find(self, grams: Array, skip: int = 0) -> Array:
        """The sums of the n-gram that follows each row's first `skip` words: zero if it was never added."""
        values = np.empty((len(grams), self.values.shape[1]), self.values.dtype)
        self._visit(grams, skip, values, adding=False)
        return values

    def rows(self, part: slice) -> tuple[Array, Array]:
        """The n-grams in some of the slots, and their sums."""
        slots = self._slots[part]
        size = min(self.size, len(slots)) + 1
        grams, values = (np.empty((size, slots[name].shape[1]), slots[name].dtype) for name in ("words", "values"))
        size = _copy_full_slots(slots, grams, values)
        return grams[:size], values[:size]

    def drain(self) -> tuple[Array, Array]:
        """All the n-grams and their sums. The table gives up its memory."""
        rows = self.rows(slice(None))
        self.size, self._slots = 0, np.zeros(_slots_for(0), self._slots.dtype)
        return rows

    def _visit(self, grams: Array, skip: int, values: Array, adding: bool) -> int:
        return _visit(np.ascontiguousarray(grams), skip, values, adding, self._slots, np.empty(WAVE, PROBE))


@cache
def slot_type(order: int, width: int, kind: Any = np.int64) -> np.dtype[Any]:
    return records(values=(kind, (width,)), words=(np.int32, (order,)))


def _slots_for(rows: int) -> int:
    return int(rows / MAX_LOAD) + SPARE_SLOTS


@kernel(microseconds=5, per_item_of="grams")
def _visit(grams: Array, skip: int, values: Array, adding: bool, slots: Array, probes: Array) -> int:
    """Add to each row's slot, or read it. Return how many rows were new.

    A wave of probes moves one slot at a time, and those that have arrived drop out. So cache misses
    overlap, and no branch depends on what a slot holds: a third quicker than probing row by row.
    """
    new = 0
    for first in range(0, len(grams), WAVE):
        live = min(WAVE, len(grams) - first)
        for p in range(live):
            probes[p].row, probes[p].at = first + p, _home(slots, grams, first + p, skip)
            prefetch(slots, probes[p].at)
            prefetch(slots, probes[p].at + 1)
        while live:
            going = 0
            for p in range(live):
                row, at = probes[p].row, probes[p].at
                slot = slots[at]
                arrived = _is_for(slot.words, grams, row, skip)
                if adding:
                    new += slot.words[0] == EMPTY
                    for k in range(len(slot.words)):
                        slot.words[k] |= grams[row, skip + k] * arrived
                    for k in range(len(slot.values)):
                        slot.values[k] += values[row, k] * arrived
                else:
                    for k in range(len(slot.values)):
                        values[row, k] = slot.values[k]
                probes[going].row = row
                probes[going].at = at + 1 if at + 1 < len(slots) else 0
                prefetch(slots, at + 2 * (1 - arrived))  # The slot after next, unless the probe is done.
                going += 1 - arrived
            live = going
    return new


@helper
def _home(slots: Array, grams: Array, row: int, skip: int) -> int:
    hashed = 0
    for k in range(len(slots[0].words)):
        hashed = mix(hashed, grams[row, skip + k])
    return scale(hashed, len(slots))


@helper
def _is_for(words: Array, grams: Array, row: int, skip: int) -> int:
    """1 if a slot's words are the row's, or it is free."""
    differences = 0
    for k in range(len(words)):
        differences |= words[k] ^ grams[row, skip + k]
    distance_from_free = words[0] - EMPTY
    return int(min(differences, distance_from_free) == 0)


@kernel(microseconds=1, per_item_of="slots")
def _copy_full_slots(slots: Array, grams: Array, values: Array) -> int:
    """Copy out the full slots, and return how many. Free ones are copied too and overwritten, which beats a branch."""
    row = 0
    for at in range(len(slots)):
        slot = slots[at]
        for k in range(len(slot.words)):
            grams[row, k] = slot.words[k]
        for k in range(len(slot.values)):
            values[row, k] = slot.values[k]
        row += slot.words[0] != EMPTY
    return row
