"""A model as the segmenter and the speller see it: one that is quick to say that a pair of words is not listed."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.language.model import Model
from ngramkit.native.bits import Whole, prefetch
from ngramkit.native.hashing import mix, scale
from ngramkit.native.jit import helper
from ngramkit.smoothing.arrays import MISSING, Backoff, bigram_keys, find, prefetch_gram
from ngramkit.tokens.keys import key_of
from ngramkit.tokens.vocabulary import FIRST_WORD, UNKNOWN

IMPOSSIBLE = -np.inf
LOWEST = -30.0  # A search must always have a way on, so it takes a probability of zero for this.
LOWEST_FEATURE = -10.0  # And a network takes it for this.
BIGRAM_SLOTS_PER_WORD = 12  # Of the Bloom filter, whose words have 64 bits: about a byte for each bigram.


class Language(NamedTuple):
    model: Backoff
    # Most pairs that a search tries are not listed. This says so from the processor's cache, where the table of
    # bigrams would go to main memory.
    bloom_filter: Array
    has_trigrams: bool


def language_of(model: Model) -> Language:
    return Language(model.arrays, model.derived("bigram", _build_filter)["filter"], model.order > 2)


def tail_of(model: Model) -> float:
    """The log share of the text that its rarer half of words makes up. It tells how many more there are."""
    counts = model.word_counts[FIRST_WORD:]
    return float(np.log10((counts[len(counts) // 2 :].sum() + 1) / (counts.sum() + 1)))


def _build_filter(model: Model) -> Arrays:
    words = np.zeros(len(model.arrays.bigram_slots) // BIGRAM_SLOTS_PER_WORD + 1, np.int64)
    for keys in bigram_keys(model.arrays):
        hashed = mix(np.zeros_like(keys), keys)
        np.bitwise_or.at(words, scale(hashed, len(words)), _filter_bits(hashed))
    return {"filter": words}


@helper
def _filter_bits(hashed: Whole) -> Whole:
    """Three bits of one word, so that a test is one read. Five bits of the hash place each, within its own range."""
    low, high, middle = hashed >> 26 & 31, hashed >> 31 & 31, hashed >> 36 & 31
    bits: Whole = 1 << low | 1 << (16 + middle) | 1 << (31 + high)
    return bits


@helper
def find_bigram(language: Language, first: int, second: int) -> int:
    hashed = mix(0, key_of(first, second))
    bits = _filter_bits(hashed)
    if language.bloom_filter[scale(hashed, len(language.bloom_filter))] & bits != bits:
        return MISSING
    return find(language.model, 2, first, second)


@helper
def prefetch_bigram(language: Language, first: int, second: int) -> None:
    """Start fetching what a search will need to put one word after the other."""
    prefetch(language.bloom_filter, scale(mix(0, key_of(first, second)), len(language.bloom_filter)))
    prefetch(language.model.unigrams, second)
    if len(language.model.bounds) > 2:
        prefetch_gram(language.model, 2, first, second)


@helper
def link(language: Language, first: int, second: int) -> tuple[float, int]:
    """log p(second | first) - log p(second), and the bigram's id. An unknown word tells nothing."""
    if first == UNKNOWN or second == UNKNOWN:
        return 0.0, MISSING
    bigram = find_bigram(language, first, second)
    if bigram == MISSING:
        return max(language.model.unigrams[first].backoff, LOWEST_FEATURE), bigram
    return max(language.model.slots[bigram].log_prob, LOWEST_FEATURE) - unigram(language, second), bigram


@helper
def unigram(language: Language, word: int) -> float:
    log_prob: float = max(language.model.unigrams[word].log_prob, LOWEST_FEATURE)
    return log_prob
