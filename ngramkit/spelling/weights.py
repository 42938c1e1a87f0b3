"""The speller's weights, in a model's folder or, for the neutral ones, beside this file."""

from pathlib import Path

import pyarrow as pa

from ngramkit.network import Network
from ngramkit.spelling.features import NAMES
from ngramkit.storage import networks
from ngramkit.storage.extras import read_extra_or, refusing_other_kinds
from ngramkit.storage.stored import Stored

NEUTRAL = Path(__file__).with_name("neutral.parquet")


def stored_network(stored: Stored) -> Network:
    """The model's own weights, or else the neutral ones."""
    table = read_extra_or(stored, "weights", NEUTRAL)
    with refusing_other_kinds(stored, "spelling"):
        return networks.from_table(table, NAMES)


def as_table(network: Network) -> pa.Table:
    return networks.as_table(network, NAMES)
