"""Build a model's index: its vocabulary and its smoothed arrays, ready to be mapped."""

from typing import TYPE_CHECKING

import numpy as np

from ngramkit.errors import NgramkitError
from ngramkit.native.cache import Arrays
from ngramkit.native.scratch import Scratch
from ngramkit.smoothing.arrays import MAX_SLOTS, MISSING, SLOT, UNIGRAM, Backoff, ids_of
from ngramkit.smoothing.estimate import Estimator
from ngramkit.smoothing.words import chunks

if TYPE_CHECKING:
    from ngramkit.language.model import Model

LOAD = 0.65  # Fuller tables are slow to say that an n-gram is missing, as most that are sought are.


def estimator(model: "Model") -> Estimator:
    return Estimator(model.stored, model.smoother, model.min_count, model.max_words, model.memory)


def build_index(model: "Model") -> Arrays:
    smoothed = estimator(model)
    bounds = np.cumsum([0, 0, *(int(size / LOAD) + 2 for size in smoothed.sizes[1:])])
    if bounds[-1] > MAX_SLOTS:
        raise NgramkitError(f"{model.stored.folder}: too many n-grams to index; load it with a higher --min-count")
    arrays = Backoff(np.zeros(smoothed.sizes[0], UNIGRAM), smoothed.scratch.zeros(int(bounds[-1]) + 1, SLOT), bounds)
    for grams, log_probs, backoffs in smoothed:
        level, ids = arrays.level(grams.shape[1]), ids_of(arrays, grams, inserting=True)
        level["log_prob"][ids], level["backoff"][ids] = log_probs, 0 if backoffs is None else backoffs
    table = {f"word_{name}": array for name, array in smoothed.words.vocabulary.table._asdict().items()}
    return {**table, **arrays._asdict(), "counts": smoothed.words.columns["count"]}


def build_counts(model: "Model") -> Arrays:
    """The count for each slot. Few queries need these, so they are kept apart."""
    counts = Scratch(model.memory).zeros(len(model.arrays.slots), np.int64)
    for order in range(2, model.order + 1):
        for grams, columns in chunks(model.stored, order, model.words):
            counts[ids_of(model.arrays, grams)] = columns["count"]
    counts[MISSING] = 0  # The spare slot at the end.
    return {"counts": counts}
