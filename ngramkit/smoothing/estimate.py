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
from ngramkit.smoothing.smoothers import STUPID_WEIGHT, Rest, Seen, Smoother, backoff_weight, stretch, with_room
from ngramkit.smoothing.words import Chunk, Words, chunks, parts
from ngramkit.storage.stored import Stored
from ngramkit.storage.tables import adjusted_counts
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN

LOAD = 0.65  # Fuller tables are slow to say that an n-gram is missing, as most that are sought are.

# The columns of a context's row. Contexts are met in random order, so one row is one cache miss.
TOTAL, KEPT, COVERED, SUFFIX = range(4)  # COVERED is what the order below gives to its listed followers.


class Listed(NamedTuple):
    """The n-grams of one order that stay in the model."""

    grams: Array
    ids: Array  # Of the context; after the second pass, of the n-gram itself.
    suffixes: Array  # The id of the n-gram without its first word.
    kept: Array
    head_start: Array  # Its total as a context, before its followers add their weights.


class Contexts(NamedTuple):
    """The n-grams of one order as contexts. Row `i` is for the id `first + i`."""

    first: int
    rows: Array

    def of(self, ids: Array) -> Array:
        return self.rows.take(ids - self.first, axis=0, mode="clip")

    def add(self, ids: Array, column: int, values: Array) -> None:
        np.add.at(self.rows.reshape(-1), (ids - np.int64(self.first)) * self.rows.shape[1] + column, values)


class Finished(NamedTuple):
    """N-grams of one order with their final values. Those of the top order have no back-offs."""

    grams: Array
    log_probs: Array
    backoffs: Array | None


class Estimator:
    """Iterating gives every n-gram with its values, and fills `model`; its top order only if it is `for_lookups`."""

    def __init__(
        self, stored: Stored, words: Words, smoother: Smoother | None, min_count: int, memory: int, for_lookups: bool
    ) -> None:
        self._stored, self._words, self._smoother, self._min_count = stored, words, smoother, min_count
        self._orders, self._scratch = stored.manifest.orders, Scratch(memory)
        self.sizes = {order: self._size(order) for order in range(2, len(self._orders) + 1)}
        indexed = [*self.sizes.values()][: None if for_lookups else -1]
        bounds = np.cumsum([0, 0, *(int(size / LOAD) + 2 for size in indexed)])
        if bounds[-1] > MAX_SLOTS:
            raise NgramkitError(f"{stored.folder}: too many n-grams to index; load it with a higher --min-count")
        unigrams = np.zeros(words.vocabulary.size, UNIGRAM)
        self.model = Backoff(unigrams, self._scratch.zeros(int(bounds[-1]) + 1, SLOT), bounds)

    def __iter__(self) -> Iterator[Finished]:
        if self._smoother is None:
            yield from self._as_given()
            return
        listed = self._unigrams(self._smoother)
        log_probs = self.model.unigrams["log_prob"]
        for order in self.sizes:
            contexts, grams, ids = self._contexts(order - 1, listed), listed.grams, listed.ids
            del listed
            listed = self._sum_up(self._smoother, order, contexts)
            yield Finished(grams, log_probs, self._back_off(self._smoother, order - 1, contexts, ids))
            log_probs = self._share_out(self._smoother, order, contexts, listed)
            del contexts
        yield Finished(listed.grams, log_probs, None)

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
        total = float(with_room(smoother.rest, np.array(total), kept.sum()))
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
        rows = self._scratch.zeros((stop - first, SUFFIX + 1), np.float64)

        def place(part: slice) -> None:
            at = listed.ids[part] - first
            rows[:, TOTAL][at], rows[:, SUFFIX][at] = listed.head_start[part], listed.suffixes[part]

        list(in_threads(place, parts(len(listed.ids))))
        return Contexts(int(first), rows)

    def _sum_up(self, smoother: Smoother, order: int, contexts: Contexts) -> Listed:
        """The first pass."""
        size, zeros = self.sizes[order], self._scratch.zeros
        types = np.int32, np.int32, np.float64, np.float64
        listed, filled = Listed(zeros((size, order), np.int32), *(zeros(size, kind) for kind in types)), 0
        look_up = partial(self._look_up, smoother, contexts)
        for followed, weights, rows in in_threads(look_up, chunks(self._stored, order, self._words.vocabulary.table)):
            contexts.add(followed, TOTAL, weights)
            contexts.add(rows.ids, KEPT, rows.kept)
            if smoother.rest is Rest.UNSEEN:
                contexts.add(rows.ids, COVERED, self._lower(order, rows.suffixes))
            for whole, part in zip(listed, rows, strict=True):
                whole[filled : filled + len(part)] = part
            filled += len(rows.ids)
        if not self._stored.manifest.complete:
            stretch(contexts.rows[:, TOTAL], contexts.rows[:, KEPT])
        return Listed(*(whole[:filled] for whole in listed))

    def _look_up(self, smoother: Smoother, contexts: Contexts, chunk: Chunk) -> tuple[Array, Array, Listed]:
        """The context and weight of each row that has a context, and the rows that stay."""
        order, words = chunk.grams.shape[1], chunk.grams[:, -1]
        ids = ids_of(self.model, chunk.grams[:, :-1])
        if order > 3:
            suffixes = find_all(self.model, order - 1, contexts.of(ids)[:, SUFFIX], words)
        else:
            suffixes = ids_of(self.model, chunk.grams[:, 1:])
        weights, kept, head_start = self._weigh(smoother, chunk)
        rows = Listed(chunk.grams, ids, suffixes, kept, head_start)
        stays = self._stays(chunk) & (ids != MISSING) & (suffixes != MISSING)
        if stays.all():
            return ids, weights, rows
        return ids[ids != MISSING], weights[ids != MISSING], Listed(*(column[stays] for column in rows))

    def _back_off(self, smoother: Smoother, order: int, contexts: Contexts, ids: Array) -> Array:
        """The back-off of each context in `ids`."""
        backoffs = self._scratch.zeros(len(ids), np.float32)

        def work(part: slice) -> None:
            total, kept, covered, _ = contexts.of(ids[part]).T
            backoffs[part] = _log10(backoff_weight(smoother.rest, total, kept, covered))
            self.model.level(order)["backoff"][ids[part]] = backoffs[part]

        list(in_threads(work, parts(len(ids))))
        return backoffs

    def _share_out(self, smoother: Smoother, order: int, contexts: Contexts, listed: Listed) -> Array:
        """The second pass: each row's log probability."""
        log_probs = self._scratch.zeros(len(listed.ids), np.float32)

        def work(part: slice) -> slice:
            total, all_kept, _, _ = contexts.of(listed.ids[part]).T
            total, kept = with_room(smoother.rest, total, all_kept), listed.kept[part]
            if smoother.rest is Rest.ALL:
                kept = kept + (total - all_kept) * self._lower(order, listed.suffixes[part])
            log_probs[part] = _log10(kept / total)
            return part

        for part in in_threads(work, parts(len(listed.ids))):
            self._insert(listed.grams[part], listed.ids[part], log_probs[part])
        return log_probs

    def _insert(self, grams: Array, ids: Array, log_probs: Array) -> None:
        if grams.shape[1] < len(self.model.bounds):
            insert_all(ids, np.ascontiguousarray(grams[:, -1]), log_probs, self.model, grams.shape[1])

    def _lower(self, order: int, suffixes: Array) -> Array:
        log_probs = self.model.level(order - 1).take(suffixes)["log_prob"]
        probs: Array = np.exp(log_probs * np.log(10), dtype=np.float64)
        return probs

    def _as_given(self) -> Iterator[Finished]:
        """The values of an imported ARPA file."""
        unigrams = self.model.unigrams
        unigrams["log_prob"], unigrams["backoff"] = self._words.columns["log_prob"], self._words.columns["backoff"]
        ids = np.arange(len(unigrams), dtype=np.int32)
        yield Finished(ids[:, None], unigrams["log_prob"], unigrams["backoff"] if self.sizes else None)
        for order in self.sizes:
            for grams, columns in chunks(self._stored, order, self._words.vocabulary.table):
                ids, backoffs = np.array(ids_of(self.model, grams[:, :-1])), None
                self._insert(grams, ids, columns["log_prob"].copy())
                if order < len(self._orders):
                    backoffs = self.model.slots["backoff"][ids] = columns["backoff"]
                yield Finished(grams, columns["log_prob"], backoffs)


def _log10(probs: Array) -> Array:
    with np.errstate(divide="ignore"):
        logs: Array = np.log10(probs.astype(np.float32))
    return logs
