"""Interpolate smoothed models into one with back-offs, as is done where some have no counts to blend.

    p(word | context) = sum of weight * p(word | context) over the models, for each n-gram that any of them lists

A model gives nothing to a word that it lacks. Each back-off is then whatever makes its context sum to one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.exchange.arpa import LOG_ZERO, backoff_columns, backoff_manifest
from ngramkit.exchange.counts import tables_of
from ngramkit.language.model import Model
from ngramkit.smoothing.arrays import last_log_probs
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Place
from ngramkit.storage.tables import Rows, write_rows
from ngramkit.strings import Strings
from ngramkit.tokens.definition import UNKNOWN_WORD
from ngramkit.tokens.keys import contexts_and_words, keys_of_rows
from ngramkit.tokens.vocabulary import UNKNOWN, Vocabulary, find_words

LEAST = 10.0**LOG_ZERO


class Level(NamedTuple):
    """The n-grams of one order, sorted by their keys."""

    keys: Array
    grams: Array
    probs: Array
    backoffs: Array


def interpolate(models: Sequence[Model], weights: Sequence[float], folder: Place) -> Manifest:
    vocabulary = Vocabulary()
    sources = [tables_of(model.stored, vocabulary) for model in models]
    unknown, _ = marks = vocabulary.add(Strings.of([UNKNOWN_WORD, ""]))
    own_ids = [find_words(model.words, vocabulary.words) for model in models]
    levels: list[Level] = []
    for order in range(1, max(map(len, sources)) + 1):
        listed = [source[order - 1].grams for source in sources if order <= len(source)]
        grams = np.concatenate(listed if levels else [*listed, marks[:, None]])
        keys, firsts = np.unique(keys_of_rows(grams, [level.keys for level in levels])[0], return_index=True)
        grams, probs = grams[firsts], np.zeros(len(keys))
        for model, ids, weight in zip(models, own_ids, weights, strict=True):
            has_word = (ids[grams[:, -1]] != UNKNOWN) | (grams[:, -1] == unknown)
            probs += weight / sum(weights) * has_word * 10 ** last_log_probs(model.arrays, ids[grams])
        if levels:
            contexts, below = contexts_and_words(keys)[0], levels[-1].backoffs
            left = (1 - np.bincount(contexts, own, len(below)) for own in (probs, _probs(levels, grams[:, 1:])))
            below[:] = np.divide(*(np.maximum(share, np.finfo(np.float32).eps) for share in left))
        levels.append(Level(keys, grams, probs, np.ones(len(keys))))
    words = vocabulary.words.to_arrow()
    columns = (backoff_columns(*np.log10(np.maximum([level.probs, level.backoffs], LEAST))) for level in levels)
    tables = (Rows(words, level.grams, own) for level, own in zip(levels, columns, strict=True))
    return backoff_manifest([write_rows(folder, rows, 0) for rows in tables])


def _probs(levels: list[Level], grams: Array) -> Array:
    """By the levels so far, of which there are as many as the n-grams have words."""
    *lower, top = levels
    keys, has_context = keys_of_rows(grams, [level.keys for level in lower])
    rows = np.minimum(np.searchsorted(top.keys, keys), len(top.keys) - 1)
    probs: Array = top.probs[rows]
    if len(unlisted := np.flatnonzero(~has_context | (top.keys[rows] != keys))):
        backoffs = lower[-1].backoffs.take(contexts_and_words(keys[unlisted])[0], mode="clip")
        probs[unlisted] = np.where(has_context[unlisted], backoffs, 1) * _probs(lower, grams[unlisted, 1:])
    return probs
