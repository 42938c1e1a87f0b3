"""How well a word fits between its neighbours, by the language model."""

from typing import NamedTuple

from ngramkit.arrays import Array
from ngramkit.language.bigrams import LOWEST_FEATURE, Language, link
from ngramkit.native.jit import helper
from ngramkit.smoothing.arrays import MISSING, find
from ngramkit.spelling.company import kind_after, kind_before
from ngramkit.spelling.words import CAPITALISED, EDGE, SENTENCE_END
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN


class Neighbours(NamedTuple):
    """The ids of the words on each side, or UNKNOWN; and of the bigrams that they make with the words beyond."""

    before: int
    after: int
    beyond: int
    bigram_before: int
    bigram_after: int
    kind_before: int  # See `company`.
    kind_after: int


@helper
def neighbours_of(language: Language, words: Array, first: int, last: int) -> Neighbours:
    """Those of the words from `first` to `last`."""
    before, after = word_before(words, first), word_after(words, last)
    earlier = word_before(words, first - 1) if before > BOUNDARY else UNKNOWN
    beyond = word_after(words, last + 1) if after > BOUNDARY else UNKNOWN
    bigram_before = link(language, earlier, before)[1] if language.has_trigrams else MISSING
    bigram_after = link(language, after, beyond)[1] if language.has_trigrams else MISSING
    return Neighbours(
        before, after, beyond, bigram_before, bigram_after, kind_before(words, first), kind_after(words, last)
    )


@helper
def word_before(words: Array, i: int) -> int:
    """A text that starts with a small letter may be a query or a fragment, and so starts no sentence."""
    if words[i].gap == EDGE:
        return BOUNDARY if words[i].case == CAPITALISED else UNKNOWN
    if words[i].gap == SENTENCE_END:
        return BOUNDARY
    guess: int = words[i - 1].guess
    return guess


@helper
def word_after(words: Array, i: int) -> int:
    if words[i + 1].gap >= SENTENCE_END:
        return BOUNDARY if words[i + 1].gap == SENTENCE_END else UNKNOWN
    guess: int = words[i + 1].guess
    return guess


@helper
def trigram_gain(language: Language, opening: int, closing: int, word: int) -> float:
    """What a trigram adds to the log probability of its last `word`, given the ids of its two bigrams."""
    if opening == MISSING or closing == MISSING or not language.has_trigrams:
        return 0.0
    slots, trigram = language.model.slots, find(language.model, 3, opening, word)
    gain: float = slots[opening].backoff if trigram == MISSING else slots[trigram].log_prob - slots[closing].log_prob
    return max(gain, LOWEST_FEATURE)
