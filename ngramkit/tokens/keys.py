"""An n-gram as one number: the id of its context, above the id of its last word."""

from collections.abc import Sequence

import numpy as np

from ngramkit.arrays import Array
from ngramkit.native.bits import Whole
from ngramkit.native.jit import helper

WORD_BITS = 31
NO_CONTEXT = -1  # With this, a unigram's key is its word's id.


@helper
def key_of(context: Whole, word: Whole) -> Whole:
    """It is never zero for an n-gram that has a context, so zero can mark an empty slot."""
    key: Whole = (context + 1) << WORD_BITS | word
    return key


def contexts_and_words(keys: Array) -> tuple[Array, Array]:
    """What `key_of` joined."""
    return (keys >> WORD_BITS) - 1, keys & ((1 << WORD_BITS) - 1)


def keys_of_rows(grams: Array, lower_orders: Sequence[Array]) -> tuple[Array, Array]:
    """The key of each row of word ids, and whether its context is listed.

    Each lower order is given as its sorted keys, and a context's id is its place among those.
    """
    contexts, is_listed = np.full(len(grams), NO_CONTEXT, np.int64), np.ones(len(grams), bool)
    for keys, words in zip(lower_orders, grams.T, strict=False):
        wanted = key_of(contexts, words)
        contexts = np.searchsorted(keys, wanted)
        is_listed &= keys.take(contexts, mode="clip") == wanted
    return key_of(contexts, grams[:, -1]), is_listed
