"""Build a model's index: its vocabulary and its smoothed arrays, ready to be mapped."""

from typing import TYPE_CHECKING

import numpy as np

from ngramkit.native.cache import Arrays
from ngramkit.native.scratch import Scratch
from ngramkit.smoothing.arrays import MISSING, ids_of
from ngramkit.smoothing.estimate import Estimator
from ngramkit.smoothing.words import Words, choose_words, chunks

if TYPE_CHECKING:
    from ngramkit.language.model import Model


def estimator(model: "Model", for_lookups: bool = True) -> tuple[Words, Estimator]:
    """The model's words, and what will smooth its tables."""
    words = choose_words(model.stored, model.min_count, model.max_words)
    return words, Estimator(model.stored, words, model.smoother, model.min_count, model.memory, for_lookups)


def build_index(model: "Model") -> Arrays:
    words, smoothed = estimator(model)
    for _ in smoothed:
        pass
    table = {f"word_{name}": array for name, array in words.vocabulary.table._asdict().items()}
    return {**table, **smoothed.model._asdict(), "counts": words.columns["count"]}


def build_counts(model: "Model") -> Arrays:
    """The count for each slot. Few queries need these, so they are kept apart."""
    counts = Scratch(model.memory).zeros(len(model.arrays.slots), np.int64)
    for order in range(2, model.order + 1):
        for grams, columns in chunks(model.stored, order, model.words):
            counts[ids_of(model.arrays, grams)] = columns["count"]
    counts[MISSING] = 0  # The spare slot at the end.
    return {"counts": counts}
