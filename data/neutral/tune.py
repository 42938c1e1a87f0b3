"""Fit the weights that a model has until it is tuned. They are for any language and any size of model.

    python data/neutral/tune.py DATA [speller] [segmenter] [list-segmenter] [respacer] [hyphens]

DATA is the benchmarks' data folder, which docs/benchmarks.md describes. It needs the packages pyphen and wordfreq.
The lists of the second stand for imported tables, and none of their words is kept.
"""

import random
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from hyphens import fit_hyphens
from lessons import INFLECTED, Lesson, lessons, unspaced_lessons

from ngramkit.language.model import Model
from ngramkit.respacing.features import NAMES as GAP_FEATURES
from ngramkit.respacing.weights import NEUTRAL, Learned
from ngramkit.respacing.windows import SLOTS
from ngramkit.segmentation import weights as segmenter_weights
from ngramkit.segmentation.search import tables_of
from ngramkit.spelling import weights as speller_weights
from ngramkit.spelling.company import no_company
from ngramkit.spelling.features import NAMES as SPELLING_FEATURES
from ngramkit.spelling.knowledge import knowledge_of
from ngramkit.spelling.proofreader import Proofreader
from ngramkit.tuning import gaps
from ngramkit.tuning.cuts import LOW_FLOOR, fit_weights
from ngramkit.tuning.damage import Damager
from ngramkit.tuning.examples import examples_of
from ngramkit.tuning.fitting import EPOCHS, Examples, by_chance, fit
from ngramkit.tuning.material import training_pairs
from ngramkit.tuning.strings import strings_of

FIRST_EPOCHS = 4
THINNED = 6, 6, 6, 2, 1  # For each round, one string in so many.
IN_FRENCH_STYLE = 0.3  # Of the lines, as there is little French among them.
FEWEST_WORDS_TO_SEGMENT = 2000  # A smaller model is a toy, and its many errors would outweigh the rest.
FILES = {"weights": speller_weights.NEUTRAL, **NEUTRAL}
SEGMENTERS = {"segmenter": True, "list-segmenter": False}  # Whether it is for models that have bigrams.

Tables = dict[str, pa.Table]  # By kind.


def speller(given: list[Lesson], left_out: Iterable[str]) -> Iterator[Tables]:
    """Like the others, it gives the weights without each of those languages in turn."""
    unfitted = speller_weights.weights_with(by_chance(len(SPELLING_FEATURES)), no_company())
    prepared = [
        (
            lesson,
            Proofreader(knowledge_of(lesson.model, weights=unfitted), lesson.model.settings),
            training_pairs(*lesson[1:], seed),
        )
        for seed, lesson in enumerate(given)
    ]
    for language in left_out:
        network = None
        for epochs in FIRST_EPOCHS, EPOCHS:  # A word's context is what was chosen before it, which the first fit gives.
            weights = unfitted._replace(network=network or unfitted.network)
            parts = [
                examples_of(pairs, proofreader.with_weights(weights))
                for lesson, proofreader, pairs in prepared
                if lesson.language != language
            ]
            network = fit(Examples.joined(parts), network, epochs=epochs)
        yield {"weights": speller_weights.network_table(network)}


def strings_for(model: Model) -> int:
    """Of the lists, the ready ones are those that most people use."""
    is_ready = model.stored.code != "" and model.max_words is None
    return 1200 if model.order > 1 else 4000 if is_ready else 400


def segmenter(given: list[Lesson], left_out: Iterable[str]) -> Iterator[Tables]:
    """Text that is drawn from a list would teach that each of its entries is one word."""
    rng = random.Random(0)
    prepared = [
        (lesson, strings_of(lesson.text * 3, strings_for(lesson.model), rng))
        for lesson in given
        if lesson.model.spellings.size >= FEWEST_WORDS_TO_SEGMENT and lesson.language not in INFLECTED
    ]
    for language in left_out:
        weights = segmenter_weights.PLAIN
        for step in THINNED:  # Each fit stays near its start, and the first is far from the answer.
            cuts = [(lesson.model, strings[::step]) for lesson, strings in prepared if lesson.language != language]
            weights = fit_weights(cuts, weights, LOW_FLOOR, rounds=1)
        yield {"segmenter": segmenter_weights.as_table(weights)}


def respacer(given: list[Lesson], left_out: Iterable[str]) -> Iterator[Tables]:
    """Only the outlines of characters are counted, as the letters themselves belong to one language."""
    prepared = []
    for seed, (language, model, text, _) in enumerate(given):
        tables, damager = tables_of(model, segmenter_weights.weights_of(model)), Damager(text, seed, IN_FRENCH_STYLE)
        prepared.append((language, gaps.Lesson(model, tables, list(damager.pairs(text)), gaps.ONLY_OUTLINES)))
    start = Learned(np.zeros(SLOTS, np.int8), by_chance(len(GAP_FEATURES)), by_chance(len(GAP_FEATURES)))
    for language in left_out:
        yield gaps.fit_respacer([lesson for own, lesson in prepared if own != language], start).as_tables()


def fitted(task: str, data: Path, work: Path, left_out=("",), is_wanted=lambda right: True) -> Iterator[Tables]:
    """Of the real errors, only those whose answer `is_wanted` are used."""
    given = [
        lesson._replace(errors=[[pair for pair in pairs if is_wanted(pair[1])] for pairs in lesson.errors])
        for lesson in lessons(data, work)
    ]
    if task in SEGMENTERS:
        given += unspaced_lessons(data, work)
        return segmenter([lesson for lesson in given if (lesson.model.order > 1) == SEGMENTERS[task]], left_out)
    return {"speller": speller, "respacer": respacer}[task](given, left_out)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for task in sys.argv[2:] or ["speller", *SEGMENTERS, "respacer", "hyphens"]:
        with tempfile.TemporaryDirectory() as scratch:
            if task == "hyphens":
                fit_hyphens(data, Path(scratch))
                continue
            for kind, table in next(fitted(task, data, Path(scratch))).items():
                file = segmenter_weights.NEUTRAL[SEGMENTERS[task]] if task in SEGMENTERS else FILES[kind]
                pq.write_table(table, file, compression="zstd", compression_level=19)
