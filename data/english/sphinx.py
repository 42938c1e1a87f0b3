"""Read PocketSphinx's binary language model, whose own ARPA writer aborts on its English file.

Little-endian: 19 bytes of magic, the order, a uint32 count for each order, 4 bytes, three tables of
65,536 float32 (bigram probability, bigram back-off, trigram probability), the unigrams, the
bit-packed bigrams and trigrams, and the words. The trie is reversed: a child is the word before.
"""

from typing import NamedTuple

import numpy as np

LOG_BASE = np.log(1.0001)
LEVELS = 1 << 16
UNIGRAM = np.dtype([("prob", "<f4"), ("backoff", "<f4"), ("child", "<u4")])


class Sphinx(NamedTuple):
    """For each order, the n-grams as indices of `words`, their probabilities, and their back-off weights."""

    words: list[str]
    grams: list[np.ndarray]
    probs: list[np.ndarray]
    backoffs: list[np.ndarray]


def read_sphinx(data: bytes) -> Sphinx:
    sizes = np.frombuffer(data, "<u4", 3, 20).tolist()
    levels = np.frombuffer(data, "<f4", 3 * LEVELS, 36).reshape(3, LEVELS)
    at = 36 + levels.nbytes
    unigrams = np.frombuffer(data, UNIGRAM, sizes[0] + 1, at)
    word_bits = sizes[0].bit_length()
    at, (before, backoff, prob, child) = _unpack(
        data, at + unigrams.nbytes, sizes[1] + 1, [word_bits, 16, 16, sizes[2].bit_length()]
    )
    at, (earlier, third_prob) = _unpack(data, at, sizes[2] + 1, [word_bits, 16])
    words = data[at + 4 :].decode().split("\0")[: sizes[0]]

    ids = np.arange(sizes[0])
    pairs = int(unigrams["child"][-1])  # The header claims six more.
    bigrams = np.column_stack([before[:pairs], np.repeat(ids, np.diff(unigrams["child"]))])
    parents = np.repeat(np.arange(pairs), np.diff(child[: pairs + 1]))
    trigrams = np.column_stack([earlier[: len(parents)], bigrams[parents]])
    logs = [unigrams["prob"][:-1], levels[0, prob[:pairs]], levels[2, third_prob[: len(parents)]]]
    weights = [unigrams["backoff"][:-1], levels[1, backoff[:pairs]]]
    return Sphinx(
        words, [ids[:, None], bigrams, trigrams], *([np.exp(x * LOG_BASE) for x in xs] for xs in (logs, weights))
    )


def _unpack(data: bytes, at: int, rows: int, widths: list[int]) -> tuple[int, list[np.ndarray]]:
    """Where the packed array ends, and its columns."""
    size = (rows * sum(widths) + 7) // 8
    windows = np.ndarray(size, "<i8", data, at, (1,))  # The eight bytes from every offset.
    bit, columns = np.arange(rows) * sum(widths), []
    for width in widths:
        columns.append(windows[bit >> 3] >> (bit & 7) & (1 << width) - 1)
        bit = bit + width
    return at + size + 8, columns
