"""What the language model makes of the letters on each side of a gap: as two words, and as one."""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import IMPOSSIBLE, link
from ngramkit.native.jit import helper
from ngramkit.segmentation.futures import spelled_score
from ngramkit.segmentation.positions import SEPARATOR
from ngramkit.segmentation.search import Tables, Workspace
from ngramkit.segmentation.states import NONE
from ngramkit.segmentation.trie import NO_WORD, NOWHERE, step
from ngramkit.segmentation.viterbi import best_at_end
from ngramkit.segmentation.word_lists import FORBIDDEN
from ngramkit.smoothing.arrays import MISSING
from ngramkit.tokens.vocabulary import UNKNOWN

# For each position of the segmenter's row: where the segmenter's word that holds it starts and ends, and which it is.
READING = records(start=np.int32, end=np.int32, word=np.int32)
LONGEST_PIECE, WORST = 24, -20.0
PIECE_NAMES = [
    *("left", "right", "joined", "left_is_listed", "right_is_listed", "joined_is_listed"),
    *("left_shortness", "right_shortness", "gain", "gain_in_context", "pair", "is_pair"),
]
PIECE_FEATURES = len(PIECE_NAMES)
MOST_GAIN, LONG_PIECE = 12.0, 8


class Piece(NamedTuple):
    word: int
    score: float


@helper
def read_back(tables: Tables, search: Workspace, last: int, readings: Array) -> None:
    """Fill `readings` from the best path of a search."""
    row, states = search.row, search.states
    state, end = best_at_end(tables.language, tables.weights[row[last].style], states, row[last].states)[0], last
    readings[last].start, readings[last].end, readings[last].word = last, last, UNKNOWN
    while end:
        start = states[state].start
        for at in range(start, end):
            readings[at].start, readings[at].end, readings[at].word = start, end, states[state].word
        state, end = states[state].back, start


@helper
def typed_word_around(row: Array, at: int) -> tuple[int, int]:
    """From the last space or separator before the position to the first one after it, within a bound."""
    start, end = at - 1, at + 1
    while at - start < LONGEST_PIECE and not is_typed_edge(row[start]):
        start -= 1
    while end - at < LONGEST_PIECE and not is_typed_edge(row[end]):
        end += 1
    return start, end


@helper
def piece(search: Workspace, start: int, end: int) -> Piece:
    """The best reading of those letters as one word."""
    word, score, index = UNKNOWN, IMPOSSIBLE, search.row[start].matches
    while index != NONE:
        match = search.matches[index]
        if match.end == end and match.word != FORBIDDEN and match.score > score:
            word, score = match.word, match.score
        index = match.next
    if score == IMPOSSIBLE and end - start <= 2 * LONGEST_PIECE:
        score = spelled_score(search.row, start, end)
    return Piece(word, max(score, 2 * WORST))


@helper
def describe_pieces(
    tables: Tables, search: Workspace, readings: Array, start: int, at: int, end: int, out: Any
) -> None:
    """Fill in the features of PIECE_NAMES. A gain is that of a space at `at`."""
    left, right, joined = piece(search, start, at), piece(search, at, end), piece(search, start, end)
    before = readings[start - 1].word if start and readings[start].start == start else UNKNOWN
    after = readings[end].word if readings[end].start == end else UNKNOWN
    pair, bigram = link(tables.language, left.word, right.word)
    fit = pair + link(tables.language, before, left.word)[0] + link(tables.language, right.word, after)[0]
    fit -= link(tables.language, before, joined.word)[0] + link(tables.language, joined.word, after)[0]
    gain = left.score + right.score - joined.score
    out.left, out.right, out.joined = max(left.score, WORST), max(right.score, WORST), max(joined.score, WORST)
    out.left_is_listed, out.right_is_listed = left.word != UNKNOWN, right.word != UNKNOWN
    out.joined_is_listed = joined.word != UNKNOWN
    out.left_shortness, out.right_shortness = 1 / min(at - start, LONG_PIECE), 1 / min(end - at, LONG_PIECE)
    out.gain, out.gain_in_context = _bounded(gain), _bounded(gain + fit)
    out.pair, out.is_pair = pair, bigram != MISSING


@helper
def users_word(tables: Tables, row: Array, start: int, end: int) -> int:
    """What the user's own list makes of those letters: a word's id, FORBIDDEN or NO_WORD."""
    node = tables.tries.users
    for at in range(start, end):
        if node != NOWHERE:
            node = step(tables.tries.nodes, node, row[at].letter)
    word: int = NO_WORD if node == NOWHERE else tables.tries.nodes[node].word
    return word


@helper
def is_typed_edge(position: Any) -> bool:
    is_edge: bool = position.is_spaced or position.gap == SEPARATOR
    return is_edge


@helper
def _bounded(gain: float) -> float:
    return min(max(gain, -MOST_GAIN), MOST_GAIN)
