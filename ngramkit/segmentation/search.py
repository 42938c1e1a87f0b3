"""The kernels that segment one text or many: read, match, look ahead, search, and walk back."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from ngramkit.language.lattice import STATE, Language, best_of
from ngramkit.language.letters import Letters
from ngramkit.native.batches import check_sizes
from ngramkit.native.jit import Array, helper, kernel, records
from ngramkit.native.strings import Strings, read_only
from ngramkit.segmentation.evidence import BLANK, INNER_APOSTROPHE, POSITION, Spacing, Weights, price_cuts, read_letters
from ngramkit.segmentation.lexicon import Lexicon
from ngramkit.segmentation.matches import CURSOR, MATCH, find_matches
from ngramkit.segmentation.outlook import look_ahead, score_letters
from ngramkit.segmentation.viterbi import forward
from ngramkit.tokens.folding import Characters

FULL = -1  # The scratch space is too small: call again with more.
NEWLINE = ord("\n")
GROUP_LETTERS = 160
USUAL_DENSITY = 8
MEMBER = records(first=np.int32, last=np.int32, has_bans=np.bool_)


class Tables(NamedTuple):
    """All that a search reads. It is shared between threads."""

    characters: Characters
    letters: Letters
    lexicon: Lexicon
    language: Language
    weights: Weights


class Scratch(NamedTuple):
    """All that a search writes."""

    row: Array
    cursors: Array
    matches: Array
    states: Array
    path: Array  # The positions of the best cuts, last first.
    output: Array
    group: Array

    @classmethod
    def sized(cls, longest: int, density: int) -> "Scratch":
        """Room for a text of `longest` bytes, with `density` words ending at each letter."""
        size = longest + GROUP_LETTERS + 2
        kinds = (POSITION, 1), (CURSOR, 4), (MATCH, density), (STATE, density), (np.int32, 1), (np.uint8, 2)
        return cls._make([*(np.empty(size * times, kind) for kind, times in kinds), np.empty(GROUP_LETTERS, MEMBER)])


class Found(NamedTuple):
    """Text `i` has the words from `offsets[i]` to `offsets[i + 1]`. Each is a range of bytes."""

    starts: Array
    ends: Array
    offsets: Array


@kernel(patience=4000)
def segment_one(text: Array, space: tuple[Tables, Scratch]) -> int:
    """Write the words to the scratch output, each with a space after it, and return their size, or FULL."""
    tables, scratch = space
    if len(text) + 2 > len(scratch.row):
        return FULL
    last = search_one(text, 0, len(text), tables, scratch)
    if last == FULL:
        return FULL
    size = 0
    for cut in range(_best_path(scratch, 0, last) - 1, 0, -1):
        start, end = _word_at(scratch, cut)
        size = _write_word(text, start, end, scratch.output, size)
    return size


@helper
def search_one(text: Array, start: int, end: int, tables: Tables, scratch: Scratch) -> int:
    """Leave the states of `text[start:end]` in the scratch space. Return its last position, or FULL."""
    last = _read(text, start, end, tables, scratch, 0, Spacing(0.0, np.inf))
    if not _match(tables, scratch, last):
        return FULL
    has_bans = look_ahead(tables.language, scratch.row, 0, last, scratch.matches)
    return last if _forward(tables, scratch, 0, last, has_bans) else FULL


def segment_texts(texts: Strings, tables: Tables, spacing: Spacing | Array) -> Found:
    spaces, spacings = ever_larger(texts), np.full((texts.size, 2), spacing)
    starts, ends = np.empty((2, len(texts.data)), np.int64)
    found = Found(starts, ends, np.empty(texts.size + 1, np.int64))
    for scratch in spaces:
        if (words := _segment_all(read_only(texts.data), texts.offsets, spacings, tables, scratch, found)) != FULL:
            break
    return Found(starts[:words], ends[:words], found.offsets)


def ever_larger(texts: Strings) -> Iterator[Scratch]:
    """Scratch spaces to try in turn. The first is nearly always enough."""
    longest = check_sizes(texts)
    return (Scratch.sized(longest, USUAL_DENSITY << doublings) for doublings in count())


@kernel(patience=4000)
def _segment_all(text: Array, offsets: Array, spacings: Array, tables: Tables, scratch: Scratch, found: Found) -> int:
    """Fill `found`, and return the number of words, or FULL.

    Short texts go through each stage in groups, so that one's cache misses overlap another's work.
    """
    row, group = scratch.row, scratch.group
    done = words = found.offsets[0] = 0
    while done < len(offsets) - 1:
        size = first = 0
        while done + size < len(offsets) - 1 and first < GROUP_LETTERS:
            i = done + size
            spacing = Spacing(spacings[i, 0], spacings[i, 1])
            last = _read(text, offsets[i], offsets[i + 1], tables, scratch, first, spacing)
            group[size].first, group[size].last = first, last
            size, first = size + 1, last + 1
        if not _match(tables, scratch, first - 1):
            return FULL
        for k in range(size):
            group[k].has_bans = look_ahead(tables.language, row, group[k].first, group[k].last, scratch.matches)
        for k in range(size):
            first, last = group[k].first + 0, group[k].last + 0
            if not _forward(tables, scratch, first, last, group[k].has_bans):
                return FULL
            for cut in range(_best_path(scratch, first, last) - 1, 0, -1):
                found.starts[words], found.ends[words] = _word_at(scratch, cut)
                words += 1
            done += 1
            found.offsets[done] = words
    return words


def spaced_lines(text: Array, found: Found) -> Array:
    lines = np.empty(2 * len(text) + len(found.offsets), np.uint8)
    return lines[: _write_lines(read_only(text), found, lines)]


@kernel(patience=300_000)
def _write_lines(text: Array, found: Found, lines: Array) -> int:
    size = 0
    for i in range(len(found.offsets) - 1):
        for word in range(found.offsets[i], found.offsets[i + 1]):
            size = _write_word(text, found.starts[word], found.ends[word], lines, size)
        size -= found.offsets[i] < found.offsets[i + 1]
        lines[size] = NEWLINE
        size += 1
    return size


@helper
def _word_at(scratch: Scratch, cut: int) -> tuple[int, int]:
    """The bytes of the word that begins at that cut of the path."""
    return scratch.row[scratch.path[cut]].start, scratch.row[scratch.path[cut - 1] - 1].end


@helper
def _write_word(text: Array, start: int, end: int, output: Array, size: int) -> int:
    """Append the word and a space to the `size` bytes of output."""
    for k in range(end - start):
        output[size + k] = text[start + k]
    output[size + end - start] = BLANK
    return size + end - start + 1


@helper
def _read(text: Array, start: int, end: int, tables: Tables, scratch: Scratch, first: int, spacing: Spacing) -> int:
    last = read_letters(text, start, end, tables.characters, tables.letters.numbers, scratch.row, first)
    price_cuts(scratch.row, first, last, tables.weights, spacing)
    return last


@helper
def _match(tables: Tables, scratch: Scratch, size: int) -> bool:
    score_letters(tables.letters, tables.weights, scratch.row, size)
    return find_matches(tables.lexicon, scratch.row, size, scratch.cursors, scratch.matches)


@helper
def _forward(tables: Tables, scratch: Scratch, first: int, last: int, has_bans: bool) -> bool:
    return forward(tables.language, tables.weights, scratch.row, first, last, scratch.matches, scratch.states, has_bans)


@helper
def _best_path(scratch: Scratch, first: int, last: int) -> int:
    """Fill `scratch.path`, and return its length."""
    row, states = scratch.row, scratch.states
    state, cuts, position = best_of(states, row[last].states), 0, last
    while True:
        scratch.path[cuts] = position
        cuts += int(row[position].gap != INNER_APOSTROPHE)  # The model may cut there, but it stays one word.
        if position == first:
            return cuts
        position, state = states[state].label + 0, states[state].back + 0
