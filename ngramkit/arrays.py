"""Small helpers for numpy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def records(**fields: Any) -> np.dtype[Any]:
    """A record type whose fields a kernel reads as attributes."""
    return np.dtype(list(fields.items()), align=True)


def offsets_of(lengths: Array) -> Array:
    """Where each of a run of items starts, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.cumsum(offsets, out=offsets)


def ranges(starts: Array, sizes: Array) -> Array:
    """The numbers of those ranges, end to end."""
    offsets = offsets_of(sizes)
    numbers: Array = np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])
    return numbers


def read_only(array: Array) -> Array:
    """A view that numba types like mapped memory, so that one compiled kernel serves both."""
    view = array.view()
    view.flags.writeable = False
    return view
