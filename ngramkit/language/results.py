"""What is made of a text's scored tokens: its totals, and each word's share."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ngramkit.arrays import Array
from ngramkit.language.scoring import Scored
from ngramkit.smoothing.arrays import MISSING, Backoff, ids_of
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN

if TYPE_CHECKING:
    import pyarrow as pa


class WordScore(NamedTuple):
    word: str
    log_prob: float
    order: int  # Of the longest listed n-gram that ends with it.
    is_unknown: bool


class DocumentScore(NamedTuple):
    log_prob: float
    tokens: int  # Sentence ends included.
    unknown: int
    perplexity: float | None  # None for a text with no words.
    unknown_rate: float | None  # Of its words.


def document_columns(scored: Scored) -> list[Array]:
    """The fields of DocumentScore, with NaN for None."""
    log_probs, tokens = scored.per_text(scored.log_probs), np.diff(scored.offsets)
    unknown, ends = scored.number_of(UNKNOWN), scored.number_of(BOUNDARY)
    with np.errstate(invalid="ignore", over="ignore"):
        return [log_probs, tokens, unknown, 10 ** (-log_probs / tokens), unknown / (tokens - ends)]


def as_document_scores(columns: list[Array]) -> list[DocumentScore]:
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [DocumentScore(*row) if row[1] else DocumentScore(0.0, 0, 0, None, None) for row in rows]


def as_structs(columns: list[Array]) -> "pa.Array":
    import pyarrow as pa

    return pa.StructArray.from_arrays([pa.array(column, from_pandas=True) for column in columns], DocumentScore._fields)


def matched_orders(model: Backoff, ids: Array, bos: bool) -> Array:
    """For each token of some sentences, which have their ends."""
    top, orders = len(model.bounds) - 1, np.ones(len(ids), np.int64)
    padded = np.concatenate([np.full(top - 1, BOUNDARY, np.int32), ids])
    for order in range(2, top + 1 if len(ids) else 0):
        grams = sliding_window_view(padded, order)[top - order :]
        is_within = ~(grams[:, int(bos) : -1] == BOUNDARY).any(axis=1)
        orders[is_within & (ids_of(model, grams) != MISSING)] = order
    return orders
