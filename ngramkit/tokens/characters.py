"""The definition's character classes, as a table for kernels."""

import sys
from functools import cache

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.indexes import cached
from ngramkit.tokens import definition

CODE_POINTS = sys.maxunicode + 1

# The first four kinds speak for themselves; the part that the rest play depends on their neighbours.
GAP, BREAK, LETTER, DIGIT, MARK, APOSTROPHE, COMMA, POINT, STOP = range(9)

CLASSES = {
    LETTER: definition.LETTERS,
    DIGIT: definition.DIGITS,
    MARK: definition.MARKS,
    APOSTROPHE: definition.APOSTROPHES,
    BREAK: definition.BREAKS,
    STOP: definition.STOPS,
    COMMA: ",",
    POINT: ".",
}


@cache
def character_kinds() -> Array:
    """The kind of each code point."""
    return cached("characters", "", "", lambda: {"kinds": classify(CLASSES)})["kinds"]


def classify(classes: dict[int, str]) -> Array:
    """For each code point, the last of `classes` whose regex character class holds it, or zero."""
    everything = np.arange(CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.zeros(CODE_POINTS, np.uint8)
    for kind, members in classes.items():
        for run in definition.pattern(f"[{members}]+").finditer(everything):
            kinds[run.start() : run.end()] = kind
    return kinds
