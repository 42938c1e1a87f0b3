"""The Spark engine: the embedded engine's stages, with Spark's shuffle between them.

Executors read the files and write the Parquet themselves. The shuffle carries whole pieces of a
bucket as bytes, so the JVM never sees an n-gram, and the driver sees only the tasks' reports. It
needs only DataFrame calls that Spark 3.5 and Spark Connect have.
"""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial

import pyarrow as pa

from ngramkit.counting.cleaning import count_text
from ngramkit.counting.job import LINES, Job, Parcel, Report
from ngramkit.counting.pieces import Piece
from ngramkit.counting.rounds import FirstStage, count_weighted, measured, run_round
from ngramkit.errors import quoted
from ngramkit.reading.fields import as_lines
from ngramkit.reading.options import Reading, Record
from ngramkit.reading.splits import plan
from ngramkit.reading.text import in_blocks
from ngramkit.reading.weights import weighted
from ngramkit.spark.messages import SCHEMA, Batches, Message, from_rows, partition_keys, to_rows
from ngramkit.spark.session import DataFrame, SparkSession, one_line_errors, parallelism
from ngramkit.spark.stages import described, shuffled
from ngramkit.spark.workers import spare_collections

TASK_BYTES = 256 << 20
# The shuffle's blocks, and the driver's record of them, grow with tasks times buckets. Past these numbers the
# tasks grow instead. Above 2,000 buckets, Spark keeps only each task's mean block size.
MAX_TASKS = 1 << 14
MAX_BUCKETS = 1 << 11
REPORTS = 0  # In place of a round: a report rides along to the driver.

Task = Callable[[Job, Batches, Report], Iterable[Parcel]]


class SparkEngine:
    """A third of a task's memory is for the messages that are on their way in and out."""

    def __init__(self, spark: Callable[[], SparkSession]) -> None:
        self._spark = spark

    def run(self, job: Job, first: FirstStage) -> tuple[Job, Report]:
        text_bytes = sum(file.text_bytes for file in first.files)
        job = self._sized(job, text_bytes)
        # Every task receives the whole plan, so each one's part stays packed until it is needed.
        tasks = plan(first.files, max(min(TASK_BYTES, job.share), text_bytes // MAX_TASKS))
        read = partial(_read_files, first._replace(files=[]), [zlib.compress(pickle.dumps(task)) for task in tasks])
        return _run(self._spark().range(0, len(tasks), 1, len(tasks)), read, job)

    def run_on_column(self, job: Job, texts: DataFrame, text_bytes: int) -> tuple[Job, Report]:
        """Count a DataFrame of a string column, and perhaps one of weights."""
        return _run(texts, _read_column, self._sized(job, text_bytes))

    def _sized(self, job: Job, text_bytes: int) -> Job:
        return job.sized(job.memory * 2 // 3, text_bytes, parallelism(self._spark()), MAX_BUCKETS)


def _run(frame: DataFrame, task: Task, job: Job) -> tuple[Job, Report]:
    """Run the task on each partition, then each round on what was sent to it, and total the reports."""
    from pyspark import StorageLevel

    total, name = Report(), "read the input"
    with one_line_errors(), ExitStack() as stack:
        rows = read = frame.mapInArrow(partial(_first_stage, task, job), SCHEMA)
        if job.from_tables:  # Its rows are for several rounds, and only the reports tell which.
            stack.callback(read.persist(StorageLevel.DISK_ONLY).unpersist)
            total = _reports(read.filter(read["round"] == REPORTS), name)
            job, rows, name = job.after_reading(total), read.limit(0), "deal the longest n-grams"
        for round in job.rounds:
            if job.from_tables:
                rows = rows.union(read.filter(read["round"] == round))
            rows = shuffled(rows, job.buckets_for(round), name).mapInArrow(partial(_later_stage, round, job), SCHEMA)
            name = "count the distinct lines" if round == LINES else f"sum and write the {round}-grams"
        total.add(_reports(rows, name))
    return job, total


def _reports(rows: DataFrame, name: str) -> Report:
    rows = shuffled(rows, 1, name)
    with described(rows, "gather the reports"):
        collected = [{**row.asDict(), "data": bytes(row.data)} for row in rows.collect()]
    total = Report()
    for message in from_rows(pa.Table.from_pylist(collected).to_batches() if collected else []):
        total.add(Report.from_json(message.data))
    return total


def _read_files(first: FirstStage, tasks: list[bytes], job: Job, numbers: Batches, report: Report) -> Iterator[Parcel]:
    own = (tasks[number] for batch in numbers for number in batch[0].to_pylist())
    splits = [split for task in own for split in pickle.loads(zlib.decompress(task))]
    return first.send(first.read(splits, report), job, sum(split.text_bytes for split in splits), report)


def _read_column(job: Job, batches: Batches, report: Report) -> Iterator[Parcel]:
    reading, where = Reading(memory=job.memory, whole_lines=job.cleans, skipped=report.skipped), "the DataFrame"
    if job.is_weighted:
        rows = (row for batch in batches for row in zip(batch[0].to_pylist(), batch[1].to_pylist(), strict=True))
        records = (Record(partial(_row_of, text), text or "", weight) for text, weight in rows)
        return count_weighted(weighted(records, reading), job, job.share, report)
    texts = (text for batch in batches for text in as_lines(batch[0], where, reading))
    blocks = (block for text in texts for block in in_blocks(text, where, reading))
    return count_text(measured(blocks, report), job, job.share, report)


def _row_of(text: str | None) -> str:
    return f"the DataFrame's row {quoted(text or '')}"


def _first_stage(task: Task, job: Job, batches: Batches) -> Batches:
    spare_collections()
    report = Report()
    return to_rows(_messages(task(job, batches, report), job, report))


def _later_stage(round: int, job: Job, batches: Batches) -> Batches:
    spare_collections()
    report = Report()

    def pieces() -> Iterator[Piece]:
        for message in from_rows(batches):
            if message.round == REPORTS:
                report.add(Report.from_json(message.data))
            else:
                yield Piece.from_bytes(message.data)

    return to_rows(_messages(run_round(round, [(_partition(), pieces())], job, report), job, report))


def _messages(parcels: Iterable[Parcel], job: Job, report: Report) -> Iterator[Message]:
    """The parcels, and then the report. Every attempt at a task sends that to one place, so only one arrives."""

    def message(parcel: Parcel) -> Message:
        key = partition_keys(job.buckets_for(parcel.round))[parcel.bucket]
        return Message(parcel.round, int(key), parcel.piece.to_bytes())

    yield from map(message, parcels)
    yield Message(REPORTS, _partition(), report.to_json())


def _partition() -> int:
    from pyspark import TaskContext

    task = TaskContext.get()
    return task.partitionId() if task else 0
