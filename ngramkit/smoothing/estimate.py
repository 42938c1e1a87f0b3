"""Apply a smoother to a stored model, one order at a time, from the unigrams up.

Each order takes two passes: one over its Parquet files, which sums up every context, and one over
the rows that stay, which turns counts into probabilities. Rows that are dropped, at counting or
here, still count towards their context's total. So their share goes to the order below, and every
distribution sums to one.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.memory import Budget, used_up
from ngramkit.smoothing.smoothers import STUPID_WEIGHT, Rest, Seen, Smoother, backoff_weight, raise_totals, with_room
from ngramkit.smoothing.words import CHUNK_ROWS, Chunk, choose_words, chunks, parts
from ngramkit.storage.stored import Stored
from ngramkit.storage.tables import ROW_GROUP, adjusted_counts, open_sentences
from ngramkit.threads import in_threads, read_ahead
from ngramkit.tokens.grams import GramTable
from ngramkit.tokens.vocabulary import UNKNOWN

# What is known of an n-gram while the order above is estimated: its own probability; and as a
# context, its followers' total, what they keep of it, and (for Katz) what the order below gives them.
PROBABILITY, TOTAL, KEPT, COVERED = range(4)
ID_BYTES, VALUE_BYTES = 4, 8


class Finished(NamedTuple):
    """Some n-grams of one order with their final values. Those of the top order have no back-offs."""

    grams: Array
    log_probs: Array
    backoffs: Array | None


class Retained(NamedTuple):
    """Some n-grams that stay in the model."""

    grams: Array
    kept: Array
    initial_total: Array  # Each one's total as a context, before its followers add their weights to it.


class Unigrams(NamedTuple):
    """What `GramTable` is for the longer n-grams. A word's id is its slot."""

    values: Array

    def add(self, grams: Array, values: Array) -> None:
        for column in range(TOTAL, values.shape[1]):
            np.add.at(self.values[:, column], grams[:, 0], values[:, column])

    def find(self, grams: Array, skip: int = 0) -> Array:
        return self.values.take(grams[:, skip], axis=0)

    def rows(self, part: slice) -> tuple[Array, Array]:
        return np.arange(*part.indices(len(self.values)), dtype=np.int32)[:, None], self.values[part]


Contexts = Unigrams | GramTable


class Estimator:
    """Iterating gives every n-gram with its values, order by order. Without a smoother they are as imported."""

    def __init__(
        self, stored: Stored, smoother: Smoother | None, min_count: int, max_words: int | None, memory: int
    ) -> None:
        self.words, self.budget = choose_words(stored, min_count, max_words), Budget(memory)
        self.stored, self._smoother, self._min_count = stored, smoother, min_count
        self._orders = stored.manifest.orders
        self.prunes = min_count > self._orders[0].min_count or max_words is not None
        # The most rows of each order. Fewer stay if a count that was imported passes its context's.
        self.sizes = [self.words.vocabulary.size, *map(self._size, range(2, len(self._orders) + 1))]

    def __iter__(self) -> Iterator[Finished]:
        return self._smoothed(self._smoother) if self._smoother else self._as_imported()

    def _smoothed(self, smoother: Smoother) -> Iterator[Finished]:
        below: Contexts = self._unigrams(smoother)
        if len(self._orders) == 1:
            grams, values = below.rows(slice(None))
            yield Finished(grams, _log10(values[:, PROBABILITY]), None)
        for order in range(2, len(self._orders) + 1):
            listed = self._sum_contexts(smoother, order, below)
            yield from in_threads(partial(_back_off, smoother, below), parts(len(below.values)))
            estimated = in_threads(partial(_probabilities, smoother, below), listed)
            if order == len(self._orders):
                yield from (Finished(grams, _log10(values[:, PROBABILITY]), None) for grams, values in estimated)
            else:
                below = GramTable(order, _width(smoother), self.sizes[order - 1] + CHUNK_ROWS, float, self.budget.zeros)
                for grams, values in estimated:
                    below.add(grams, values)

    def _unigrams(self, smoother: Smoother) -> Unigrams:
        """Unigrams have one context, and below them all words are equally likely."""
        table, size = self._orders[0], self.sizes[0]
        _, kept, initial_total = self._weigh(smoother, Chunk(np.arange(size)[:, None], self.words.columns))
        counts_preceders = smoother.adjusted and len(self._orders) > 1
        total: float = self._orders[1].distinct if counts_preceders else table.total
        total += smoother.extra_per_follower * table.distinct + smoother.extra_per_word * size
        total = float(with_room(smoother.rest, np.array(total), kept.sum()))
        rest = (total - kept.sum()) / total
        if smoother.rest is Rest.ALL:
            probs = kept / total + rest / size
        elif smoother.rest is Rest.UNSEEN:
            probs = np.where(kept > 0, kept / total, rest / np.count_nonzero(kept == 0))
        else:
            probs = np.where(kept > 0, kept, STUPID_WEIGHT) / total
        return Unigrams(_values(smoother, probs, initial_total, 0))

    def _sum_contexts(self, smoother: Smoother, order: int, below: Contexts) -> Iterator[Retained]:
        """The first pass: add each row to its context. The rows that stay are held if they fit, or else read again."""
        tally, held = partial(self._tally, smoother, below), []
        row_bytes = order * ID_BYTES + 2 * VALUE_BYTES
        fits = self.sizes[order - 1] * row_bytes < self.budget.room / 2
        for grams, values, rows in in_threads(tally, self._chunks(order)):
            below.add(grams, values)
            if fits:
                held.append(rows)
        if not self.stored.manifest.complete:
            raise_totals(below.values[:, TOTAL], below.values[:, KEPT])
        return used_up(held) if fits else (tally(chunk)[-1] for chunk in self._chunks(order))

    def _tally(self, smoother: Smoother, below: Contexts, chunk: Chunk) -> tuple[Array, Array, Retained]:
        """The rows that have a context, what each adds to it, and the rows that stay."""
        weights, kept, initial_total = self._weigh(smoother, chunk)
        grams, rows = chunk.grams, Retained(chunk.grams, kept, initial_total)
        values = _values(smoother, 0, weights, kept)
        if smoother.rest is Rest.UNSEEN:
            values[:, COVERED] = below.find(grams, skip=1)[:, PROBABILITY]
        if self.prunes:
            has_context, has_suffix = (below.find(grams, skip)[:, PROBABILITY] > 0 for skip in (0, 1))
            stays = self._stays(chunk) & has_context & has_suffix
            values[~stays, KEPT:] = 0
            grams, values = grams[has_context], values[has_context]
            rows = Retained(*(column[stays] for column in rows))
        return grams, values, rows

    def _weigh(self, smoother: Smoother, chunk: Chunk) -> tuple[Array, Array, Array]:
        """What each row adds to its context's total, what it keeps, and its own initial total."""
        order, counts = chunk.grams.shape[1], chunk.columns["count"]
        initial_total: Array | float
        if smoother.adjusted:
            weights = counts = adjusted_counts(*chunk)
            initial_total = chunk.columns.get("pruned_weight", 0)
        else:  # A context is followed by something each time that it occurs.
            weights = np.full(len(counts), smoother.extra_per_follower)
            initial_total = counts + smoother.extra_per_follower * chunk.columns.get("pruned_followers", 0)
        longest = open_sentences(chunk.grams) | (order == len(self._orders))
        kept = smoother.kept(Seen(counts, longest, self._orders[order - 1]))
        initial_total = initial_total + smoother.extra_per_word * self.sizes[0]
        return weights, np.maximum(kept, 0.0), np.broadcast_to(initial_total, len(counts))

    def _size(self, order: int) -> int:
        if not self.prunes:
            return self._orders[order - 1].rows
        return sum(int(self._stays(chunk).sum()) for chunk in self._chunks(order))

    def _stays(self, chunk: Chunk) -> Array:
        stays: Array = chunk.columns["count"] >= self._min_count
        for column in chunk.grams.T:
            stays &= column != UNKNOWN
        return stays

    def _chunks(self, order: int) -> Iterator[Chunk]:
        return read_ahead(chunks(self.stored, order, self.words.vocabulary.table), ROW_GROUP // CHUNK_ROWS)

    def _as_imported(self) -> Iterator[Finished]:
        unigrams = Chunk(np.arange(self.sizes[0], dtype=np.int32)[:, None], self.words.columns)
        for order in range(1, len(self._orders) + 1):
            is_top = order == len(self._orders)
            for grams, columns in self._chunks(order) if order > 1 else [unigrams]:
                yield Finished(grams, columns["log_prob"], None if is_top else columns["backoff"])


def _back_off(smoother: Smoother, table: Contexts, part: slice) -> Finished:
    grams, values = table.rows(part)
    weights = backoff_weight(smoother.rest, values[:, TOTAL], values[:, KEPT], values[:, COVERED:].sum(axis=1))
    return Finished(grams, _log10(values[:, PROBABILITY]), _log10(weights))


def _probabilities(smoother: Smoother, below: Contexts, rows: Retained) -> tuple[Array, Array]:
    """The second pass: the rows with their probabilities, ready to be contexts."""
    contexts, kept = below.find(rows.grams), rows.kept
    total = with_room(smoother.rest, contexts[:, TOTAL], contexts[:, KEPT])
    if smoother.rest is Rest.ALL:
        kept = kept + (total - contexts[:, KEPT]) * below.find(rows.grams, skip=1)[:, PROBABILITY]
    return rows.grams, _values(smoother, kept / total, rows.initial_total, 0)


def _values(smoother: Smoother, probability: Array | float, total: Array, kept: Array | float) -> Array:
    values = np.zeros((len(total), _width(smoother)))
    values[:, PROBABILITY], values[:, TOTAL], values[:, KEPT] = probability, total, kept
    return values


def _width(smoother: Smoother) -> int:
    return COVERED + 1 if smoother.rest is Rest.UNSEEN else COVERED


def _log10(probs: Array) -> Array:
    with np.errstate(divide="ignore"):
        logs: Array = np.log10(probs.astype(np.float32))
    return logs
