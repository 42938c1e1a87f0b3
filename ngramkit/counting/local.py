"""The embedded engine: threads in place of executors, and a shuffle that spills to disk."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial

from ngramkit.counting.job import DEFAULT_MEMORY, Job, Parcel, Report
from ngramkit.counting.merge import merge_bucket
from ngramkit.counting.shuffle import Shuffle
from ngramkit.counting.tally import tally
from ngramkit.native.scratch import MIN_MEMORY
from ngramkit.native.threads import cores, in_threads
from ngramkit.reading.formats import read_text
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split, plan
from ngramkit.storage.places import Place

TASK_BYTES = 16 << 20
MAX_BUCKETS = 256  # With more, the pieces would be mostly the spellings of their words.

Task = Callable[[Report], Iterable[Parcel]]


class Engine:
    """Counts within `memory`: two thirds for the tasks, and a sixth for each of two rounds' shuffles."""

    def __init__(self, folder: Place, min_counts: tuple[int, ...], memory: int | None, text_bytes: int) -> None:
        memory = memory or DEFAULT_MEMORY
        self._threads = max(1, min(cores(), memory // (4 * MIN_MEMORY), 1 + (text_bytes >> 21)))
        self._shuffle_memory = memory // 6
        self._text_bytes = text_bytes
        task_memory = memory * 2 // 3 // self._threads
        self.job = Job.sized(folder, min_counts, task_memory, text_bytes, self._threads, MAX_BUCKETS)

    def count(self, files: list[Split], reading: Reading, advance: Callable[[int], object]) -> Report:
        """Count the files, telling `advance` of each block's bytes."""
        share = self._text_bytes // self._threads + 1
        tasks = iter(plan(files, min(TASK_BYTES, share)))
        stopped = threading.Event()

        def blocks(report: Report) -> Iterator[bytes]:
            own = reading.afresh()
            try:
                for block in read_text((split for task in tasks for split in task), own):
                    if stopped.is_set():
                        return
                    report.input_bytes += len(block)
                    advance(len(block))
                    yield block
            except BaseException:
                stopped.set()
                raise
            report.skipped.update(own.skipped)

        return self.run([lambda report: tally(blocks(report), self.job, share, report)] * self._threads, stopped)

    def run(self, tasks: Sequence[Task], stopped: threading.Event | None = None) -> Report:
        """Run the tasks, and then each round on what they send."""
        job, total = self.job, Report()
        with ExitStack() as stack:
            shuffles = {round: stack.enter_context(Shuffle(self._shuffle_memory)) for round in range(job.order, 0, -1)}

            def perform(task: Task) -> Report:
                for round, bucket, piece in task(report := Report()):
                    shuffles[round].put([(bucket, piece)])
                    del piece  # It would keep all that was dealt with it.
                return report

            for report in in_threads(perform, tasks, self._threads, stopped):
                total.add(report)
            for shuffle in shuffles.values():
                merges = (partial(merge_bucket, shuffle.take(bucket), job, bucket) for bucket in range(job.buckets))
                for report in in_threads(perform, merges, self._threads):
                    total.add(report)
                shuffle.close()
        return total
