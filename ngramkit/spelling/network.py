"""Step three: a candidate's score, from its features, by a network with two hidden layers.

The scores of a word's candidates are natural logarithms of odds, against the word's being none of them.
"""

from typing import NamedTuple

from ngramkit.arrays import Array
from ngramkit.native.jit import helper
from ngramkit.spelling.features import SHARED

FIRST_WIDTH, SECOND_WIDTH = 32, 16


class Network(NamedTuple):
    """Each layer has a row for each of its inputs, and a last one of biases."""

    first: Array
    second: Array
    last: Array


class Activations(NamedTuple):
    inputs: Array
    shared: Array  # What the features of the word add to the first layer.
    first: Array
    second: Array


@helper
def score_candidates(
    network: Network, work: Activations, features: Array, row: int, candidates: Array, count: int
) -> None:
    """Fill in each `score`. The candidates' features start at `row`, which also has those that they share."""
    inputs = features.shape[1]
    for j in range(FIRST_WIDTH):
        work.shared[j] = network.first[inputs, j]
    _take(features, row, work.inputs)
    _add_products(work.inputs, 0, SHARED, network.first, work.shared, FIRST_WIDTH)
    for k in range(count):
        for j in range(FIRST_WIDTH):
            work.first[j] = work.shared[j]
        _take(features, row + k, work.inputs)
        _add_products(work.inputs, SHARED, inputs, network.first, work.first, FIRST_WIDTH)
        for j in range(FIRST_WIDTH):
            work.first[j] = max(work.first[j], 0.0)
        for j in range(SECOND_WIDTH):
            work.second[j] = network.second[FIRST_WIDTH, j]
        _add_products(work.first, 0, FIRST_WIDTH, network.second, work.second, SECOND_WIDTH)
        score = network.last[SECOND_WIDTH, 0]
        for j in range(SECOND_WIDTH):
            score += max(work.second[j], 0.0) * network.last[j, 0]
        candidates[k].score = score


@helper
def _add_products(inputs: Array, first: int, stop: int, layer: Array, sums: Array, width: int) -> None:
    """sums += inputs[first:stop] @ layer[first:stop]. Four rows at a time, so that the sums are seldom stored."""
    for i in range(first, stop - 3, 4):
        a, b, c, d = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
        for j in range(width):
            sums[j] += (a * layer[i, j] + b * layer[i + 1, j]) + (c * layer[i + 2, j] + d * layer[i + 3, j])
    for i in range(stop - (stop - first) % 4, stop):
        a = inputs[i]
        for j in range(width):
            sums[j] += a * layer[i, j]


@helper
def _take(features: Array, row: int, inputs: Array) -> None:
    for i in range(features.shape[1]):
        inputs[i] = features[row, i]
