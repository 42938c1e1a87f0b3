"""A model that was counted from the tuning text knows it too well. These stand in for it, as it is on fresh text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ngramkit.engines import count
from ngramkit.language.model import Model, load
from ngramkit.tuning.material import surveyed

ALREADY_COUNTED = 0.97  # Of a text's pairs of words. No model knows so many of fresh text's.
LEFT_OUT = 5  # One line in so many.


def as_for_fresh_text(model: Model, lines: Sequence[str]) -> Model:
    """The model; or if it was counted from this text, the model without what it saw only once.

    Otherwise every right word would be known to it, and it would learn that every new one is a slip.
    """
    manifest, sample = model.stored.manifest, surveyed(model, lines)
    if not manifest.complete:
        return model
    grams = [gram for words in sample for gram in (pairwise(words) if model.order > 1 else zip(words))]
    counts = model.count_many(grams)
    if sum(map(bool, counts)) < ALREADY_COUNTED * len(counts):
        return model
    return replace(model, min_count=2, is_cached=False)


def is_most_of_corpus(model: Model, lines: Sequence[str]) -> bool:
    return 2 * sum(len(line.split()) for line in lines) >= model.stored.manifest.orders[0].total


def recounted(model: Model, lines: Sequence[str], work: Path) -> tuple[Model, list[str]]:
    """A model of most of the lines, and the rest of them. It is the closer stand-in, but leaves less text."""
    (work / "text.txt").write_text("\n".join(line for k, line in enumerate(lines) if k % LEFT_OUT), "utf-8")
    min_counts = [order.min_count for order in model.stored.manifest.orders]
    count(
        work / "text.txt",
        work / "model",
        order=model.order,
        min_count=min_counts,
        format="text",
        language=model.settings.code,
    )
    return replace(load(work / "model"), is_cached=False), list(lines[::LEFT_OUT])
