"""Named arrays in one file, for mapping into memory.

A file holds the arrays, each on a 64-byte boundary, then a JSON table of contents, then the table's length in 8 bytes.
"""

import json
import mmap
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from ngramkit.arrays import Array, read_only

ALIGNMENT = 64
LENGTH_BYTES = 8
# Linux caches a file in pages as large as the writes that made it, and maps a whole page at one touch.
WRITE_BYTES = 1 << 18

Arrays = Mapping[str, Array]


def file_parts(arrays: Arrays) -> Iterator[bytes | memoryview]:
    """The file's bytes, a write at a time."""
    contents, offset = [], 0
    for name, array in arrays.items():
        contents.append((name, dtype_to_descr(array.dtype), array.shape, offset))
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        for start in range(0, len(data), WRITE_BYTES):
            yield data[start : start + WRITE_BYTES]
        padding = -len(data) % ALIGNMENT
        yield bytes(padding)
        offset += len(data) + padding
    table = json.dumps(contents).encode()
    yield table + len(table).to_bytes(LENGTH_BYTES, "little")


def mapped(file: BinaryIO) -> Arrays:
    memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    table_end = len(memory) - LENGTH_BYTES
    table_start = table_end - int.from_bytes(memory[table_end:], "little")
    return {
        name: np.ndarray(shape, _dtype(description), memory, offset)
        for name, description, shape, offset in json.loads(memory[table_start:table_end])
    }


def as_mapped(array: Array) -> Array:
    """The array with the type that it would have if it were mapped, so that one compiled kernel serves both."""
    return read_only(array.view(descr_to_dtype(dtype_to_descr(array.dtype))))


def _dtype(description: str | list[list[str]]) -> np.dtype[Any]:
    """JSON has turned each field's tuple into a list."""
    fields: Any = description if isinstance(description, str) else [tuple(field) for field in description]
    return descr_to_dtype(fields)
