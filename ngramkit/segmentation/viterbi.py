"""Viterbi over (position, last word), for the cuts that maximise

    the sum over words of: log p(word | the words before) + the price of the cut before it.

Any run of letters may be an unknown word. The letter model looks back three letters, so only the
best open one of each length up to three need be kept, and time is linear in the text.
"""

from typing import Any

from ngramkit.language.lattice import IMPOSSIBLE, NONE, Language, begin, extend
from ngramkit.native.jit import Array, helper
from ngramkit.segmentation.evidence import Weights
from ngramkit.segmentation.lexicon import FORBIDDEN
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN

BAN = -100.0  # Finite, so that a forbidden word still comes out where nothing else can.


@helper
def forward(
    language: Language,
    weights: Weights,
    row: Array,
    first: int,
    last: int,
    matches: Array,
    states: Array,
    has_bans: bool,
) -> bool:
    """Chain the states that end at each position from `row[end].states`. False if they do not fit.

    A state's promise is its score plus the future from its end. The leader is the most promising
    state that has yet to be extended, and the beam is measured from it.
    """
    beam = -IMPOSSIBLE if has_bans else weights.beam
    for made in range(2):  # The text may begin a sentence, or be a fragment of one.
        begin(language, states[made], BOUNDARY if made else UNKNOWN, 0.0)
        _arrive(states, made, first, row[first])
    made, leader, leader_at = 2, IMPOSSIBLE, 0
    one = two = more = IMPOSSIBLE  # The best open unknown words of one letter, two, and more;
    began = 0  # and where the last began.
    for i in range(first, last):
        here = row[i]
        if here.states != NONE:
            if i >= leader_at or here.best + here.future > leader:
                leader, leader_at = here.best + here.future, i
            floor, index = leader - beam, here.matches + 0
            while index != NONE:
                match = matches[index]
                index, ahead = match.next, here.price + match.log_prob + row[match.end].future
                if here.best + ahead < floor or ahead == IMPOSSIBLE or match.word == FORBIDDEN:
                    continue
                if made == len(states):
                    return False
                new = states[made]
                extend(language, states, here.states, floor - ahead, match.word, match.log_prob, new)
                new.score += here.price + (_ban(here, match.end, matches) if has_bans else 0.0)
                made, promise = made + 1, _arrive(states, made, i, row[match.end])
                if leader_at == i or promise > leader:
                    leader, leader_at = promise, match.end + 0

        three, more = two + here.spelled[2], more + here.spelled[3]
        began, more = i - 2 if three > more else began, max(three, more)
        one, two = here.best + here.price + here.spelled[0], one + here.spelled[1]
        score, start = more + here.stopped[3], began
        for length, closed in (2, two + here.stopped[2]), (1, one + here.stopped[1]):
            score, start = max(score, closed), i + 1 - length if closed > score else start
        if score + row[i + 1].future > leader - beam:
            if made == len(states):
                return False
            begin(language, states[made], UNKNOWN, score + (_ban(row[start], i + 1, matches) if has_bans else 0.0))
            states[made].back = row[start].via
            _arrive(states, made, start, row[i + 1])
            made += 1
    return True


@helper
def _arrive(states: Array, index: int, start: int, end: Any) -> float:
    """Chain a new state to the position where it ends, and return its promise."""
    state = states[index]
    state.label, state.next, end.states = start, end.states, index
    leaving: float = state.score + state.backoff
    if leaving > end.best:
        end.best, end.via = leaving, index
    promise: float = leaving + end.future
    return promise


@helper
def _ban(start: Any, end: int, matches: Array) -> float:
    index = start.matches + 0
    while index != NONE:
        if matches[index].word == FORBIDDEN and matches[index].end == end:
            return BAN
        index = matches[index].next
    return 0.0
