"""Fit `respace`: count the windows, and train the network on the gaps that are in doubt."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, offsets_of, read_only
from ngramkit.language.model import Model
from ngramkit.native.jit import kernel
from ngramkit.respacing.characters import BLANK, CHARACTER, MARGIN, kinds_of, read_line
from ngramkit.respacing.features import SHARED
from ngramkit.respacing.mending import COST_OF_BREAKING
from ngramkit.respacing.respacer import Respacer
from ngramkit.respacing.weights import Learned, knowledge_of
from ngramkit.respacing.windows import OUTLINES, OUTLINES_AS_TYPED, SLOTS, VIEWS, WINDOWS, slot_of, with_counts
from ngramkit.segmentation.search import Tables
from ngramkit.strings import Strings
from ngramkit.threads import in_threads
from ngramkit.tuning.fitting import NONE_OF_THEM, Examples, fit
from ngramkit.tuning.material import Pair, fold_of

FOLDS = 3
PAIRS_AT_ONCE = 500
EPOCHS = 10
ALL_VIEWS, ONLY_OUTLINES = range(len(VIEWS)), (OUTLINES, OUTLINES_AS_TYPED)


class Lesson(NamedTuple):
    model: Model
    tables: Tables
    pairs: Sequence[Pair]  # The two texts of each differ only in their spaces.
    views: Container[int]  # Those of the windows that are counted in them.


class Outcome(NamedTuple):
    mended: float  # The share of the damaged lines that come out right,
    broken: float  # and of the right ones that are changed.
    cost: float


def fit_respacer(lessons: Sequence[Lesson], start: Learned) -> Learned:
    """Each fold's windows are scored by the other folds' counts. Or else every one would seem to be known."""
    folds = [[_fold(lesson, fold) for lesson in lessons] for fold in range(FOLDS)]
    counts = list(in_threads(count_windows, folds))
    total = sum(counts[1:], counts[0])
    unseen = [with_counts(start.windows, total - own) for own in counts]

    def examples(learned: Learned, only_open: bool) -> Examples:
        pairs = ((lesson, windows) for fold, windows in zip(folds, unseen, strict=True) for lesson in fold)
        return Examples.joined(
            [examples_of(lesson, learned._replace(windows=windows), only_open) for lesson, windows in pairs]
        )

    first_look = fit(examples(start, only_open=False), start.first_look, epochs=EPOCHS)
    second_look = fit(examples(start._replace(first_look=first_look), only_open=True), start.second_look)
    return Learned(with_counts(start.windows, total), first_look, second_look)


def count_windows(lessons: Sequence[Lesson]) -> Array:
    counts = np.zeros((SLOTS, 2), np.int32)
    for model, _, pairs, views in lessons:
        wanted = np.flatnonzero([view in views for view, _, _ in WINDOWS])
        typed, right = (Strings.of(pair[side] for pair in pairs) for side in (0, 1))
        offsets = np.stack([typed.offsets, right.offsets])
        as_typed, as_right = np.empty((2, np.diff(offsets).max(initial=0) + 2 * MARGIN), CHARACTER)
        _tally(
            read_only(typed.data), read_only(right.data), offsets, kinds_of(model), wanted, as_typed, as_right, counts
        )
    return counts


def examples_of(lesson: Lesson, learned: Learned, only_open: bool) -> Examples:
    """A gap is like a word with one candidate, which is to change it."""
    respacer = Respacer(knowledge_of(lesson.model, lesson.tables, learned))

    def some(first: int) -> Examples:
        pairs = lesson.pairs[first : first + PAIRS_AT_ONCE]
        typed, right = (Strings.of(pair[side] for pair in pairs) for side in (0, 1))
        starts, features = respacer.doubts(typed, only_open)
        in_right = np.flatnonzero(right.data != BLANK)[np.cumsum(typed.data != BLANK)[starts] - 1]
        is_wrong = (typed.data[starts - 1] == BLANK) != (right.data[in_right - 1] == BLANK)
        offsets = offsets_of(np.ones(len(starts), np.int64))
        return Examples(features[:, :SHARED], features[:, SHARED:], offsets, np.where(is_wrong, 0, NONE_OF_THEM))

    return Examples.joined(list(in_threads(some, range(0, max(len(lesson.pairs), 1), PAIRS_AT_ONCE))))


def mended_and_broken(lesson: Lesson, learned: Learned) -> Outcome:
    respacer = Respacer(knowledge_of(lesson.model, lesson.tables, learned))
    given = respacer.many(Strings.of(typed for typed, _ in lesson.pairs)).to_list()
    was_right = np.array([typed == right for typed, right in lesson.pairs], bool)
    is_wrong = np.array([answer != right for answer, (_, right) in zip(given, lesson.pairs, strict=True)], bool)
    missed, broken = int((is_wrong & ~was_right).sum()), int((is_wrong & was_right).sum())
    right, damaged = max(int(was_right.sum()), 1), max(int((~was_right).sum()), 1)
    return Outcome(1 - missed / damaged, broken / right, missed + COST_OF_BREAKING * broken)


def _fold(lesson: Lesson, fold: int) -> Lesson:
    return lesson._replace(pairs=[pair for pair in lesson.pairs if fold_of(pair[1], FOLDS * 7) % FOLDS == fold])


@kernel(microseconds=40, per_item_of="typed")
def _tally(
    typed: Array,
    right: Array,
    offsets: Array,
    kinds: Array,
    wanted: Array,
    as_typed: Array,
    as_right: Array,
    counts: Array,
) -> None:
    """Add to `counts[slot, has a space]` for the `wanted` windows of each gap.

    `offsets` has a row for the typed texts, and one for the right ones.
    """
    for text in range(offsets.shape[1] - 1):
        stop = read_line(typed, offsets[0, text], offsets[0, text + 1], kinds, as_typed)
        read_line(right, offsets[1, text], offsets[1, text + 1], kinds, as_right)
        for i in range(MARGIN, stop):
            for k in range(0 if as_typed[i].is_fixed else len(wanted)):
                counts[slot_of(as_typed, i, wanted[k]), int(as_right[i].is_spaced)] += 1
