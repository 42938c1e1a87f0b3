"""The kernels that segment one text or many: read, match, estimate, search, and walk back."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only, records
from ngramkit.batches import check_sizes
from ngramkit.language.bigrams import IMPOSSIBLE, Language, language_of
from ngramkit.language.letters import Letters
from ngramkit.language.model import Model
from ngramkit.native.jit import Packed, helper, kernel
from ngramkit.segmentation.evidence import WEIGHTS, Weights
from ngramkit.segmentation.futures import estimate_futures, score_letters
from ngramkit.segmentation.matches import CURSOR, CURSORS_PER_LETTER, MATCH, find_matches, weigh_accents, weigh_elisions
from ngramkit.segmentation.positions import (
    AS_TYPED,
    BLANK,
    INNER_APOSTROPHE,
    POSITION,
    Spacing,
    price_cuts,
    read_letters,
    style_of,
)
from ngramkit.segmentation.states import NONE, STATE
from ngramkit.segmentation.viterbi import best_at_end, forward
from ngramkit.segmentation.word_lists import Tries, tail, tries_of
from ngramkit.strings import NEWLINE, Strings
from ngramkit.tokens.folding import Characters, characters_with_numerals

FULL = -1  # The workspace is too small: call again with more.
GROUP_LETTERS = 160  # Short texts are added to a group until it has this many.
LEAST_BEAM = 0.1  # With none, rounding could drop the only way on.
USUAL_DENSITY = 8
MEMBER = records(first=np.int32, last=np.int32, has_bans=np.bool_)


class Tables(NamedTuple):
    """All that a search reads. It is shared between threads."""

    characters: Characters
    letters: Letters
    tries: Tries
    language: Language
    weights: Array  # Of each style of text.
    beam: float


def tables_of(
    model: Model, weights: Array, beam: float = Weights().beam, words: Sequence[str] = (), forbid: Sequence[str] = ()
) -> Tables:
    tries, letters = tries_of(model, words, forbid, weights)
    by_style = weights.copy().view(WEIGHTS).reshape(-1)
    by_style["unknown"] += by_style["unknown_by_tail"] * tail(model)
    by_style["unlisted_common"] *= model.order > 1
    return Tables(
        characters_with_numerals(), letters, tries, language_of(model), by_style, max(float(beam), LEAST_BEAM)
    )


class Workspace(NamedTuple):
    """All that a search writes."""

    row: Array
    cursors: Array
    matches: Array
    states: Array
    path: Array  # The positions of the best cuts, last first.
    output: Array
    group: Array  # The texts that share the row.

    @classmethod
    def sized(cls, longest: int, density: int) -> "Workspace":
        """Room for a text of `longest` bytes, with `density` words ending at each letter."""
        size = longest + GROUP_LETTERS + 2
        return cls(
            row=np.empty(size, POSITION),
            cursors=np.empty(size * CURSORS_PER_LETTER, CURSOR),
            matches=np.empty(size * density, MATCH),
            states=np.empty(size * density, STATE),
            path=np.empty(size, np.int32),
            output=np.empty(2 * size, np.uint8),  # A space may follow every letter.
            group=np.empty(GROUP_LETTERS, MEMBER),
        )


class Found(NamedTuple):
    """Text `i` has the words from `offsets[i]` to `offsets[i + 1]`. Each is a range of bytes."""

    starts: Array
    ends: Array
    offsets: Array


@kernel(microseconds=20, per_item_of="text")
def segment_one(text: Array, packed: Packed[tuple[Tables, Workspace]]) -> int:
    """Write the words to the workspace's output, each with a space after it, and return their size, or FULL."""
    tables, workspace = packed.bundle
    if len(text) + 2 > len(workspace.row):
        return FULL
    last = search_one(text, 0, len(text), AS_TYPED, tables, workspace)
    if last == FULL:
        return FULL
    size = 0
    for cut in range(best_path(tables, workspace, 0, last) - 1, 0, -1):
        start, end = word_at(workspace, cut)
        size = _write_word(text, start, end, workspace.output, size)
    return size


@helper
def search_one(text: Array, start: int, end: int, spacing: Spacing, tables: Tables, workspace: Workspace) -> int:
    """Leave the states of `text[start:end]` in the workspace. Return its last position, or FULL."""
    last = _read(text, start, end, tables, workspace, 0, spacing)
    if not _match(tables, workspace, last):
        return FULL
    has_bans = _estimate(tables, workspace, 0, last)
    return last if _forward(tables, workspace, 0, last, has_bans, tables.beam) else FULL


@helper
def search_again(tables: Tables, workspace: Workspace, last: int, beam: float) -> bool:
    """Replace the states that `search_one` left with those within another beam. False if they do not fit."""
    row = workspace.row
    for i in range(last + 1):
        row[i].best, row[i].states = IMPOSSIBLE, NONE
    has_bans = estimate_futures(tables.language, row, 0, last, workspace.matches)
    return _forward(tables, workspace, 0, last, has_bans, beam)


def segment_texts(texts: Strings, tables: Tables) -> Found:
    workspaces = growing_workspaces(texts)
    starts, ends = np.empty((2, len(texts.data)), np.int64)
    found = Found(starts, ends, np.empty(texts.size + 1, np.int64))
    for workspace in workspaces:
        words = _segment_all(read_only(texts.data), texts.offsets, tables, workspace, found)
        if words != FULL:
            break
    return Found(starts[:words], ends[:words], found.offsets)


def growing_workspaces(texts: Strings) -> Iterator[Workspace]:
    """Workspaces to try in turn. The first is nearly always enough."""
    longest = check_sizes(texts)
    return (Workspace.sized(longest, USUAL_DENSITY << doublings) for doublings in count())


@kernel(microseconds=20, per_item_of="text")
def _segment_all(text: Array, offsets: Array, tables: Tables, workspace: Workspace, found: Found) -> int:
    """Fill `found`, and return the number of words, or FULL.

    Short texts go through each stage in groups, so that one's cache misses overlap another's work.
    """
    group = workspace.group
    done = words = found.offsets[0] = 0
    while done < len(offsets) - 1:
        size = first = 0
        while done + size < len(offsets) - 1 and first < GROUP_LETTERS:
            i = done + size
            last = _read(text, offsets[i], offsets[i + 1], tables, workspace, first, AS_TYPED)
            group[size].first, group[size].last = first, last
            size, first = size + 1, last + 1
        if not _match(tables, workspace, first - 1):
            return FULL
        for k in range(size):
            group[k].has_bans = _estimate(tables, workspace, group[k].first, group[k].last)
        for k in range(size):
            first, last = group[k].first, group[k].last
            if not _forward(tables, workspace, first, last, group[k].has_bans, tables.beam):
                return FULL
            for cut in range(best_path(tables, workspace, first, last) - 1, 0, -1):
                found.starts[words], found.ends[words] = word_at(workspace, cut)
                words += 1
            done += 1
            found.offsets[done] = words
    return words


def spaced_lines(text: Array, found: Found) -> Array:
    lines = np.empty((found.ends - found.starts + 1).sum() + len(found.offsets), np.uint8)
    return lines[: _write_lines(read_only(text), found, lines)]


@kernel(microseconds=0.3, per_item_of="text")
def _write_lines(text: Array, found: Found, lines: Array) -> int:
    size = 0
    for i in range(len(found.offsets) - 1):
        for word in range(found.offsets[i], found.offsets[i + 1]):
            size = _write_word(text, found.starts[word], found.ends[word], lines, size)
        if found.offsets[i] < found.offsets[i + 1]:
            size -= 1  # The line end replaces the last space.
        lines[size] = NEWLINE
        size += 1
    return size


@helper
def word_at(workspace: Workspace, cut: int) -> tuple[int, int]:
    """The bytes of the word that begins at that cut of the path."""
    first, stop = workspace.path[cut], workspace.path[cut - 1]
    return workspace.row[first].start, workspace.row[stop - 1].end


@helper
def _write_word(text: Array, start: int, end: int, output: Array, size: int) -> int:
    """Append the word and a space to the `size` bytes of output."""
    for k in range(end - start):
        output[size + k] = text[start + k]
    output[size + end - start] = BLANK
    return size + end - start + 1


@helper
def _read(text: Array, start: int, end: int, tables: Tables, workspace: Workspace, first: int, spacing: Spacing) -> int:
    last = read_letters(text, start, end, tables.characters, tables.letters.numbers, spacing, workspace.row, first)
    style, hump_rate = style_of(workspace.row, first, last, spacing)
    price_cuts(workspace.row, first, last, style, hump_rate, tables.weights[style], spacing)
    score_letters(tables.letters, tables.weights[style], workspace.row, first, last)
    return last


@helper
def _match(tables: Tables, workspace: Workspace, size: int) -> bool:
    return find_matches(tables.tries, workspace.row, size, workspace.cursors, workspace.matches)


@helper
def _estimate(tables: Tables, workspace: Workspace, first: int, last: int) -> bool:
    """Finish the matches' scores, and estimate the futures. Return whether the text holds a forbidden word."""
    row, weights = workspace.row, tables.weights[workspace.row[last].style]
    weigh_accents(tables.tries, weights, row, first, last, workspace.matches)
    weigh_elisions(tables.tries, weights, row, first, last, workspace.matches)
    return estimate_futures(tables.language, row, first, last, workspace.matches)


@helper
def _forward(tables: Tables, workspace: Workspace, first: int, last: int, has_bans: bool, beam: float) -> bool:
    weights = tables.weights[workspace.row[last].style]
    return forward(
        tables.language, weights, workspace.row, first, last, workspace.matches, workspace.states, has_bans, beam
    )


@helper
def best_path(tables: Tables, workspace: Workspace, first: int, last: int) -> int:
    """Fill `workspace.path`, and return its length."""
    row, states = workspace.row, workspace.states
    state, cuts, position = row[last].states, 0, last
    if states[state].next != NONE:  # A lone state spares the lookup of its ending.
        state, _ = best_at_end(tables.language, tables.weights[row[last].style], states, state)
    while True:
        workspace.path[cuts] = position
        cuts += int(row[position].gap != INNER_APOSTROPHE)  # The model may cut there, but it stays one word.
        if position == first:
            return cuts
        position, state = states[state].start, states[state].back
