"""The Viterbi step that the segmenter and the speller share.

A state is the best known way to reach a position with a given last word. Its predecessor is fixed
when it is made, so a trigram model can score the next word on both: exact for bigrams, and a close
approximation for trigrams at almost no cost.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ngramkit.native.bits import mix, prefetch, scale
from ngramkit.native.cache import Arrays
from ngramkit.native.jit import Array, helper, records
from ngramkit.smoothing.arrays import MISSING, Backoff, bigram_keys, expect, find, key_of

if TYPE_CHECKING:
    from ngramkit.language.model import Model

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
LOWEST = -30.0  # A search must always have a way on, so it takes no zero probability at its word.
BACKOFF_TRUST = 0.6  # Text unlike the corpus holds more unlisted pairs than smoothing expects.
NONE = -1  # Ends a chain of states.


class Language(NamedTuple):
    model: Backoff
    # A Bloom filter of the bigrams. Most pairs that a search tries are not listed, and at a byte a
    # bigram this says so from the cache, where the table would go to main memory.
    sieve: Array
    has_trigrams: bool


def language_of(model: "Model") -> Language:
    return Language(model.arrays, model.derived("bigram", _build_sieve)["sieve"], model.order > 2)


def _build_sieve(model: "Model") -> Arrays:
    sieve = np.zeros(np.diff(model.arrays.bounds)[1:2].sum() // 12 + 1, np.int64)
    for keys in bigram_keys(model.arrays):
        hashed: Any = mix(0, keys)  # type: ignore[arg-type]
        np.bitwise_or.at(sieve, scale(hashed, len(sieve)), _sieve_bits(hashed))
    return {"sieve": sieve}


@helper
def _sieve_bits(hashed: int) -> int:
    """Three bits of one word, so that a test is one read."""
    return 1 << (hashed >> 26 & 31) | 1 << (31 + (hashed >> 31 & 31)) | 1 << (16 + (hashed >> 36 & 31))


@helper
def find_bigram(language: Language, first: int, second: int) -> int:
    hashed = mix(0, key_of(first, second))
    bits = _sieve_bits(hashed)
    if language.sieve[scale(hashed, len(language.sieve))] & bits != bits:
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
def anticipate(language: Language, first: int, second: int) -> None:
    """Start fetching what `extend` will need to put one word after the other."""
    prefetch(language.sieve, scale(mix(0, key_of(first, second)), len(language.sieve)))
    prefetch(language.model.unigrams, second)
    if len(language.model.bounds) > 2:
        expect(language.model, 2, first, second)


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
    best = chain = chain + 0
    while chain != NONE:
        best = chain if states[chain].score > states[best].score else best
        chain = states[chain].next + 0
    return best


@helper
def begin(language: Language, state: Any, word: int, score: float) -> None:
    """Make a state with no history."""
    state.score, state.word = score, word
    state.backoff = BACKOFF_TRUST * min(max(language.model.unigrams[word].backoff, LOWEST), 0.0)
    state.bigram, state.back, state.next = MISSING, NONE, NONE
