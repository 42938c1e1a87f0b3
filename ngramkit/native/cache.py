"""Named arrays, built once, kept in the user's cache folder and memory-mapped.

A file holds the arrays, each on a 64-byte boundary, then a JSON table of contents, then the
table's length in 8 bytes. Kernels check no bounds, so a file must be exactly as we wrote it. Beside
it lies a seal: its checksum, and the size and times that the system reported for it. While those
are unchanged the file opens at once; otherwise it must match the checksum, or it is built again.
"""

import atexit
import hashlib
import json
import mmap
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from platformdirs import user_cache_path

from ngramkit.errors import reporting
from ngramkit.native.jit import Array

LAYOUT = 4  # Raise this with any change to what a cached array means.
ALIGNMENT = 64
CHUNK = 1 << 24
# Linux caches a file in pages as large as the writes that made it, and maps a whole page at one touch.
WRITE = 1 << 18

T = TypeVar("T")
Arrays = Mapping[str, Array]


def cache_folder() -> Path:
    """Where indexes and compiled kernels go."""
    return _writable(Path(os.environ.get("NGRAMKIT_CACHE") or user_cache_path("ngramkit", appauthor=False)))


@cache
def _writable(folder: Path) -> Path:
    """`folder`, or a private one for this process when the home is read-only."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="ngramkit-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def cached(kind: str, owner: str, content: str, build: Callable[[], Arrays], source: str = "") -> Arrays:
    """What `build` gives. Each owner has one file of a kind, replaced when its `content` changes.

    A file made from the folder `source` is deleted by the first build after that folder is gone.
    """
    path = cache_folder() / f"{kind}-{hashlib.sha256(ascii(owner).encode()).hexdigest()[:16]}"
    key = f"{LAYOUT} {content}"
    if (arrays := _open(path, key)) is not None:
        return arrays
    from filelock import FileLock

    with writing_cache(), FileLock(path.with_suffix(".lock")):  # Of many processes starting at once, one builds.
        if (arrays := _open(path, key)) is None:
            _drop_orphans(path.parent)
            _write(path, build(), key=key, source=source)
            with path.open("rb") as file:
                arrays = _map(file)
        return arrays


def writing_cache() -> AbstractContextManager[None]:
    return reporting(cache_folder(), "write to the cache", "free some space or set NGRAMKIT_CACHE")


def flattened(bundle: Any, prefix: str = "") -> Arrays:
    """The arrays and numbers of nested named tuples, by dotted name."""
    if not isinstance(bundle, tuple):
        return {prefix: np.asarray(bundle)}
    parts = (flattened(value, f"{prefix}.{name}") for name, value in bundle._asdict().items())  # type: ignore[attr-defined]
    return {name: array for part in parts for name, array in part.items()}


def unflattened(kind: type[T], arrays: Arrays, prefix: str = "") -> T:
    """The bundle that `flattened` took apart."""
    value: Any = arrays.get(prefix)
    if value is None:
        return kind(*(unflattened(field, arrays, f"{prefix}.{name}") for name, field in kind.__annotations__.items()))
    return cast(T, value if value.ndim else value.item())


def frozen(bundle: T) -> T:
    """The bundle as it would come back from the cache, so that one compiled kernel serves both."""
    return unflattened(type(bundle), {name: as_mapped(array) for name, array in flattened(bundle).items()})


def as_mapped(array: Array) -> Array:
    view = array.view(descr_to_dtype(dtype_to_descr(array.dtype)))
    view.flags.writeable = False
    return view


def _open(path: Path, key: str) -> Arrays | None:
    """The file's arrays, unless it is missing, stale or damaged."""
    try:
        seal = json.loads(path.with_suffix(".seal").read_bytes())
        with path.open("rb") as file:
            if seal["key"] != key:
                return None
            if seal["stamp"] != _stamp(file) and seal["checksum"] != _checksum(file):
                return None
            return _map(file)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _map(file: BinaryIO) -> Arrays:
    memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    size = int.from_bytes(memory[-8:], "little")
    return {
        name: np.ndarray(shape, descr_to_dtype(_tupled(descr)), memory, offset)
        for name, descr, shape, offset in json.loads(memory[-8 - size : -8])
    }


def _tupled(descr: str | list[list[str]]) -> Any:
    return descr if isinstance(descr, str) else [tuple(field) for field in descr]


def _drop_orphans(folder: Path) -> None:
    for seal in folder.glob(f"*-{'?' * 16}.seal"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            if (source := json.loads(seal.read_bytes())["source"]) and not Path(source).exists():
                for suffix in "", ".seal", ".lock":
                    seal.with_suffix(suffix).unlink()


def _write(path: Path, arrays: Arrays, **labels: str) -> None:
    draft = path.with_suffix(".draft")
    try:
        with draft.open("wb") as file:
            contents, checksum = [], 0
            for name, array in arrays.items():
                contents.append((name, dtype_to_descr(array.dtype), array.shape, file.tell()))
                data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
                parts = (data[at : at + WRITE] for at in range(0, len(data), WRITE))
                for part in chain(parts, [memoryview(bytes(-len(data) % ALIGNMENT))]):
                    file.write(part)
                    checksum = zlib.crc32(part, checksum)
            table = json.dumps(contents).encode()
            file.write(table := table + len(table).to_bytes(8, "little"))
            file.flush()
            os.fsync(file.fileno())  # Or a power cut could leave a sealed file with holes in it.
        os.utime(draft, (1e9, 1e9))  # Long ago, so that even an immediate edit changes the time.
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    with path.open("rb") as written:
        seal = {**labels, "stamp": _stamp(written), "checksum": zlib.crc32(table, checksum)}
    path.with_suffix(".seal").write_text(json.dumps(seal))


def _stamp(file: BinaryIO) -> list[int]:
    status = os.fstat(file.fileno())
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _checksum(file: BinaryIO) -> int:
    checksum = 0
    while chunk := file.read(CHUNK):
        checksum = zlib.crc32(chunk, checksum)
    return checksum
