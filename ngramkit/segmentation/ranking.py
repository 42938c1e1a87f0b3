"""The runners-up: A* backwards through the states that a search left, whose scores make an exact heuristic."""

import heapq
from collections.abc import Iterator
from itertools import count, pairwise
from typing import Any

from ngramkit.language.lattice import NONE, follow
from ngramkit.segmentation.evidence import INNER_APOSTROPHE
from ngramkit.segmentation.search import Scratch, Tables

PATHS_PER_ANSWER = 20  # Twins and unknown words reach the same cuts many times over.


def best_cuts(tables: Tables, scratch: Scratch, wanted: int) -> Iterator[tuple[float, list[tuple[int, int]]]]:
    """Up to `wanted` distinct segmentations as (score, byte ranges), best first. It takes interpretable bundles."""
    row, states, end = scratch.row, scratch.states, scratch.path[0]
    order = count(0, -1)  # Among equals, the newest: a path is finished before another is begun.
    # Each entry: its estimate, negated; a tie-break; a state; the score from there on; the cuts as a linked list.
    heap: list[tuple[float, int, int, float, Any]] = []

    def push(state: int, rest: float, cuts: Any) -> None:
        heapq.heappush(heap, (round(-states[state].score - rest, 4), next(order), state, rest, cuts))

    for state in _chain(states, row[end].states):
        push(state, 0.0, (end, None))
    seen: set[tuple[int, ...]] = set()
    tries = wanted * PATHS_PER_ANSWER
    while heap and tries and len(seen) < wanted:
        _, _, state, rest, cuts = heapq.heappop(heap)
        last = states[state]
        if cuts[0] == 0:
            tries -= 1
            shown = tuple(cut for cut in _unlinked(cuts) if row[cut].gap != INNER_APOSTROPHE)
            if shown not in seen:
                seen.add(shown)
                yield last.score + rest, [(row[a].start, row[b - 1].end) for a, b in pairwise(shown)]
            continue
        # What the step scored beyond the language model (its cut, its letters) follows from the one taken.
        log_prob = _prior(scratch, last.label, cuts[0], last.word)
        taken = follow(tables.language, states[last.back], last.word, log_prob)[0]
        local = last.score - states[last.back].score - taken
        for previous in _chain(states, row[last.label].states):
            step = follow(tables.language, states[previous], last.word, log_prob)[0]
            push(previous, rest + min(step + local, last.score - states[previous].score), (last.label, cuts))


def _prior(scratch: Scratch, start: int, end: int, word: int) -> float:
    found = (scratch.matches[k] for k in _chain(scratch.matches, scratch.row[start].matches))
    return next((match.log_prob for match in found if (match.end, match.word) == (end, word)), 0.0)


def _chain(states: Any, state: int) -> Iterator[int]:
    while state != NONE:
        yield state
        state = states[state].next


def _unlinked(cuts: Any) -> Iterator[int]:
    while cuts:
        cut, cuts = cuts
        yield cut
