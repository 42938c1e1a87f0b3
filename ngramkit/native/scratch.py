"""Memory budgets, and working arrays that go to disk once they would pass one."""

import errno
import os
import re
import shutil
import tempfile
import weakref

import numpy as np
from numpy.typing import DTypeLike

from ngramkit.errors import NgramkitError
from ngramkit.native.cache import cache_folder
from ngramkit.native.jit import Array

MIN_MEMORY = 32 << 20


def parse_size(size: int | str) -> int:
    """The bytes in a size such as 512M or 1.5GB."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)I?B?", str(size).upper())
    value = int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " ")) if found else 0
    if value < MIN_MEMORY:
        raise NgramkitError(f"--memory {size}: give a size of {MIN_MEMORY >> 20}M or more, such as 4G")
    return value


class Scratch:
    def __init__(self, memory: int) -> None:
        self._room = memory

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> Array:
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        if size <= self._room:
            array = np.zeros(shape, dtype)
            self._take(size)
            weakref.finalize(array, self._take, -size)
            return array
        if shutil.disk_usage(cache_folder()).free < 2 * size:  # A mapped file that cannot grow is a crash.
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        with tempfile.TemporaryFile(dir=cache_folder()) as file:
            return np.asarray(np.memmap(file, dtype, "w+", shape=shape))

    def _take(self, size: int) -> None:
        self._room -= size
