"""`ngramkit.similar`: words that keep the same company.

A word is described by its neighbours on each side, weighted by positive PMI. Truncated SVD makes
those long sparse rows short and dense, and words are near when their rows' cosine is high.
"""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.cache.folder import release_of
from ngramkit.errors import NgramkitError, needing
from ngramkit.exploration.checks import require_counts, unknown_word
from ngramkit.language.model import Model, as_model
from ngramkit.smoothing.words import choose_words, chunks
from ngramkit.storage.places import Location
from ngramkit.threads import in_threads
from ngramkit.tokens.vocabulary import FIRST_WORD, UNKNOWN

WORDS, NEIGHBOURS, DIMENSIONS = 50_000, 30_000, 500
POWER_STEPS = 2  # Of the randomised SVD. These four were chosen on SimLex-999.
LEAST_COSINE = 1e-3  # Any less is rounding.
LEAST_LENGTH, LEAST_VARIANCE_SHARE = 1e-12, 1e-6  # Likewise.
COLUMNS_AT_ONCE = 64  # They fit the cache, and give every core a share.


class SimilarWord(NamedTuple):
    word: str
    similarity: float


def similar(
    word: str, model: Model | Location | None = None, top: int = 10, plot: Location | None = None
) -> list[SimilarWord]:
    """The words used most like `word`. `plot` names an image that maps them."""
    model = as_model(model)
    require_counts(model.stored, 2)
    (number,) = model.ids([word])
    if number < FIRST_WORD:
        raise unknown_word(model, word)
    rows = vectors(model)
    if number >= len(rows) or not rows[number].any():
        raise NgramkitError(f"{model.stored.folder}: {word!r} is too rare here to compare; count more text")
    cosines = rows @ rows[number]
    cosines[[*range(FIRST_WORD), number]] = 0
    nearest = np.argsort(-cosines, kind="stable")[:top]
    nearest = nearest[cosines[nearest] > LEAST_COSINE]
    if not len(nearest):
        raise NgramkitError(f"{model.stored.folder}: no word shares a neighbour with {word!r}; count more text")
    if plot:
        from ngramkit.exploration.plots import plot_words

        plot_words([model.word(k) for k in (number, *nearest)], rows[[number, *nearest]], plot)
    return [SimilarWord(model.word(k), float(cosines[k])) for k in nearest]


def vectors(model: Model) -> Array:
    """A unit vector for each of the commonest words, by id."""
    return model.derived("vectors", _build, release_of("scipy"))["vectors"]


def _build(model: Model) -> Arrays:
    return {"vectors": _reduced(_positive_pmi(_neighbours(model)))}


def _neighbours(model: Model) -> Any:
    """Counts, with a row for each word and a column for each neighbour on each side."""
    with needing("explore"):
        from scipy.sparse import coo_array

    words = choose_words(model.stored, model.min_count, min(model.max_words or WORDS, WORDS))
    size, width = words.vocabulary.size, min(words.vocabulary.size, NEIGHBOURS)
    cells = []
    for grams, columns in chunks(model.stored, 2, words.vocabulary.table):
        for side, (word, neighbour) in enumerate([grams.T, grams.T[::-1]]):
            kept = (word >= FIRST_WORD) & (neighbour != UNKNOWN) & (neighbour < width)
            cells.append((columns["count"][kept].astype(np.float32), word[kept], neighbour[kept] + side * width))
    counts, rows, places = map(np.concatenate, zip(*cells, strict=True))
    return coo_array((counts, (rows, places)), (size, 2 * width))


def _positive_pmi(counts: Any) -> Any:
    rows, columns = counts.coords
    expected = np.bincount(rows, counts.data)[rows] * np.bincount(columns, counts.data)[columns] / counts.data.sum()
    counts.data = np.maximum(np.log(counts.data / expected), 0).astype(np.float32)
    weights = counts.tocsr()
    weights.eliminate_zeros()
    return weights


def _reduced(weights: Any) -> Array:
    """Randomised truncated SVD (Halko, Martinsson and Tropp, 2011), with its small problems solved on Gram matrices."""
    sketch = np.random.default_rng(0).standard_normal((weights.shape[0], min(DIMENSIONS, *weights.shape)), np.float32)
    transposed = weights.T.tocsr()
    for _ in range(POWER_STEPS):
        sketch = _times(weights, _orthonormal(_times(transposed, sketch)))
    rows = _orthonormal(sketch)  # Leaving out the singular values scores better than weighting by them.
    unit: Array = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), LEAST_LENGTH)
    return unit


def _orthonormal(matrix: Array) -> Array:
    """U, where the matrix is U S V'."""
    squares, axes = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    kept = squares > LEAST_VARIANCE_SHARE * squares.max(initial=0)
    result: Array = matrix @ (axes[:, kept] / np.sqrt(squares[kept])).astype(np.float32)
    return result


def _times(sparse: Any, dense: Array) -> Array:
    firsts = range(0, max(dense.shape[1], 1), COLUMNS_AT_ONCE)
    parts = (np.ascontiguousarray(dense[:, first : first + COLUMNS_AT_ONCE]) for first in firsts)
    return np.hstack(list(in_threads(sparse.dot, parts)))
