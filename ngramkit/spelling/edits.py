"""The error model: log p(typed | intended), over edits of up to three letters (Brill and Moore, 2000).

A word is cut into pieces, each typed as meant or as some other piece ("ph" as "f"), and the best
cutting counts. Words are padded with an EDGE, so that an edit can belong to a start or an end.
"""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.language.bigrams import IMPOSSIBLE
from ngramkit.native.jit import helper
from ngramkit.tokens.folding import FOLDED_AWAY

EDGE = " "
EDGE_LETTER = 1  # Letter 0 is any that the lexicon lacks.
LONGEST_PIECE = 3
LONGEST_WORD = 40
COMMON_LETTERS = 128  # Rarer ones have no edits of their own.
MOST_PIECES = 1536
EMPTY, UNLISTED, OTHER_LETTER = range(3)  # The first piece numbers.
STEP, NEVER = -1 / 16, 255
BAND = 1  # How far a cutting may stray from the diagonal, beyond the difference in length.

# With nothing learned: the log probability that a misspelling is one particular slip of each kind.
SUBSTITUTION, INSERTION, OMISSION, TRANSPOSITION, DOUBLING = -2.8, -2.8, -2.1, -1.7, -1.4
ACCENT_OMITTED, ACCENT_WRONG = -0.3, -1.2

Rules = Mapping[tuple[str, str], float]  # By (intended, typed). ("", "") holds a shift for all unlisted slips.


class Edits(NamedTuple):
    longer: Array  # [piece, letter]: the number of the piece with that letter added.
    costs: Array  # [typed piece, intended piece], in STEPs.
    transposition: float


def build_edits(alphabet: str, learned: Rules) -> Edits:
    """The tables for an alphabet in the order of its letters' numbers, from EDGE on."""
    letters = {letter: number for number, letter in enumerate(alphabet[: COMMON_LETTERS - 2], EDGE_LETTER)}
    shift = learned.get(("", ""), 0.0)
    rules = {pair: log_prob + shift for pair, log_prob in _usual_slips(alphabet[1 : len(letters)]).items()}
    for pair, log_prob in learned.items():
        if any(pair) and all(letter in letters for letter in "".join(pair)):
            rules[pair] = max(log_prob, rules.get(pair, IMPOSSIBLE))

    pieces = {"": EMPTY} | {letter: OTHER_LETTER + number for letter, number in letters.items()}
    singles = slice(OTHER_LETTER, len(pieces) + 2)
    for pair in sorted(rules, key=rules.__getitem__, reverse=True):
        for piece in (side[:size] for side in pair for size in range(2, len(side) + 1)):
            if len(pieces) + 2 < MOST_PIECES or piece in pieces:
                pieces.setdefault(piece, len(pieces) + 2)
    longer = np.full((len(pieces) + 2, COMMON_LETTERS), UNLISTED, np.int16)
    longer[EMPTY] = OTHER_LETTER
    for piece, number in pieces.items():
        if piece:
            longer[pieces[piece[:-1]], letters[piece[-1]]] = number

    log_probs = np.full((len(longer), len(longer)), IMPOSSIBLE)
    log_probs[singles, singles], log_probs[singles, EMPTY] = SUBSTITUTION + shift, INSERTION + shift
    log_probs[EMPTY, singles] = OMISSION + shift
    for (intended, typed), log_prob in rules.items():
        if intended in pieces and typed in pieces:
            log_probs[pieces[typed], pieces[intended]] = max(log_prob, log_probs[pieces[typed], pieces[intended]])
    costs = np.clip(np.round(log_probs / STEP), 1, NEVER).astype(np.uint8)
    return Edits(longer, costs, TRANSPOSITION + shift)


def _usual_slips(letters: str) -> dict[tuple[str, str], float]:
    """Doubled letters and accents, which go wrong in every language that has them."""
    rules = {pair: DOUBLING for letter in letters for pair in ((letter, 2 * letter), (2 * letter, letter))}
    for intended in letters:
        for typed in letters:
            if typed != intended and plain(typed) == plain(intended):
                rules[intended, typed] = ACCENT_OMITTED if typed == plain(intended) else ACCENT_WRONG
    return rules


def plain(letter: str) -> str:
    """The letter without its accents."""
    parts = unicodedata.normalize("NFD", letter).translate(FOLDED_AWAY)
    return parts[0] if all(map(unicodedata.combining, parts[1:])) else letter


def unaccented(text: str) -> str:
    return "".join(map(plain, text))


@helper
def number_pieces(edits: Edits, word: Array, start: int, first: int, stop: int, pieces: Array) -> None:
    """`pieces[i, k]` becomes the piece of `k` letters that ends before letter `i` of the word at `start`."""
    for k in range(LONGEST_PIECE + 1):
        pieces[first, k] = UNLISTED if k else EMPTY
    for i in range(first, stop):
        letter = min(word[start + i], COMMON_LETTERS - 1)
        pieces[i + 1, 0] = EMPTY
        for k in range(LONGEST_PIECE):
            pieces[i + 1, k + 1] = edits.longer[pieces[i, k], letter]


class Grid(NamedTuple):
    """Scratch space for `channel`."""

    typed: Array  # Its letters, between EDGEs.
    typed_pieces: Array
    intended_pieces: Array
    costs: Array

    @classmethod
    def empty(cls) -> "Grid":
        size = LONGEST_WORD + 3
        typed, intended = np.zeros((2, size, LONGEST_PIECE + 1), np.uint16)
        return cls(np.zeros(size, np.uint16), typed, intended, np.zeros((size + LONGEST_PIECE,) * 2, np.int32))


@helper
def channel(edits: Edits, grid: Grid, size: int, letters: Array, start: int, length: int) -> float:
    """log p(the typed word of `size` letters | the one of `length` at `start`). Both sizes count the EDGEs."""
    typed, same, tail = grid.typed, 0, 0
    while same < min(size, length) and typed[same] == letters[start + same]:
        same += 1
    while tail < min(size, length) - same and typed[size - 1 - tail] == letters[start + length - 1 - tail]:
        tail += 1
    # Only the part that differs is aligned, with two letters on each side for context.
    first, tail = max(same - 2, 0), max(tail - 2, 0)
    rows, columns = length - tail - first, size - tail - first
    number_pieces(edits, letters, start, first, length - tail, grid.intended_pieces)
    below, above = BAND + max(rows - columns, 0), BAND + max(columns - rows, 0)
    costs, swap, pad = grid.costs, int(edits.transposition / STEP), LONGEST_PIECE
    for i in range(rows + pad + 1):
        for j in range(columns + pad + 1):
            costs[i, j] = 4 * NEVER
    for i in range(rows + 1):
        for j in range(max(i - below, 0), min(i + above, columns) + 1):
            at, here = start + first + i, first + j
            best = 4 * NEVER if i or j else 0
            for b in range(LONGEST_PIECE + 1):
                piece = grid.typed_pieces[here, b]
                for a in range(LONGEST_PIECE + 1):
                    meant = grid.intended_pieces[first + i, a]
                    best = min(best, costs[pad + i - a, pad + j - b] + edits.costs[piece, meant])
            if i and j and letters[at - 1] == typed[here - 1]:
                best = min(best, costs[pad + i - 1, pad + j - 1])
            if i > 1 and j > 1 and letters[at - 1] == typed[here - 2] and letters[at - 2] == typed[here - 1]:
                best = min(best, costs[pad + i - 2, pad + j - 2] + swap)
            costs[pad + i, pad + j] = best
    log_prob: float = STEP * costs[pad + rows, pad + columns]
    return log_prob
