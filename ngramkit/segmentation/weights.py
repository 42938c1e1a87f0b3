"""The segmenter's weights, and their table in a model's folder or, for the neutral ones, beside this file.

name    weights
word    [one for each style of text]
"""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model
from ngramkit.segmentation.evidence import NAMES, STYLES, Weights

if TYPE_CHECKING:
    import pyarrow as pa

# By whether a model has bigrams. One of words alone has to lean on their traits far more.
NEUTRAL = {True: Path(__file__).with_name("neutral.parquet"), False: Path(__file__).with_name("neutral-words.parquet")}
# The language model as it stands. Fitting starts here, and a weight that a table lacks stays here.
PLAIN = np.tile(
    [float(name in ("spelling", "bigram", "backoff", "trigram", "sharpness")) for name in NAMES], (STYLES, 1)
)


def weights_of(model: Model, given: Weights = Weights()) -> Array:
    """A row for each style, and a column for each name: those that are given, and the model's own for the rest."""
    values = np.array([getattr(given, name) for name in NAMES], np.float64)
    if np.isinf(values).any() or math.isnan(given.beam):
        raise NgramkitError("a weight is infinite, or the beam is not a number; give finite weights")
    return np.where(np.isnan(values), model.derived("segmenting-weights", _stored)["weights"], values)


def as_table(weights: Array) -> "pa.Table":
    import pyarrow as pa

    return pa.table({"name": NAMES, "weights": weights.T.tolist()})


def _stored(model: Model) -> Arrays:
    """The weights are copied to the cache only so that a query need not load Arrow."""
    from ngramkit.storage.extras import read_extra_or, refusing_other_kinds

    weights, table = PLAIN.copy(), read_extra_or(model.stored, "segmenter", NEUTRAL[model.order > 1])
    with refusing_other_kinds(model.stored, "segmenting"):
        for row in table.to_pylist():
            weights[:, NAMES.index(row["name"])] = np.asarray_chkfinite(row["weights"], np.float64).reshape(STYLES)
    return {"weights": weights}
