"""The network's weights as a table, in a model's folder or, for the neutral ones, beside this file.

    layer   input        weights
    1       rarest       [one for each unit of the layer]
    1       bias         [...]
    2       0            [...]

The first layer's inputs are named features. One that a table lacks, as it is older, counts for nothing.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ngramkit.errors import NgramkitError
from ngramkit.spelling.features import NAMES
from ngramkit.spelling.network import FIRST_WIDTH, SECOND_WIDTH, Network
from ngramkit.storage.extras import read_extra
from ngramkit.storage.stored import Stored

NEUTRAL = Path(__file__).with_name("neutral.parquet")
INPUTS = [[*NAMES, "bias"], *([*map(str, range(width)), "bias"] for width in (FIRST_WIDTH, SECOND_WIDTH))]
WIDTHS = FIRST_WIDTH, SECOND_WIDTH, 1


def stored_network(stored: Stored) -> Network:
    """The model's own weights, or else the neutral ones."""
    table = read_extra(stored, "weights")
    layers = [np.zeros((len(inputs), width)) for inputs, width in zip(INPUTS, WIDTHS, strict=True)]
    try:
        for row in (pq.ParquetFile(NEUTRAL).read() if table is None else table).to_pylist():
            layer = row["layer"] - 1
            layers[layer][INPUTS[layer].index(row["input"])] = np.reshape(row["weights"], WIDTHS[layer])
        if not all(np.isfinite(layer).all() for layer in layers):
            raise ValueError
    except (ValueError, LookupError, TypeError):
        raise NgramkitError(
            f"{stored.folder}: its spelling weights are of another kind; upgrade ngramkit, or tune the model again"
        ) from None
    return Network(*layers)


def as_table(network: Network) -> pa.Table:
    rows = [
        {"layer": number, "input": name, "weights": weights}
        for number, (inputs, layer) in enumerate(zip(INPUTS, network, strict=True), 1)
        for name, weights in zip(inputs, layer.tolist(), strict=True)
    ]
    return pa.Table.from_pylist(
        rows, pa.schema({"layer": pa.int8(), "input": pa.string(), "weights": pa.list_(pa.float32())})
    )
