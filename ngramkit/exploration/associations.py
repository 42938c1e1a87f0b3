"""`ngramkit.collocations`: pairs of words that meet more often than chance would have them."""

from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError
from ngramkit.exploration.checks import require_counts, unknown_word
from ngramkit.language.model import Model, as_model
from ngramkit.smoothing.words import choose_words, chunks
from ngramkit.storage.places import Location
from ngramkit.strings import Strings
from ngramkit.tokens.vocabulary import BOUNDARY, FIRST_WORD, find_words


class Collocation(NamedTuple):
    pair: str
    occurrences: int
    score: float


def pmi(both: Array, first: Array, second: Array, total: float) -> Array:
    """Pointwise mutual information, in bits."""
    bits: Array = np.log2(both * total / (first * second))
    return bits


def log_likelihood_ratio(both: Array, first: Array, second: Array, total: float) -> Array:
    """Dunning's G²: twice the sum of O ln(O / E) over the table of (first or not, second or not)."""
    observed = np.array([both, first - both, second - both, total - first - second + both])
    rows, columns = np.array([first, first, total - first, total - first]), np.array([second, total - second] * 2)
    with np.errstate(all="ignore"):
        ratio: Array = 2 * np.sum(observed * np.log(observed * total / (rows * columns)), axis=0, where=observed > 0)
    return ratio


MEASURES = {"llr": log_likelihood_ratio, "pmi": pmi}


def collocations(
    word: str | None = None,
    model: Model | Location | None = None,
    top: int = 20,
    measure: str = "llr",
    min_count: int = 5,
) -> list[Collocation]:
    """The most associated pairs that occur `min_count` times or more; with `word`, those that hold it."""
    model = as_model(model)
    if measure not in MEASURES:
        raise NgramkitError(f"--measure {measure}: choose one of {', '.join(MEASURES)}")
    require_counts(model.stored, 2)
    words = choose_words(model.stored)
    table, counts = words.vocabulary.table, words.columns["count"].astype(np.float64)
    total = model.stored.manifest.orders[0].total - counts[BOUNDARY]
    (wanted,) = find_words(table, Strings.of([model.normalize(word or "")]))
    if word is not None and wanted < FIRST_WORD:
        raise unknown_word(model, word)
    best: list[Collocation] = []
    for grams, columns in chunks(model.stored, 2, table):
        common = np.flatnonzero(columns["count"] >= min_count)
        pairs, both = grams[common], columns["count"][common].astype(np.float64)
        first, second = counts[pairs.T]
        are_words, attract = (pairs >= FIRST_WORD).all(axis=1), both * total > first * second
        are_wanted = word is None or (pairs == wanted).any(axis=1)
        kept = np.flatnonzero(are_words & attract & are_wanted)
        scores = MEASURES[measure](both[kept], first[kept], second[kept], total)
        for k in np.argsort(-scores)[:top]:
            pair = " ".join(map(words.vocabulary.words.text, pairs[kept[k]]))
            best.append(Collocation(pair, int(both[kept[k]]), float(scores[k])))
        best = nsmallest(top, best, key=lambda found: (-found.score, found.pair))
    return best
