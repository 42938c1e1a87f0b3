"""Pieces by bucket, on one machine."""

import os
import struct
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Self

from ngramkit.counting.pieces import Piece
from ngramkit.errors import reporting
from ngramkit.memory import used_up

# In the file, each piece follows the offset and size of the one before it in its bucket. So no index grows.
LINK = struct.Struct("qq")
NO_PIECE = (0, 0)


class Shuffle:
    """In memory while all of it fits, and from then on in a file that vanishes with the process."""

    def __init__(self, memory: int) -> None:
        self._room = memory
        self._held: dict[int, list[Piece]] = defaultdict(list)
        self._last: dict[int, tuple[int, int]] = {}
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def put(self, pieces: Iterable[tuple[int, Piece]]) -> None:
        for bucket, piece in pieces:
            with self._lock:
                self._room -= piece.nbytes
                self._held[bucket].append(piece)
                if self._room >= 0:
                    continue
                # Pieces that were dealt together share their arrays, so none is freed until all are.
                spilled, self._held = self._held, defaultdict(list)
            for home, held in spilled.items():
                for own in used_up(held):
                    self._write(home, own.to_bytes())

    def take(self, bucket: int) -> Iterator[Piece]:
        yield from used_up(self._held.get(bucket, []))
        offset, size = self._last.get(bucket, NO_PIECE)
        while size and self._file:
            with self._lock, _spilling():
                self._file.seek(offset)
                link, data = self._file.read(LINK.size), self._file.read(size)
            offset, size = LINK.unpack(link)
            yield Piece.from_bytes(data)

    def close(self) -> None:
        self._held.clear()
        if self._file:
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, bucket: int, data: bytes) -> None:
        with self._lock, _spilling():
            file = self._file = self._file or tempfile.TemporaryFile(dir=_folder())  # noqa: SIM115
            link = self._last.get(bucket, NO_PIECE)
            self._last[bucket] = file.seek(0, os.SEEK_END), len(data)
            file.write(LINK.pack(*link))
            file.write(data)
            file.flush()


def _folder() -> str:
    """Spark tells its Python workers where the executor's scratch disks are."""
    is_executor = "SPARK_BUFFER_SIZE" in os.environ
    disk, _, _ = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")
    return disk if is_executor and disk else tempfile.gettempdir()


def _spilling() -> AbstractContextManager[None]:
    return reporting(_folder(), "spill counts", "free some space or set TMPDIR")
