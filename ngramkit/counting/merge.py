"""The second half of counting: one bucket's pieces to Parquet, and to pieces of the order below.

An n-gram hands its count down to its suffix, which also learns of one more word that precedes it.
A pruned n-gram leaves its weight with its prefix. So each order in turn is a plain sum by key, and
the smoothers get exactly what they need from before pruning.
"""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from ngramkit.arrays import Array
from ngramkit.counting.job import Job, Parcel, Report
from ngramkit.counting.pieces import Piece
from ngramkit.counting.sums import rows_that_fit, summed
from ngramkit.storage.manifest import SMALL_COUNTS, Order
from ngramkit.storage.tables import Rows, adjusted_counts, write_rows
from ngramkit.tokens.vocabulary import BOUNDARY


def merge_bucket(pieces: Iterator[Piece], job: Job, bucket: int, report: Report) -> Iterator[Parcel]:
    """Write the bucket's n-grams, report their statistics, and yield the pieces for the next round."""
    finish = _finish_listed if job.from_tables else _finish_counted
    for sums in summed((_widened(piece, job) for piece in pieces), job.task_memory):
        rows = Rows(sums.words, sums.grams, dict(zip(job.columns(sums.order), sums.values.T, strict=True)))
        yield from finish(rows, job, bucket, report.orders[sums.order - 1])
        del sums, rows  # Before the next are made.


def _widened(piece: Piece, job: Job) -> Piece:
    """A table's own rows come with their counts alone."""
    missing = len(job.columns(piece.order)) - piece.values.shape[1]
    return piece._replace(values=np.pad(piece.values, ((0, 0), (0, missing)))) if missing else piece


def _finish_listed(rows: Rows, job: Job, bucket: int, statistics: Order) -> Iterator[Parcel]:
    """Rows of tables. A prefix or a suffix that no table lists is counted from the n-grams that hold it."""
    listed = rows.columns["count"]
    counts = np.where(listed > 0, listed, reduce(np.maximum, rows.columns.values()))
    statistics.add(Order(distinct=len(counts), total=int(counts.sum())))
    statistics.add(write_rows(job.folder, rows._replace(columns={"count": counts}), bucket))
    if rows.grams.shape[1] > 1:
        prefixes = Rows(rows.words, rows.grams[:, :-1], {"as_prefix": counts})
        yield from _hand_down([prefixes, Rows(rows.words, rows.grams[:, 1:], {"as_suffix": counts})], job)


def _finish_counted(rows: Rows, job: Job, bucket: int, statistics: Order) -> Iterator[Parcel]:
    order = rows.grams.shape[1]
    real = rows.grams[:, 1] != BOUNDARY if order > 2 else np.ones(len(rows.grams), bool)  # Not mere padding.
    counts, adjusted = rows.columns["count"], adjusted_counts(rows.grams, rows.columns)
    kept = real & (counts >= job.min_counts[order - 1])
    if order == 1:
        kept |= rows.grams[:, 0] == BOUNDARY
    before_pruning = Order(
        distinct=int(np.count_nonzero(real)),
        total=int(counts.sum(where=real)),
        count_of_counts=_small_counts(counts, real),
        count_of_adjusted=_small_counts(adjusted, real),
    )
    statistics.add(before_pruning)
    statistics.add(write_rows(job.folder, rows if kept.all() else rows.where(kept), bucket))
    if order > 1:
        pruned = np.flatnonzero(real & ~kept)
        ones = np.broadcast_to(np.int64(1), len(counts))
        suffixes = Rows(rows.words, rows.grams[:, 1:], {"count": counts, "preceders": ones})
        weights = {"pruned_followers": ones[: len(pruned)], "pruned_weight": adjusted[pruned]}
        yield from _hand_down([suffixes, Rows(rows.words, rows.grams[pruned, :-1], weights)], job)


def _small_counts(counts: Array, real: Array) -> list[int]:
    small = np.minimum(counts, SMALL_COUNTS + 1).astype(np.uint8) * real
    return [int(np.count_nonzero(small == count)) for count in range(1, SMALL_COUNTS + 1)]


def _hand_down(shares: list[Rows], job: Job) -> Iterator[Parcel]:
    """Send rows to the round below. Each share adds to some of that order's columns."""
    words, order = shares[0].words, shares[0].grams.shape[1]
    names = job.columns(order)
    if order == 1:
        yield from job.send(_by_word(shares, names))
        return
    # Longer n-grams seldom repeat within a bucket, and summing them here would not pay.
    step = rows_that_fit(job.task_memory, order, len(names))
    for _, grams, columns in shares:
        for first in range(0, len(grams), step):
            part = slice(first, first + step)
            yield from job.send(Piece(words, grams[part], _filled(names, columns, part)))


def _filled(names: list[str], columns: dict[str, Array], part: slice) -> Array:
    """Part of the columns side by side, with zeros for those that are missing."""
    first, *_ = columns.values()
    values = np.zeros((len(first[part]), len(names)), np.int64)
    for name, column in columns.items():
        values[:, names.index(name)] = column[part]
    return values


def _by_word(shares: list[Rows], names: list[str]) -> Piece:
    words = shares[0].words
    sums = np.zeros((len(names), len(words)), np.int64)
    for _, grams, columns in shares:
        if not len(grams):
            continue
        for name, column in columns.items():
            np.add.at(sums[names.index(name)], grams[:, 0], column)
    used = np.flatnonzero(sums.any(axis=0))
    return Piece(words, used.astype(np.int32)[:, None], np.ascontiguousarray(sums.T[used]))
