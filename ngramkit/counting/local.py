"""The embedded engine: threads in place of executors, and a shuffle that spills to disk."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

from ngramkit.counting.job import Job
from ngramkit.counting.merge import merge_bucket
from ngramkit.counting.pieces import Piece
from ngramkit.counting.tally import tally
from ngramkit.errors import reporting
from ngramkit.native.scratch import MIN_MEMORY, used_up
from ngramkit.native.threads import cores, in_threads
from ngramkit.reading.formats import read_text
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split, plan
from ngramkit.storage.manifest import Manifest, Order
from ngramkit.storage.places import Place

DEFAULT_MEMORY = 2 << 30
TASK_BYTES = 16 << 20


class Shuffle:
    """Pieces by bucket: in memory up to a limit, and past it in a file that vanishes with the process."""

    def __init__(self, memory: int) -> None:
        self._room = memory
        self._held: dict[int, list[Piece]] = defaultdict(list)
        self._spilled: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()

    def put(self, pieces: Iterable[tuple[int, Piece]]) -> None:
        for bucket, piece in pieces:
            with self._lock:
                self._room -= piece.nbytes
                if self._room >= 0:
                    self._held[bucket].append(piece)
                    continue
            data = piece.to_bytes()
            with self._lock, reporting(tempfile.gettempdir(), "spill counts", "free some space or set TMPDIR"):
                self._spilled[bucket].append((self._file.seek(0, 2), self._file.write(data)))
                self._file.flush()

    def take(self, bucket: int) -> Iterator[Piece]:
        yield from used_up(self._held[bucket])
        for offset, size in self._spilled[bucket]:
            with self._lock:
                self._file.seek(offset)
                data = self._file.read(size)
            yield Piece.from_bytes(data)

    def close(self) -> None:
        self._file.close()


class Engine:
    """Counts within `memory`: two thirds for the tasks, and a sixth for each of two rounds' shuffles."""

    def __init__(self, folder: Place, min_counts: tuple[int, ...], memory: int | None, text_bytes: int) -> None:
        memory = memory or DEFAULT_MEMORY
        self._threads = max(1, min(cores(), memory // (4 * MIN_MEMORY), 1 + (text_bytes >> 21)))
        self._shuffle_memory = memory // 6
        self._text_bytes = text_bytes
        self.job = Job.sized(folder, min_counts, memory * 2 // 3 // self._threads, text_bytes, self._threads)

    def count(self, files: list[Split], reading: Reading, advance: Callable[[int], object]) -> Manifest:
        """Count the files, telling `advance` of each block's bytes."""
        share = self._text_bytes // self._threads + 1
        tasks = iter(plan(files, min(TASK_BYTES, share)))
        readers = [reading.afresh() for _ in range(self._threads)]
        sizes: list[int] = []
        stopped = threading.Event()

        def blocks(reader: Reading) -> Iterator[bytes]:
            try:
                for block in read_text((split for task in tasks for split in task), reader):
                    if stopped.is_set():
                        return
                    sizes.append(len(block))
                    advance(len(block))
                    yield block
            except BaseException:
                stopped.set()
                raise

        orders = self.reduce([tally(blocks(reader), self.job, share) for reader in readers], stopped)
        for reader in readers:
            reading.skipped.update(reader.skipped)
        return Manifest(orders, input_bytes=sum(sizes))

    def reduce(
        self, sources: Iterable[Iterable[tuple[int, Piece]]], stopped: threading.Event | None = None
    ) -> list[Order]:
        """Turn partial counts of the top order into every table."""
        orders = [Order(min_count) for min_count in self.job.min_counts]
        with ExitStack() as stack:
            shuffles = [Shuffle(self._shuffle_memory) for _ in range(self.job.order + 1)]
            for shuffle in shuffles:
                stack.callback(shuffle.close)
            for _ in in_threads(shuffles[-1].put, sources, self._threads, stopped):
                pass
            for order in range(self.job.order, 0, -1):
                merge = partial(self._merge, order, shuffles[order], shuffles[order - 1])
                for statistics in in_threads(merge, range(self.job.buckets), self._threads):
                    orders[order - 1].add(statistics)
                shuffles[order].close()
        return orders

    def _merge(self, order: int, source: Shuffle, target: Shuffle, bucket: int) -> Order:
        statistics, pieces = merge_bucket(source.take(bucket), self.job, order, bucket)
        target.put(pieces)
        return statistics
