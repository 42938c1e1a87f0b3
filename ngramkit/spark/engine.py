"""Counting on Spark: the embedded engine's two functions, with Spark's shuffle between them.

Executors read the files and write the Parquet themselves. The shuffle carries whole pieces of a
bucket as bytes, so the JVM never sees an n-gram, and the driver sees only the tasks' reports. Only
DataFrame calls are used, which Spark Connect has too.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial

import pyarrow as pa

from ngramkit.counting.job import Job, Parcel, Report
from ngramkit.counting.merge import merge_bucket
from ngramkit.counting.pieces import Piece
from ngramkit.counting.tally import tally
from ngramkit.reading.fields import as_lines
from ngramkit.reading.formats import in_blocks, read_text
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split, plan
from ngramkit.spark.messages import SCHEMA, Batches, Message, from_rows, partition_keys, to_rows
from ngramkit.spark.session import DataFrame, one_line_errors, parallelism, session
from ngramkit.storage.manifest import Order
from ngramkit.storage.places import Place

TASK_BYTES = 256 << 20
MAX_BUCKETS = 1 << 15
REPORTS = 0  # In place of a round: a report rides along to the driver.


def sized_job(folder: Place, min_counts: tuple[int, ...], memory: int, text_bytes: int, workers: int) -> Job:
    """A third of the memory is for the messages that are on their way in and out."""
    return Job.sized(folder, min_counts, memory * 2 // 3, text_bytes, workers, MAX_BUCKETS)


def count_files(
    master: str,
    files: list[Split],
    reading: Reading,
    folder: Place,
    min_counts: tuple[int, ...],
    memory: int,
    progress: bool,
) -> tuple[Job, Report]:
    with session(master, progress) as spark:
        text_bytes, workers = sum(file.text_bytes for file in files), parallelism(spark)
        job = sized_job(folder, min_counts, memory, text_bytes, workers)
        tasks = plan(files, min(TASK_BYTES, text_bytes // workers + 1))
        count = partial(_count_splits, tasks, reading.afresh(), job)
        return job, run(spark.range(0, len(tasks), 1, len(tasks)), count, job)


def count_column(texts: DataFrame, job: Job, text_bytes: int) -> Report:
    """Count a DataFrame of one string column, whose partitions have about `text_bytes` each."""
    return run(texts, partial(_count_rows, job, text_bytes), job)


def run(frame: DataFrame, task: Callable[[Batches, Report], Iterable[Parcel]], job: Job) -> Report:
    """Run the task on each partition, then each round on what they send, and total the reports."""
    rows = frame.mapInArrow(partial(_first_stage, task, job), SCHEMA)
    for round in range(job.order, 0, -1):
        rows = rows.repartition(job.buckets, "key").mapInArrow(partial(_merge_stage, job, round), SCHEMA)
    with one_line_errors():
        collected = rows.collect()
    total = Report()
    table = pa.Table.from_pylist([{**row.asDict(), "data": bytes(row.data)} for row in collected])
    for message in from_rows(table.to_batches()):
        total.add(_read_report(message))
    return total


def _count_splits(
    tasks: list[list[Split]], reading: Reading, job: Job, numbers: Batches, report: Report
) -> Iterator[Parcel]:
    splits = [split for batch in numbers for number in batch[0].to_pylist() for split in tasks[number]]
    blocks = read_text(splits, replace(reading, skipped=report.skipped))
    return tally(_measured(blocks, report), job, sum(split.text_bytes for split in splits), report)


def _count_rows(job: Job, text_bytes: int, batches: Batches, report: Report) -> Iterator[Parcel]:
    reading, where = Reading(memory=job.task_memory, skipped=report.skipped), "the DataFrame"
    texts = (text for batch in batches for text in as_lines(batch[0], where, reading))
    blocks = (block for text in texts for block in in_blocks(text, where, reading))
    return tally(_measured(blocks, report), job, text_bytes, report)


def _measured(blocks: Iterable[bytes], report: Report) -> Iterator[bytes]:
    for block in blocks:
        report.input_bytes += len(block)
        yield block


def _first_stage(task: Callable[[Batches, Report], Iterable[Parcel]], job: Job, batches: Batches) -> Batches:
    report = Report()
    return to_rows(_messages(task(batches, report), report), partition_keys(job.buckets))


def _merge_stage(job: Job, round: int, batches: Batches) -> Batches:
    report = Report()

    def pieces() -> Iterator[Piece]:
        for message in from_rows(batches):
            if message.round == REPORTS:
                report.add(_read_report(message))
            else:
                yield Piece.from_bytes(message.data)

    return to_rows(_messages(merge_bucket(pieces(), job, _partition(), report), report), partition_keys(job.buckets))


def _messages(parcels: Iterable[Parcel], report: Report) -> Iterator[Message]:
    """The parcels, and then the report. Every attempt at a task sends that to one place, so only one arrives."""
    yield from map(_as_message, parcels)
    yield Message(
        REPORTS, _partition(), json.dumps({**vars(report), "orders": list(map(asdict, report.orders))}).encode()
    )


def _as_message(parcel: Parcel) -> Message:
    return Message(parcel.round, parcel.bucket, parcel.piece.to_bytes())


def _read_report(message: Message) -> Report:
    body = json.loads(message.data)
    return Report(
        **body | {"orders": [Order(**order) for order in body["orders"]], "skipped": Counter(body["skipped"])}
    )


def _partition() -> int:
    from pyspark import TaskContext

    task = TaskContext.get()
    return task.partitionId() if task else 0
