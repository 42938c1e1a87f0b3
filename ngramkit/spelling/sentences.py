"""The best reading of each text: Viterbi over its tokens, each kept or replaced.

    score = the sum of log p(word | the words before) + for each change, log p(typed | intended) + its odds

A word outside the lexicon may become a candidate, or the words that the segmenter finds in it. One
inside may become a word that it is confused with. Two neighbours may join.
"""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.lattice import LOWEST, NONE, STATE, Language, begin, best_of, extend, find_bigram, follow
from ngramkit.language.scoring import Tokens
from ngramkit.native.jit import helper, kernel
from ngramkit.smoothing.arrays import MISSING
from ngramkit.spelling.edits import LONGEST_WORD
from ngramkit.spelling.guards import BLANK, GUARDED, NAME, OPENING
from ngramkit.spelling.odds import FUNCTION_WORD, USUAL, Odds
from ngramkit.spelling.tables import CONFUSIONS, Dictionary
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN, WordTable, find_word, word_key

KEEP, SPLIT, JOIN = -1, -2, -3  # What a state does to its token. From zero up, it is the entry put in its place.
CHANGE = records(token=np.int32, action=np.int32, confidence=np.float64)
CANDIDATES = 6
BEAM = 6.0


class Suspects(NamedTuple):
    """The tokens that are not in the lexicon. `rows` gives each token's place in the rest, or -1."""

    rows: Array
    own: Array  # What keeping it scores, beyond the language model.
    candidates: Array  # CANDIDATES for each.
    piece_offsets: Array
    pieces: Array  # The ids of the words that it splits into.


class Context(NamedTuple):
    """All that the search reads."""

    language: Language
    dictionary: Dictionary
    words: WordTable
    odds: Odds
    tokens: Tokens
    styles: Array
    suspects: Suspects
    wariness: Array  # For each text, what any change costs it.


class Trellis(NamedTuple):
    """Scratch space."""

    states: Array
    chains: Array  # For each token boundary, the first state that ends there.
    joined: Array
    used: Array  # One number: how many states there are.

    @classmethod
    def sized(cls, tokens: int, suspects: Suspects) -> "Trellis":
        """Room for a text of that many tokens."""
        states = np.empty(tokens * (2 + max(CANDIDATES, CONFUSIONS)) + len(suspects.pieces) + 1, STATE)
        return cls(states, np.empty(tokens + 3, np.int32), np.zeros(4 * LONGEST_WORD, np.uint8), np.zeros(1, np.int64))


@kernel(microseconds=30, per_item_of="ids")
def find_changes(ids: Array, context: Context, trellis: Trellis, changes: Array) -> int:
    """Fill `changes`, each text's from last to first, and return how many there are."""
    states, chains, count = trellis.states, trellis.chains, 0
    for text in range(len(context.tokens.offsets) - 1):
        first, stop = context.tokens.offsets[text], context.tokens.offsets[text + 1]
        begin(context.language, states[0], BOUNDARY, 0.0)
        trellis.used[0], chains[0], chains[1] = 1, 0, NONE
        for token in range(first, stop):
            chains[token - first + 2] = NONE
            _offer_all(context, trellis, token, token - first, context.wariness[text])
        state, after, at = best_of(states, chains[stop - first]), NONE, stop - first
        while at:
            action = states[state].label
            width = 2 if action == JOIN else 1
            if action != KEEP:
                changes[count].token, changes[count].action = first + at - width, action
                changes[count].confidence = _confidence(context, states, chains[at], state, after)
                count += 1
            after, state = state, states[state].back
            if action == SPLIT:
                row = context.suspects.rows[first + at - 1]
                for _ in range(context.suspects.piece_offsets[row] + 1, context.suspects.piece_offsets[row + 1]):
                    after, state = state, states[state].back
            at -= width
    return count


@helper
def _offer_all(context: Context, trellis: Trellis, token: int, at: int, wariness: float) -> None:
    """Make a state for each reading of the token, which starts at boundary `at`."""
    odds, suspects = context.odds, context.suspects
    word, row, style = context.tokens.ids[token], suspects.rows[token], context.styles[token]
    _offer_word(context, trellis, trellis.chains[at], at + 1, word, suspects.own[row] if row >= 0 else 0.0, KEEP)
    if style == GUARDED:
        return
    size = context.tokens.spans.ends[token] - context.tokens.spans.starts[token]
    reluctance = wariness + odds.name * (style == NAME) + odds.opening * (style == OPENING)
    if row >= 0:
        _offer_candidates(context, trellis, row, at, reluctance + odds.short * max(4 - size, 0), style == NAME)
        _offer_split(context, trellis, row, at, reluctance)
    elif style != NAME:
        _offer_confusions(context, trellis, token, at, wariness)
    joined = _joined(context, trellis.joined, token)
    if joined != UNKNOWN:
        is_sound = row < 0 and suspects.rows[token + 1] < 0 and size > 1
        local = reluctance + odds.join + odds.sound_join * is_sound
        _offer_word(context, trellis, trellis.chains[at], at + 2, joined, local, JOIN)


@helper
def _offer_candidates(context: Context, trellis: Trellis, row: int, at: int, doubt: float, is_name: bool) -> None:
    odds, entries = context.odds, context.dictionary.lexicon.entries
    for k in range(row * CANDIDATES, (row + 1) * CANDIDATES):
        found = context.suspects.candidates[k]
        if found.entry >= 0:
            excuse = 0.0 if is_name else 2 * max(odds.typical + found.evidence, 0.0)
            local = min(doubt + excuse, 0.0) + odds.fix + odds.evidence * found.evidence
            local += odds.familiar * (entries[found.entry].log_prob - USUAL)
            _offer_entry(context, trellis, at, found.entry, local)


@helper
def _offer_split(context: Context, trellis: Trellis, row: int, at: int, reluctance: float) -> None:
    """Offer the words that the segmenter found, one state after another."""
    odds, pieces = context.odds, context.suspects.pieces
    first, stop = context.suspects.piece_offsets[row], context.suspects.piece_offsets[row + 1]
    chain, commonest = trellis.chains[at], LOWEST
    for k in range(first, stop):
        commonest = max(commonest, _unigram(context, pieces[k]))
    local = reluctance + odds.fix + odds.compound * (commonest < FUNCTION_WORD)
    for k in range(first, stop):
        chain = _offer_word(context, trellis, chain, at + 1 if k + 1 == stop else NONE, pieces[k], local, SPLIT)
        local = odds.split


@helper
def _offer_confusions(context: Context, trellis: Trellis, token: int, at: int, wariness: float) -> None:
    """Offer the words that this one is mistaken for, if the model has seen them beside a neighbour."""
    dictionary, odds, ids = context.dictionary, context.odds, context.tokens.ids
    first = dictionary.entry_of[ids[token]] * CONFUSIONS
    before, after = trellis.states[best_of(trellis.states, trellis.chains[at])].word, ids[token + 1]
    for k in range(first, first + CONFUSIONS if 0 <= first < len(dictionary.confusions) else first):
        other = dictionary.confusions[k]
        if other.entry < 0:
            continue
        entry = dictionary.lexicon.entries[other.entry]
        sides = _seen_beside(context.language, before, entry.word, after)
        if sides:
            local = wariness + odds.real_word + odds.confusion * other.evidence + odds.one_sided * (2 - sides)
            local += odds.commoner * (entry.log_prob - _unigram(context, ids[token]))
            _offer_entry(context, trellis, at, other.entry, local)


@helper
def _seen_beside(language: Language, before: int, word: int, after: int) -> int:
    """With how many of its two neighbours the word makes a listed bigram."""
    return (find_bigram(language, before, word) != MISSING) + (find_bigram(language, word, after) != MISSING)


@helper
def _joined(context: Context, spare: Array, token: int) -> int:
    """The lexicon's word that this token and the next make without the one space between them, or UNKNOWN."""
    lines, (starts, ends) = context.tokens.lines, context.tokens.spans
    size = ends[token + 1] - starts[token] - 1
    if context.styles[token + 1] in (GUARDED, NAME) or starts[token + 1] != ends[token] + 1:
        return UNKNOWN
    if lines[ends[token]] != BLANK or size + 8 > len(spare):
        return UNKNOWN
    for k in range(size):
        spare[k] = lines[starts[token] + k + (starts[token] + k >= ends[token])]
    word = find_word(context.words, word_key(spare, 0, size), spare, 0, size)
    return word if context.dictionary.entry_of[word] >= 0 else UNKNOWN


@helper
def _offer_entry(context: Context, trellis: Trellis, at: int, number: int, local: float) -> None:
    entry = context.dictionary.lexicon.entries[number]
    _offer(context, trellis, trellis.chains[at], at + 1, entry.word, entry.log_prob, local, number)


@helper
def _offer_word(context: Context, trellis: Trellis, chain: int, end: int, word: int, local: float, action: int) -> int:
    return _offer(context, trellis, chain, end, word, _unigram(context, word), local, action)


@helper
def _offer(
    context: Context, trellis: Trellis, chain: int, end: int, word: int, log_prob: float, local: float, action: int
) -> int:
    """Make a state, chain it to the boundary `end` unless that is NONE, and return it."""
    states = trellis.states
    index: int = trellis.used[0]
    trellis.used[0] += 1
    new = states[index]
    extend(context.language, states, chain, states[best_of(states, chain)].score - BEAM, word, log_prob, new)
    new.score, new.label = new.score + local, action
    if end != NONE:
        new.next, trellis.chains[end] = trellis.chains[end], index
    return index


@helper
def _unigram(context: Context, word: int) -> float:
    log_prob: float = max(context.language.model.unigrams[word].log_prob, LOWEST)
    return log_prob


@helper
def _confidence(context: Context, states: Array, chain: int, chosen: int, after: int) -> float:
    """The chosen state's share among all that end where it does, given the word that comes next."""
    word = states[after].word  # A text ends with a boundary, which is kept, so there is always one.
    own, total = _with_next(context, states[chosen], word), 0.0
    while chain != NONE:
        total += 10.0 ** min(_with_next(context, states[chain], word) - own, 30.0)
        chain = states[chain].next
    return 1 / total


@helper
def _with_next(context: Context, state: Any, word: int) -> float:
    score: float = state.score + max(follow(context.language, state, word, _unigram(context, word))[0], LOWEST)
    return score
