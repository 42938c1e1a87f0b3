"""`ngramkit.stats`: the shape of a corpus, from one pass over its Parquet files."""

from heapq import nsmallest
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ngramkit.exploration.checks import require_counts
from ngramkit.exploration.tail import Tail
from ngramkit.language.model import Model, as_model
from ngramkit.storage.places import Location
from ngramkit.storage.stored import Stored


class GramCount(NamedTuple):
    gram: str
    occurrences: int


class OrderStats(NamedTuple):
    """The shares are None for imported and blended tables, which lack their rarest n-grams."""

    order: int
    distinct: int  # Before pruning, with sentence boundaries.
    stored: int
    seen_once: float | None  # The share of the distinct n-grams.
    unseen_mass: float | None  # Good-Turing's estimate of the chance that the next one is new.
    top: list[GramCount]


class Stats(NamedTuple):
    tokens: int  # Words and numbers.
    sentences: int
    zipf_exponent: float | None
    words_for_90: int | None  # None if the words that were kept cover less.
    words_for_99: int | None
    orders: list[OrderStats]


def stats(model: Model | Location | None = None, top: int = 10, plot: Location | None = None) -> Stats:
    """Describe the counts. `plot` names an image for rank against frequency, and coverage."""
    stored = as_model(model).stored
    require_counts(stored)
    manifest, tail = stored.manifest, Tail.of(stored)
    orders = []
    for order, table in enumerate(manifest.orders, 1):
        seen_once = unseen_mass = None
        if manifest.complete and table.total:
            seen_once = table.count_of_counts[0] / table.distinct
            unseen_mass = table.count_of_counts[0] / table.total
        commonest = _commonest(stored, order, top)
        orders.append(OrderStats(order, table.distinct, table.rows, seen_once, unseen_mass, commonest))
    exponent = tail.zipf_exponent()
    if plot:
        from ngramkit.exploration.plots import plot_tail

        plot_tail(tail, exponent, stored.folder.name, plot)
    sentences = manifest.orders[0].total - tail.tokens
    return Stats(tail.tokens, sentences, exponent, tail.words_for(0.9), tail.words_for(0.99), orders)


def _commonest(stored: Stored, order: int, top: int) -> list[GramCount]:
    """The commonest n-grams that hold no sentence boundary."""
    best: list[GramCount] = []
    for words, grams, columns in stored.rows(order):
        counts = columns["count"]
        rows = np.flatnonzero(counts >= (best[-1].occurrences if len(best) == top else 1))
        rows = rows[np.asarray(pc.not_equal(words, ""))[grams[rows]].all(axis=1)]
        if len(rows) > top:
            rows = rows[np.argpartition(-counts[rows], top)[:top]]
        found = [GramCount(" ".join(words.take(grams[row]).to_pylist()), int(counts[row])) for row in rows]
        best = nsmallest(top, best + found, key=lambda counted: (-counted.occurrences, counted.gram))
    return best
