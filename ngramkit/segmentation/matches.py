"""Find every listed word in a row of letters.

One cursor starts at each letter, and all advance together. Their reads do not depend on one
another, so the processor overlaps the cache misses, which are most of the cost.
"""

from typing import Any

import numpy as np

from ngramkit.language.letters import RARE
from ngramkit.native.bits import prefetch
from ngramkit.native.jit import Array, helper, records
from ngramkit.segmentation.evidence import BESIDE_NUMBER, HUMP, INNER_APOSTROPHE, INSIDE, SEPARATOR
from ngramkit.segmentation.lexicon import Lexicon
from ngramkit.segmentation.trie import NO_WORD, NOWHERE, TWIN, child, rare_child
from ngramkit.tokens.folding import NUMERAL

CURSOR = records(node=np.int32, start=np.int32, end=np.int32)
MATCH = records(word=np.int32, log_prob=np.float32, end=np.int32, next=np.int32)


@helper
def find_matches(lexicon: Lexicon, row: Array, count: int, cursors: Array, matches: Array) -> bool:
    """Chain the words that start at each position from `row[start].matches`. False if they do not fit."""
    nodes, live, found = lexicon.nodes, _start_cursors(lexicon, row, count, cursors), 0
    while live:
        alive = 0
        for c in range(live):
            at, start, end = cursors[c].node + 0, cursors[c].start, cursors[c].end
            twin = at
            while True:
                if found == len(matches):
                    return False
                found = _note(nodes[twin], row[start], end, matches, found)
                if not nodes[twin].mask >> TWIN & 1:
                    break
                twin = child(nodes[twin], TWIN)
            letter = row[end].letter
            if 0 < letter < RARE:
                at, present = child(nodes[at], letter), nodes[at].mask >> letter & 1
            else:
                at = rare_child(nodes, at, letter)
                present = at != NOWHERE
            prefetch(nodes, at)
            _place(cursors[alive], at, start, end + 1)
            alive += present & ((row[end].gap != SEPARATOR) | (end == start))
        live = alive
    return True


@helper
def _start_cursors(lexicon: Lexicon, row: Array, count: int, cursors: Array) -> int:
    live = number = 0
    for i in range(count):
        if row[i].gap != INSIDE:
            live, number = live + _place(cursors[live], 0, i, i), i
            if lexicon.users != NOWHERE:
                live += _place(cursors[live], lexicon.users, i, i)
            if row[i].gap == INNER_APOSTROPHE:
                live += _place(cursors[live], lexicon.after_apostrophe, i, i)
        if row[i].shape == NUMERAL and row[i + 1].gap != INSIDE:
            live += _place(cursors[live], lexicon.after_number, number, i + 1)
            if row[number].gap == row[i + 1].gap == BESIDE_NUMBER and row[number - 1].gap in (SEPARATOR, HUMP):  # h2o
                live += _place(cursors[live], lexicon.after_number, number - 1, i + 1)
    return live


@helper
def _place(cursor: Any, node: int, start: int, end: int) -> int:
    cursor.node, cursor.start, cursor.end = node, start, end
    return 1


@helper
def _note(node: Any, start: Any, end: int, matches: Array, found: int) -> int:
    """Write a match, and keep it if the node is a word: a branch here would be a coin toss."""
    match, is_word = matches[found], node.word != NO_WORD
    match.word, match.log_prob, match.end, match.next = node.word, node.log_prob, end, start.matches
    start.matches += (found - start.matches) * is_word
    kept: int = found + is_word
    return kept
