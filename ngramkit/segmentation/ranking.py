"""The runners-up: A* backwards through the states that a search left, whose scores make an exact heuristic."""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.lattice import NONE, follow
from ngramkit.native.hashing import mix
from ngramkit.native.heap import ITEM, pop, push
from ngramkit.native.jit import helper, kernel
from ngramkit.segmentation.evidence import INNER_APOSTROPHE
from ngramkit.segmentation.search import FULL, Found, Tables, Workspace, search_one
from ngramkit.strings import Strings

TAILS_PER_STATE = 8
TIE = 1e-4  # Scores this close are taken as equal.
# A path from a state to the end of the text.
TAIL = records(
    score=np.float64,  # Of the words after the state.
    cuts=np.int64,  # A hash of the cuts that would show.
    state=np.int32,
    position=np.int32,  # Where the state ends.
    rest=np.int32,  # The tail from the next state on.
    rival=np.int32,  # An earlier tail that was taken from the same state.
)


class Tails(NamedTuple):
    """The tails that are made, and those that wait."""

    made: Array
    heap: Array
    taken: Array  # For each state, the last tail that was taken from it.

    @classmethod
    def sized(cls, workspace: Workspace) -> "Tails":
        size = len(workspace.states)
        return cls(
            np.empty(TAILS_PER_STATE * size, TAIL), np.empty(TAILS_PER_STATE * size, ITEM), np.empty(size, np.int32)
        )


class Ranked(NamedTuple):
    """Text `i` has the answers from `offsets[i]` to `offsets[i + 1]`, best first."""

    answers: Found
    scores: Array
    offsets: Array

    @classmethod
    def sized(cls, texts: Strings, wanted: int) -> "Ranked":
        starts, ends = np.empty((2, wanted * len(texts.data)), np.int64)
        answers = Found(starts, ends, np.empty(wanted * texts.size + 1, np.int64))
        return cls(answers, np.empty(wanted * texts.size), np.empty(texts.size + 1, np.int64))


@kernel(microseconds=40, per_item_of="text", times="wanted")
def find_best_few(
    text: Array, offsets: Array, wanted: int, space: tuple[Tables, Workspace, Tails], ranked: Ranked
) -> int:
    """Fill `ranked` with up to `wanted` distinct segmentations of each text. Return how many in all, or FULL."""
    tables, workspace, tails = space
    count = ranked.offsets[0] = ranked.answers.offsets[0] = 0
    for i in range(len(offsets) - 1):
        last = search_one(text, offsets[i], offsets[i + 1], tables, workspace)
        if last == FULL:
            return FULL
        count = _rank(tables, workspace, tails, last, wanted, ranked, count)
        if count == FULL:
            return FULL
        ranked.offsets[i + 1] = count
    return count


@helper
def _rank(
    tables: Tables, workspace: Workspace, tails: Tails, last: int, wanted: int, ranked: Ranked, count: int
) -> int:
    """Add one text's answers to the `count` so far, and return the new count."""
    made = waiting = _begin(workspace, tails, last)
    stop = count + wanted
    while waiting and count < stop:
        number = pop(tails.heap, waiting)
        waiting -= 1
        if not _take(tails, number, wanted):
            continue
        if tails.made[number].position == 0:
            _write(workspace.row, tails.made, number, ranked.answers, count)
            ranked.scores[count] = tails.made[number].score
            count += 1
            continue
        before = made
        made = _step_back(tables, workspace, tails.made, number, made)
        if made == FULL:
            return FULL
        waiting = _queue(workspace.states, tails, before, made, waiting)
    return count


@helper
def _begin(workspace: Workspace, tails: Tails, last: int) -> int:
    """Forget the last text, and queue an empty tail from each state at the end of this one. Return how many."""
    row, states = workspace.row, workspace.states
    for position in range(last + 1):
        state = row[position].states
        while state != NONE:
            tails.taken[state] = NONE
            state = states[state].next
    made, state = 0, row[last].states
    while state != NONE:
        _make(tails.made[made], state, last, NONE, 0.0, 0)
        made, state = made + 1, states[state].next
    return _queue(states, tails, 0, made, 0)


@helper
def _step_back(tables: Tables, workspace: Workspace, made: Array, number: int, size: int) -> int:
    """Make the tails that are one word longer than that one, after the `size` so far. Return the new size, or FULL."""
    row, states, tail = workspace.row, workspace.states, made[number]
    own = states[tail.state]
    start, word = own.label, own.word
    # What the word scored beyond the language model (its cut, its letters) follows from the step that was taken.
    log_prob = _prior(workspace.matches, row[start].matches, tail.position, word)
    local = own.score - states[own.back].score - follow(tables.language, states[own.back], word, log_prob)[0]
    cuts = tail.cuts if row[start].gap == INNER_APOSTROPHE else mix(tail.cuts, start + 1)
    state = row[start].states
    while state != NONE:
        if size == len(made):
            return FULL
        step = local + follow(tables.language, states[state], word, log_prob)[0]
        best_step = own.score - states[state].score  # Any more would beat the path that the search found.
        _make(made[size], state, start, number, tail.score + min(step, best_step), cuts)
        size, state = size + 1, states[state].next
    return size


@helper
def _queue(states: Array, tails: Tails, first: int, stop: int, waiting: int) -> int:
    """Put those tails on the heap, and return how many then wait."""
    for number in range(first, stop):
        waiting = push(tails.heap, waiting, _priority(states, tails.made[number]), number)
    return waiting


@helper
def _make(tail: Any, state: int, position: int, rest: int, score: float, cuts: int) -> None:
    tail.state, tail.position, tail.rest, tail.score, tail.cuts = state, position, rest, score, cuts


@helper
def _priority(states: Array, tail: Any) -> float:
    """The best whole score, rounded so that a path's own steps tie and it is finished before another is begun."""
    score: float = (states[tail.state].score + tail.score) // TIE
    return score


@helper
def _take(tails: Tails, number: int, wanted: int) -> bool:
    """Whether the tail can lead to a new answer: twins and unknown words reach the same cuts many times over."""
    tail = tails.made[number]
    state = tail.state if tail.position else 0  # Both opening states begin the same answers.
    rival, rivals = tails.taken[state], 0
    while rival != NONE:
        if tails.made[rival].cuts == tail.cuts:
            return False
        rival, rivals = tails.made[rival].rival, rivals + 1
    if rivals < wanted:
        tail.rival, tails.taken[state] = tails.taken[state], number
    return rivals < wanted


@helper
def _prior(matches: Array, index: int, end: int, word: int) -> float:
    while index != NONE and (matches[index].end != end or matches[index].word != word):
        index = matches[index].next
    log_prob: float = 0.0 if index == NONE else matches[index].log_prob
    return log_prob


@helper
def _write(row: Array, made: Array, number: int, answers: Found, answer: int) -> None:
    """Record the words along a tail that spans the text."""
    words, start = answers.offsets[answer], 0
    while made[number].rest != NONE:
        number = made[number].rest
        end = made[number].position
        if row[end].gap != INNER_APOSTROPHE:
            answers.starts[words], answers.ends[words] = row[start].start, row[end - 1].end
            words, start = words + 1, end
    answers.offsets[answer + 1] = words
