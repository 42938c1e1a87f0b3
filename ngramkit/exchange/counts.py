"""Count tables held in memory, on their way to a model that was not counted from text."""

from collections.abc import Iterable
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.errors import NgramkitError
from ngramkit.native.jit import Array
from ngramkit.native.strings import Strings
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Place
from ngramkit.storage.stored import Stored
from ngramkit.storage.tables import Rows, write_rows
from ngramkit.tokens.grams import GramTable
from ngramkit.tokens.vocabulary import Vocabulary

MAX_TOTAL = 2.0**62
Table = tuple[Array, Array]  # N-grams as word ids, and their counts.


class Counts:
    """Sums by n-gram, for any orders. Several can share a vocabulary, and so their ids."""

    def __init__(self, vocabulary: Vocabulary | None = None) -> None:
        self.vocabulary = vocabulary or Vocabulary()
        self._tables: dict[int, GramTable] = {}
        self._total = 0.0

    def add(self, words: pa.Array, grams: Array, counts: Array) -> None:
        """Add n-grams that index normalised `words`."""
        self._total += counts.sum(dtype=np.float64)
        if self._total > MAX_TOTAL:
            raise NgramkitError("the counts add up to more than 2**62; scale them down")
        if len(grams):
            self._sum(self.vocabulary.add(Strings.from_arrow(words)).take(grams), counts, 0)

    def add_model(self, stored: Stored) -> Self:
        if stored.manifest.backoff:
            raise NgramkitError(f"{stored.folder}: it came from ARPA and has no counts; merge counted models")
        for order in range(1, len(stored.manifest.orders) + 1):
            for rows in stored.rows(order):
                self.add(rows.words, rows.grams, rows.columns["count"])
        return self

    def tables(self) -> list[Table]:
        """Every order from 1 up. An n-gram's prefix and suffix are there too, counted from it if need be."""
        tables = []
        for order in range(max(self._tables, default=0), 0, -1):
            grams, sums = self._tables.pop(order).drain()
            counts = np.where(sums[:, 0] > 0, sums[:, 0], sums.max(axis=1))
            if order > 1:
                self._sum(grams[:, :-1], counts, 1)
                self._sum(grams[:, 1:], counts, 2)
            tables.append((grams, counts))
        return tables[::-1]

    def _sum(self, grams: Array, counts: Array, column: int) -> None:
        values = np.zeros((len(counts), 3), np.int64)  # As listed, as a prefix, and as a suffix.
        values[:, column] = counts
        self._tables.setdefault(grams.shape[1], GramTable(grams.shape[1], 3)).add(grams, values)


def write_tables(folder: Place, vocabulary: Vocabulary, tables: Iterable[Table], compact: bool = False) -> Manifest:
    """Write the tables' files, and return their manifest."""
    words, orders = vocabulary.words.to_arrow(), []
    for grams, counts in tables:
        rows = Rows(words, grams, {"count": counts}).where(counts > 0)
        order = write_rows(folder, _alphabetical(rows) if compact else rows, 0, compact)
        order.distinct, order.total = order.rows, int(counts.sum())
        orders.append(order)
    return Manifest(orders, complete=False)


def _alphabetical(rows: Rows) -> Rows:
    """Sorted rows compress to half the size."""
    by_spelling = np.asarray(pc.sort_indices(rows.words))
    grams = np.argsort(by_spelling).astype(np.int32)[rows.grams]
    order = np.lexsort(grams.T[::-1])
    return Rows(rows.words.take(by_spelling), grams[order], {"count": rows.columns["count"][order]})
