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

from ngramkit.errors import NgramkitError
from ngramkit.native.jit import Array
from ngramkit.native.scratch import Scratch
from ngramkit.native.threads import in_threads
from ngramkit.smoothing.arrays import MAX_SLOTS, MISSING, SLOT, UNIGRAM, Backoff, find_all, ids_of, insert_all
from ngramkit.smoothing.smoothers import STUPID_WEIGHT, Rest, Seen, Smoother, left_over, stretch
from ngramkit.smoothing.words import Chunk, Words, chunks, parts
from ngramkit.storage.stored import Stored
from ngramkit.storage.tables import adjusted_counts
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN

LOAD = 0.65  # Fuller tables are slow to say that an n-gram is missing, as most that are sought are.


class Listed(NamedTuple):
    """The n-grams of one order that stay in the model."""

    grams: Array
    ids: Array  # Of the context; after the second pass, of the n-gram itself.
    suffixes: Array  # The id of the n-gram without its first word.
    kept: Array
    head_start: Array  # Its total as a context, before its followers add their weights.


class Contexts(NamedTuple):
    """The n-grams of one order as contexts. Entry `i` is for the id `first + i`."""

    first: int
    suffixes: Array
    total: Array
    kept: Array
    covered: Array  # What the order below gives to the words that are listed after it.


class Estimator:
    """Fills `model`. Iterating gives each order's n-grams and their ids, as their values become final."""

    def __init__(self, stored: Stored, words: Words, smoother: Smoother | None, min_count: int, memory: int) -> None:
        self._stored, self._words, self._smoother, self._min_count = stored, words, smoother, min_count
        self._orders, self._scratch = stored.manifest.orders, Scratch(memory)
        self.sizes = {order: self._size(order) for order in range(2, len(self._orders) + 1)}
        bounds = np.cumsum([0, 0, *(int(size / LOAD) + 2 for size in self.sizes.values())])
        if bounds[-1] > MAX_SLOTS:
            raise NgramkitError(f"{stored.folder}: too many n-grams to index; load it with a higher --min-count")
        unigrams = np.zeros(words.vocabulary.size, UNIGRAM)
        self.model = Backoff(unigrams, self._scratch.zeros(int(bounds[-1]) + 1, SLOT), bounds)

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        if self._smoother is None:
            yield from self._as_given()
            return
        listed = self._unigrams(self._smoother)
        for order in self.sizes:
            contexts, below = self._contexts(order - 1, listed), (listed.grams, listed.ids)
            del listed
            listed = self._sum_up(self._smoother, order, contexts)
            self._share_out(self._smoother, order, contexts, listed, below[1])
            del contexts
            yield below
        yield listed.grams, listed.ids

    def _size(self, order: int) -> int:
        table = self._orders[order - 1]
        if self._min_count <= table.min_count and self._words.vocabulary.size > self._orders[0].rows:
            return table.rows
        return sum(int(self._stays(chunk).sum()) for chunk in chunks(self._stored, order, self._words.vocabulary.table))

    def _stays(self, chunk: Chunk) -> Array:
        stays: Array = chunk.columns["count"] >= self._min_count
        for column in chunk.grams.T:
            stays &= column != UNKNOWN
        return stays

    def _weigh(self, smoother: Smoother, chunk: Chunk) -> tuple[Array, Array, Array]:
        """What each row adds to its context's total, what it keeps, and its own head start."""
        order, counts = chunk.grams.shape[1], chunk.columns["count"]
        opens = (chunk.grams[:, 0] == BOUNDARY) & (order > 1)
        if smoother.adjusted:
            weights = counts = adjusted_counts(chunk.columns, opens)
            head_start = chunk.columns.get("pruned_weight", np.zeros(len(counts)))
        else:  # A context is followed by something each time that it occurs.
            weights = np.full(len(counts), smoother.extra_per_follower)
            head_start = counts + smoother.extra_per_follower * chunk.columns.get("pruned_followers", 0)
        kept = smoother.kept(Seen(counts, opens | (order == len(self._orders)), self._orders[order - 1]))
        head_start = head_start + smoother.extra_per_word * len(self.model.unigrams)
        return weights.astype(np.float64), np.maximum(kept, 0.0), head_start

    def _unigrams(self, smoother: Smoother) -> Listed:
        """Unigrams have one context, and below them all words are equally likely."""
        table, ids = self._orders[0], np.arange(len(self.model.unigrams), dtype=np.int32)
        _, kept, head_start = self._weigh(smoother, Chunk(ids[:, None], self._words.columns))
        total: float = self._orders[1].distinct if smoother.adjusted and self.sizes else table.total
        total += smoother.extra_per_follower * table.distinct + smoother.extra_per_word * len(ids)
        if smoother.rest is Rest.UNSEEN:
            total += total == kept.sum()
        rest = (total - kept.sum()) / total
        if smoother.rest is Rest.ALL:
            probs = kept / total + rest / len(ids)
        else:
            unseen = rest / np.count_nonzero(kept == 0) if smoother.rest is Rest.UNSEEN else STUPID_WEIGHT / total
            probs = np.where(kept > 0, kept / total, unseen)
        self.model.unigrams["log_prob"] = _log10(probs)
        return Listed(ids[:, None], ids, ids, kept, head_start)

    def _contexts(self, order: int, listed: Listed) -> Contexts:
        first, stop = self.model.bounds[order - 1 : order + 1] if order > 1 else (0, len(listed.ids))
        sums = (self._scratch.zeros(stop - first, np.float64) for _ in range(3))
        contexts = Contexts(int(first), self._scratch.zeros(stop - first, np.int32), *sums)

        def place(part: slice) -> None:
            at = listed.ids[part] - contexts.first
            contexts.suffixes[at], contexts.total[at] = listed.suffixes[part], listed.head_start[part]

        list(in_threads(place, parts(len(listed.ids))))
        return contexts

    def _sum_up(self, smoother: Smoother, order: int, contexts: Contexts) -> Listed:
        """The first pass."""
        size, zeros = self.sizes[order], self._scratch.zeros
        types = np.int32, np.int32, np.float64, np.float64
        listed, filled = Listed(zeros((size, order), np.int32), *(zeros(size, kind) for kind in types)), 0
        look_up = partial(self._look_up, smoother, contexts)
        for followed, weights, rows in in_threads(look_up, chunks(self._stored, order, self._words.vocabulary.table)):
            np.add.at(contexts.total, followed, weights)
            np.add.at(contexts.kept, rows.ids - contexts.first, rows.kept)
            if smoother.rest is Rest.UNSEEN:
                np.add.at(contexts.covered, rows.ids - contexts.first, self._lower(order, rows.suffixes))
            for whole, part in zip(listed, rows, strict=True):
                whole[filled : filled + len(part)] = part
            filled += len(rows.ids)
        if not self._stored.manifest.complete:
            stretch(contexts.total, contexts.kept)
        return Listed(*(whole[:filled] for whole in listed))

    def _look_up(self, smoother: Smoother, contexts: Contexts, chunk: Chunk) -> tuple[Array, Array, Listed]:
        """The context and weight of each row that has a context, and the rows that stay."""
        order, words = chunk.grams.shape[1], chunk.grams[:, -1]
        ids, suffixes = ids_of(self.model, chunk.grams[:, :-1]), words
        at = ids - contexts.first
        if order > 2:
            suffixes = find_all(self.model, order - 1, contexts.suffixes.take(at, mode="clip"), words)
        weights, kept, head_start = self._weigh(smoother, chunk)
        rows = Listed(chunk.grams, ids, suffixes, kept, head_start)
        stays = self._stays(chunk) & (ids != MISSING) & (suffixes != MISSING)
        if stays.all():
            return at, weights, rows
        return at[at >= 0], weights[at >= 0], Listed(*(column[stays] for column in rows))

    def _share_out(self, smoother: Smoother, order: int, contexts: Contexts, listed: Listed, ids: Array) -> None:
        """The second pass: a back-off for each context in `ids`, and a probability for each row."""

        def back_off(part: slice) -> None:
            at = ids[part] - contexts.first
            covered = contexts.covered[at] if smoother.rest is Rest.UNSEEN else 0.0
            contexts.total[at], weights = left_over(smoother.rest, contexts.total[at], contexts.kept[at], covered)
            self.model.level(order - 1)["backoff"][ids[part]] = _log10(weights)

        def log_probs(part: slice) -> tuple[slice, Array]:
            at = listed.ids[part] - contexts.first
            total = contexts.total[at]
            kept = listed.kept[part]
            if smoother.rest is Rest.ALL:
                kept = kept + (total - contexts.kept[at]) * self._lower(order, listed.suffixes[part])
            return part, _log10(kept / total)

        list(in_threads(back_off, parts(len(ids))))
        for part, values in in_threads(log_probs, parts(len(listed.ids))):
            insert_all(listed.ids[part], np.ascontiguousarray(listed.grams[part, -1]), values, self.model, order)

    def _lower(self, order: int, suffixes: Array) -> Array:
        probs: Array = np.exp(self.model.level(order - 1)["log_prob"][suffixes] * np.log(10), dtype=np.float64)
        return probs

    def _as_given(self) -> Iterator[tuple[Array, Array]]:
        """The values of an imported ARPA file."""
        for name in "log_prob", "backoff":
            self.model.unigrams[name] = self._words.columns[name]
        ids = np.arange(len(self.model.unigrams), dtype=np.int32)
        yield ids[:, None], ids
        for order in self.sizes:
            for grams, columns in chunks(self._stored, order, self._words.vocabulary.table):
                ids = np.array(ids_of(self.model, grams[:, :-1]))
                insert_all(ids, np.ascontiguousarray(grams[:, -1]), columns["log_prob"].copy(), self.model, order)
                self.model.slots["backoff"][ids] = columns["backoff"]
                yield grams, ids


def _log10(probs: Array) -> Array:
    with np.errstate(divide="ignore"):
        logs: Array = np.log10(probs.astype(np.float32))
    return logs
