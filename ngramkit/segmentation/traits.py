"""What a listed word has, besides its probability, that makes it a likelier or less likely piece of a string.

Words with the same traits are of one kind. The index holds each word's kind, so no weight is baked into it.
No trait grows with the log probability throughout, or fitting would scale every score and so narrow the beam.
"""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.segmentation.evidence import NAMES as WEIGHT_NAMES

# Bounds on a word's log probability, and the step in which it is told.
COMMON, VERY_RARE, RAREST, UNCOMMON_FOR_A_LETTER = -4.5, -7.0, -9.0, -2.5
STEP = 0.25
SHORT, LONG, LONG_IF_HAN = 3, 8, 12  # Letters. A wide character counts as three.
FAR_APART, APART_STEP = 6, 1.5  # In log10, how much likelier a word may be than its pieces and still be like them.
COMPOUND, PHRASE = 2, 3  # Pieces.

OF_WORDS = [
    *("very_rare", "letter", "one_letter", "two_letters", "three_letters", "uncommon_letter"),
    *("rare_and_short", "han", "han_past_two", "accented", "out_of_lexicon", "short_out_of_lexicon"),
    *("compound", "compound_of_pair", "phrase", "phrase_of_pairs", "likely_apart", "unlisted_plural"),
]
NAMES = [*OF_WORDS, "number_ending", "unit"]
NO_TRAITS, NUMBER_ENDING, UNIT, FIRST_OF_WORDS = range(4)  # Kinds.


class Facts(NamedTuple):
    """An array of each, over some words."""

    log_prob: Array
    letters: Array
    is_han: Array  # Whether it is in Chinese characters, which make short words.
    is_accented: Array
    out_of_lexicon: Array
    pieces: Array  # Of its likeliest cut into common words, if it has one;
    is_of_pairs: Array  # whether those are listed in pairs, and hardly any is short;
    apart: Array  # and their log probability, less its own.
    is_unlisted_plural: Array


def kinds_of(facts: Facts) -> tuple[Array, Array]:
    """Each word's kind, and a row of traits for each kind."""
    levels = Facts(
        log_prob=np.round(np.clip(facts.log_prob, RAREST, 0) / -STEP),
        letters=np.minimum(facts.letters, np.where(facts.is_han, LONG_IF_HAN, LONG)),
        is_han=facts.is_han,
        is_accented=facts.is_accented,
        out_of_lexicon=facts.out_of_lexicon,
        pieces=np.minimum(facts.pieces, PHRASE),
        is_of_pairs=facts.is_of_pairs,
        apart=np.round(np.clip(facts.apart + FAR_APART, 0, FAR_APART) / APART_STEP),
        is_unlisted_plural=facts.is_unlisted_plural,
    )
    shape = [int(column.max(initial=0)) + 1 for column in levels]
    codes = np.ravel_multi_index([column.astype(np.int64) for column in levels], shape)
    is_used = np.bincount(codes) > 0
    of_words = _traits(Facts(*np.unravel_index(np.flatnonzero(is_used), shape)))
    traits = np.zeros((FIRST_OF_WORDS + is_used.sum(), len(NAMES)), np.float32)
    for name in OF_WORDS:
        traits[FIRST_OF_WORDS:, NAMES.index(name)] = of_words[name]
    traits[NUMBER_ENDING, NAMES.index("number_ending")] = traits[UNIT, NAMES.index("unit")] = 1
    return FIRST_OF_WORDS + np.cumsum(is_used)[codes] - 1, traits


def bonuses(traits: Array, weights: Array) -> Array:
    """For each style of text, what each kind of word scores on top of its log probability."""
    own = weights[:, [WEIGHT_NAMES.index(name) for name in NAMES]]
    sums: Array = np.einsum("st,kt->sk", own, traits).astype(np.float32, order="C")
    return sums


def _traits(levels: Facts) -> dict[str, Array]:
    log_prob, letters, is_short = -STEP * levels.log_prob, levels.letters, levels.letters <= SHORT
    return {
        "very_rare": np.maximum(VERY_RARE - log_prob, 0),
        "letter": (np.minimum(letters, LONG) - LONG) / LONG,
        "one_letter": letters == 1,
        "two_letters": letters == 2,
        "three_letters": letters == SHORT,
        "uncommon_letter": (letters == 1) & (log_prob < UNCOMMON_FOR_A_LETTER),
        "rare_and_short": is_short * np.maximum(COMMON - log_prob, 0),
        "han": levels.is_han,
        "han_past_two": levels.is_han * np.maximum(letters / SHORT - 2, 0),
        "accented": levels.is_accented,
        "out_of_lexicon": levels.out_of_lexicon,
        "short_out_of_lexicon": is_short * levels.out_of_lexicon,
        "compound": levels.pieces == COMPOUND,
        "compound_of_pair": (levels.pieces == COMPOUND) * levels.is_of_pairs,
        "phrase": levels.pieces == PHRASE,
        "phrase_of_pairs": (levels.pieces == PHRASE) * levels.is_of_pairs,
        "likely_apart": levels.apart * APART_STEP / FAR_APART,
        "unlisted_plural": levels.is_unlisted_plural,
    }
