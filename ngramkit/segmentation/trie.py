"""Words by their folded letters, in a trie of 16-byte nodes.

A node's children lie side by side, and a 32-bit mask says which symbols have one. A rare letter
takes four steps: RARE_SYMBOL, then its number in three symbols. Words that fold alike (its and it's,
esta and está) hang from one another by the symbol TWIN.
"""

from typing import Any

import numpy as np

from ngramkit.arrays import Array, offsets_of, records
from ngramkit.language.letters import EDGE_SYMBOL, RARE_DIGITS, RARE_SYMBOL, SYMBOL_BITS, SYMBOLS
from ngramkit.native.bits import popcount
from ngramkit.native.jit import helper

NODE = records(mask=np.uint32, children=np.int32, word=np.int32, cost=np.uint16, kind=np.uint16)
COST_UNIT = -1 / 1024  # Of a log probability.
NO_WORD, NOWHERE = -1, -1
TWIN = EDGE_SYMBOL
SYMBOL_MASK = SYMBOLS - 1
LONGEST = 64  # Letters. A longer token is noise, and would make the search slow on runs of one letter.


@helper
def has_child(node: Any, symbol: int) -> bool:
    is_there: bool = node.mask >> symbol & 1 == 1
    return is_there


@helper
def child(node: Any, symbol: int) -> int:
    """The child's place, were it there."""
    place: int = node.children + popcount(node.mask & ((1 << symbol) - 1))
    return place


@helper
def rare_child(nodes: Array, at: int, letter: int) -> int:
    """The node after a letter that has no symbol of its own, or NOWHERE."""
    path = (RARE_SYMBOL << RARE_DIGITS * SYMBOL_BITS) | (letter - RARE_SYMBOL)
    for k in range(RARE_DIGITS, -1, -1):
        symbol = (path >> k * SYMBOL_BITS) & SYMBOL_MASK
        if letter == 0 or not has_child(nodes[at], symbol):
            return NOWHERE
        at = child(nodes[at], symbol)
    return at


@helper
def step(nodes: Array, at: int, letter: int) -> int:
    """The node after any letter, or NOWHERE."""
    if 0 < letter < RARE_SYMBOL:
        return child(nodes[at], letter) if has_child(nodes[at], letter) else NOWHERE
    return rare_child(nodes, at, letter)


@helper
def log_prob_of(node: Any) -> float:
    log_prob: float = COST_UNIT * node.cost
    return log_prob


def build_trie(letters: Array, offsets: Array, words: Array, log_probs: Array, kinds: Array) -> Array:
    """The nodes, root first, for words given best first. Those with a letter numbered 0 are left out."""
    unnumbered_letters = np.diff(np.searchsorted(np.flatnonzero(letters == 0), offsets))
    usable = (unnumbered_letters == 0) & (np.diff(offsets) <= LONGEST)
    symbols, offsets = _as_symbols(letters, offsets)
    walking = np.flatnonzero(usable & (np.diff(offsets) > 0) & (words != NO_WORD))  # The words not yet placed,
    nodes, reading = np.zeros(len(walking), np.int64), offsets[walking]  # each one's node and next symbol.
    levels, size, first = [], 1, 0
    while size:
        level = np.zeros(size, NODE)
        level["word"] = NO_WORD
        ended = np.flatnonzero(reading >= offsets[walking + 1])[::-1]
        owners = np.full(size, -1)
        owners[nodes[ended]] = ended  # The last write stands, and that is the best word.
        owners = owners[owners >= 0]
        level["word"][nodes[owners]] = words[walking[owners]]
        level["cost"][nodes[owners]] = np.round(np.minimum(log_probs[walking[owners]], 0) / COST_UNIT)
        level["kind"][nodes[owners]] = kinds[walking[owners]]

        bits = np.uint32(1) << symbols.take(reading, mode="clip").astype(np.uint32)
        bits[ended] = 1 << TWIN
        bits[owners] = 0
        masks = np.zeros(size, np.uint32)
        np.bitwise_or.at(masks, nodes, bits)
        children = _child_places(masks, nodes)
        level["mask"], level["children"] = masks, children + first + size
        levels.append(level)

        going = np.flatnonzero(bits)
        walking, nodes, reading, bits = walking[going], nodes[going], reading[going] + 1, bits[going]
        nodes = children[nodes] + _ones(masks[nodes] & (bits - 1))
        first, size = first + size, int(_ones(masks).sum())
    return np.concatenate(levels)


def _child_places(masks: Array, nodes: Array) -> Array:
    """Where each node's children start in the next level: those of common words first, to share the cache."""
    best = np.zeros(len(masks), np.int64)
    best[nodes[::-1]] = np.arange(len(nodes))[::-1]
    order = nodes[np.sort(best)] if len(nodes) else best
    places = np.empty(len(masks), np.int64)
    places[order] = offsets_of(_ones(masks[order]))[:-1]
    return places


def _as_symbols(letters: Array, offsets: Array) -> tuple[Array, Array]:
    rare = np.flatnonzero(letters >= RARE_SYMBOL)
    shifts = SYMBOL_BITS * np.arange(RARE_DIGITS)[::-1]
    digits = ((letters[rare, None] - RARE_SYMBOL) >> shifts) & SYMBOL_MASK
    symbols = np.minimum(letters, RARE_SYMBOL).astype(np.uint8)
    symbols = np.insert(symbols, np.repeat(rare + 1, RARE_DIGITS), digits.reshape(-1))
    return np.append(symbols, np.uint8(0)), offsets + RARE_DIGITS * np.searchsorted(rare, offsets)


def _ones(masks: Array) -> Array:
    """The number of bits that are set in each mask, summed by twos, fours and eights. numpy 1.26 has no such call."""
    twos = masks.astype(np.uint32)
    twos -= twos >> 1 & 0x55555555
    fours = (twos & 0x33333333) + (twos >> 2 & 0x33333333)
    counts: Array = ((fours + (fours >> 4) & 0x0F0F0F0F) * 0x01010101 >> 24).astype(np.uint8)
    return counts
