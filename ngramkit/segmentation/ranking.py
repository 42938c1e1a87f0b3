"""The runners-up: A* backwards through the states that a search left, whose scores make an exact heuristic."""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import IMPOSSIBLE
from ngramkit.native.hashing import mix
from ngramkit.native.heap import ITEM, pop, push
from ngramkit.native.jit import helper, kernel
from ngramkit.segmentation.futures import spelled_score
from ngramkit.segmentation.positions import AS_TYPED, INNER_APOSTROPHE
from ngramkit.segmentation.search import FULL, Found, Tables, Workspace, best_path, search_again, search_one, word_at
from ngramkit.segmentation.states import NONE, ending, follow
from ngramkit.segmentation.trie import LONGEST
from ngramkit.segmentation.viterbi import ban, best_at_end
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
    cuts: Array  # A hash of each answer's.
    offsets: Array
    styles: Array  # Of each text.

    @classmethod
    def sized(cls, texts: Strings, wanted: int) -> "Ranked":
        starts, ends = np.empty((2, wanted * len(texts.data)), np.int64)
        most = wanted * texts.size
        answers = Found(starts, ends, np.empty(most + 1, np.int64))
        offsets, styles = np.empty(texts.size + 1, np.int64), np.empty(texts.size, np.int64)
        return cls(answers, np.empty(most), np.empty(most, np.int64), offsets, styles)


class Wish(NamedTuple):
    """How many answers are wanted, and the beam within which the runners-up are sought."""

    answers: int
    beam: float


@kernel(microseconds=60, per_item_of="text", times="wanted")
def find_best_few(
    text: Array, offsets: Array, wanted: int, beam: float, space: tuple[Tables, Workspace, Tails], ranked: Ranked
) -> int:
    """Fill `ranked` with up to `wanted` distinct segmentations of each text. Return how many in all, or FULL.

    The first is the one that `segment` finds. The rest are sought within the wider `beam`.
    """
    tables, workspace, tails = space
    count = ranked.offsets[0] = ranked.answers.offsets[0] = 0
    for i in range(len(offsets) - 1):
        last = search_one(text, offsets[i], offsets[i + 1], AS_TYPED, tables, workspace)
        if last == FULL:
            return FULL
        _write_best(tables, workspace, last, ranked, count)
        if not search_again(tables, workspace, last, beam):
            return FULL
        count = _add_runners_up(tables, workspace, tails, last, Wish(wanted, beam), ranked, count)
        if count == FULL:
            return FULL
        ranked.offsets[i + 1], ranked.styles[i] = count, workspace.row[last].style
    return count


@helper
def _write_best(tables: Tables, workspace: Workspace, last: int, ranked: Ranked, answer: int) -> None:
    size, words, cuts = best_path(tables, workspace, 0, last), ranked.answers.offsets[answer], 0
    for cut in range(size - 1, 0, -1):
        ranked.answers.starts[words], ranked.answers.ends[words] = word_at(workspace, cut)
        cuts = mix(cuts, workspace.path[size - cut] + 1)
        words += 1
    ranked.answers.offsets[answer + 1], ranked.cuts[answer] = words, cuts
    end = workspace.row[last]
    ranked.scores[answer] = best_at_end(tables.language, tables.weights[end.style], workspace.states, end.states)[1]


@helper
def _add_runners_up(
    tables: Tables, workspace: Workspace, tails: Tails, last: int, wish: Wish, ranked: Ranked, best: int
) -> int:
    """Add one text's other answers after its `best`, and return the count of all texts' answers."""
    made = waiting = _begin(tables, workspace, tails, last)
    count = best + 1
    while waiting and count < best + wish.answers:
        number = pop(tails.heap, waiting)
        waiting -= 1
        if not _take(tails, number, wish.answers):
            continue
        tail = tails.made[number]
        if tail.position:
            before, made = made, _step_back(tables, workspace, tails.made, number, wish.beam, made)
            if made == FULL:
                return FULL
            waiting = _queue(workspace.states, tails, before, made, waiting)
        elif tail.cuts != ranked.cuts[best]:
            _write(workspace.row, tails.made, number, ranked.answers, count)
            # The wider beam may find a better one, in one text of many thousands. It is then taken as a tie.
            ranked.scores[count], ranked.cuts[count] = min(tail.score, ranked.scores[best]), tail.cuts
            count += 1
    return count


@helper
def _begin(tables: Tables, workspace: Workspace, tails: Tails, last: int) -> int:
    """Forget the last text, and queue an empty tail from each state at the end of this one. Return how many."""
    row, states = workspace.row, workspace.states
    weights = tables.weights[row[last].style]
    for position in range(last + 1):
        state = row[position].states
        while state != NONE:
            tails.taken[state] = NONE
            state = states[state].next
    made, state = 0, row[last].states
    while state != NONE:
        _make(tails.made[made], state, last, NONE, ending(tables.language, weights, states[state]), 0)
        made, state = made + 1, states[state].next
    return _queue(states, tails, 0, made, 0)


@helper
def _step_back(tables: Tables, workspace: Workspace, made: Array, number: int, beam: float, size: int) -> int:
    """Make the tails that are one word longer than that one, after the `size` so far. Return the new size, or FULL."""
    row, end, own = workspace.row, made[number].position, workspace.states[made[number].state]
    # What the word scored by itself (its cut, its traits, its letters) follows from the step that was taken.
    back = workspace.states[own.back]
    by_itself = own.score - back.score - follow(tables.language, tables.weights[row[end].style], back, own.word)[0]
    size = _make_from(tables, workspace, made, number, own.start, by_itself, beam, size)
    if not own.is_spelled:
        return size
    # The search kept only the best start of an unknown word.
    for start in range(end - 1, max(end - LONGEST, 0) - 1, -1):
        if row[start].states != NONE and start != own.start and size != FULL:
            by_itself = row[start].price + spelled_score(row, start, end) + ban(row[start], end, workspace.matches)
            if by_itself > IMPOSSIBLE and row[start].best + by_itself >= own.score - beam:
                size = _make_from(tables, workspace, made, number, start, by_itself, beam, size)
    return size


@helper
def _make_from(
    tables: Tables, workspace: Workspace, made: Array, number: int, start: int, by_itself: float, beam: float, size: int
) -> int:
    """Make a tail from each state at `start` that leads to the state of tail `number`."""
    row, states, tail = workspace.row, workspace.states, made[number]
    own, state = states[tail.state], row[start].states
    cuts = tail.cuts if row[start].gap == INNER_APOSTROPHE else mix(tail.cuts, start + 1)
    while state != NONE:
        gain, bigram = follow(tables.language, tables.weights[row[start].style], states[state], own.word)
        best_step = own.score - states[state].score  # Any more would beat the path that the search found.
        if bigram == own.bigram and by_itself + gain >= best_step - beam:
            if size == len(made):
                return FULL
            _make(made[size], state, start, number, tail.score + min(by_itself + gain, best_step), cuts)
            size += 1
        state = states[state].next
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
    score: float = np.floor((states[tail.state].score + tail.score) * (1 / TIE))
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
