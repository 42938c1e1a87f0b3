"""Build a model's index: its vocabulary and its smoothed arrays, ready to be mapped."""

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.errors import NgramkitError
from ngramkit.memory import Budget
from ngramkit.smoothing.arrays import GRAM_SLOT, MAX_SLOTS, MISSING, UNIGRAM, Backoff, ids_of
from ngramkit.smoothing.estimate import Estimator
from ngramkit.smoothing.words import choose_words, chunks
from ngramkit.storage.stored import Stored
from ngramkit.tokens.vocabulary import WordTable

LOAD = 0.65  # Fuller tables are slow to say that an n-gram is missing, as most that are sought are.
SPARE_SLOTS = 2  # So that even a tiny table has an empty slot, where a probe stops.


def build_index(smoothed: Estimator) -> Arrays:
    bounds = _bounds(smoothed.sizes)
    if bounds[-1] > MAX_SLOTS:
        raise NgramkitError(f"{smoothed.stored.folder}: too many n-grams to index; load it with a higher --min-count")
    slots = smoothed.budget.zeros(int(bounds[-1]) + 1, GRAM_SLOT)  # The last is the one that MISSING indexes.
    arrays = Backoff(np.zeros(smoothed.sizes[0], UNIGRAM), slots, bounds)
    for grams, log_probs, backoffs in smoothed:
        level, ids = arrays.level(grams.shape[1]), ids_of(arrays, grams, inserting=True)
        level["log_prob"][ids] = log_probs
        level["backoff"][ids] = 0 if backoffs is None else backoffs
    table = {f"word_{name}": array for name, array in smoothed.words.vocabulary.table._asdict().items()}
    return {**table, **arrays._asdict(), "counts": smoothed.words.columns["count"]}


def index_bytes(stored: Stored) -> int:
    """What `build_index` would take, found from the words alone."""
    words = choose_words(stored)
    bounds = _bounds([order.rows for order in stored.manifest.orders])
    known = sum(array.nbytes for array in (*words.vocabulary.table, words.columns["count"], bounds))
    return known + words.vocabulary.size * UNIGRAM.itemsize + (int(bounds[-1]) + 1) * GRAM_SLOT.itemsize


def _bounds(sizes: list[int]) -> Array:
    return np.cumsum([0, 0, *(int(size / LOAD) + SPARE_SLOTS for size in sizes[1:])])


def build_counts(stored: Stored, words: WordTable, arrays: Backoff, memory: int) -> Arrays:
    """The count for each slot. Few queries need these, so they are kept apart."""
    counts = Budget(memory).zeros(len(arrays.slots), np.int64)
    for order in range(2, len(stored.manifest.orders) + 1):
        for grams, columns in chunks(stored, order, words):
            counts[ids_of(arrays, grams)] = columns["count"]
    counts[MISSING] = 0
    return {"counts": counts}
