"""Find every listed word in a row of letters.

One cursor starts at each letter, and all advance together. Their reads do not depend on one
another, so the processor overlaps the cache misses, which are most of the cost.
"""

from typing import Any

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.letters import RARE_SYMBOL
from ngramkit.native.bits import prefetch
from ngramkit.native.jit import helper
from ngramkit.segmentation.positions import BESIDE_NUMBER, HUMP, INNER_APOSTROPHE, INSIDE, SEPARATOR
from ngramkit.segmentation.states import NONE
from ngramkit.segmentation.trie import NO_WORD, NOWHERE, TWIN, child, has_child, log_prob_of, rare_child
from ngramkit.segmentation.word_lists import ELIDED, MODEL_ROOT, WITH_APOSTROPHE, Tries
from ngramkit.tokens.folding import NUMERAL, ONE_ACCENT
from ngramkit.tokens.vocabulary import FIRST_WORD

CURSOR = records(node=np.int32, start=np.int32, end=np.int32)
# For a word that has an elision's apostrophe inside it, and for one that is no elision but has it behind it.
OVER_AN_ELISION, BEFORE_APOSTROPHE = -10.0, -3.0
CURSORS_PER_LETTER = 4  # At most.
MATCH = records(word=np.int32, score=np.float32, end=np.int32, next=np.int32)


@helper
def find_matches(tries: Tries, row: Array, count: int, cursors: Array, matches: Array) -> bool:
    """Chain the words that start at each position from `row[start].matches`. False if they do not fit."""
    nodes, found = tries.nodes, 0
    live = _start_cursors(tries, row, count, cursors)
    while live:
        going = 0
        for c in range(live):
            at, start, end = cursors[c].node, cursors[c].start, cursors[c].end
            twin = at
            while True:
                if found == len(matches):
                    return False
                found = _add_match(nodes[twin], tries.bonuses, row[start], end, matches, found)
                if not has_child(nodes[twin], TWIN):
                    break
                twin = child(nodes[twin], TWIN)
            letter = row[end].letter
            if 0 < letter < RARE_SYMBOL:
                at, is_there = child(nodes[at], letter), has_child(nodes[at], letter)
            else:
                at = rare_child(nodes, at, letter)
                is_there = at != NOWHERE
            prefetch(nodes, at)
            _set_cursor(cursors, going, at, start, end + 1)
            may_go_on = (row[end].gap != SEPARATOR) | (end == start)
            going += is_there & may_go_on
        live = going
    return True


@helper
def _start_cursors(tries: Tries, row: Array, count: int, cursors: Array) -> int:
    """Set a cursor at the root of each trie that may hold a word from each position. Return how many."""
    live = start = 0
    for i in range(count):
        if row[i].gap != INSIDE:
            start = i
            live = _set_cursor(cursors, live, MODEL_ROOT, i, i)
            if tries.users != NOWHERE:
                live = _set_cursor(cursors, live, tries.users, i, i)
            if row[i].gap == INNER_APOSTROPHE:
                live = _set_cursor(cursors, live, tries.after_apostrophe, i, i)
        if row[i].shape == NUMERAL and row[i + 1].gap != INSIDE:  # A number runs from `start` to here.
            live = _set_cursor(cursors, live, tries.after_number, start, i + 1)
            is_between_letters = row[start].gap == row[i + 1].gap == BESIDE_NUMBER
            if is_between_letters and row[start - 1].gap in (SEPARATOR, HUMP):  # As in h2o.
                live = _set_cursor(cursors, live, tries.after_number, start - 1, i + 1)
    return live


@helper
def _set_cursor(cursors: Array, number: int, node: int, start: int, end: int) -> int:
    """Return the next number."""
    cursors[number].node, cursors[number].start, cursors[number].end = node, start, end
    return number + 1


@helper
def _add_match(node: Any, bonuses: Array, start: Any, end: int, matches: Array, found: int) -> int:
    """Write a match, and keep it if the node is a word: a branch here would be a coin toss."""
    match, is_word = matches[found], node.word != NO_WORD
    match.word, match.end, match.next = node.word, end, start.matches
    match.score = log_prob_of(node) + bonuses[start.style, node.kind]
    start.matches += (found - start.matches) * is_word  # If it is one, it heads the chain.
    kept: int = found + is_word
    return kept


@helper
def weigh_accents(tries: Tries, weights: Any, row: Array, first: int, last: int, matches: Array) -> None:
    """Words are matched without their accents. Where any were typed, they tell `à` from `a`."""
    in_text = 0
    for i in range(first, last):
        in_text += row[i].accents
    for start in range(first, last if in_text else first):
        index = row[start].matches
        while index != NONE:
            match, typed = matches[index], 0
            for at in range(start, match.end):
                typed += row[at].accents
            listed = tries.accents[match.word] if match.word >= FIRST_WORD else NO_WORD
            if typed == listed:
                match.score += weights.accents_as_typed * (typed > 0)
            elif listed != NO_WORD:
                is_fewer = typed // ONE_ACCENT < listed // ONE_ACCENT
                match.score += weights.accents_left_out if is_fewer else weights.other_accents
            index = match.next


@helper
def weigh_elisions(tries: Tries, weights: Any, row: Array, first: int, last: int, matches: Array) -> None:
    """Words are matched without their apostrophes. But where a language elides, `l'eau` does not start with `le`."""
    apostrophe = last + 1  # The next one.
    for start in range(last - 1, first - 1 if len(tries.apostrophes) else last, -1):
        index = row[start].matches
        while index != NONE:
            match = matches[index]
            listed = tries.apostrophes[match.word] if match.word >= FIRST_WORD else WITH_APOSTROPHE
            if match.end > apostrophe and listed != WITH_APOSTROPHE:
                match.score += OVER_AN_ELISION
            elif listed == ELIDED and match.end != apostrophe:
                match.score += weights.elided
            elif listed != ELIDED and match.end == apostrophe:
                match.score += BEFORE_APOSTROPHE
            index = match.next
        if row[start].gap == INNER_APOSTROPHE:
            apostrophe = start
