"""Whether a hyphen only breaks a word, as in `infor-` `mation`, or belongs to it, as in `well-` `known`.

A logistic regression on the model's counts decides. Its weights suit any model, and data/neutral/tune.py fits them.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.language.bigrams import LOWEST_FEATURE
from ngramkit.language.letters import letter_scores, letters_of
from ngramkit.language.model import Model
from ngramkit.strings import Strings
from ngramkit.tokens.folding import folded
from ngramkit.tokens.vocabulary import UNKNOWN

WEIGHTS = Path(__file__).with_name("hyphens.json")
UNKNOWN_SHARE, MOST_GAIN, SHORT = -2.0, 8.0, 3


class Break(NamedTuple):
    """The letters on each side of a hyphen."""

    left: str
    right: str
    has_other_hyphen: bool  # In the same word.


class Verdicts(NamedTuple):
    log_odds: Array  # That each hyphen only breaks a word.
    gain: Array  # How much likelier, in log10, its pieces are as one word that the model lists.
    right_log_prob: Array


def judge(model: Model, breaks: Sequence[Break]) -> Verdicts:
    features = features_of(model, breaks)
    log_odds = sum((weight * features[name] for name, weight in _weights().items()), np.zeros(len(breaks)))
    return Verdicts(log_odds, features["gain"] * features["joined_is_listed"], features["right"])


def features_of(model: Model, breaks: Sequence[Break]) -> dict[str, Array]:
    lefts, rights = [one.left for one in breaks], [one.right for one in breaks]
    left, left_is_listed = _log_probs(model, lefts)
    right, right_is_listed = _log_probs(model, rights)
    joined, joined_is_listed = _log_probs(model, [one.left + one.right for one in breaks])
    fit = np.zeros(len(breaks))
    if model.order > 1:
        after_left = np.maximum(model.probability_many([*zip(lefts, rights, strict=True)]), 10**LOWEST_FEATURE)
        fit = (np.log10(after_left) - right) * left_is_listed * right_is_listed
    gain = np.clip(joined - left - right - fit, -MOST_GAIN, MOST_GAIN)
    is_name = np.array([word[0].isupper() for word in lefts], bool)
    rarer = np.maximum(np.minimum(left, right), LOWEST_FEATURE)
    return {
        "bias": np.ones(len(breaks)),
        "gain": gain,
        "gain_if_listed": gain * joined_is_listed,
        "fit": fit,
        "left": np.maximum(left, LOWEST_FEATURE),
        "right": np.maximum(right, LOWEST_FEATURE),
        "rarer": rarer,
        "rarer_if_unlisted": rarer * ~joined_is_listed,
        "joined": np.maximum(joined, LOWEST_FEATURE) * joined_is_listed,
        "joined_is_listed": joined_is_listed,
        "both_are_listed": left_is_listed & right_is_listed,
        "is_name": is_name,
        "is_unlisted_name": is_name & ~joined_is_listed,
        "left_is_short": np.array([len(word) <= SHORT for word in lefts], bool),
        "right_is_short": np.array([len(word) <= SHORT for word in rights], bool),
        "has_other_hyphen": np.array([one.has_other_hyphen for one in breaks], bool),
    }


def _log_probs(model: Model, words: list[str]) -> tuple[Array, Array]:
    """Each word's, by its count or else by its spelling; and whether the model lists it."""
    ids, letters, (points, offsets) = model.ids(words), letters_of(model), folded(Strings.of(words))
    spelled = UNKNOWN_SHARE + letter_scores(letters.numbers[points], offsets, letters)
    counted = np.maximum(model.arrays.unigrams["log_prob"][ids], LOWEST_FEATURE)
    return np.where(ids == UNKNOWN, spelled, counted), ids != UNKNOWN


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text("utf-8"))
    return weights
