"""The second half of counting: one bucket's pieces to a Parquet file, and to pieces of the order below.

An n-gram hands its count down to its suffix, which also learns of one more word that precedes it.
A pruned n-gram leaves its weight with its prefix. So each order in turn is a plain sum by key, and
the smoothers get exactly what they need from before pruning.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ngramkit.counting.grams import GramTable, Piece, deal
from ngramkit.counting.job import Job
from ngramkit.native.jit import Array
from ngramkit.native.strings import Strings
from ngramkit.storage.manifest import SMALL_COUNTS, Order
from ngramkit.storage.tables import Rows, adjusted_counts, write_rows
from ngramkit.tokens.vocabulary import BATCH, BOUNDARY, Vocabulary


def merge_bucket(
    pieces: Iterable[Piece], job: Job, order: int, bucket: int
) -> tuple[Order, Iterator[tuple[int, Piece]]]:
    """Write the bucket's n-grams. Return their statistics, and the pieces for the next round."""
    rows = summed(pieces, order, job.columns(order))
    real = rows.grams[:, 1] != BOUNDARY if order > 2 else np.ones(len(rows.grams), bool)  # Not mere padding.
    counts, adjusted = (
        rows.columns["count"],
        adjusted_counts(rows.columns, (rows.grams[:, 0] == BOUNDARY) & (order > 1)),
    )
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


def summed(pieces: Iterable[Piece], order: int, columns: list[str]) -> Rows:
    """The pieces added together."""
    words, table = Vocabulary(), None
    for piece in pieces:
        if table is None:  # The first piece is the best hint of how much is to come.
            words, table = Vocabulary(2 * len(piece.words)), GramTable(order, len(columns), 5 * len(piece.grams) // 2)
        table.add(words.add(Strings.from_arrow(piece.words)).take(piece.grams), piece.values)
    grams, values = (table or GramTable(order, len(columns))).drain()
    return Rows(words.words.to_arrow(), grams, dict(zip(columns, values.T, strict=True)))


def _small_counts(counts: Array, real: Array) -> list[int]:
    small = np.minimum(counts, SMALL_COUNTS + 1).astype(np.uint8) * real
    return [int(np.count_nonzero(small == count)) for count in range(1, SMALL_COUNTS + 1)]


def _hand_down(rows: Rows, pruned: Array, adjusted: Array, job: Job) -> Iterator[tuple[int, Piece]]:
    order = rows.grams.shape[1] - 1
    width = len(job.columns(order))
    table = GramTable(order, width, len(rows.words) + BATCH if order == 1 else len(rows.grams))
    for first in range(0, len(rows.grams), BATCH):
        part = slice(first, first + BATCH)
        grams, gone = rows.grams[part], pruned[part]
        values = np.zeros((len(grams), width), np.int64)
        values[:, 0], values[:, 1] = rows.columns["count"][part], 1
        table.add(grams[:, 1:], values)
        if gone.any():
            values = np.zeros((np.count_nonzero(gone), width), np.int64)
            values[:, 2], values[:, 3] = 1, adjusted[part][gone]
            table.add(grams[gone, :-1], values)
    yield from deal(rows.words, *table.drain(), job.buckets)
