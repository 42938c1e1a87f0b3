"""The segmenter in plain Python, for a string of small letters and a model of bigrams. The search must agree with it.

    score(words) = the sum over the words of: log p(word | the word before) + the price of a word

Any piece of the text may be read as a word that the model lists, or as an unknown one, which pays for its spelling.
"""

import math
from functools import cache

import numpy as np

from ngramkit.language.lattice import BACKOFF_TRUST
from ngramkit.language.letters import letter_scores, letters_of
from ngramkit.segmentation.word_lists import priors
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN


def segment(text, model, weights):
    """The best score, and the words that have it."""
    readings = readings_by(model, weights)

    @cache
    def best_from(start, before):
        if start == len(text):
            return 0.0, ()
        choices = []
        for end in range(start + 1, len(text) + 1):
            for word, log_prob in readings(before, text[start:end]):
                score, rest = best_from(end, word)
                choices.append((log_prob + weights.word + score, (text[start:end], *rest)))
        return max(choices)

    return max(best_from(0, BOUNDARY), best_from(0, UNKNOWN))  # It may begin a sentence, or be a part of one.


def readings_by(model, weights):
    """A function from a word's id and a piece of text to each id that the piece may have, with its log probability."""
    letters, prior = letters_of(model), priors(model)

    @cache
    def readings(before, piece):
        backoff = BACKOFF_TRUST * float(model.arrays.unigrams["backoff"][before])
        (spelling,) = letter_scores(letters.numbers[[*map(ord, piece)]], np.array([0, len(piece)]), letters)
        as_unknown = UNKNOWN, backoff + weights.unknown + weights.unknown_letter * len(piece) + spelling
        (word,), bigram = model.ids([piece]), [model.word(before), piece]
        if word == UNKNOWN:
            return [as_unknown]
        return [
            as_unknown,
            (word, math.log10(model.probability(bigram)) if model.count(bigram) else backoff + prior[word]),
        ]

    return readings
