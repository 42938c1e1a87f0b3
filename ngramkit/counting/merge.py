"""The second half of counting: one bucket's pieces to a Parquet file, and to pieces of the order below.

An n-gram hands its count down to its suffix, which also learns of one more word that precedes it.
A pruned n-gram leaves its weight with its prefix. So each order in turn is a plain sum by key, and
the smoothers get exactly what they need from before pruning.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from ngramkit.counting.job import Job
from ngramkit.counting.pieces import Piece, deal
from ngramkit.native.jit import Array
from ngramkit.native.scratch import used_up
from ngramkit.native.strings import Strings
from ngramkit.storage.manifest import SMALL_COUNTS, Order
from ngramkit.storage.tables import Rows, adjusted_counts, write_rows
from ngramkit.tokens.grams import GramTable
from ngramkit.tokens.vocabulary import BATCH, BOUNDARY, Vocabulary


def merge_bucket(
    pieces: Iterable[Piece], job: Job, order: int, bucket: int
) -> tuple[Order, Iterator[tuple[int, Piece]]]:
    """Write the bucket's n-grams. Return their statistics, and the pieces for the next round."""
    rows = summed(iter(pieces), order, job.columns(order), job.task_memory // 4)
    real = rows.grams[:, 1] != BOUNDARY if order > 2 else np.ones(len(rows.grams), bool)  # Not mere padding.
    counts, adjusted = rows.columns["count"], adjusted_counts(rows.grams, rows.columns)
    kept = real & (counts >= job.min_counts[order - 1])
    if order == 1:
        kept |= rows.grams[:, 0] == BOUNDARY
    statistics = Order(
        distinct=int(np.count_nonzero(real)),
        total=int(counts.sum(where=real)),
        count_of_counts=_small_counts(counts, real),
        count_of_adjusted=_small_counts(adjusted, real),
    )
    statistics.add(write_rows(job.folder, rows if kept.all() else rows.where(kept), bucket))
    return statistics, _hand_down(rows, real & ~kept, adjusted, job) if order > 1 else iter(())


def summed(pieces: Iterator[Piece], order: int, columns: list[str], memory: int) -> Rows:
    """The pieces added together. A table is slow to grow, so it is sized for as many as fit in `memory`."""
    held: list[Piece] = []
    while memory > 0 and (piece := next(pieces, None)):
        held.append(piece)
        memory -= piece.nbytes
    words = Vocabulary(2 * max((len(piece.words) for piece in held), default=0))
    table = GramTable(order, len(columns), sum(len(piece.grams) for piece in held))
    for piece in chain(used_up(held), pieces):
        table.add(words.add(Strings.from_arrow(piece.words)).take(piece.grams), piece.values)
    grams, values = table.drain()
    return Rows(words.words.to_arrow(), grams, dict(zip(columns, values.T, strict=True)))


def _small_counts(counts: Array, real: Array) -> list[int]:
    small = np.minimum(counts, SMALL_COUNTS + 1).astype(np.uint8) * real
    return [int(np.count_nonzero(small == count)) for count in range(1, SMALL_COUNTS + 1)]


def _hand_down(rows: Rows, pruned: Array, adjusted: Array, job: Job) -> Iterator[tuple[int, Piece]]:
    order = rows.grams.shape[1] - 1
    width = len(job.columns(order))
    grams, values = rows.grams[:, 1:], np.zeros((len(rows.grams) + np.count_nonzero(pruned), width), np.int64)
    values[: len(grams), 0], values[: len(grams), 1] = rows.columns["count"], 1
    if pruned.any():
        values[len(grams) :, 2], values[len(grams) :, 3] = 1, adjusted[pruned]
        grams = np.concatenate([grams, rows.grams[pruned, :-1]])
    if order == 1:  # Longer n-grams seldom repeat within a bucket, and summing them here would not pay.
        table = GramTable(1, width, len(rows.words) + BATCH)
        for first in range(0, len(grams), BATCH):
            table.add(grams[first : first + BATCH], values[first : first + BATCH])
        grams, values = table.drain()
    yield from deal(rows.words, grams, values, job.buckets)
