"""Fit the odds at which `correct` replaces a right word in clean text. Run it after tune.py.

    python data/english/odds.py DATA

They are those with the best F0.5, the usual measure of error correction. It is taken on a part of Wikipedia that the
speller is not fitted on, with the errors that `tune` makes. No labelled set is read.
"""

import json
import random
import sys
from pathlib import Path

from tune import lines_of

import ngramkit
from ngramkit.spelling.weights import ODDS
from ngramkit.tuning.examples import Tally, tally_of
from ngramkit.tuning.material import MOST_BYTES, sampled, training_pairs

TRIED = 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0
BETA = 0.5


def f_score(tally: Tally) -> float:
    return (1 + BETA**2) * tally.fixed / (tally.changed + BETA**2 * tally.wrong)


def fitted_odds(data: Path) -> float:
    speller, scores = ngramkit.Speller(), {}
    lines = sampled(lines_of(data / "corpora" / "wikipedia-en" / "part-0.txt.zst"), MOST_BYTES, random.Random(0))
    pairs, weights = training_pairs(speller.model, lines, []), speller.proofreader.knowledge.weights
    for odds in TRIED:
        tally = tally_of(speller.proofreader.with_weights(weights._replace(odds_for_right_word=odds)), pairs)
        scores[odds] = f_score(tally)
        print(f"{odds:g} to 1: F0.5 {scores[odds]:.5f}, {tally}", flush=True)
    return max(scores, key=scores.get)


if __name__ == "__main__":
    ODDS.write_text(json.dumps({"odds_for_right_word": fitted_odds(Path(sys.argv[1]))}) + "\n")
