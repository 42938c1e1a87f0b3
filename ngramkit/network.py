"""The small network with which `correct` scores a candidate, and `respace` a gap. It has two hidden layers.

A score is a natural logarithm of odds. Rows of features come in groups, whose first few features are the same.
"""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.native.jit import helper

FIRST_WIDTH, SECOND_WIDTH = 32, 16


class Network(NamedTuple):
    """Each layer has a row for each of its inputs, and a last one of biases."""

    first: Array
    second: Array
    last: Array


class Activations(NamedTuple):
    inputs: Array
    shared: Array  # What the features that a group shares add to the first layer.
    first: Array
    second: Array

    @classmethod
    def sized(cls, inputs: int) -> "Activations":
        return cls(*map(np.empty, (inputs, FIRST_WIDTH, FIRST_WIDTH, SECOND_WIDTH)))


@helper
def share_row(network: Network, work: Activations, features: Array, row: int, shared: int) -> None:
    """Begin a group, whose `shared` features are in that row."""
    for j in range(FIRST_WIDTH):
        work.shared[j] = network.first[features.shape[1], j]
    _take(features, row, work.inputs)
    _add_products(work.inputs, 0, shared, network.first, work.shared, FIRST_WIDTH)


@helper
def score_row(network: Network, work: Activations, features: Array, row: int, shared: int) -> float:
    for j in range(FIRST_WIDTH):
        work.first[j] = work.shared[j]
    _take(features, row, work.inputs)
    _add_products(work.inputs, shared, features.shape[1], network.first, work.first, FIRST_WIDTH)
    for j in range(FIRST_WIDTH):
        work.first[j] = max(work.first[j], 0.0)
    for j in range(SECOND_WIDTH):
        work.second[j] = network.second[FIRST_WIDTH, j]
    _add_products(work.first, 0, FIRST_WIDTH, network.second, work.second, SECOND_WIDTH)
    score: float = network.last[SECOND_WIDTH, 0]
    for j in range(SECOND_WIDTH):
        score += max(work.second[j], 0.0) * network.last[j, 0]
    return score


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
