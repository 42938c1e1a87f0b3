"""`ngramkit.next_words`: what is likely to be typed next."""

from bisect import bisect_left
from functools import partial
from typing import NamedTuple

import numpy as np

from ngramkit.language.model import Model, as_model
from ngramkit.native.cache import Arrays
from ngramkit.native.jit import Array
from ngramkit.smoothing.arrays import bigram_keys, key_of, last_log_probs, words_of
from ngramkit.storage.places import Location
from ngramkit.tokens.definition import START, sentences
from ngramkit.tokens.vocabulary import FIRST_WORD, UNKNOWN

PLACEHOLDER = "x"  # Stands for the word to come, so that the tokenizer says which sentence it falls in.


class Prediction(NamedTuple):
    word: str
    probability: float


def next_words(
    text: str, model: Model | Location | None = None, top: int = 10, complete: bool = False
) -> list[Prediction]:
    """The likeliest words after `text`, where </s> is the sentence's end.

    With `complete`, the text's last word is only partly typed, and these are the words that it may become.
    """
    model = as_model(model)
    *before, last = sentences(text + ("" if complete else " ") + PLACEHOLDER)[-1]
    context, prefix = model.ids([START, *before])[-max(model.order - 1, 1) :], last.removesuffix(PLACEHOLDER)
    index = model.derived("next", _build)
    words = _starting(model, index["alphabetical"], prefix) if prefix else _contenders(index, int(context[-1]), top)
    grams = np.column_stack([np.broadcast_to(context, (len(words), len(context))), words])
    log_probs = last_log_probs(model.arrays, grams)
    best = np.flatnonzero(log_probs >= (np.partition(log_probs, -top)[-top] if len(words) > top else -np.inf))
    best = best[np.lexsort([words[best], -log_probs[best]])][:top]
    return [Prediction(model.word(words[k]), float(10 ** log_probs[k])) for k in best]


def _contenders(index: Arrays, previous: int, top: int) -> Array:
    """The words seen after `previous`, and the best of the rest, which all back off alike."""
    first, stop = np.searchsorted(index["bigrams"], [key_of(previous, 0), key_of(previous + 1, 0)])
    seen = words_of(index["bigrams"][first:stop])[1]
    likeliest = index["likeliest"][: top + len(seen)]
    return np.concatenate([seen[seen != UNKNOWN], likeliest[~np.isin(likeliest, seen, kind="table")][:top]])


def _starting(model: Model, alphabetical: Array, prefix: str) -> Array:
    place = partial(bisect_left, alphabetical, key=model.spellings.text)
    return alphabetical[place(prefix) : place(prefix + "\U0010ffff")]


def _build(model: Model) -> Arrays:
    import pyarrow.compute as pc

    alphabetical = np.asarray(pc.sort_indices(model.spellings.to_arrow())).astype(np.int32)
    likeliest = 1 + np.argsort(-model.arrays.unigrams["log_prob"][1:], kind="stable").astype(np.int32)
    bigrams = np.sort(np.concatenate([np.empty(0, np.int64), *bigram_keys(model.arrays)]))
    return {"bigrams": bigrams, "likeliest": likeliest, "alphabetical": alphabetical[alphabetical >= FIRST_WORD]}
