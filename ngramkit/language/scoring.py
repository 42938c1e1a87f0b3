"""The log probability of texts, sentence by sentence."""

from typing import NamedTuple

import numpy as np

from ngramkit.native.jit import Array, kernel
from ngramkit.native.strings import Strings, read_only
from ngramkit.smoothing.arrays import Backoff, lengthen
from ngramkit.tokens.definition import normalize
from ngramkit.tokens.scan import Spans, scan
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN, WordTable, find_spans, find_words


class Tokens(NamedTuple):
    """Text `i` has the tokens from `offsets[i]` to `offsets[i + 1]`."""

    lines: Array  # The texts in ASCII lower case, with a line end after each.
    spans: Spans  # In `lines`.
    ids: Array
    offsets: Array


class Scored(NamedTuple):
    """Text `i` has the tokens from `offsets[i]` to `offsets[i + 1]`, with a BOUNDARY after each sentence."""

    ids: Array
    log_probs: Array
    offsets: Array

    def per_text(self, values: Array) -> Array:
        """The sum of the tokens' `values` for each text."""
        sums = np.add.reduceat(np.append(values, 0), self.offsets[:-1]) if len(self.offsets) > 1 else values[:0]
        return np.where(self.offsets[1:] > self.offsets[:-1], sums, 0)


def score_texts(texts: Strings, words: WordTable, model: Backoff) -> Scored:
    _, _, ids, offsets = tokenized(texts, words)
    log_probs = model.unigrams["log_prob"][ids].astype(np.float64)
    grams = ids  # The n-gram that ends at each token: the next token's context.
    for order in range(2, len(model.bounds)):
        grams = np.concatenate([np.array([BOUNDARY if order == 2 else -1], np.int32), grams[:-1]])[: len(ids)]
        lengthen(grams, ids, model, order, log_probs)
    return Scored(ids, log_probs, offsets)


def tokenized(texts: Strings, words: WordTable) -> Tokens:
    starts = texts.offsets + np.arange(len(texts.offsets))
    lines = np.empty(starts[-1], np.uint8)
    _lower_lines(read_only(texts.data), texts.offsets, lines)
    spans = scan(read_only(lines))
    ids = find_spans(words, lines, spans)
    # A token that was found is in normal form already. One that was not may need more than ASCII lower case.
    missed = np.flatnonzero(ids == UNKNOWN)
    if len(missed) and lines.max() > 127:
        data = lines.tobytes()
        typed = [data[start:end] for start, end in zip(*(side[missed].tolist() for side in spans), strict=True)]
        retry = [i for i, token in enumerate(typed) if not token.isascii()]
        ids[missed[retry]] = find_words(words, Strings.of(normalize(typed[i].decode()) for i in retry))
    return Tokens(lines, spans, ids, np.searchsorted(spans.starts, starts.astype(np.int32)))


@kernel(patience=300_000)
def _lower_lines(data: Array, offsets: Array, lines: Array) -> None:
    """Copy the texts with A to Z lowered and a line end after each."""
    for text in range(len(offsets) - 1):
        for at in range(max(offsets[text], 0), offsets[text + 1]):
            lines[at + text] = data[at] + 32 * (65 <= data[at] <= 90)
        lines[offsets[text + 1] + text] = 10
