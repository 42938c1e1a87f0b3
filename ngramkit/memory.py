"""Memory budgets, and working arrays that go to disk once they would pass one."""

import errno
import mmap
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ngramkit.arrays import Array
from ngramkit.cache.folder import writable_folder, writing_cache
from ngramkit.errors import NgramkitError
from ngramkit.threads import cores, in_threads

T = TypeVar("T")
MIN_MEMORY = 32 << 20
UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}


def parse_size(size: int | str) -> int:
    """The bytes of `--memory`."""
    if (value := bytes_in(size)) < MIN_MEMORY:
        raise NgramkitError(f"--memory {size}: give a size of {MIN_MEMORY >> 20}M or more, such as 4G")
    return value


def bytes_in(size: int | str) -> int:
    """A size such as 512M or 1.5GB; or zero, if it is none."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)I?B?", str(size).upper())
    return int(float(found[1]) * UNITS[found[2]]) if found else 0


class Budget:
    """Gives arrays in memory while there is room, and then arrays that are mapped from a temporary file."""

    def __init__(self, memory: int) -> None:
        self.room = memory

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> Array:
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        if size <= self.room:
            array = np.zeros(shape, dtype)
            _touch(array)
            self._take(size)
            weakref.finalize(array, self._take, -size)
            return array
        folder = writable_folder()
        with writing_cache(), tempfile.TemporaryFile(dir=folder) as file:
            if shutil.disk_usage(folder).free < 2 * size:  # A mapped file that cannot grow is a crash.
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return np.asarray(np.memmap(file, dtype, "w+", shape=shape))

    def _take(self, size: int) -> None:
        self.room -= size


def _touch(array: Array) -> None:
    """Have the system supply the pages now, on every core. On a virtual machine that can take 2 s a gigabyte."""
    pages = array.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE]
    list(in_threads(lambda part: np.copyto(part, 0), np.array_split(pages, cores())))


def used_up(items: list[T]) -> Iterator[T]:
    """Each in turn, leaving the list, so that its memory is freed after it."""
    while items:
        yield items.pop()
