"""Fit the weights that a model has until it is tuned. They are for any language and any size of model.

    python data/neutral/tune.py DATA [speller] [segmenter] [respacer] [hyphens]

DATA is the benchmarks' data folder, which docs/benchmarks.md describes. It needs the packages pyphen and wordfreq.
The lists of the second stand for imported tables, and none of their words is kept.
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from hyphens import fit_hyphens
from lessons import Lesson, lessons, unspaced_lessons

from ngramkit.respacing.features import NAMES as GAP_FEATURES
from ngramkit.respacing.weights import NEUTRAL, Learned
from ngramkit.respacing.windows import SLOTS
from ngramkit.segmentation import weights as segmenter_weights
from ngramkit.segmentation.search import tables_of
from ngramkit.spelling import weights as speller_weights
from ngramkit.spelling.features import NAMES as SPELLING_FEATURES
from ngramkit.spelling.knowledge import knowledge_of
from ngramkit.spelling.proofreader import Proofreader
from ngramkit.tuning import gaps
from ngramkit.tuning.cuts import LOW_FLOOR, fit_weights
from ngramkit.tuning.damage import Damager
from ngramkit.tuning.examples import examples_of
from ngramkit.tuning.fitting import Examples, by_chance, fit
from ngramkit.tuning.material import training_pairs
from ngramkit.tuning.strings import strings_of

STARTS = 5
STRINGS = 500  # For each model.
IN_FRENCH_STYLE = 0.3  # Of the lines. No corpus here is French.
FEWEST_WORDS_TO_SEGMENT = 2000  # A smaller model is a toy, and its many errors would outweigh the rest.


def speller(given: list[Lesson]) -> None:
    prepared = [
        (knowledge_of(model, network=by_chance(len(SPELLING_FEATURES))), training_pairs(model, text, pairs, seed))
        for seed, (model, text, pairs) in enumerate(given)
    ]
    network = None
    for _ in range(2):  # A word's context is what was chosen before it, so the first weights only give those choices.
        parts = [
            examples_of(pairs, Proofreader(known.with_network(network or by_chance(len(SPELLING_FEATURES)))))
            for known, pairs in prepared
        ]
        network = fit(Examples.joined(parts), network)
    pq.write_table(speller_weights.as_table(network), speller_weights.NEUTRAL, compression="zstd")


def segmenter(given: list[Lesson]) -> None:
    rng = random.Random(0)
    cuts = [
        (model, strings_of(text, STRINGS, rng))
        for model, text, _ in given
        if model.spellings.size >= FEWEST_WORDS_TO_SEGMENT
    ]
    weights = segmenter_weights.PLAIN
    for _ in range(STARTS):  # Each fit stays near its start, and the first is far from the answer.
        weights = fit_weights(cuts, weights, LOW_FLOOR, rounds=1)
    pq.write_table(segmenter_weights.as_table(weights), segmenter_weights.NEUTRAL)


def respacer(given: list[Lesson]) -> None:
    """Only the outlines of characters are counted, as the letters themselves belong to one language."""
    taught = []
    for seed, (model, text, _) in enumerate(given):
        tables, damager = tables_of(model, segmenter_weights.weights_of(model)), Damager(text, seed, IN_FRENCH_STYLE)
        taught.append(gaps.Lesson(model, tables, list(damager.pairs(text)), gaps.ONLY_OUTLINES))
    start = Learned(np.zeros(SLOTS, np.int8), by_chance(len(GAP_FEATURES)), by_chance(len(GAP_FEATURES)))
    for kind, table in gaps.fit_respacer(taught, start).as_tables().items():
        pq.write_table(table, NEUTRAL[kind], compression="zstd", compression_level=19)


if __name__ == "__main__":
    data, wanted = Path(sys.argv[1]), sys.argv[2:] or ["speller", "segmenter", "respacer", "hyphens"]
    with tempfile.TemporaryDirectory() as scratch:
        made = lessons(data, Path(scratch))
        if "speller" in wanted:
            speller(made)
        if "segmenter" in wanted:
            segmenter([*made, *unspaced_lessons(data, Path(scratch))])
        if "respacer" in wanted:
            respacer(made)
        if "hyphens" in wanted:
            fit_hyphens(data, Path(scratch))
