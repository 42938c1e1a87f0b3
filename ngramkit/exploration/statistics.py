"""`ngramkit.stats`: the shape of a corpus, from one pass over its Parquet files."""

from collections import Counter
from heapq import nsmallest
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model, as_model
from ngramkit.native.jit import Array
from ngramkit.storage.places import Location
from ngramkit.storage.stored import Stored


class Counted(NamedTuple):
    gram: str
    occurrences: int


class OrderStats(NamedTuple):
    """The shares are None for imported and blended tables, which lack their rarest n-grams."""

    order: int
    distinct: int  # Before pruning, with sentence boundaries.
    stored: int
    seen_once: float | None  # The share of the distinct n-grams.
    unseen_mass: float | None  # Good-Turing's estimate of the chance that the next one is new.
    top: list[Counted]


class Stats(NamedTuple):
    tokens: int  # Words and numbers.
    sentences: int
    zipf_exponent: float | None
    words_for_90: int | None  # None if the words that were kept cover less.
    words_for_99: int | None
    orders: list[OrderStats]


class Tail(NamedTuple):
    """For each count that any word has, from the highest: the last rank that has it, and the tokens so far."""

    counts: Array
    ranks: Array
    covered: Array
    tokens: int


def stats(model: Model | Location | None = None, top: int = 10, plot: Location | None = None) -> Stats:
    """Describe the counts. `plot` names an image for rank against frequency, and coverage."""
    stored = as_model(model).stored
    manifest, tail = stored.manifest, _tail(stored)
    orders = []
    for order, table in enumerate(manifest.orders, 1):
        once = table.count_of_counts[0]
        shares = (once / table.distinct, once / table.total) if manifest.complete and table.total else (None, None)
        orders.append(
            OrderStats(order, table.distinct, table.rows, shares[0], shares[1], _commonest(stored, order, top))
        )
    exponent = _zipf_exponent(tail)
    if plot:
        from ngramkit.exploration.plots import plot_tail

        plot_tail(tail, exponent, stored.folder.name, plot)
    sentences = manifest.orders[0].total - tail.tokens
    return Stats(tail.tokens, sentences, exponent, _words_for(tail, 0.9), _words_for(tail, 0.99), orders)


def require_counts(stored: Stored, order: int = 1) -> None:
    if stored.manifest.backoff:
        raise NgramkitError(f"{stored.folder}: it came from ARPA, which holds no counts; use a counted model")
    if len(stored.manifest.orders) < order or not stored.manifest.orders[order - 1].rows:
        raise NgramkitError(f"{stored.folder}: it has no bigrams; count it with --order 2 or more")


def _tail(stored: Stored) -> Tail:
    require_counts(stored)
    words_with: Counter[int] = Counter()
    tokens = stored.manifest.orders[0].total
    for rows in stored.rows(1):
        is_word = np.asarray(pc.not_equal(rows.words, ""))
        tokens -= int(rows.columns["count"][~is_word].sum())
        values, tallies = np.unique(rows.columns["count"][is_word], return_counts=True)
        words_with.update(dict(zip(values.tolist(), tallies.tolist(), strict=True)))
    counts, tallies = np.array(sorted(words_with.items(), reverse=True), np.int64).reshape(-1, 2).T
    return Tail(counts, tallies.cumsum(), (counts * tallies).cumsum(), tokens)


def _words_for(tail: Tail, share: float) -> int | None:
    step = int(np.searchsorted(tail.covered, share * tail.tokens))
    if step == len(tail.counts):
        return None
    return int(tail.ranks[step] - (tail.covered[step] - share * tail.tokens) // tail.counts[step])


def _zipf_exponent(tail: Tail) -> float | None:
    """The slope of log count against log rank, at ranks spaced evenly on that scale, so the tail does not rule."""
    if len(tail.counts) < 3:
        return None
    ranks = np.unique(np.geomspace(1, tail.ranks[-1], 200).round().astype(np.int64))
    return float(-np.polyfit(np.log(ranks), np.log(tail.counts[np.searchsorted(tail.ranks, ranks)]), 1)[0])


def _commonest(stored: Stored, order: int, top: int) -> list[Counted]:
    """The commonest n-grams that hold no sentence boundary."""
    best: list[Counted] = []
    for words, grams, columns in stored.rows(order):
        counts = columns["count"]
        rows = np.flatnonzero(counts >= (best[-1].occurrences if len(best) == top else 1))
        rows = rows[np.asarray(pc.not_equal(words, ""))[grams[rows]].all(axis=1)]
        if len(rows) > top:
            rows = rows[np.argpartition(-counts[rows], top)[:top]]
        found = [Counted(" ".join(words.take(grams[row]).to_pylist()), int(counts[row])) for row in rows]
        best = nsmallest(top, best + found, key=lambda counted: (-counted.occurrences, counted.gram))
    return best
