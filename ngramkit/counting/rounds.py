"""What an engine runs: a first stage that reads, and then rounds that each sum the pieces sent to them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

from ngramkit.counting.cleaning import count_distinct, count_text
from ngramkit.counting.job import LINES, Job, Parcel, Report
from ngramkit.counting.merge import merge_bucket
from ngramkit.counting.pieces import Piece
from ngramkit.counting.sums import gathered
from ngramkit.counting.tally import tally
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split
from ngramkit.reading.text import read_text
from ngramkit.reading.weights import Weighted, read_weighted


class FirstStage(NamedTuple):
    """Files to items (text, or pieces of tables), and items to parcels. Both travel to the executors."""

    files: list[Split]
    read: Callable[[Iterable[Split], Report], Iterator[Any]]
    send: Callable[[Iterable[Any], Job, int, Report], Iterator[Parcel]]


class Engine(Protocol):
    def run(self, job: Job, first: FirstStage) -> tuple[Job, Report]:
        """Size the job and run it. Return it as it was run, and the sum of its tasks' reports."""


def of_text(files: list[Split], reading: Reading) -> FirstStage:
    return FirstStage(files, partial(_read_text, reading.afresh()), count_text)


def of_weighted(files: list[Split], reading: Reading, weight_field: str) -> FirstStage:
    return FirstStage(files, partial(_read_weighted, reading.afresh(), weight_field), count_weighted)


def count_weighted(blocks: Iterable[Weighted], job: Job, text_bytes: int, report: Report) -> Iterator[Parcel]:
    def prepared(block: Weighted) -> Weighted:
        report.input_bytes += len(block.text)
        return block._replace(text=job.prepared(block.text))

    return tally(map(prepared, blocks), job, text_bytes, report)


def of_tables(files: list[Split], read: Callable[[Iterable[Split], Report], Iterator[Piece]]) -> FirstStage:
    return FirstStage(files, read, _send_rows)


def run_round(round: int, buckets: Iterable[tuple[int, Iterator[Piece]]], job: Job, report: Report) -> Iterator[Parcel]:
    """Sum some of a round's buckets, and yield what they send to later rounds."""
    if round == LINES:
        yield from count_distinct((pieces for _, pieces in buckets), job, report)
        return
    for bucket, pieces in buckets:
        yield from merge_bucket(pieces, job, bucket, report)


def measured(blocks: Iterable[bytes], report: Report) -> Iterator[bytes]:
    for block in blocks:
        report.input_bytes += len(block)
        yield block


def _read_text(reading: Reading, splits: Iterable[Split], report: Report) -> Iterator[bytes]:
    return measured(read_text(splits, replace(reading, skipped=report.skipped)), report)


def _read_weighted(reading: Reading, field: str, splits: Iterable[Split], report: Report) -> Iterator[Weighted]:
    return read_weighted(splits, replace(reading, skipped=report.skipped), field)


def _send_rows(pieces: Iterable[Piece], job: Job, text_bytes: int, report: Report) -> Iterator[Parcel]:
    def noted() -> Iterator[Piece]:
        for piece in pieces:
            report.note(piece)
            yield piece

    for sums in gathered(noted(), job.task_memory):
        yield from job.send(sums)
        del sums
