"""The form that every smoother compiles to: a log10 probability and a back-off for each n-gram.

    log p(word | context) = log_prob(context word)                         if that n-gram is listed
                          = backoff(context) + log p(word | context[1:])   otherwise

A unigram is known by its word's id, and a longer n-gram by its slot in a hash table. The key joins
the id of its context to that of its last word, so lookups are exact.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngramkit.native.bits import LOOKAHEAD, mix, prefetch, scale
from ngramkit.native.jit import Array, helper, kernel, records

UNIGRAM = records(log_prob=np.float32, backoff=np.float32)
SLOT = records(key=np.int64, log_prob=np.float32, backoff=np.float32)
MISSING = -1
MAX_SLOTS = 2**31 - 1


class Backoff(NamedTuple):
    """Order `n`, from 2 up, has the slots from `bounds[n - 1]` to `bounds[n]`."""

    unigrams: Array
    slots: Array
    bounds: Array

    def level(self, order: int) -> Array:
        """The array that the ids of that order index."""
        return self.unigrams if order == 1 else self.slots


def ids_of(model: Backoff, grams: Array, inserting: bool = False) -> Array:
    """The id of each row of word ids, or MISSING. With `inserting`, a new one gets an id of its own."""
    ids = np.array(grams[:, 0], np.int32)
    for k in range(1, grams.shape[1]):
        (_insert_all if inserting else _find_all)(ids, np.array(grams[:, k], np.int32), model, k + 1)
    return ids


def last_log_probs(model: Backoff, grams: Array) -> Array:
    """log p(last word | the words before) for each row of word ids."""
    log_probs: Array = model.unigrams["log_prob"][grams[:, -1]].astype(np.float64)
    for order in range(2, min(grams.shape[1] + 1, len(model.bounds))):
        contexts = ids_of(model, grams[:, -order:-1])
        _lengthen_all(contexts, np.array(grams[:, -1], np.int32), model, order, log_probs)
    return log_probs


def bigram_keys(model: Backoff) -> Iterator[Array]:
    """The keys of all the bigrams, a million at a time."""
    first, stop = model.bounds[1:3] if len(model.bounds) > 2 else (0, 0)
    for start in range(first, stop, 1 << 20):
        keys = model.slots["key"][start : min(start + (1 << 20), stop)]
        yield keys[keys != 0]


def words_of(keys: Array) -> tuple[Array, Array]:
    """The contexts and last words that make the keys."""
    return (keys >> 31) - 1, keys & (1 << 31) - 1


@kernel(patience=30_000)
def _find_all(ids: Array, words: Array, model: Backoff, order: int) -> None:
    """Here and below, `ids` comes with the contexts' ids, and leaves with the n-grams' own."""
    for i in range(len(ids)):
        _look_ahead(ids, words, model, order, i)
        ids[i] = find(model, order, ids[i], words[i])


@kernel(patience=30_000)
def _insert_all(ids: Array, words: Array, model: Backoff, order: int) -> None:
    for i in range(len(ids)):
        _look_ahead(ids, words, model, order, i)
        key = key_of(ids[i], words[i])
        ids[i] = _probe(model, order, key)
        model.slots[ids[i]].key = key


@kernel(patience=30_000)
def _lengthen_all(ids: Array, words: Array, model: Backoff, order: int, log_probs: Array) -> None:
    for i in range(len(ids)):
        _look_ahead(ids, words, model, order, i)
        ids[i], log_probs[i] = lengthen(model, order, ids[i], words[i], log_probs[i])


@helper
def lengthen(model: Backoff, order: int, context: int, word: int, lower: float) -> tuple[int, float]:
    """The n-gram's id and the word's log probability at this order, given that at the order below."""
    found = find(model, order, context, word)
    if found != MISSING:
        return found, model.slots[found].log_prob
    if context == MISSING:
        return found, lower
    return found, lower + (model.unigrams[context].backoff if order == 2 else model.slots[context].backoff)


@helper
def key_of(context: int, word: int) -> int:
    """Never zero, which marks an empty slot."""
    return (context + 1) << 31 | word


@helper
def find(model: Backoff, order: int, context: int, word: int) -> int:
    """The id of one n-gram, or MISSING."""
    if context == MISSING:
        return MISSING
    at = _probe(model, order, key_of(context, word))
    return at if model.slots[at].key else MISSING


@helper
def expect(model: Backoff, order: int, context: int, word: int) -> None:
    """Start fetching the n-gram's slot."""
    prefetch(model.slots, _home(model, order, key_of(context, word)))


@helper
def _home(model: Backoff, order: int, key: int) -> int:
    first: int = model.bounds[order - 1]
    return first + scale(mix(0, key), model.bounds[order] - first)


@helper
def _probe(model: Backoff, order: int, key: int) -> int:
    at = _home(model, order, key)
    while min(model.slots[at].key, model.slots[at].key ^ key):  # Neither empty nor a match.
        at = at + 1 if at + 1 < model.bounds[order] else model.bounds[order - 1]
    return at


@helper
def _look_ahead(ids: Array, words: Array, model: Backoff, order: int, i: int) -> None:
    ahead = min(i + LOOKAHEAD, len(ids) - 1)
    if ids[ahead] != MISSING:
        home = _home(model, order, key_of(ids[ahead], words[ahead]))
        prefetch(model.slots, home)
        prefetch(model.slots, home + 3)  # A probe often runs on into the next cache line.
