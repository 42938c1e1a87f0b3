"""What the speller reads, mapped from the cache."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.language.model import Model
from ngramkit.native.cache import Arrays, unflattened
from ngramkit.native.jit import Array, records
from ngramkit.native.strings import Strings
from ngramkit.spelling.candidates import Lexicon

CONFUSION = records(entry=np.int32, evidence=np.float32)
CONFUSIONS = 8  # Places for each entry. An unused one has the entry -1.
OUTSIDE, FORBIDDEN = -1, -2  # In place of a word's entry.


class Dictionary(NamedTuple):
    lexicon: Lexicon
    spellings: Strings  # Of each entry.
    entry_of: Array  # For each of the model's words.
    confusions: Array


def dictionary_of(model: Model, added: Sequence[str], forbidden: Sequence[str]) -> Dictionary:
    """A user's words are indexed with the rest. Up to sixteen such indexes are kept for a model."""

    def build(model: Model) -> Arrays:
        from ngramkit.spelling.index import build_dictionary

        return build_dictionary(model, added, forbidden)

    own = hashlib.sha256(ascii((added, forbidden)).encode()).hexdigest() if added or forbidden else ""
    return unflattened(Dictionary, model.derived(f"spelling{own[:1]}", build, own))
