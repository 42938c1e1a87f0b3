"""How a word that the model has never seen is likely to be spelled: a 4-gram model of letters.

It learns from the vocabulary, each word once, so it knows names and rare words best. That keeps
them whole, where a penalty on length would shred them into short common words.
"""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, offsets_of
from ngramkit.cache.array_files import Arrays
from ngramkit.language.model import Model
from ngramkit.native.jit import helper
from ngramkit.strings import Strings
from ngramkit.tokens.characters import CODE_POINTS
from ngramkit.tokens.folding import NUMERAL, characters, folded
from ngramkit.tokens.vocabulary import FIRST_WORD

# Letters are numbered from 1, commonest first; 0 is any letter that the model lacks. The thirty
# commonest have a symbol each and the rest share one, so that five bits hold a symbol.
EDGE_SYMBOL, RARE_SYMBOL = 0, 31
SYMBOLS, SYMBOL_BITS = 32, 5
RARE_DIGITS = 3  # A trie spells out a rare letter's number in this many more symbols.
MAX_LETTERS = RARE_SYMBOL + SYMBOLS**RARE_DIGITS
HISTORY = 3  # Symbols.
HISTORY_MASK = (1 << HISTORY * SYMBOL_BITS) - 1
COST_UNIT = -1 / 32  # At a byte each, the table fits the processor's cache.
MAX_COST = 255
DISCOUNT = 0.9
UNSEEN_LETTER_COUNT = 0.5
MOST_WORDS, LONGEST_BYTES = 2_000_000, 256


class Letters(NamedTuple):
    numbers: Array  # By folded code point.
    costs: Array  # The log probability, in COST_UNITs, of a symbol after three others.
    among_rare: Array  # By letter: its log share of RARE_SYMBOL.


def letters_of(model: Model) -> Letters:
    arrays = model.derived("letter", _build)
    return Letters(*(arrays[name] for name in Letters._fields))


def folded_words(model: Model) -> tuple[Array, Array]:
    """`folded` for each id. What is no word, or is far too long to be one, comes out empty."""
    data, offsets = model.spellings
    usable = np.diff(offsets) <= LONGEST_BYTES
    usable[:FIRST_WORD] = False
    return folded(Strings(data[np.repeat(usable, np.diff(offsets))], offsets_of(np.diff(offsets) * usable)))


def letter_scores(spelled: Array, offsets: Array, letters: Letters) -> Array:
    """The log probability of each word's spelling, given as letter numbers."""
    symbols, ends = _symbols(np.where(spelled, spelled, RARE_SYMBOL), offsets)
    starts = np.append(0, ends)[:-1]
    costs = np.add.reduceat(letters.costs[_grams(symbols)], starts, dtype=np.int64) if len(ends) else 0
    rare = np.flatnonzero((spelled == 0) | (spelled >= RARE_SYMBOL))
    owners = np.searchsorted(offsets, rare, "right") - 1
    shares = np.bincount(owners, letters.among_rare[spelled[rare]], len(ends))
    scores: Array = COST_UNIT * costs + shares
    return scores


@helper
def with_letter(history: int, letter: int) -> int:
    """The last three symbols, the latest in the low bits."""
    return (history << SYMBOL_BITS | _symbol(letter)) & HISTORY_MASK


@helper
def letter_log_prob(letters: Letters, history: int, length: int, letter: int) -> float:
    """The log probability of `letter` in a word whose first `length` letters (3 for more) end `history`."""
    cost = letters.costs[_row(history, length) | _symbol(letter)]
    log_prob: float = COST_UNIT * cost + letters.among_rare[letter]
    return log_prob


@helper
def end_log_prob(letters: Letters, history: int, length: int) -> float:
    """The log probability that such a word ends here."""
    log_prob: float = COST_UNIT * letters.costs[_row(history, length) | EDGE_SYMBOL]
    return log_prob


@helper
def _row(history: int, length: int) -> int:
    in_this_word = (1 << length * SYMBOL_BITS) - 1
    return (history & in_this_word) << SYMBOL_BITS


@helper
def _symbol(letter: int) -> int:
    return letter if 0 < letter < RARE_SYMBOL else RARE_SYMBOL


def _build(model: Model) -> Arrays:
    points, offsets = folded_words(model)
    tallies = np.bincount(points, minlength=CODE_POINTS) * (characters().shapes != NUMERAL)
    present = np.flatnonzero(tallies)
    ranked = present[np.argsort(-tallies[present], kind="stable")][: MAX_LETTERS - 1]
    numbers = np.zeros(CODE_POINTS, np.uint16)
    numbers[ranked] = np.arange(1, len(ranked) + 1)
    for typed, listed in model.settings.read_as.items():
        if len(listed) == 1 and not numbers[ord(typed)]:  # As a traditional Chinese character finds the simplified.
            numbers[ord(typed)] = numbers[ord(listed)]

    shares = np.append(UNSEEN_LETTER_COUNT, tallies[ranked])
    among_rare = np.log10(shares / (shares[RARE_SYMBOL:].sum() + 1))
    among_rare[1:RARE_SYMBOL] = 0

    offsets = offsets[: MOST_WORDS + 1]
    symbols, _ = _symbols(numbers[points[: offsets[-1]]], offsets)
    costs = _smoothed(_grams(symbols))
    return {"numbers": numbers, "costs": costs, "among_rare": among_rare.astype(np.float32)}


def _symbols(spelled: Array, offsets: Array) -> tuple[Array, Array]:
    """The words' symbols with an edge after each word, and where each then ends. A digit acts as an edge."""
    symbols = np.insert(np.minimum(spelled, RARE_SYMBOL).astype(np.uint8), offsets[1:], EDGE_SYMBOL)
    return symbols, offsets[1:] + np.arange(1, len(offsets))


def _grams(symbols: Array) -> Array:
    """For each symbol, its place in the table: after the three before it in its word."""
    grams, earlier = symbols.astype(np.int32), symbols
    for back in range(1, HISTORY + 1):
        in_same_word = earlier * (symbols != EDGE_SYMBOL)
        earlier = np.append(np.uint8(EDGE_SYMBOL), in_same_word)[:-1]
        grams |= earlier.astype(np.int32) << back * SYMBOL_BITS
    return grams


def _smoothed(grams: Array) -> Array:
    """Interpolated Kneser-Ney."""
    grams = grams[grams != 0]  # Empty words.
    counts = [np.bincount(grams, minlength=SYMBOLS ** (HISTORY + 1)).reshape(-1, SYMBOLS).astype(np.float64)]
    for _ in range(HISTORY):
        counts.append((counts[-1].reshape(SYMBOLS, -1, SYMBOLS) > 0).sum(axis=0, dtype=np.float64))
    probs: Array = np.full((1, SYMBOLS), 1 / SYMBOLS, np.float32)
    for table in reversed(counts):
        kept, total = np.maximum(table - DISCOUNT, 0), table.sum(axis=1, keepdims=True) + 1
        lower = np.tile(probs, (len(table) // len(probs), 1))
        probs = (kept + (total - kept.sum(axis=1, keepdims=True)) * lower) / total
    costs: Array = np.minimum(np.round(np.log10(probs) / COST_UNIT), MAX_COST).astype(np.uint8)
    return costs.reshape(-1)
