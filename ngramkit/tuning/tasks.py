"""The three things that `tune` learns. Each is fitted on most of the material, and measured on the rest."""

import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ngramkit.language.model import Model
from ngramkit.respacing.weights import learned_of
from ngramkit.segmentation import weights as segmenting
from ngramkit.segmentation.search import tables_of
from ngramkit.spelling import weights as spelling
from ngramkit.spelling.knowledge import knowledge_of
from ngramkit.spelling.proofreader import Proofreader
from ngramkit.tuning.cuts import HIGH_FLOOR, LOW_FLOOR, fit_weights, share_right
from ngramkit.tuning.damage import Damager, with_more_damage
from ngramkit.tuning.examples import loss_on, tally_of
from ngramkit.tuning.gaps import ALL_VIEWS, ONLY_OUTLINES, Lesson, fit_respacer, mended_and_broken
from ngramkit.tuning.material import fold_of, training_pairs
from ngramkit.tuning.speller import fit_speller
from ngramkit.tuning.stand_ins import as_for_fresh_text, is_most_of_corpus, recounted
from ngramkit.tuning.strings import training_cuts

PARTS = 10  # One is held out.

Rows = Sequence[tuple[str, ...]]  # Each has an input, and then its right answers.


class Measure(NamedTuple):
    """How some weights do on the text that was held out."""

    task: str
    weights: str  # "before"; and "after" or, if the new ones were no better, "unchanged".
    fixed: float  # The share that comes out right: of the strings, the damaged lines or the wrong words.
    broken: float | None  # The share of the right lines or words that is changed.


class Material(NamedTuple):
    lines: Sequence[str]
    given: Sequence[Rows]  # The user's own lists.

    def parts(self) -> tuple["Material", "Material"]:
        """What is learned from, and what is held out."""

        def part(belongs: Callable[[str], bool]) -> Material:
            return Material(
                [*filter(belongs, self.lines)], [[row for row in rows if belongs(row[1])] for rows in self.given]
            )

        return part(lambda text: fold_of(text, PARTS) > 0), part(lambda text: fold_of(text, PARTS) == 0)

    @property
    def pairs(self) -> list[list[tuple[str, str]]]:
        return [[(row[0], row[1]) for row in rows] for rows in self.given]


class Tuner:
    """It gathers the new tables and their measures. `respace` builds on the segmenter, so that is tuned first."""

    def __init__(self, model: Model, lines: Sequence[str], work: Path) -> None:
        self.tables: dict[str, pa.Table] = {}
        self.measures: list[Measure] = []
        self._model, self._segmenting = as_for_fresh_text(model, lines), segmenting.weights_of(model)
        self._spacing_model, self._fresh_lines = self._model, lines
        if self._model is not model and is_most_of_corpus(model, lines):
            self._spacing_model, self._fresh_lines = recounted(model, lines, work)

    def segment(self, material: Material) -> None:
        model, material = self._spacing_model, material._replace(lines=self._fresh_lines)
        cuts, held_out = (training_cuts(*part, random.Random(0)) for part in material.parts())
        weights = fit_weights([(model, cuts)], self._segmenting, HIGH_FLOOR if material.given else LOW_FLOOR)
        before, after = (share_right(model, held_out, own) for own in (self._segmenting, weights))
        if self._record("segment", (before, None), (after, None), is_better=after > before):
            self._segmenting, self.tables["segmenter"] = weights, segmenting.as_table(weights)

    def respace(self, material: Material) -> None:
        model, damager = self._spacing_model, Damager(material.lines)
        tables, old = tables_of(model, self._segmenting), learned_of(self._model)
        taught, tested = material._replace(lines=self._fresh_lines).parts()
        repeats = len(material.lines) // len(self._fresh_lines)  # Each time, a line is damaged in another way.
        of_text = Lesson(model, tables, list(damager.pairs([*taught.lines] * repeats)), ALL_VIEWS)
        # The pairs are few, and are repeated. Windows of their very letters would learn them by heart.
        of_pairs = Lesson(model, tables, with_more_damage(taught.pairs, damager), ONLY_OUTLINES)
        new = fit_respacer([of_text, of_pairs], old)
        pairs = [*damager.pairs([*tested.lines] * repeats), *with_more_damage(tested.pairs, damager)]
        before, after = (mended_and_broken(of_text._replace(pairs=pairs), learned) for learned in (old, new))
        by_chance = math.sqrt(before.cost)  # A gain no larger than this did not hold on fresh text.
        if self._record("respace", before[:2], after[:2], is_better=after.cost < before.cost - by_chance):
            self.tables |= new.as_tables()

    def correct(self, material: Material) -> None:
        model, (taught, tested) = self._model, material.parts()
        old = Proofreader(knowledge_of(model), model.settings)
        weights = fit_speller(model, old, taught.lines, taught.pairs)
        new, held_out = old.with_weights(weights), training_pairs(model, tested.lines, tested.pairs)
        is_better = loss_on(new, held_out) < loss_on(old, held_out)
        if self._record("correct", tally_of(old, held_out).shares, tally_of(new, held_out).shares, is_better):
            self.tables["weights"] = spelling.network_table(weights.network)
            self.tables["company"] = spelling.company_table(model, weights.company)

    def _record(
        self, task: str, before: tuple[float, float | None], after: tuple[float, float | None], is_better: bool
    ) -> bool:
        kept = Measure(task, "after", *after) if is_better else Measure(task, "unchanged", *before)
        self.measures += [Measure(task, "before", *before), kept]
        return is_better
