"""How often a gap has a space, by the few characters around it. Punctuation, numbers and capitals need no other rule.

Each window is hashed to a slot of one table, which holds its log odds. There are no keys, so no text can be read back.
"""

import numpy as np

from ngramkit.arrays import Array
from ngramkit.native.bits import prefetch
from ngramkit.native.hashing import mix, scale
from ngramkit.native.jit import helper

SLOTS = 1 << 22
ODDS_UNIT = 1 / 4  # Of a log10.
PRIOR_COUNT = 0.5

# A window sees the characters themselves or their outlines, and perhaps the spaces as typed too.
POINTS, OUTLINES, POINTS_AS_TYPED, OUTLINES_AS_TYPED = range(4)
VIEWS = "points", "outlines", "points_as_typed", "outlines_as_typed"
# What each sees, and how many characters before the gap and after it.
WINDOWS = (
    (OUTLINES_AS_TYPED, 2, 2),  # It comes first, as it also tells which gaps are in no doubt.
    *((OUTLINES_AS_TYPED, *sizes) for sizes in ((1, 1), (3, 3), (4, 1), (1, 4))),
    *((POINTS_AS_TYPED, *sizes) for sizes in ((2, 1), (1, 2))),
    *((OUTLINES, *sizes) for sizes in ((1, 1), (2, 2), (3, 3), (5, 1), (1, 5))),
    *((POINTS, *sizes) for sizes in ((2, 2), (3, 1), (1, 3), (4, 0), (0, 4))),
)
NAMES = [f"{VIEWS[view]}_{before}_{after}" for view, before, after in WINDOWS]
COUNT = len(WINDOWS)


@helper
def slot_of(line: Array, i: int, window: int) -> int:
    """That of the gap before character `i`."""
    view, before, after = WINDOWS[window]
    hashed = window if view < POINTS_AS_TYPED else 2 * (window + COUNT) + line[i].is_spaced
    for k in range(i - before, i + after):
        seen = line[k].point if view in (POINTS, POINTS_AS_TYPED) else line[k].outline
        hashed = mix(hashed, 2 * seen + (view >= POINTS_AS_TYPED and line[k].is_spaced))
    return scale(hashed, SLOTS)


@helper
def find_slots(line: Array, i: int, table: Array, slots: Array) -> None:
    for window in range(COUNT):
        slots[window] = slot_of(line, i, window)
        prefetch(table, slots[window])


def with_counts(table: Array, counts: Array) -> Array:
    """A table that has learned from the counts too. What it knew weighs as the fewest counts that would show it."""
    odds = 10 ** (ODDS_UNIT * table.astype(np.float32))
    without = counts[:, 0] + PRIOR_COUNT / np.minimum(odds, 1)
    with_space = counts[:, 1] + PRIOR_COUNT * np.maximum(odds, 1)
    learned: Array = np.round(np.log10(with_space / without) / ODDS_UNIT).astype(np.int8)
    return learned
