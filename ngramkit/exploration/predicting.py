"""`ngramkit.next_words`: what is likely to be typed next."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.exploration.completing import completions
from ngramkit.language.model import Model, as_model
from ngramkit.smoothing.arrays import bigram_keys, last_log_probs
from ngramkit.storage.places import Location
from ngramkit.tokens.definition import START
from ngramkit.tokens.keys import contexts_and_words, key_of
from ngramkit.tokens.vocabulary import UNKNOWN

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
    *before, last = model.sentences(text + ("" if complete else " ") + PLACEHOLDER)[-1]
    context = model.ids([START, *before])[-max(model.order - 1, 1) :]
    prefix = last.removesuffix(PLACEHOLDER)
    index = model.derived("next", _build)
    words = completions(model, prefix) if prefix else _contenders(index, int(context[-1]), top)
    grams = np.column_stack([np.broadcast_to(context, (len(words), len(context))), words])
    log_probs = last_log_probs(model.arrays, grams)
    least = np.partition(log_probs, -top)[-top] if len(words) > top else -np.inf
    best = np.flatnonzero(log_probs >= least)
    best = best[np.lexsort([words[best], -log_probs[best]])][:top]
    return [Prediction(model.word(words[k]), float(10 ** log_probs[k])) for k in best]


def _contenders(index: Arrays, previous: int, top: int) -> Array:
    """The words seen after `previous`, and the best of the rest, which all back off alike."""
    first, stop = np.searchsorted(index["bigrams"], [key_of(previous, 0), key_of(previous + 1, 0)])
    seen = contexts_and_words(index["bigrams"][first:stop])[1]
    likeliest = index["likeliest"][: top + len(seen)]
    return np.concatenate([seen[seen != UNKNOWN], likeliest[~np.isin(likeliest, seen, kind="table")][:top]])


def _build(model: Model) -> Arrays:
    likeliest = np.argsort(-model.arrays.unigrams["log_prob"], kind="stable").astype(np.int32)
    likeliest = likeliest[likeliest != UNKNOWN]
    bigrams = np.sort(np.concatenate([np.empty(0, np.int64), *bigram_keys(model.arrays)]))
    return {"bigrams": bigrams, "likeliest": likeliest}
