"""Fit the segmenter's weights, so that the right answers are the likeliest among each string's best few.

A score is a sum with a term for each weight. So an answer's features are how its score moves when each weight does,
and the search itself supplies them.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, offsets_of
from ngramkit.batches import grouped
from ngramkit.language.model import Model
from ngramkit.native.hashing import mix
from ngramkit.segmentation.alternatives import rank
from ngramkit.segmentation.evidence import CASES, LENGTHS, NAMES
from ngramkit.segmentation.ranking import Ranked
from ngramkit.segmentation.search import segment_texts, tables_of
from ngramkit.strings import Strings, gather
from ngramkit.threads import in_threads
from ngramkit.tokens.definition import normalize
from ngramkit.tuning.adam import Adam

ADDED = NAMES[:-1]  # All but the sharpness.
ANSWERS, SPARE_ANSWERS = 8, 3  # The spare ones make sure that the rest are still there when a weight has moved.
NUDGE, MOST_PER_BYTE = 0.01, 10
ROUNDS, STEPS, LEARNING_RATE = 2, 250, 0.04
# The loss for a weight that is one unit from where it began, in strings: for all styles at once, and for one length or
# one kind of case.
STIFFNESS, STYLE_STIFFNESS = 4.0, 25.0
# The loss of a string is -ln (p(a right answer) + a floor). With the low floor it is nearly the likelihood, which
# suits clean text. With the high one it is nearly the count of wrong answers, and a labeller's whims teach little.
LOW_FLOOR, HIGH_FLOOR = 0.03, 1.0
SHARPNESSES = np.arange(0.2, 2, 0.05)
# For each style: that it is one, its length, and its case.
GROUPS = np.array([[1, *np.eye(len(LENGTHS))[a], *np.eye(len(CASES))[b]] for a in LENGTHS for b in CASES])

Cut = tuple[str, ...]  # A string, and then each right answer, as words with spaces between them.
Lesson = tuple[Model, Sequence[Cut]]


class Choices(NamedTuple):
    """The best few answers for each of some strings. One scores `base + features @ weights[style]`."""

    base: Array
    features: Array
    styles: Array
    is_right: Array
    sizes: Array  # How many answers each string has,
    repeats: Array  # and how often it was given.


def fit_weights(lessons: Sequence[Lesson], start: Array, floor: float, rounds: int = ROUNDS) -> Array:
    """Each round seeks the best answers afresh, by the weights so far."""
    weights = start
    for _ in range(rounds):
        parts = [_choices(model, Counter(cuts), weights) for model, cuts in lessons]
        choices = Choices(*map(np.concatenate, zip(*parts, strict=True)))
        if not len(choices.sizes):
            return start
        weights = _descend(choices, start, floor)
    scores = _scores(choices, weights)
    losses = [_loss(choices, _shares(choices, sharpness * scores)[1], LOW_FLOOR) for sharpness in SHARPNESSES]
    weights[:, NAMES.index("sharpness")] = SHARPNESSES[np.argmin(losses)]
    return weights.round(3)


def share_right(model: Model, cuts: Sequence[Cut], weights: Array) -> float:
    texts = Strings.of(cut[0] for cut in cuts)
    found = segment_texts(texts, tables_of(model, weights))
    answers = grouped(gather(texts.data, found.starts, found.ends).to_list(), found.offsets)
    return sum(map(_is_right, answers, cuts)) / max(len(cuts), 1)


def _is_right(words: list[str], cut: Cut) -> bool:
    return normalize(" ".join(words)) in map(normalize, cut[1:])


def _choices(model: Model, repeats: Counter[Cut], weights: Array) -> Choices:
    """Those of the strings that have a right answer among their best few."""
    cuts, texts = list(repeats), Strings.of(cut[0] for cut in repeats)
    ranked = rank(tables_of(model, weights), ANSWERS, texts)
    owners, keys, scores = _answers(ranked)

    def slopes(name: str) -> Array:
        moved = weights + NUDGE * (np.array(NAMES) == name)
        _, other_keys, other_scores = _answers(rank(tables_of(model, moved), ANSWERS + SPARE_ANSWERS, texts))
        _, here, there = np.intersect1d(keys, other_keys, return_indices=True)
        slopes = np.full(len(keys), np.inf)
        slopes[here] = (other_scores[there] - scores[here]) / NUDGE
        return slopes

    features = np.column_stack(list(in_threads(slopes, ADDED)))
    starts, ends, bounds = ranked.answers
    bounds = bounds[: len(keys) + 1]
    answers = grouped(gather(texts.data, starts[: bounds[-1]], ends[: bounds[-1]]).to_list(), bounds)
    is_right = np.array([_is_right(words, cuts[owner]) for words, owner in zip(answers, owners, strict=True)], bool)
    usable = np.abs(features).max(axis=1) <= MOST_PER_BYTE * np.diff(texts.offsets)[owners]  # The rest left the beam.
    usable &= np.isin(owners, owners[usable & is_right])
    features, styles = features[usable].astype(np.float32), ranked.styles[owners[usable]]
    base = scores[usable] - np.einsum("aw,aw->a", features, weights[styles, :-1])
    kept, sizes = np.unique(owners[usable], return_counts=True)
    return Choices(base, features, styles, is_right[usable], sizes, np.array([*repeats.values()])[kept])


def _answers(ranked: Ranked) -> tuple[Array, Array, Array]:
    """For each answer: its string, a key that tells it from all others, and its score."""
    owners = np.repeat(np.arange(len(ranked.styles)), np.diff(ranked.offsets))
    return owners, mix(ranked.cuts[: len(owners)], owners), ranked.scores[: len(owners)]


def _descend(choices: Choices, start: Array, floor: float) -> Array:
    shifts = np.zeros((GROUPS.shape[1], len(NAMES)))
    stiffness = np.array([STIFFNESS, *[STYLE_STIFFNESS] * (len(shifts) - 1)])[:, None]
    groups, adam = GROUPS[choices.styles].astype(np.float32), Adam([shifts])
    for step in range(STEPS):
        shares, of_right = _shares(choices, _scores(choices, start + GROUPS @ shifts))
        by_string = np.repeat(choices.repeats / (of_right + floor), choices.sizes)
        by_score = np.log(10) * by_string * shares * (np.repeat(of_right, choices.sizes) - choices.is_right)
        gradient = 2 * stiffness * shifts
        gradient[:, :-1] += (groups * by_score.astype(np.float32)[:, None]).T @ choices.features
        adam.step([gradient], LEARNING_RATE * (1 - step / STEPS))
    weights: Array = start + GROUPS @ shifts
    return weights


def _scores(choices: Choices, weights: Array) -> Array:
    in_each_style = choices.features @ weights[:, :-1].T.astype(np.float32)
    scores: Array = choices.base + np.take_along_axis(in_each_style, choices.styles[:, None], axis=1)[:, 0]
    return scores


def _shares(choices: Choices, scores: Array) -> tuple[Array, Array]:
    """The probability of each answer, and for each string, of its right ones."""
    firsts = offsets_of(choices.sizes)[:-1]
    odds = np.exp(np.log(10) * (scores - np.repeat(np.maximum.reduceat(scores, firsts), choices.sizes)))
    shares = odds / np.repeat(np.add.reduceat(odds, firsts), choices.sizes)
    return shares, np.add.reduceat(shares * choices.is_right, firsts)


def _loss(choices: Choices, of_right: Array, floor: float) -> float:
    return float(-choices.repeats @ np.log(of_right + floor))
