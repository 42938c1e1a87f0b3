"""Whole count tables in memory, as blending needs them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ngramkit.arrays import Array
from ngramkit.storage.manifest import Manifest, Order
from ngramkit.storage.places import Place
from ngramkit.storage.stored import Stored
from ngramkit.storage.tables import Rows, write_rows
from ngramkit.strings import Strings
from ngramkit.threads import in_threads
from ngramkit.tokens.vocabulary import Vocabulary


class CountTable(NamedTuple):
    grams: Array  # As word ids.
    counts: Array

    def take(self, rows: Array) -> "CountTable":
        return CountTable(self.grams.take(rows, axis=0), self.counts[rows])


def tables_of(stored: Stored, vocabulary: Vocabulary) -> list[CountTable]:
    """Each order of a model. Several models can share a vocabulary, and so their ids."""
    tables = []
    for order in range(1, len(stored.manifest.orders) + 1):
        grams, counts = [np.empty((0, order), np.int32)], [np.empty(0, np.int64)]
        for rows in stored.rows(order):
            grams.append(vocabulary.add(Strings.from_arrow(rows.words)).take(rows.grams))
            counts.append(rows.columns["count"])
        tables.append(CountTable(np.concatenate(grams), np.concatenate(counts)))
    return [table for table in tables if len(table.grams)]


def write_tables(
    folder: Place, vocabulary: Vocabulary, tables: Iterable[CountTable], compact: int = 0, sort: bool = False
) -> Manifest:
    """Write the tables' files, and return their manifest. Sorted rows compress to half the size."""
    words = vocabulary.words.to_arrow()

    def write(table: CountTable) -> Order:
        rows = Rows(words, table.grams, {"count": table.counts}).where(table.counts > 0)
        order = write_rows(folder, _alphabetical(rows) if sort else rows, 0, compact)
        return replace(order, distinct=order.rows, total=int(table.counts.sum()))

    return Manifest([*in_threads(write, tables)], complete=False)


def _alphabetical(rows: Rows) -> Rows:
    by_spelling = np.asarray(pc.sort_indices(rows.words))
    grams = np.argsort(by_spelling).astype(np.int32)[rows.grams]
    order = np.lexsort(grams.T[::-1])
    return Rows(rows.words.take(by_spelling), grams[order], {"count": rows.columns["count"][order]})
