"""What the speller knows of a model's words. It holds facts about them, and nothing that is learned by `tune`."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.spelling.deletes import Deletes
from ngramkit.spelling.edits import Edits
from ngramkit.strings import Strings
from ngramkit.tokens.vocabulary import WordTable

ENTRY = records(
    word=np.int32,  # Its id in the model.
    log_prob=np.float32,
    start=np.int32,  # Of its letters.
    outline=np.int32,
    sound=np.int32,
    overshadowed=np.float32,  # For a rare word: how much likelier, in log10, it is as a slip for one of the lexicon.
    first_sound=np.uint16,
    length=np.int8,
    accents=np.int8,  # Letters that have any.
    is_offered=np.bool_,
    is_users=np.bool_,
)
CONFUSION = records(entry=np.int32, steps=np.int16, distance=np.int16)  # The error model's score is in STEPs.
CONFUSIONS = 8  # Places for each entry of the lexicon.
NO_ENTRY, FORBIDDEN, LOGGED_TYPO = -1, -2, -3  # Either of the last two is always corrected.


class Entries(NamedTuple):
    """The words that may be offered. First come those of the lexicon, and then rare ones, each commonest first."""

    rows: Array
    in_lexicon: int  # How many.
    letters: Array  # Each entry's, between EDGEs.
    numbers: Array  # Of each code point, as a letter.
    sounds: Array  # Of each letter.
    unaccented: Array  # Each letter without its accents.
    are_neighbours: Array  # For two letters, whether their keys touch.
    near: Deletes  # The lexicon by spelling,
    far: Deletes  # its commoner words by sound,
    rare: Deletes  # and the rare words by spelling.
    edits: Edits


class Grammar(NamedTuple):
    """How the language makes its words."""

    endings: WordTable  # Those that make one word of the lexicon from another,
    ending_shares: Array  # and for each id there, the share of the words that are so made.
    name_endings: WordTable
    has_name_endings: bool
    takes_any_ending: bool
    capitalises_nouns: bool
    joins_compounds: bool


class Dictionary(NamedTuple):
    entries: Entries
    spellings: Strings  # Of each entry.
    lexicon: WordTable  # A word's id here is FIRST_WORD more than its entry.
    entry_of: Array  # For each of the model's words: its entry, or one of the negative numbers above.
    misspellings: WordTable  # Those that the model lists,
    mended: Array  # and for each id there, the entry that is meant, or NO_ENTRY.
    confusions: Array  # For each entry of the lexicon, the others that are likeliest to come out as it.
    grammar: Grammar
    rarest: float  # The log probability of the model's rarest word.
    tail: float
    is_curated: bool  # Whether the lexicon is a given list, which lacks many right words. Hunspell knows them.
    has_hunspell: bool
