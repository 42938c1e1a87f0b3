"""The form that every smoother compiles to: a log10 probability and a back-off for each n-gram.

    log p(word | context) = log_prob(context word)                         if that n-gram is listed
                          = backoff(context) + log p(word | context[1:])   otherwise

A unigram is known by its word's id, and a longer n-gram by its slot in a hash table. A slot holds
its n-gram's whole key (see `tokens.keys`), so lookups are exact.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.native.bits import LOOKAHEAD, prefetch
from ngramkit.native.hashing import mix, scale
from ngramkit.native.jit import helper, kernel
from ngramkit.tokens.keys import key_of

UNIGRAM = records(log_prob=np.float32, backoff=np.float32)
GRAM_SLOT = records(key=np.int64, log_prob=np.float32, backoff=np.float32)
MISSING = -1
EMPTY_KEY = 0
MAX_SLOTS = 2**31 - 1
BATCH_SLOTS = 1 << 20
SLOTS_PER_CACHE_LINE = 4


class Backoff(NamedTuple):
    """Order `n`, from 2 up, has the slots from `bounds[n - 1]` to `bounds[n]`."""

    unigrams: Array
    slots: Array
    bounds: Array

    @property
    def bigram_slots(self) -> Array:
        return self.slots[: self.bounds[2] if len(self.bounds) > 2 else 0]

    def level(self, order: int) -> Array:
        """The array that the ids of that order index."""
        return self.unigrams if order == 1 else self.slots


def ids_of(model: Backoff, grams: Array, inserting: bool = False) -> Array:
    """The id of each row of word ids, or MISSING. With `inserting`, a new one gets an id of its own."""
    ids = np.array(grams[:, 0], np.int32)
    lengthen_ids = _insert_all if inserting else _find_all
    for k in range(1, grams.shape[1]):
        lengthen_ids(ids, np.array(grams[:, k], np.int32), model, k + 1)
    return ids


def last_log_probs(model: Backoff, grams: Array) -> Array:
    """log p(last word | the words before) for each row of word ids."""
    log_probs: Array = model.unigrams["log_prob"][grams[:, -1]].astype(np.float64)
    for order in range(2, min(grams.shape[1] + 1, len(model.bounds))):
        contexts = ids_of(model, grams[:, -order:-1])
        _lengthen_all(contexts, np.array(grams[:, -1], np.int32), model, order, log_probs)
    return log_probs


def bigram_keys(model: Backoff) -> Iterator[Array]:
    """The keys of all the bigrams, in batches."""
    keys = model.bigram_slots["key"]
    for start in range(0, len(keys), BATCH_SLOTS):
        batch = keys[start : start + BATCH_SLOTS]
        yield batch[batch != EMPTY_KEY]


@kernel(microseconds=3, per_item_of="ids")
def _find_all(ids: Array, words: Array, model: Backoff, order: int) -> None:
    """Here and below, `ids` comes with the contexts' ids, and leaves with the n-grams' own."""
    for i in range(len(ids)):
        _prefetch_ahead(ids, words, model, order, i)
        ids[i] = find(model, order, ids[i], words[i])


@kernel(microseconds=3, per_item_of="ids")
def _insert_all(ids: Array, words: Array, model: Backoff, order: int) -> None:
    for i in range(len(ids)):
        _prefetch_ahead(ids, words, model, order, i)
        key = key_of(ids[i], words[i])
        ids[i] = _probe(model, order, key)
        model.slots[ids[i]].key = key


@kernel(microseconds=3, per_item_of="ids")
def _lengthen_all(ids: Array, words: Array, model: Backoff, order: int, log_probs: Array) -> None:
    for i in range(len(ids)):
        _prefetch_ahead(ids, words, model, order, i)
        ids[i], log_probs[i] = lengthen(model, order, ids[i], words[i], log_probs[i])


@helper
def lengthen(model: Backoff, order: int, context: int, word: int, lower: float) -> tuple[int, float]:
    """The n-gram's id and the word's log probability at this order, given that at the order below."""
    found = find(model, order, context, word)
    if found != MISSING:
        return found, model.slots[found].log_prob
    if context == MISSING:
        return found, lower
    backoff = model.unigrams[context].backoff if order == 2 else model.slots[context].backoff
    return found, lower + backoff


@helper
def find(model: Backoff, order: int, context: int, word: int) -> int:
    """The id of one n-gram, or MISSING."""
    if context == MISSING:
        return MISSING
    at = _probe(model, order, key_of(context, word))
    return at if model.slots[at].key != EMPTY_KEY else MISSING


@helper
def prefetch_gram(model: Backoff, order: int, context: int, word: int) -> None:
    prefetch(model.slots, _home(model, order, key_of(context, word)))


@helper
def prefetch_probe(model: Backoff, order: int, context: int, word: int) -> None:
    """A probe often runs on into the next cache line. With no context there is none, and the first slots stand in."""
    home = _home(model, order, key_of(context, word)) * (context != MISSING)
    prefetch(model.slots, home)
    prefetch(model.slots, home + SLOTS_PER_CACHE_LINE)


@helper
def _home(model: Backoff, order: int, key: int) -> int:
    first: int = model.bounds[order - 1]
    return first + scale(mix(0, key), model.bounds[order] - first)


@helper
def _probe(model: Backoff, order: int, key: int) -> int:
    at = _home(model, order, key)
    while min(model.slots[at].key, model.slots[at].key ^ key):  # Neither empty nor a match, in one branch.
        at = at + 1 if at + 1 < model.bounds[order] else model.bounds[order - 1]
    return at


@helper
def _prefetch_ahead(ids: Array, words: Array, model: Backoff, order: int, i: int) -> None:
    ahead = min(i + LOOKAHEAD, len(ids) - 1)
    prefetch_probe(model, order, ids[ahead], words[ahead])
