"""Blend count tables of different sizes and orders into one.

    p(word)            = sum of weight * p(word) over the sources
    p(word | context)  = the sources' p(word | context), averaged by weight * p(context)

A source that lists nothing after a context has no weight there, so a word list does not dilute the
bigrams of the others.
"""

from collections.abc import Sequence

import numpy as np

from ngramkit.arrays import Array
from ngramkit.exchange.counts import CountTable
from ngramkit.smoothing.smoothers import ABSOLUTE_DISCOUNT, raise_totals
from ngramkit.tokens.keys import contexts_and_words, keys_of_rows

BLEND_TOKENS = 1e13  # Enough that rounding and discounting its counts change nothing.


def blend(sources: Sequence[list[CountTable]], weights: Sequence[float]) -> list[CountTable]:
    """The sources, which share word ids, as one set of tables."""
    keys: list[Array] = []  # For each order so far, sorted.
    blended: list[CountTable] = []
    below: list[Array] = []  # Each source's counts for the blend's n-grams of the order below.
    scales = [weight / sum(weights) / source[0].counts.sum() for weight, source in zip(weights, sources, strict=True)]
    for order in range(1, max(map(len, sources)) + 1):
        empty = CountTable(np.empty((0, order), np.int32), np.empty(0))
        tables = [source[order - 1] if order <= len(source) else empty for source in sources]
        grams = np.concatenate([table.grams for table in tables])
        row_keys, _ = keys_of_rows(grams, keys)
        distinct, first_rows, places = np.unique(row_keys, return_index=True, return_inverse=True)
        places_by_source = np.split(places, np.cumsum([len(table.counts) for table in tables])[:-1])
        counts = [
            np.bincount(at, table.counts, len(distinct)) for at, table in zip(places_by_source, tables, strict=True)
        ]
        if order == 1:
            mixed = BLEND_TOKENS * np.sum([scale * count for scale, count in zip(scales, counts, strict=True)], axis=0)
        else:
            contexts, _ = contexts_and_words(distinct)
            mixed = blended[-1].counts[contexts] * _conditional(contexts, counts, below, scales)
        blended.append(CountTable(grams[first_rows], np.ceil(mixed).astype(np.int64)))
        keys.append(distinct)
        below = counts
    return blended


def _conditional(contexts: Array, counts: list[Array], below: list[Array], scales: list[float]) -> Array:
    """p(word | context) for each n-gram, as the weighted mean of the sources' own."""
    weighted_probs, total_weights = np.zeros(len(contexts)), np.zeros(len(below[0]))
    for count, context_count, scale in zip(counts, below, scales, strict=True):
        kept, total = np.maximum(count - ABSOLUTE_DISCOUNT, 0), context_count.astype(np.float64)
        listed = np.bincount(contexts, kept, len(total))
        raise_totals(total, listed)
        weights = scale * context_count * (listed > 0)
        weighted_probs += weights[contexts] * kept / np.maximum(total[contexts], 1)
        total_weights += weights
    probs: Array = weighted_probs / total_weights[contexts]
    return probs
