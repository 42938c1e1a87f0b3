"""Fit the network to examples: Adam, on the cross-entropy of a softmax over each word's candidates."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, offsets_of, ranges
from ngramkit.network import FIRST_WIDTH, SECOND_WIDTH, Network
from ngramkit.tuning.adam import Adam

EPOCHS, BATCH = 20, 256
LEARNING_RATE, WEIGHT_DECAY = 1e-2, 0.1
FEWEST_STEPS_AT_FULL_RATE = 10_000  # With fewer, the rate is less, so that a little text unlearns little.
TINY = 1e-8
NONE_OF_THEM = -1
LEAST_SPREAD = 0.2  # A feature that hardly varies is not magnified.


class Examples(NamedTuple):
    """Word `i` has the candidates from `offsets[i]` to `offsets[i + 1]`, and the first is the word as typed."""

    shared: Array  # The features of each word,
    own: Array  # and of each candidate.
    offsets: Array
    right: Array  # The place of the right one among each word's, or NONE_OF_THEM.

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        shared, own, offsets, right = zip(*parts, strict=True)
        sizes = np.concatenate([np.diff(part) for part in offsets])
        return cls(np.concatenate(shared), np.concatenate(own), offsets_of(sizes), np.concatenate(right))


def fit(examples: Examples, start: Network | None = None, seed: int = 0, epochs: int = EPOCHS) -> Network:
    """The weights, trained on from `start`, or else from chance."""
    shared = examples.shared.shape[1]
    rng = np.random.default_rng(seed)
    mean = np.concatenate([part.mean(axis=0, dtype=np.float64) for part in (examples.shared, examples.own)])
    spread = np.concatenate([part.std(axis=0, dtype=np.float64) for part in (examples.shared, examples.own)])
    spread = np.maximum(spread, LEAST_SPREAD)
    examples = examples._replace(
        shared=((examples.shared - mean[:shared]) / spread[:shared]).astype(np.float32),
        own=(examples.own - mean[shared:].astype(np.float32)) / spread[shared:].astype(np.float32),
    )
    initial = _for_inputs(start, mean, spread) if start else by_chance(len(mean))
    layers = [layer.astype(np.float32) for layer in initial]
    adam = Adam(layers, WEIGHT_DECAY)

    words = len(examples.right)
    steps, step = epochs * math.ceil(words / BATCH), 0
    full_rate = LEARNING_RATE * min(steps / FEWEST_STEPS_AT_FULL_RATE, 1) ** 0.5
    for _ in range(epochs):
        order = rng.permutation(words)
        for first in range(0, words, BATCH):
            step += 1
            rate = full_rate * min(20 * step / steps, 1 - step / steps)  # A short rise, and a long fall.
            adam.step(_gradients(layers, _some(examples, order[first : first + BATCH])), rate)
    fitted = _for_inputs(Network(*(layer.astype(np.float64) for layer in layers)), -mean / spread, 1 / spread)
    return Network(*(layer.astype(np.float32).astype(np.float64) for layer in fitted))  # As they are stored.


def loss(network: Network, examples: Examples) -> float:
    """The mean of -ln p(what is right)."""
    _, _, scores = _forward(list(network), examples)
    probabilities, of_none = _softmax(scores, examples.offsets)
    of_right = np.where(examples.right == NONE_OF_THEM, of_none, probabilities[examples.offsets[:-1] + examples.right])
    return float(-np.log(np.maximum(of_right, TINY)).mean())


def _forward(layers: list[Array], batch: Examples) -> tuple[Array, Array, Array]:
    """Both hidden layers, and the scores. `network.score_row` is the same for one candidate."""
    first, second, last = layers
    shared = np.repeat(batch.shared @ first[: batch.shared.shape[1]] + first[-1], np.diff(batch.offsets), axis=0)
    hidden = np.maximum(shared + batch.own @ first[batch.shared.shape[1] : -1], 0)
    deeper = np.maximum(hidden @ second[:-1] + second[-1], 0)
    return hidden, deeper, (deeper @ last[:-1] + last[-1])[:, 0]


def _softmax(scores: Array, offsets: Array) -> tuple[Array, Array]:
    """The probability of each candidate, and for each word, of none."""
    starts, sizes = offsets[:-1], np.diff(offsets)
    shift = np.maximum(np.maximum.reduceat(scores, starts), 0)
    odds, of_none = np.exp(scores - np.repeat(shift, sizes)), np.exp(-shift)
    totals = np.add.reduceat(odds, starts) + of_none
    return odds / np.repeat(totals, sizes), of_none / totals


def _gradients(layers: list[Array], batch: Examples) -> list[Array]:
    _, second, last = layers
    hidden, deeper, scores = _forward(layers, batch)
    by_score, _ = _softmax(scores, batch.offsets)
    by_score[(batch.offsets[:-1] + batch.right)[batch.right != NONE_OF_THEM]] -= 1
    by_score[np.abs(by_score) < TINY] = 0  # Sums of denormal numbers are slow.
    by_deeper = by_score[:, None] * last[:-1].T * (deeper > 0)
    by_hidden = by_deeper @ second[:-1].T * (hidden > 0)
    by_word = np.add.reduceat(by_hidden, batch.offsets[:-1])
    return [
        np.vstack([batch.shared.T @ by_word, batch.own.T @ by_hidden, by_word.sum(axis=0)]),
        np.vstack([hidden.T @ by_deeper, by_deeper.sum(axis=0)]),
        np.append(by_score @ deeper, by_score.sum())[:, None],
    ]


def _some(examples: Examples, words: Array) -> Examples:
    starts = examples.offsets[words]
    sizes = examples.offsets[words + 1] - starts
    offsets, rows = offsets_of(sizes), ranges(starts, sizes)
    return Examples(
        examples.shared.take(words, axis=0), examples.own.take(rows, axis=0), offsets, examples.right[words]
    )


def _for_inputs(network: Network, mean: Array, spread: Array) -> Network:
    """The same function, of inputs from which `mean` is taken and which are then divided by `spread`."""
    weights, bias = network.first[:-1], network.first[-1]
    return network._replace(first=np.vstack([weights * spread[:, None], bias + mean @ weights]))


def by_chance(features: int) -> Network:
    rng = np.random.default_rng(0)
    sizes = features, FIRST_WIDTH, SECOND_WIDTH, 1
    return Network(*(rng.normal(0, inputs**-0.5, (inputs + 1, width)) for inputs, width in pairwise(sizes)))
