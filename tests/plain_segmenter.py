"""The segmenter in plain Python, for a string of small letters. The search must agree with it.

    score(words) = the sum over the words of: its own score + what the two words before add to it + the price of a word

Any piece of the text may be read as a word that the model lists, or as an unknown one, which pays for its spelling.
"""

import math
from functools import cache

import numpy as np

from ngramkit.language.letters import letter_scores
from ngramkit.native.jit import interpretable
from ngramkit.segmentation.evidence import CASE_COUNT, MOST_IF_MEDIUM, MOST_IF_SHORT
from ngramkit.segmentation.traits import COMMON
from ngramkit.segmentation.trie import NO_WORD, NOWHERE, log_prob_of, step

UNKNOWN = "zzzz"  # A word that no test's model has.
OPENINGS = [("<s>",), (UNKNOWN,)]  # The text may begin a sentence, or be a part of one.


def segment(text, segmenter):
    """The best score, and the words that have it."""
    readings, ending = formulas(text, segmenter)

    @cache
    def best_from(start, history):
        if start == len(text):
            return ending(history), ()
        choices = []
        for end in range(start + 1, len(text) + 1):
            for later_history, own in readings(history, text[start:end]):
                score, rest = best_from(end, later_history)
                choices.append((own + score, (text[start:end], *rest)))
        return max(choices)

    return max(best_from(0, history) for history in OPENINGS)


def formulas(text, segmenter):
    """For a history and a piece, each history that they may lead to, with its score; and the score of ending."""
    model, tables = segmenter.model, segmenter.tables
    style = CASE_COUNT * ((len(text) > MOST_IF_SHORT) + (len(text) > MOST_IF_MEDIUM))
    weights = tables.weights.view(np.recarray)[style]

    @cache
    def log_prob(*gram):
        return math.log10(model.probability(gram[-model.order :]))

    def gain(history, word):
        alone, after_one, after_two = log_prob(word), log_prob(history[-1], word), log_prob(*history, word)
        if model.count([history[-1], word]):
            by_one = weights.listed_pair + weights.bigram * (after_one - alone)
        else:
            by_one = weights.backoff * (after_one - alone)
            by_one += weights.unlisted_common * max(alone - COMMON, 0) * (word != UNKNOWN)
        return by_one + weights.trigram * (after_two - after_one)

    @cache
    def readings(history, piece):
        spelled = tables.letters.numbers[[*map(ord, piece)]]
        (spelling,) = letter_scores(spelled, np.array([0, len(piece)]), tables.letters)
        own = {UNKNOWN: weights.unknown + weights.unknown_letter * len(piece) + weights.spelling * spelling}
        if node := listed(tables.tries, spelled.tolist()):
            own[piece] = log_prob_of(node) + float(tables.tries.bonuses[style, node.kind])
        return [((history[-1], word), weights.word + score + gain(history, word)) for word, score in own.items()]

    return readings, lambda history: weights.ending * (log_prob(history[-1], "</s>") - log_prob("</s>"))


def listed(tries, letters):
    """The word's node, which has its log probability and its kind."""
    nodes, at = interpretable(tries.nodes), 0
    for letter in letters:
        at = at if at == NOWHERE else step(nodes, at, letter)
    return None if at == NOWHERE or nodes[at].word == NO_WORD else nodes[at]
