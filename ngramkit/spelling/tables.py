"""What the speller reads."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.spelling.candidates import Lexicon
from ngramkit.strings import Strings

CONFUSION = records(entry=np.int32, evidence=np.float32)
CONFUSIONS = 8  # Places for each entry. An unused one has the entry -1.
OUTSIDE, FORBIDDEN = -1, -2  # In place of a word's entry.


class Dictionary(NamedTuple):
    lexicon: Lexicon
    spellings: Strings  # Of each entry.
    entry_of: Array  # For each of the model's words.
    confusions: Array
