"""The embedded engine: threads in place of executors, and a shuffle that spills to disk."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TypeVar

from ngramkit.counting.job import Job, Parcel, Report
from ngramkit.counting.rounds import FirstStage, run_round
from ngramkit.counting.shuffle import Shuffle
from ngramkit.reading.splits import plan
from ngramkit.threads import cores, in_threads

T = TypeVar("T")

MEMORY_WORTH_A_THREAD = 128 << 20
BYTES_WORTH_A_THREAD = 2 << 20
TASK_BYTES = 16 << 20
MAX_BUCKETS = 256  # With more, the pieces would be mostly the spellings of their words.


class LocalEngine:
    """Two thirds of a job's memory are for the tasks, and the rest for the shuffles that are in use at once."""

    def __init__(self, progress: bool = False) -> None:
        self._progress = progress

    def run(self, job: Job, first: FirstStage) -> tuple[Job, Report]:
        text_bytes = sum(file.text_bytes for file in first.files)
        affordable = max(job.memory // MEMORY_WORTH_A_THREAD, 1)
        threads = min(cores(), affordable, text_bytes // BYTES_WORTH_A_THREAD + 1)
        job = job.sized(job.memory * 2 // 3 // threads, text_bytes, threads, MAX_BUCKETS)
        tasks = iter(plan(first.files, min(TASK_BYTES, job.share)))
        shuffles_in_use = job.order if job.from_tables else 2
        shuffle_memory = job.memory // 3 // shuffles_in_use
        with ExitStack() as stack:
            workers = _Workers(threads, {round: stack.enter_context(Shuffle(shuffle_memory)) for round in job.rounds})
            is_exact = text_bytes == sum(file.size for file in first.files)
            with _progress_bar(text_bytes if is_exact else None, self._progress) as advance:

                def read(report: Report) -> Iterator[Parcel]:
                    items = first.read((split for task in tasks for split in task), report)
                    return first.send(
                        _with_progress(workers.until_stopped(items), report, advance), job, job.share, report
                    )

                workers.perform(read)
            job = job.after_reading(workers.total)
            for round in job.rounds:
                shuffle = workers.shuffles[round]
                buckets = iter([(k, workers.until_stopped(shuffle.take(k))) for k in range(job.buckets_for(round))])
                workers.perform(partial(run_round, round, buckets, job))
                shuffle.close()
        return job, workers.total


class _Workers:
    """Threads that all run one task, which takes its work from an iterator that they share."""

    def __init__(self, threads: int, shuffles: dict[int, Shuffle]) -> None:
        self._threads, self.shuffles, self.total = threads, shuffles, Report()
        self._stopped = threading.Event()

    def perform(self, task: Callable[[Report], Iterable[Parcel]]) -> None:
        self._stopped = threading.Event()
        for report in in_threads(self._run, [task] * self._threads, self._threads, self._stopped):
            self.total.add(report)

    def until_stopped(self, items: Iterable[T]) -> Iterator[T]:
        """The items, unless another thread fails or the user interrupts."""
        for item in items:
            if self._stopped.is_set():
                raise _StoppedError
            yield item

    def _run(self, task: Callable[[Report], Iterable[Parcel]]) -> Report:
        report = Report()
        try:
            for round, bucket, piece in task(report):
                self.shuffles[round].put([(bucket, piece)])
                del piece  # It would keep all that was dealt with it.
        except _StoppedError:
            pass  # Another thread has the error to tell.
        except BaseException:
            self._stopped.set()
            raise
        return report


class _StoppedError(Exception):
    pass


def _with_progress(items: Iterable[T], report: Report, advance: Callable[[int], object]) -> Iterator[T]:
    """The items, telling `advance` of the bytes that were read for each."""
    told = 0
    for item in items:
        advance(report.input_bytes - told)
        told = report.input_bytes
        yield item


@contextmanager
def _progress_bar(total: int | None, shown: bool) -> Iterator[Callable[[int], object]]:
    if not shown:
        yield lambda size: None
        return
    from tqdm import tqdm

    with tqdm(desc="Counting", total=total, unit="B", unit_scale=True, leave=False) as bar:
        yield bar.update
