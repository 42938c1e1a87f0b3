"""Counting on Spark: the embedded engine's two functions, with Spark's shuffle between them.

Executors read the files and write the Parquet themselves. A shuffled row is a whole piece of a
bucket, so the JVM never sees an n-gram, and the driver sees only each task's report. Only
DataFrame calls are used, which Spark Connect has too.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import chain

import pyarrow as pa

from ngramkit.counting.job import Job
from ngramkit.counting.merge import merge_bucket
from ngramkit.counting.pieces import Piece
from ngramkit.counting.tally import tally
from ngramkit.reading.fields import as_lines
from ngramkit.reading.formats import read_text
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split, plan
from ngramkit.spark.session import DataFrame, one_line_errors, parallelism, session
from ngramkit.storage.manifest import Manifest, Order
from ngramkit.storage.places import Place

TASK_MEMORY = 512 << 20
TASK_BYTES = 256 << 20
# A row holds either a piece, or a report that rides along to the last stage.
SCHEMA = "bucket int, piece binary, report string"
ARROW_SCHEMA = pa.schema({"bucket": pa.int32(), "piece": pa.binary(), "report": pa.string()})

Batches = Iterator[pa.RecordBatch]


def count_files(
    master: str,
    files: list[Split],
    reading: Reading,
    folder: Place,
    min_counts: tuple[int, ...],
    memory: int | None,
    progress: bool,
) -> Manifest:
    with session(master, progress) as spark:
        text_bytes, workers = sum(file.text_bytes for file in files), parallelism(spark)
        job = Job.sized(folder, min_counts, memory or TASK_MEMORY, text_bytes, workers)
        tasks = plan(files, min(TASK_BYTES, text_bytes // workers + 1))
        count = partial(_count_splits, tasks, reading.afresh(), job)
        manifest = merge_rounds(spark.range(0, len(tasks), 1, len(tasks)).mapInArrow(count, SCHEMA), job)
    reading.skipped.update(manifest.skipped)
    return manifest


def count_column(texts: DataFrame, job: Job, text_bytes: int) -> Manifest:
    """Count a DataFrame of one string column, whose partitions have about `text_bytes` each."""
    return merge_rounds(texts.mapInArrow(partial(_count_rows, job, text_bytes), SCHEMA), job)


def merge_rounds(pieces: DataFrame, job: Job) -> Manifest:
    """Shuffle and merge each order in turn, and total the reports."""
    for order in range(job.order, 0, -1):
        shuffled = pieces.repartitionById(job.buckets, "bucket")
        pieces = shuffled.mapInArrow(partial(_merge, job, order), SCHEMA)
    with one_line_errors():
        reports = [json.loads(row.report) for row in pieces.select("report").collect()]
    manifest, skipped = Manifest([Order(min_count) for min_count in job.min_counts]), Counter[str]()
    for report in reports:
        if "order" in report:
            manifest.orders[report["order"] - 1].add(Order(**report["statistics"]))
        else:
            manifest.input_bytes += report["bytes"]
            skipped.update(report["skipped"])
    manifest.skipped = dict(+skipped)
    return manifest


def _count_splits(tasks: list[list[Split]], reading: Reading, job: Job, numbers: Batches) -> Batches:
    splits = [split for batch in numbers for number in batch[0].to_pylist() for split in tasks[number]]
    reading = reading.afresh()
    yield from _count(read_text(splits, reading), reading, job, sum(split.text_bytes for split in splits))


def _count_rows(job: Job, text_bytes: int, batches: Batches) -> Batches:
    reading = Reading()
    blocks = (block for batch in batches for block in as_lines(batch[0], "the DataFrame", reading))
    yield from _count(blocks, reading, job, text_bytes)


def _count(blocks: Iterable[bytes], reading: Reading, job: Job, text_bytes: int) -> Batches:
    size = 0

    def measured() -> Iterator[bytes]:
        nonlocal size
        for block in blocks:
            size += len(block)
            yield block

    yield from _piece_rows(tally(measured(), job, text_bytes))
    yield _report_row(0, json.dumps({"bytes": size, "skipped": reading.skipped}))


def _merge(job: Job, order: int, batches: Batches) -> Batches:
    first = next(batches, None)
    if first is None:
        return
    bucket, reports = first["bucket"][0].as_py(), []

    def pieces() -> Iterator[Piece]:
        for batch in chain([first], batches):
            reports.extend(batch["report"].drop_null().to_pylist())
            yield from (Piece.from_bytes(piece.as_buffer()) for piece in batch["piece"].drop_null())

    statistics, handed_down = merge_bucket(pieces(), job, order, bucket)
    yield from _piece_rows(handed_down)
    for report in [*reports, json.dumps({"order": order, "statistics": asdict(statistics)})]:
        yield _report_row(bucket, report)


def _piece_rows(pieces: Iterable[tuple[int, Piece]]) -> Batches:
    for bucket, piece in pieces:
        yield pa.record_batch([[bucket], [piece.to_bytes()], [None]], ARROW_SCHEMA)


def _report_row(bucket: int, report: str) -> pa.RecordBatch:
    return pa.record_batch([[bucket], [None], [report]], ARROW_SCHEMA)
