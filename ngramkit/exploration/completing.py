"""The words that a partly typed one may become."""

import sys
from bisect import bisect_left
from functools import partial

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.language.model import Model
from ngramkit.tokens.definition import normalize
from ngramkit.tokens.vocabulary import FIRST_WORD

SHORTEST_WITH_SLIP = 3
SURVEYED_WORDS = 1000  # For their letters.


def completions(model: Model, typed: str) -> Array:
    """Those that start with it, in any case; or if none does, those that start within one slip of it."""
    starting = partial(_starting, model, model.derived("completing", _build)["alphabetical"])
    found = starting(prefix := normalize(typed))
    if len(found) or len(prefix) < SHORTEST_WITH_SLIP:
        return found
    letters = set(normalize("".join(model.first_spellings(SURVEYED_WORDS)[FIRST_WORD:])))
    return np.unique(np.concatenate([*map(starting, _one_slip_from(prefix, letters))]))


def _starting(model: Model, alphabetical: Array, prefix: str) -> Array:
    place = partial(bisect_left, alphabetical, key=lambda word: normalize(model.spellings.text(word)))
    first = place(prefix)
    return alphabetical[first : place(prefix + chr(sys.maxunicode), first)]


def _one_slip_from(text: str, characters: set[str]) -> list[str]:
    """The text with a character dropped, swapped with the next, replaced by one of those, or preceded by it."""
    slips: list[str] = []
    for at, own in enumerate(text):
        before, after = text[:at], text[at + 1 :]
        slips += before + after, before + after[:1] + own + after[1:]
        slips += [before + other + rest for rest in (after, own + after) for other in characters]
    return slips


def _build(model: Model) -> Arrays:
    """A search box's model leaves out what its speller takes for typos."""
    small = [*map(normalize, model.spellings.to_list())]
    offered = list(range(FIRST_WORD, len(small)))
    if model.tokenizer.as_given or model.stored.manifest.weighted:
        from ngramkit.spelling.lexicon import counted_typos

        typos = counted_typos(model)
        offered = [word for word in offered if small[word] not in typos]
    return {"alphabetical": np.array(sorted(offered, key=small.__getitem__), np.int32)}
