"""Viterbi over (position, history), for the cuts that maximise

    the sum over words of: the word's own score + what the words before add to it + the price of the cut before it.

Any run of letters may be an unknown word. The letter model looks back three letters, so only the
best open one of each length up to three need be kept, and time is linear in the text.

`tests/plain_segmenter.py` computes the same in a few lines, and is the place to start.
"""

from typing import Any, NamedTuple

from ngramkit.arrays import Array
from ngramkit.language.bigrams import IMPOSSIBLE, Language
from ngramkit.native.jit import helper
from ngramkit.segmentation.states import NONE, begin, ending, extend
from ngramkit.segmentation.word_lists import FORBIDDEN
from ngramkit.smoothing.arrays import MISSING
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN

BAN = -100.0  # Finite, so that a forbidden word still comes out where nothing else can.
OPENINGS = 2


class _OpenWords(NamedTuple):
    """The best scores of paths whose last word is unknown and may yet go on, by that word's length."""

    one_letter: float
    two_letters: float
    longer: float
    longer_start: int


@helper
def forward(
    language: Language,
    weights: Any,
    row: Array,
    first: int,
    last: int,
    matches: Array,
    states: Array,
    has_bans: bool,
    beam: float,
) -> bool:
    """Chain the states that end at each position from `row[end].states`. False if they do not fit.

    A state's promise is its score plus the future from its end. The leader is the most promising
    state that has yet to be extended, and the beam is measured from it.
    """
    beam = -IMPOSSIBLE if has_bans else beam
    for made in range(OPENINGS):  # The text may be a fragment of a sentence, or begin one.
        begin(language, weights, states[made], BOUNDARY if made else UNKNOWN, MISSING)
        states[made].score = 0.0
        _arrive(states, made, first, row[first])
    made, leader, leader_at = OPENINGS, IMPOSSIBLE, 0
    unknown = _OpenWords(IMPOSSIBLE, IMPOSSIBLE, IMPOSSIBLE, 0)
    for i in range(first, last):
        here = row[i]
        if here.states != NONE:
            if i >= leader_at or here.best + here.future > leader:
                leader, leader_at = here.best + here.future, i
            floor, index = leader - beam, here.matches
            while index != NONE:
                match = matches[index]
                index = match.next
                ahead = here.price + match.score + row[match.end].future
                if here.best + ahead < floor or ahead == IMPOSSIBLE or match.word == FORBIDDEN:
                    continue
                before, made = made, extend(language, weights, states, here.states, floor - ahead, match.word, made)
                if made > len(states):
                    return False
                own = here.price + match.score + (ban(here, match.end, matches) if has_bans else 0.0)
                for new in range(before, made):
                    states[new].score += own
                    promise = _arrive(states, new, i, row[match.end])
                    if leader_at == i or promise > leader:
                        leader, leader_at = promise, match.end

        unknown = _lengthened(unknown, here, i)
        score, start = _best_ended(unknown, here, i)
        if score + row[i + 1].future > leader - beam:
            if made == len(states):
                return False
            begin(language, weights, states[made], UNKNOWN, MISSING)
            states[made].score = score + (ban(row[start], i + 1, matches) if has_bans else 0.0)
            states[made].back, states[made].is_spelled = row[start].via, True
            _arrive(states, made, start, row[i + 1])
            made += 1
    return True


@helper
def best_at_end(language: Language, weights: Any, states: Array, chain: int) -> tuple[int, float]:
    """The state that best ends the text, and the score of the whole."""
    best, best_score = chain, IMPOSSIBLE
    while chain != NONE:
        score = states[chain].score + ending(language, weights, states[chain])
        if score > best_score:
            best, best_score = chain, score
        chain = states[chain].next
    return best, best_score


@helper
def _lengthened(words: _OpenWords, here: Any, i: int) -> _OpenWords:
    """The open words, after the letter at position `i`."""
    one_letter = here.best + here.price + here.spelled[0]
    two_letters = words.one_letter + here.spelled[1]
    three_letters = words.two_letters + here.spelled[2]
    longer, longer_start = words.longer + here.spelled[3], words.longer_start
    if three_letters > longer:
        longer, longer_start = three_letters, i - 2
    return _OpenWords(one_letter, two_letters, longer, longer_start)


@helper
def _best_ended(words: _OpenWords, here: Any, i: int) -> tuple[float, int]:
    """The score and the start of the best open word, if it ends with the letter at position `i`."""
    score, start = words.longer + here.stopped[3], words.longer_start
    two_letters, one_letter = words.two_letters + here.stopped[2], words.one_letter + here.stopped[1]
    if two_letters > score:
        score, start = two_letters, i - 1
    if one_letter > score:
        score, start = one_letter, i
    return score, start


@helper
def _arrive(states: Array, index: int, start: int, end: Any) -> float:
    """Chain a new state to the position where it ends, and return its promise."""
    state = states[index]
    state.start, state.next, end.states = start, end.states, index
    leaving: float = state.score + state.backoff
    if leaving > end.best:
        end.best, end.via = leaving, index
    promise: float = leaving + end.future
    return promise


@helper
def ban(start: Any, end: int, matches: Array) -> float:
    index = start.matches
    while index != NONE:
        if matches[index].word == FORBIDDEN and matches[index].end == end:
            return BAN
        index = matches[index].next
    return 0.0
