"""One step of the search: a word after the words before it.

A state is the best way to reach a position with a given history. That is its last word, and the one before it too if
some trigram begins with both. Nothing earlier bears on the next word, so the search is exact.
"""

from typing import Any

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import IMPOSSIBLE, LOWEST, Language, find_bigram
from ngramkit.native.jit import helper
from ngramkit.segmentation.traits import COMMON
from ngramkit.smoothing.arrays import MISSING, find
from ngramkit.tokens.vocabulary import BOUNDARY, FIRST_WORD

STATE = records(
    score=np.float64,
    word=np.int32,
    bigram=np.int32,  # The id of its last two words, if a trigram begins with them.
    start=np.int32,  # The position where its word begins.
    back=np.int32,  # The state before it.
    next=np.int32,  # Another state that ends at the same position.
    backoff=np.float32,  # What it adds to a word that is not listed after it;
    trigram_backoff=np.float32,  # and to one that is listed after its last word alone.
    is_spelled=np.bool_,  # Whether its word is an unknown one, and was scored by its letters.
)
NONE = -1  # Ends a chain.


@helper
def follow(language: Language, weights: Any, state: Any, word: int) -> tuple[float, int]:
    """What the state adds to the word's score; and the `bigram` of the state that they lead to."""
    slots, unigram = language.model.slots, max(language.model.unigrams[word].log_prob, LOWEST)
    bigram = find_bigram(language, state.word, word)
    if bigram == MISSING:  # A very common word that belonged here would have been listed.
        return state.backoff + weights.unlisted_common * max(unigram - COMMON, 0.0) * (word >= FIRST_WORD), MISSING
    after_one = max(slots[bigram].log_prob, LOWEST)
    gain = weights.listed_pair + weights.bigram * (after_one - unigram)
    trigram = find(language.model, 3, state.bigram, word)
    if trigram == MISSING:
        gain += state.trigram_backoff
    else:
        gain += weights.trigram * (max(slots[trigram].log_prob, LOWEST) - after_one)
    opens_trigram = language.has_trigrams and slots[bigram].backoff != 0
    return gain, bigram if opens_trigram else MISSING


@helper
def ending(language: Language, weights: Any, state: Any) -> float:
    """What it adds that the text ends after this state."""
    model, bigram = language.model, find_bigram(language, state.word, BOUNDARY)
    gain: float = _backoff(model.unigrams[state.word].backoff)
    if bigram != MISSING:
        gain = max(model.slots[bigram].log_prob, LOWEST) - max(model.unigrams[BOUNDARY].log_prob, LOWEST)
    weighted: float = weights.ending * gain
    return weighted


@helper
def begin(language: Language, weights: Any, state: Any, word: int, bigram: int) -> None:
    """Make a state that no path reaches yet."""
    state.score, state.word, state.bigram, state.back, state.is_spelled = IMPOSSIBLE, word, bigram, NONE, False
    state.trigram_backoff = 0.0
    if bigram != MISSING:
        state.trigram_backoff = weights.trigram * _backoff(language.model.slots[bigram].backoff)
    state.backoff = state.trigram_backoff + weights.backoff * _backoff(language.model.unigrams[word].backoff)


@helper
def extend(language: Language, weights: Any, states: Array, chain: int, floor: float, word: int, made: int) -> int:
    """Put the word after each state of a chain that is not below `floor`. Return how many states there then are.

    That is more than `states` holds if they do not fit.
    """
    first = made
    while chain != NONE:
        previous = states[chain]
        if previous.score + max(previous.backoff, 0.0) >= floor:
            gain, bigram = follow(language, weights, previous, word)
            at = first
            while at < made and states[at].bigram != bigram:
                at += 1
            if at == made:
                made += 1
                if made > len(states):
                    break
                begin(language, weights, states[at], word, bigram)
            if previous.score + gain > states[at].score:
                states[at].score, states[at].back = previous.score + gain, chain
        chain = previous.next
    return made


@helper
def _backoff(log_weight: float) -> float:
    return min(max(log_weight, LOWEST), 0.0)
