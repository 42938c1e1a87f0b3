"""Indexes: named arrays that are built once, kept in the cache, and memory-mapped.

Kernels check no bounds, so a file must be exactly as we wrote it. Beside it lies a seal: its checksum, and a stamp
of what the system reported for it. While the stamp holds, the file opens at once. Otherwise, as after a copy, it
must match the checksum and gets a new stamp, or it is built again.
"""

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ngramkit.cache.array_files import Arrays, file_parts, mapped
from ngramkit.cache.folder import cache_folder, in_one_step, short_hash, writable_folder, writing_cache

READ_BYTES = 1 << 24
LONG_AGO = 10**9  # The time of every file, in seconds, so that even an immediate edit changes it.
UNREADABLE = (OSError, ValueError, TypeError)


class Seal(NamedTuple):
    content: str
    source: str
    checksum: int
    size_and_time: list[int]
    inode_and_change_time: list[int]  # No copy keeps these.


def cached(kind: str, owner: str, content: str, build: Callable[[], Arrays], source: str = "") -> Arrays:
    """What `build` gives. Each owner has one file of a kind, replaced when its `content` changes.

    A file made from the folder `source` is deleted by the first build after that folder is gone.
    """
    name = f"{kind}-{short_hash(ascii(owner).encode())}"
    if (arrays := _open(cache_folder() / name, content)) is not None:
        return arrays
    from filelock import FileLock

    path = writable_folder() / name
    with writing_cache(), FileLock(path.with_suffix(".lock")):  # Of many processes starting at once, one builds.
        if (arrays := _open(path, content)) is not None:
            return arrays
        _drop_orphans(path.parent)
        checksum = _write(path, build())
        with path.open("rb") as file:
            _write_seal(path, Seal(content, source, checksum, *_stamp(file)))
            return mapped(file)


def _open(path: Path, content: str) -> Arrays | None:
    """The file's arrays, unless it is missing, of other content, or damaged."""
    with suppress(*UNREADABLE), path.open("rb") as file:
        seal = _read_seal(path)
        if seal.content == content and _is_intact(path, file, seal):
            return mapped(file)
    return None


def _is_intact(path: Path, file: BinaryIO, seal: Seal) -> bool:
    size_and_time, inode_and_change_time = _stamp(file)
    is_original = inode_and_change_time == seal.inode_and_change_time
    is_read_only = not os.access(path.parent, os.W_OK)  # It cannot be stamped again, and would be read at every start.
    if size_and_time == seal.size_and_time and (is_original or is_read_only):
        return True
    if _checksum(file) != seal.checksum:
        return False
    with suppress(OSError):
        _write_seal(path, seal._replace(size_and_time=size_and_time, inode_and_change_time=inode_and_change_time))
    return True


def _drop_orphans(folder: Path) -> None:
    for seal in folder.glob("*.seal"):
        with suppress(*UNREADABLE):
            source = _read_seal(seal).source
            if source and not Path(source).exists():
                for suffix in "", ".seal", ".lock":
                    seal.with_suffix(suffix).unlink()


def _write(path: Path, arrays: Arrays) -> int:
    """Write the file in one step, and return its checksum."""
    checksum = 0
    with in_one_step(path, ".draft") as draft:
        with draft.open("wb") as file:
            for part in file_parts(arrays):
                file.write(part)
                checksum = zlib.crc32(part, checksum)
            file.flush()
            os.fsync(file.fileno())  # Or a power cut could leave a sealed file with holes in it.
        os.utime(draft, (LONG_AGO, LONG_AGO))
    return checksum


def _read_seal(path: Path) -> Seal:
    return Seal(**json.loads(path.with_suffix(".seal").read_bytes()))


def _write_seal(path: Path, seal: Seal) -> None:
    """A reader that meets half a seal takes the index for missing, so it is replaced in one step."""
    with in_one_step(path.with_suffix(".seal")) as draft:
        draft.write_text(json.dumps(seal._asdict()))


def _stamp(file: BinaryIO) -> tuple[list[int], list[int]]:
    status = os.fstat(file.fileno())
    return [status.st_size, status.st_mtime_ns], [status.st_ino, status.st_ctime_ns]


def _checksum(file: BinaryIO) -> int:
    checksum = 0
    for chunk in iter(partial(file.read, READ_BYTES), b""):
        checksum = zlib.crc32(chunk, checksum)
    return checksum
