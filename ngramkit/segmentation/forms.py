"""The forms of a model's words that its language's settings give, and that it may not list."""

from typing import TYPE_CHECKING

import numpy as np

from ngramkit.arrays import Array
from ngramkit.language.model import Model
from ngramkit.strings import Strings
from ngramkit.tokens.vocabulary import FIRST_WORD

if TYPE_CHECKING:
    import pyarrow as pa

LEAST_LOG_PROB = -7.3  # A rarer word gets no other forms.
SHORTEST_STEM = 4


def other_forms(model: Model) -> tuple[Array, Strings, Array]:
    """Each form's word, its spelling, and whether it is a plural. The rest are typed with stand-ins."""
    import pyarrow as pa
    import pyarrow.compute as pc

    words = model.spellings.to_arrow().cast(pa.string())
    common = FIRST_WORD + np.flatnonzero(model.arrays.unigrams["log_prob"][FIRST_WORD:] > LEAST_LOG_PROB)
    typed = words.take(common)
    for letter, stand_in in model.settings.stand_ins.items():
        if letter.casefold() != stand_in:  # Or folding has done it already.
            typed = pc.replace_substring(typed, letter, stand_in)
    differ = np.flatnonzero(np.asarray(pc.not_equal(typed, words.take(common))))
    long_enough = common[np.diff(model.spellings.offsets)[common] >= SHORTEST_STEM]
    plurals = [_plurals(words, long_enough, ending) for ending in model.settings.plural_endings.split()]
    stems, forms = zip((common[differ], typed.take(differ)), *plurals, strict=True)
    owners = np.concatenate(stems)
    return owners, Strings.from_arrow(pa.concat_arrays(forms)), np.arange(len(owners)) >= len(differ)


def _plurals(words: "pa.Array", stems: Array, ending: str) -> tuple[Array, "pa.Array"]:
    """The stems that are not listed with the ending, and those forms."""
    import pyarrow.compute as pc

    stems = stems[~np.asarray(pc.ends_with(words.take(stems), ending))]
    plurals = pc.binary_join_element_wise(words.take(stems), ending, "")
    # `find_words` would have to be compiled again for a mapped table, and the first run waits for this.
    unlisted = np.flatnonzero(~np.asarray(pc.is_in(plurals, words.filter(pc.is_in(words, plurals)))))
    return stems[unlisted], plurals.take(unlisted)
