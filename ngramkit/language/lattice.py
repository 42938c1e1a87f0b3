"""The Viterbi step that the segmenter and the speller share.

A state is the best known way to reach a position with a given last word. Its predecessor is fixed
when it is made, so a trigram model can score the next word on both: exact for bigrams, and a close
approximation for trigrams at almost no cost.
"""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.cache.array_files import Arrays
from ngramkit.language.model import Model
from ngramkit.native.bits import Whole, prefetch
from ngramkit.native.hashing import mix, scale
from ngramkit.native.jit import helper
from ngramkit.smoothing.arrays import MISSING, Backoff, bigram_keys, find, prefetch_gram
from ngramkit.tokens.keys import key_of

STATE = records(
    score=np.float64,
    word=np.int32,
    bigram=np.int32,  # The id of its last two words, where the model has trigrams to follow them.
    back=np.int32,  # The state before it.
    label=np.int32,  # Whatever the search needs to read its answer back.
    next=np.int32,  # Another state that ends at the same position.
    backoff=np.float32,
)
IMPOSSIBLE = -np.inf
LOWEST = -30.0  # A search must always have a way on, so it takes a probability of zero for this.
BACKOFF_TRUST = 0.6  # Text unlike the corpus holds more unlisted pairs than smoothing expects.
NONE = -1  # Ends a chain of states.
BIGRAM_SLOTS_PER_WORD = 12  # Of the Bloom filter, whose words have 64 bits: about a byte for each bigram.


class Language(NamedTuple):
    model: Backoff
    # Most pairs that a search tries are not listed. This says so from the processor's cache, where the table of
    # bigrams would go to main memory.
    bloom_filter: Array
    has_trigrams: bool


def language_of(model: Model) -> Language:
    return Language(model.arrays, model.derived("bigram", _build_filter)["filter"], model.order > 2)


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
def follow(language: Language, state: Any, word: int, log_prob: float) -> tuple[float, int]:
    """log p(word | state), given the word's unigram `log_prob`; and the bigram's id."""
    slots = language.model.slots
    bigram = find_bigram(language, state.word, word)
    result = state.backoff + log_prob if bigram == MISSING else slots[bigram].log_prob
    if state.bigram == MISSING:
        return result, bigram
    trigram = MISSING if bigram == MISSING else find(language.model, 3, state.bigram, word)
    if trigram == MISSING:
        return result + slots[state.bigram].backoff, bigram
    return slots[trigram].log_prob, bigram


@helper
def prefetch_bigram(language: Language, first: int, second: int) -> None:
    """Start fetching what `extend` will need to put one word after the other."""
    prefetch(language.bloom_filter, scale(mix(0, key_of(first, second)), len(language.bloom_filter)))
    prefetch(language.model.unigrams, second)
    if len(language.model.bounds) > 2:
        prefetch_gram(language.model, 2, first, second)


@helper
def extend(language: Language, states: Array, chain: int, floor: float, word: int, log_prob: float, new: Any) -> None:
    """Make the state `new`: `word` after the best of a chain of states, ignoring those below `floor`."""
    best, back, best_bigram = IMPOSSIBLE, chain, MISSING
    while chain != NONE:
        previous = states[chain]
        if previous.score >= floor:
            step, bigram = follow(language, previous, word, log_prob)
            if previous.score + step > best:
                best, back, best_bigram = previous.score + step, chain, bigram
        chain = previous.next
    begin(language, new, word, best)
    new.back = back
    if language.has_trigrams and best_bigram != MISSING and language.model.slots[best_bigram].backoff:
        new.bigram = best_bigram  # With a back-off of zero, no trigram begins with it.


@helper
def best_of(states: Array, chain: int) -> int:
    """The state with the highest score in a chain."""
    best = chain
    while chain != NONE:
        if states[chain].score > states[best].score:
            best = chain
        chain = states[chain].next
    return best


@helper
def begin(language: Language, state: Any, word: int, score: float) -> None:
    """Make a state with no history."""
    state.score, state.word = score, word
    state.backoff = BACKOFF_TRUST * min(max(language.model.unigrams[word].backoff, LOWEST), 0.0)
    state.bigram, state.back, state.next = MISSING, NONE, NONE
