"""The pictures of `stats` and `similar`."""

from itertools import product
from typing import Any

import numpy as np

from ngramkit.arrays import Array
from ngramkit.exploration.tail import Tail
from ngramkit.storage.figures import AS_TEXT, figure
from ngramkit.storage.places import Location

LABEL_MARGIN, LABEL_STEP, FARTHEST = 5, 6, 400  # In points.
FEW_POINTS = 30  # With fewer, each is marked.


def plot_tail(tail: Tail, exponent: float | None, name: str, path: Location) -> None:
    with figure(path, f"The words of {name}", width=10, height=4.2) as drawing:
        left, right = drawing.subplots(1, 2)
        left.loglog(tail.ranks, tail.counts, ".", markersize=3, label="words")
        if exponent is not None:
            middle = np.searchsorted(tail.ranks, np.sqrt(tail.ranks[-1]))
            ends = np.array([1, tail.ranks[-1]])
            line = tail.counts[middle] * (ends / tail.ranks[middle]) ** -exponent
            left.loglog(ends, line, "--", linewidth=1, label=f"Zipf's law, exponent {exponent:.2f}")
        left.legend()
        left.set(title="Frequency by rank", xlabel="Rank", ylabel="Count")
        right.semilogx(tail.ranks, 100 * tail.covered / tail.tokens, marker="." if len(tail.ranks) < FEW_POINTS else "")
        right.set(title="Coverage", xlabel="Commonest words", ylabel="Share of the text (%)", ylim=(0, 101))


def plot_words(words: list[str], vectors: Array, path: Location) -> None:
    """The first word and its neighbours, on their first two principal components."""
    scores, spread, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = np.pad(scores * spread, ((0, 0), (0, 1)))[:, :2]
    side = max(6.0, 1.1 * len(words) ** 0.5)
    with figure(path, f"Words used like “{words[0]}”", width=1.4 * side, height=side) as drawing:
        axes = drawing.subplots()
        axes.scatter(points[:, 0], points[:, 1], s=18, c=["C3"] + ["C0"] * (len(words) - 1))
        axes.set(xlabel="First principal component", ylabel="Second principal component")
        axes.margins(0.15)
        drawing.draw_without_rendering()
        drawing.set_layout_engine("none")  # Or the labels would move the axes that they were fitted to.
        _label(axes, words, points)


def _label(axes: Any, words: list[str], points: Array) -> None:
    """Put each word at the nearest spot where it covers no other word and no point."""
    dots = axes.transData.transform(points)
    taken: list[Any] = []
    for k, (word, point) in enumerate(zip(words, points, strict=True)):
        style = {"textcoords": "offset points", "va": "center", "weight": "normal" if k else "bold", **AS_TEXT}
        label = axes.annotate(word, point, (0, 0), **style)
        for distance, way, side in product(range(0, FARTHEST, LABEL_STEP), (1, -1), (1, -1)):
            label.set(position=(LABEL_MARGIN * side, distance * way), ha="left" if side > 0 else "right")
            box = label.get_window_extent().padded(1.5)
            inside = axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max)
            if inside and not box.count_overlaps(taken) and not box.count_contains(dots):
                break
        taken.append(box)
        if distance > LABEL_STEP:
            line = {"arrowstyle": "-", "color": "0.7", "linewidth": 0.6, "shrinkA": 0}
            axes.annotate("", point, label.get_position(), textcoords="offset points", arrowprops=line, zorder=0)
