"""Blend count tables of different sizes and orders into one.

    p(word)            = sum of weight * p(word) over the sources
    p(word | context)  = the sources' p(word | context), averaged by weight * p(context)

A source that lists nothing after a context has no say there, so a word list does not dilute the
bigrams of the others.
"""

from collections.abc import Sequence

import numpy as np

from ngramkit.exchange.counts import Table
from ngramkit.native.jit import Array
from ngramkit.smoothing.smoothers import ABSOLUTE_DISCOUNT, stretch

TOTAL = 1e13  # Tokens in a blend: enough that rounding and discounting its counts change nothing.


def blend(sources: Sequence[list[Table]], weights: Sequence[float]) -> list[Table]:
    """The sources, which share word ids, as one set of tables."""
    keys: list[Array] = []
    blended: list[Table] = []
    below: list[Array] = []  # Each source's counts for the blend's n-grams of the order below.
    scales = [weight / sum(weights) / source[0][1].sum() for weight, source in zip(weights, sources, strict=True)]
    for order in range(1, max(map(len, sources)) + 1):
        empty = np.empty((0, order), np.int32), np.empty(0)
        tables = [source[order - 1] if order <= len(source) else empty for source in sources]
        grams = np.concatenate([grams for grams, _ in tables])
        merged, firsts, places = np.unique(_keys(grams, keys), return_index=True, return_inverse=True)
        owned = np.split(places, np.cumsum([len(counts) for _, counts in tables])[:-1])
        counts = [np.bincount(at, table[1], len(merged)) for at, table in zip(owned, tables, strict=True)]
        if order == 1:
            mixed = TOTAL * np.sum([scale * count for scale, count in zip(scales, counts, strict=True)], axis=0)
        else:
            mixed = blended[-1][1][merged >> 31] * _conditional(merged >> 31, counts, below, scales)
        blended.append((grams[firsts], np.ceil(mixed).astype(np.int64)))
        keys, below = [*keys, merged], counts
    return blended


def _conditional(contexts: Array, counts: list[Array], below: list[Array], scales: list[float]) -> Array:
    shares, say = np.zeros(len(contexts)), np.zeros(len(below[0]))
    for count, context_count, scale in zip(counts, below, scales, strict=True):
        kept, total = np.maximum(count - ABSOLUTE_DISCOUNT, 0), context_count.astype(np.float64)
        listed = np.bincount(contexts, kept, len(total))
        stretch(total, listed)
        own_say = scale * context_count * (listed > 0)
        shares += own_say[contexts] * kept / np.maximum(total[contexts], 1)
        say += own_say
    probs: Array = shares / say[contexts]
    return probs


def _keys(grams: Array, shorter: list[Array]) -> Array:
    """Each n-gram as (its context's place among the keys of the order below, its last word)."""
    place = np.zeros(len(grams), np.int64)
    for keys, words in zip(shorter, grams.T, strict=False):
        place = np.searchsorted(keys, place << 31 | words)
    joined: Array = place << 31 | grams[:, -1]
    return joined
