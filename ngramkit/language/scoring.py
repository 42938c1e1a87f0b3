"""The log probability of texts, sentence by sentence."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only
from ngramkit.batches import check_sizes
from ngramkit.native.bits import LOOKAHEAD
from ngramkit.native.jit import Packed, helper, kernel
from ngramkit.smoothing.arrays import MISSING, Backoff, lengthen, prefetch_probe
from ngramkit.strings import MAX_ASCII, NEWLINE, SURROGATES, Strings
from ngramkit.tokens.scan import Spans, find_tokens, scan
from ngramkit.tokens.tokenizers import Tokenizer
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN, WordTable, find_spans, find_word, find_words, word_key

MAX_LINE_BYTES = 4096  # For `score_one`.
CAPITAL_A, CAPITAL_Z, SMALL_A, LESS_THAN = b"AZa<"


class Scored(NamedTuple):
    """Text `i` has the tokens from `offsets[i]` to `offsets[i + 1]`, with a BOUNDARY after each sentence."""

    ids: Array
    log_probs: Array
    offsets: Array

    def per_text(self, values: Array) -> Array:
        """The sum of the tokens' `values` for each text."""
        sums = np.add.reduceat(np.append(values, 0), self.offsets[:-1]) if len(self.offsets) > 1 else values[:0]
        return np.where(self.offsets[1:] > self.offsets[:-1], sums, 0)

    def number_of(self, word: int) -> Array:
        """How often each text has it."""
        return np.diff(np.searchsorted(np.flatnonzero(self.ids == word), self.offsets))

    def without_ends(self) -> "Scored":
        kept = self.ids != BOUNDARY
        return Scored(self.ids[kept], self.log_probs[kept], np.append(0, kept.cumsum())[self.offsets])


class LineBuffers(NamedTuple):
    """What scoring one short text writes."""

    roles: Array
    spans: Spans
    ids: Array
    grams: Array
    log_probs: Array

    @classmethod
    def empty(cls) -> "LineBuffers":
        starts, ends, ids, grams = np.empty((4, MAX_LINE_BYTES + 2), np.int32)
        return cls(np.empty(len(ids), np.uint8), Spans(starts, ends), ids, grams, np.empty(len(ids)))


def score_texts(texts: Strings, tokenizer: Tokenizer, words: WordTable, model: Backoff, bos: bool) -> Scored:
    """Without `bos`, a sentence's first word has no context."""
    ids, offsets = _tokenized(texts, tokenizer, words)
    log_probs = np.empty(len(ids))
    _score_all(ids, model, bos, np.empty_like(ids), log_probs)
    return Scored(ids, log_probs, offsets)


@kernel(microseconds=5, per_item_of="ids")
def _score_all(ids: Array, model: Backoff, bos: bool, grams: Array, log_probs: Array) -> None:
    _score(ids, len(ids), model, bos, grams, log_probs)


@kernel(microseconds=5, per_item_of="line")
def score_one(line: Array, packed: Packed[tuple[WordTable, Backoff, Array, LineBuffers]]) -> float:
    """The log probability of a short line that is already in normal form."""
    words, model, kinds, buffers = packed.bundle
    count = find_tokens(line, 0, len(line), kinds, False, buffers.roles, buffers.spans)
    for i in range(count):
        start, end = buffers.spans.starts[i], buffers.spans.ends[i]
        buffers.ids[i] = find_word(words, word_key(line, start, end), line, start, end)
    return _score(buffers.ids, count, model, True, buffers.grams, buffers.log_probs)


@helper
def _score(ids: Array, count: int, model: Backoff, bos: bool, grams: Array, log_probs: Array) -> float:
    """Fill `log_probs`, and return their sum. Within an order no lookup waits for another, so their misses overlap."""
    for i in range(count):
        grams[i], log_probs[i] = ids[i], model.unigrams[ids[i]].log_prob
    for order in range(2, len(model.bounds)):
        for i in range(1, min(LOOKAHEAD, count)):
            prefetch_probe(model, order, grams[i - 1], ids[i])
        context = BOUNDARY if order == 2 and bos else MISSING
        for i in range(count):
            if i + LOOKAHEAD < count:
                prefetch_probe(model, order, grams[i + LOOKAHEAD - 1], ids[i + LOOKAHEAD])
            following = grams[i]  # The n-gram that ends here is the next token's context.
            grams[i], log_probs[i] = lengthen(model, order, context, ids[i], log_probs[i])
            context = following if bos or ids[i] != BOUNDARY else MISSING
    total = 0.0
    for i in range(count):
        total += log_probs[i]
    return total


def _tokenized(texts: Strings, tokenizer: Tokenizer, words: WordTable) -> tuple[Array, Array]:
    """The ids of the tokens, and where each text's begin."""
    check_sizes(texts)  # Spans have 32 bits.
    starts = texts.offsets + np.arange(len(texts.offsets))
    lines = np.empty(starts[-1], np.uint8)
    _copy_lines(read_only(texts.data), texts.offsets, not tokenizer.as_given, lines)
    spans = scan(read_only(lines), kinds=tokenizer.kinds())
    ids = find_spans(words, lines, spans)
    # A token that was found is in normal form already. One that was not may need more than ASCII lower case.
    missed = np.flatnonzero(ids == UNKNOWN)
    if tokenizer.as_given:
        missed = missed[lines[spans.starts[missed]] == LESS_THAN]
    if len(missed) and (tokenizer.as_given or lines.max() > MAX_ASCII):
        data = lines.tobytes()
        bounds = zip(spans.starts[missed].tolist(), spans.ends[missed].tolist(), strict=True)
        typed = [data[start:end] for start, end in bounds]
        retry = [i for i, token in enumerate(typed) if tokenizer.as_given or not token.isascii()]
        normal = (tokenizer.normalize(typed[i].decode("utf-8", SURROGATES)) for i in retry)
        ids[missed[retry]] = find_words(words, Strings.of(normal))
    return ids, np.searchsorted(spans.starts, starts.astype(np.int32))


@kernel(microseconds=0.3, per_item_of="data")
def _copy_lines(data: Array, offsets: Array, lowers: bool, lines: Array) -> None:
    """Copy the texts with a line end after each, and perhaps with A to Z lowered."""
    for text in range(len(offsets) - 1):
        for at in range(offsets[text], offsets[text + 1]):
            lines[at + text] = lower_ascii(data[at]) if lowers else data[at]
        lines[offsets[text + 1] + text] = NEWLINE


@helper
def lower_ascii(byte: int) -> int:
    return byte + (SMALL_A - CAPITAL_A) * (CAPITAL_A <= byte <= CAPITAL_Z)
