"""A binary heap for kernels, which cannot use `heapq`'s lists. Among equal priorities, the highest item is first."""

from typing import Any

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.native.jit import helper

ITEM = records(priority=np.float64, item=np.int64)


@helper
def push(heap: Array, size: int, priority: float, item: int) -> int:
    """Add an item to the `size` that there are, and return the new size."""
    at = size
    while at:
        parent = (at - 1) // 2
        if _precedes(heap[parent], priority, item):
            break
        heap[at] = heap[parent]
        at = parent
    heap[at].priority, heap[at].item = priority, item
    return size + 1


@helper
def pop(heap: Array, size: int) -> int:
    """Remove the first of `size` items, and return it."""
    first: int = heap[0].item
    at, last = 0, heap[size - 1]
    while 2 * at + 1 < size - 1:
        child = 2 * at + 1
        child += _precedes(heap[child + 1], heap[child].priority, heap[child].item)
        if not _precedes(heap[child], last.priority, last.item):
            break
        heap[at] = heap[child]
        at = child
    heap[at] = last
    return first


@helper
def _precedes(entry: Any, priority: float, item: int) -> bool:
    precedes: bool = entry.priority > priority or (entry.priority == priority and entry.item > item)
    return precedes
