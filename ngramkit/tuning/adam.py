"""Gradient descent by Adam (Kingma and Ba, 2015)."""

from collections.abc import Sequence

import numpy as np

from ngramkit.arrays import Array

MOMENTUM, SQUARES_MOMENTUM, TINY = 0.9, 0.999, 1e-8


class Adam:
    """It changes the arrays in place."""

    def __init__(self, arrays: Sequence[Array], weight_decay: float = 0.0) -> None:
        self._arrays, self._weight_decay, self._steps = arrays, weight_decay, 0
        self._momenta, self._squares = ([np.zeros_like(array) for array in arrays] for _ in range(2))

    def step(self, gradients: Sequence[Array], rate: float) -> None:
        self._steps += 1
        for array, gradient, momentum, square in zip(
            self._arrays, gradients, self._momenta, self._squares, strict=True
        ):
            momentum += (1 - MOMENTUM) * (gradient - momentum)
            square += (1 - SQUARES_MOMENTUM) * (gradient * gradient - square)
            size = np.sqrt(square / (1 - SQUARES_MOMENTUM**self._steps)) + TINY
            array -= rate * (momentum / size + self._weight_decay * array)
