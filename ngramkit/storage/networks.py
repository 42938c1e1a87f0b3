"""A network's weights as a table.

    layer   input        weights
    1       rarest       [one for each unit of the layer]
    1       bias         [...]
    2       0            [...]

The first layer's inputs are named features. One that a table lacks, as it is older, counts for nothing.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ngramkit.network import FIRST_WIDTH, SECOND_WIDTH, Network

WIDTHS = FIRST_WIDTH, SECOND_WIDTH, 1
SCHEMA = pa.schema({"layer": pa.int8(), "input": pa.string(), "weights": pa.list_(pa.float32())})


def from_table(table: pa.Table, features: Sequence[str]) -> Network:
    inputs = _inputs(features)
    layers = [np.zeros((len(names), width)) for names, width in zip(inputs, WIDTHS, strict=True)]
    for row in table.to_pylist():
        layer, weights = row["layer"] - 1, np.asarray_chkfinite(row["weights"], np.float64)
        layers[layer][inputs[layer].index(row["input"])] = weights.reshape(WIDTHS[layer])
    return Network(*layers)


def as_table(network: Network, features: Sequence[str]) -> pa.Table:
    rows = [
        {"layer": number, "input": name, "weights": weights}
        for number, (names, layer) in enumerate(zip(_inputs(features), network, strict=True), 1)
        for name, weights in zip(names, layer.tolist(), strict=True)
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def _inputs(features: Sequence[str]) -> list[list[str]]:
    return [[*features, "bias"], *([*map(str, range(width)), "bias"] for width in (FIRST_WIDTH, SECOND_WIDTH))]
