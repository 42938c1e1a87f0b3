"""What the segmenter takes as evidence, with a weight for each thing.

A segmentation's score is a sum, with one term for each weight. `tune` needs to know no more of them than that.
"""

import math
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import records

LEARNED = math.nan  # In place of a weight: the model's own.
# A short string is mostly a name or a few content words, and a long one a sentence. So each style of text has weights
# of its own: one of three lengths, in one of three kinds of case.
MOST_IF_SHORT, MOST_IF_MEDIUM = 13, 27  # Letters.
SHORT, MEDIUM, LONG = LENGTHS = range(3)
IN_SMALL_LETTERS, WITH_HUMPS, IN_CAPITALS = CASES = range(3)
CASE_COUNT, STYLES = len(CASES), len(LENGTHS) * len(CASES)


class Weights(NamedTuple):
    """The segmenter's settings, as log10 odds. Any that is not given is the model's own."""

    # For each word, and for one that the model lacks.
    word: float = LEARNED
    unknown: float = LEARNED
    unknown_letter: float = LEARNED  # For each of its letters, on top of the letter model.
    unknown_name: float = LEARNED  # For its starting with a capital.
    unknown_by_tail: float = LEARNED  # Times the model's `tail`: a small one lacks more words.
    spelling: float = LEARNED  # Times the letter model's score.
    # For a cut, by what was typed there.
    hump: float = LEARNED
    capitals: float = LEARNED  # After a capital that is not the last of several.
    last_capital: float = LEARNED
    lower_among_humps: float = LEARNED  # Who marks some words with capitals has likely marked them all.
    lower_by_hump_rate: float = LEARNED
    apostrophe: float = LEARNED
    # For a word after the ones before it.
    bigram: float = LEARNED  # Times what a listed bigram adds to its log probability,
    listed_pair: float = LEARNED  # and for its being listed.
    backoff: float = LEARNED  # Times the back-off weight, where none is listed;
    unlisted_common: float = LEARNED  # and there, for each unit of log probability past COMMON.
    trigram: float = LEARNED
    ending: float = LEARNED  # Times what the last word adds to the log probability that a sentence ends.
    # For the traits of a listed word, which `traits` defines.
    very_rare: float = LEARNED
    letter: float = LEARNED
    one_letter: float = LEARNED
    two_letters: float = LEARNED
    three_letters: float = LEARNED
    uncommon_letter: float = LEARNED
    rare_and_short: float = LEARNED
    han: float = LEARNED
    han_past_two: float = LEARNED
    accented: float = LEARNED
    out_of_lexicon: float = LEARNED
    short_out_of_lexicon: float = LEARNED
    compound: float = LEARNED
    compound_of_pair: float = LEARNED
    phrase: float = LEARNED
    phrase_of_pairs: float = LEARNED
    likely_apart: float = LEARNED
    unlisted_plural: float = LEARNED
    # For a listed word in a text that has accents: they are just as it has them, fewer, or others.
    accents_as_typed: float = LEARNED
    accents_left_out: float = LEARNED
    other_accents: float = LEARNED
    elided: float = LEARNED  # For an elided word that no apostrophe follows.
    # For what no vocabulary lists.
    number_ending: float = LEARNED
    unit: float = LEARNED
    sharpness: float = LEARNED  # Scores are multiplied by it, to give probabilities.
    # A word is dropped if the best path through it looks this much worse than the leader. It is not learned.
    beam: float = 4.0


NAMES = [name for name in Weights._fields if name != "beam"]
WEIGHTS = records(**dict.fromkeys(NAMES, np.float64))  # Those of one style, as kernels read them.
