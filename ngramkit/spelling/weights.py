"""The speller's weights, in a model's folder or, for the neutral ones, beside this file."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa

from ngramkit.arrays import Array
from ngramkit.language.model import Model
from ngramkit.network import Network
from ngramkit.spelling.company import COMMON_WORDS, KINDS, PLACES, no_company
from ngramkit.spelling.features import NAMES
from ngramkit.spelling.scores import Weights
from ngramkit.storage import networks
from ngramkit.storage.extras import read_extra, read_extra_or, refusing_other_kinds
from ngramkit.tokens.vocabulary import FIRST_WORD

NEUTRAL = Path(__file__).with_name("neutral.parquet")
ODDS = Path(__file__).with_name("odds.json")
COLUMNS = [(f"{kind}_{place}", PLACES.index(place), KINDS.index(kind)) for place in PLACES for kind in KINDS]


def stored_weights(model: Model) -> Weights:
    """The model's own weights, or else the neutral ones."""
    stored, company = model.stored, no_company()
    network, kept = read_extra_or(stored, "weights", NEUTRAL), read_extra(stored, "company")
    with refusing_other_kinds(stored, "spelling"):
        if kept is not None:
            ids = model.ids(kept["word"].to_pylist())
            is_common = (ids >= FIRST_WORD) & (ids < COMMON_WORDS)
            for name, place, kind in COLUMNS:
                company[ids[is_common], place, kind] = np.asarray_chkfinite(kept[name])[is_common]
        return weights_with(networks.from_table(network, NAMES), company)


def weights_with(network: Network, company: Array) -> Weights:
    return Weights(network, company, **json.loads(ODDS.read_text("utf-8")))


def network_table(network: Network) -> pa.Table:
    return networks.as_table(network, NAMES)


def company_table(model: Model, company: Array) -> pa.Table:
    words = model.first_spellings(COMMON_WORDS)[FIRST_WORD:]
    rows = company[FIRST_WORD : FIRST_WORD + len(words)]
    return pa.table({"word": words} | {name: rows[:, place, kind] for name, place, kind in COLUMNS})
