"""Which of a vocabulary's words are common ones run together, as hashtags and lost spaces put them there."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import IMPOSSIBLE, Language, find_bigram
from ngramkit.native.jit import helper, kernel
from ngramkit.segmentation.trie import LONGEST, NO_WORD, NOWHERE, log_prob_of, step
from ngramkit.smoothing.arrays import MISSING

# The likeliest way to reach a letter of the word, with the word that ends there.
PATH = records(log_prob=np.float64, word=np.int32, pieces=np.int32, is_of_pairs=np.bool_, shortfall=np.int32)
FULL_PIECE = 3  # Letters. Shorter words are found inside long ones by chance: metastable is "met a stable".


class Glue(NamedTuple):
    """For each word of a vocabulary, its likeliest cut into common words."""

    log_prob: Array  # Of those words in a row, or IMPOSSIBLE.
    pieces: Array
    is_of_pairs: Array  # Whether each of them is listed after the one before.
    shortfall: Array  # The letters by which they fall short of FULL_PIECE, in all.


def glue_of(common: Array, language: Language, letters: Array, offsets: Array, suspects: Array) -> Glue:
    """`common` is the trie of the pieces. Only the `suspects` are cut."""
    size = len(offsets) - 1
    glue = Glue(np.full(size, IMPOSSIBLE), np.zeros(size, np.int32), np.zeros(size, bool), np.zeros(size, np.int32))
    _cut_all(suspects, common, language, letters, offsets, np.zeros(LONGEST + 1, PATH), glue)
    return glue


@kernel(microseconds=40, per_item_of="suspects")
def _cut_all(
    suspects: Array, common: Array, language: Language, letters: Array, offsets: Array, paths: Array, glue: Glue
) -> None:
    for k in range(len(suspects)):
        word = suspects[k]
        origin, size = offsets[word], offsets[word + 1] - offsets[word]
        for end in range(1, size + 1):
            paths[end].log_prob, paths[end].pieces, paths[end].is_of_pairs = IMPOSSIBLE, 0, False
        for start in range(size):
            at, end = (0 if paths[start].log_prob > IMPOSSIBLE else NOWHERE), start
            last_end = size if start else size - 1
            while at != NOWHERE and end < last_end:
                at, end = step(common, at, letters[origin + end]), end + 1
                if at != NOWHERE and common[at].word != NO_WORD:
                    _add_piece(language, paths, start, end, common[at].word, log_prob_of(common[at]))
        whole = paths[size]
        glue.log_prob[word], glue.pieces[word], glue.is_of_pairs[word] = whole.log_prob, whole.pieces, whole.is_of_pairs
        glue.shortfall[word] = whole.shortfall


@helper
def _add_piece(language: Language, paths: Array, start: int, end: int, word: int, log_prob: float) -> None:
    before, path = paths[start], paths[end]
    bigram = find_bigram(language, before.word, word) if start else MISSING
    if bigram != MISSING:
        log_prob = language.model.slots[bigram].log_prob
    if before.log_prob + log_prob > path.log_prob:
        path.log_prob, path.word, path.pieces = before.log_prob + log_prob, word, before.pieces + 1
        path.is_of_pairs = start == 0 or (before.is_of_pairs and bigram != MISSING)
        path.shortfall = before.shortfall + max(FULL_PIECE - (end - start), 0)
