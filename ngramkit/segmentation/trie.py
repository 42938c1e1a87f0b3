"""Words by their folded letters, in a trie of 16-byte nodes.

A node's children lie side by side, and a 32-bit mask says which symbols have one. A rare letter
takes four steps: RARE, then its number in three symbols. Words that fold alike (its and it's,
esta and está) hang from one another by the symbol TWIN.
"""

from typing import Any

import numpy as np

from ngramkit.language.letters import EDGE, RARE, SYMBOL_BITS, SYMBOLS
from ngramkit.native.bits import popcount
from ngramkit.native.jit import Array, helper, records
from ngramkit.native.strings import offsets_of

NODE = records(mask=np.uint32, children=np.int32, word=np.int32, log_prob=np.float32)
NO_WORD, NOWHERE = -1, -1
TWIN = EDGE
LONGEST = 64  # Letters. A longer token is noise, and would make the search slow on runs of one letter.


@helper
def child(node: Any, symbol: int) -> int:
    """The child's place, were it there: `node.mask >> symbol & 1` says whether it is."""
    place: int = node.children + popcount(node.mask & ((1 << symbol) - 1))
    return place


@helper
def rare_child(nodes: Array, at: int, letter: int) -> int:
    """The node after a letter that has no symbol of its own, or NOWHERE."""
    path = RARE << 3 * SYMBOL_BITS | letter - RARE
    for k in range(3, -1, -1):
        symbol = path >> k * SYMBOL_BITS & SYMBOLS - 1
        if letter == 0 or not nodes[at].mask >> symbol & 1:
            return NOWHERE
        at = child(nodes[at], symbol)
    return at


def build_trie(letters: Array, offsets: Array, words: Array, log_probs: Array) -> Array:
    """The nodes, root first, for words given best first. Those with a letter numbered 0 are left out."""
    usable = (np.diff(np.searchsorted(np.flatnonzero(letters == 0), offsets)) == 0) & (np.diff(offsets) <= LONGEST)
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
        level["log_prob"][nodes[owners]] = log_probs[walking[owners]]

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
    rare = np.flatnonzero(letters >= RARE)
    digits = (letters[rare, None] - RARE) >> SYMBOL_BITS * np.array([2, 1, 0]) & SYMBOLS - 1
    symbols = np.insert(np.minimum(letters, RARE).astype(np.uint8), np.repeat(rare + 1, 3), digits.reshape(-1))
    return np.append(symbols, np.uint8(0)), offsets + 3 * np.searchsorted(rare, offsets)


def _ones(masks: Array) -> Array:
    """The number of bits that are set in each mask, summed by twos, fours and eights. numpy 1.26 has no such call."""
    twos = masks.astype(np.uint32)
    twos -= twos >> 1 & 0x55555555
    fours = (twos & 0x33333333) + (twos >> 2 & 0x33333333)
    counts: Array = ((fours + (fours >> 4) & 0x0F0F0F0F) * 0x01010101 >> 24).astype(np.uint8)
    return counts
