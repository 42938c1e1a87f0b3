"""The best reading of each text: Viterbi over its tokens, each kept or replaced.

    score = the sum of log p(word | the words before) + for each change, log p(typed | intended) + its odds

A word outside the lexicon may become a candidate, or the words that the segmenter finds in it. One
inside may become a word that it is confused with. Two neighbours may join.
"""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.language.lattice import LOWEST, NONE, Language, begin, best_of, extend, find_bigram, follow
from ngramkit.language.scoring import Tokens
from ngramkit.native.jit import Array, helper, kernel, records
from ngramkit.smoothing.arrays import MISSING
from ngramkit.spelling.guards import BLANK, GUARDED, NAME, OPENING
from ngramkit.spelling.tables import CONFUSIONS, Dictionary
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN, WordTable, find_word, word_key

KEEP, SPLIT, JOIN = (-1, -2, -3)  # What a state does to its token. From zero up, it is the entry put in its place.
CHANGE = records(token=np.int32, action=np.int32, confidence=np.float64)
CANDIDATES = 6
BEAM = 6.0


class Odds(NamedTuple):
    """How ready the speller is to make each kind of change, in log10 units. Fitted on docs/benchmarks.md's sets."""

    channel: float = 1.22  # The weight of the error model,
    confusion: float = 0.8  # and its weight for a word that is in the lexicon.
    unknown: float = -1.0  # For keeping a word that was never counted, besides its letters' score.
    stranger: float = 0.0  # For keeping one that was counted, but is outside the lexicon.
    fix: float = -1.8  # For changing a word that is outside the lexicon,
    real_word: float = -1.15  # or inside it.
    split: float = -1.3  # For each space added,
    join: float = -4.5  # or removed.
    name: float = -2.8  # For changing a word with a capital inside a sentence,
    opening: float = -2.9  # or at its start.
    short: float = -2.0  # For each letter under four: one edit turns such a word into many others.
    typical: float = 1.2  # A slip that costs less than this, such as teh, overcomes those doubts and the next.
    erudite: float = -10.0  # For any change, times the text's share of rare words, which come in company.


# Where the lexicon comes from a corpus, many right words were never counted; and one that was, yet
# is outside the lexicon, has already been found to look like a typo. Set on 12 MB of Spanish.
COUNTED_ODDS = Odds(unknown=0.3, stranger=-1.0)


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


@kernel(patience=3000)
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
            after, state = state, states[state].back + 0
            if action == SPLIT:
                row = context.suspects.rows[first + at - 1]
                for _ in range(context.suspects.piece_offsets[row] + 1, context.suspects.piece_offsets[row + 1]):
                    after, state = state, states[state].back + 0
            at -= width
    return count


@helper
def _offer_all(context: Context, trellis: Trellis, token: int, at: int, wariness: float) -> None:
    """Make a state for each reading of the token, which starts at boundary `at`."""
    odds, suspects, entries = context.odds, context.suspects, context.dictionary.lexicon.entries
    word, row, style = context.tokens.ids[token] + 0, suspects.rows[token], context.styles[token]
    chain = trellis.chains[at] + 0
    _offer(context, trellis, chain, at + 1, word, _unigram(context, word), suspects.own[row] if row >= 0 else 0.0, KEEP)
    if style == GUARDED:
        return
    size = context.tokens.spans.ends[token] - context.tokens.spans.starts[token]
    reluctance = wariness + odds.name * (style == NAME) + odds.opening * (style == OPENING)
    if row >= 0:
        for k in range(row * CANDIDATES, (row + 1) * CANDIDATES):
            found = suspects.candidates[k]
            if found.entry >= 0:
                excuse = max(odds.typical + found.channel, 0.0) if style != NAME else 0.0
                doubt = min(reluctance + odds.short * max(4 - size, 0) + 2 * excuse, 0.0)
                local = doubt + odds.fix + odds.channel * found.channel
                _offer(
                    context,
                    trellis,
                    chain,
                    at + 1,
                    entries[found.entry].word + 0,
                    entries[found.entry].log_prob + 0.0,
                    local,
                    found.entry + 0,
                )
        first, stop = suspects.piece_offsets[row], suspects.piece_offsets[row + 1]
        for k in range(first, stop):
            piece, local = suspects.pieces[k] + 0, odds.split if k > first else reluctance + odds.fix
            chain = _offer(
                context,
                trellis,
                chain,
                at + 1 if k + 1 == stop else NONE,
                piece,
                _unigram(context, piece),
                local,
                SPLIT,
            )
    elif style != NAME:
        _offer_confusions(context, trellis, token, at, wariness + odds.real_word)
    joined = _joined(context, trellis.joined, token)
    if joined != UNKNOWN:
        is_sound = row < 0 and suspects.rows[token + 1] < 0 and size > 1
        local = reluctance + odds.join + odds.real_word * is_sound
        _offer(context, trellis, trellis.chains[at] + 0, at + 2, joined, _unigram(context, joined), local, JOIN)


@helper
def _offer_confusions(context: Context, trellis: Trellis, token: int, at: int, reluctance: float) -> None:
    """Offer the words that this one is mistaken for, if the model has seen them beside a neighbour."""
    dictionary, ids = context.dictionary, context.tokens.ids
    first = dictionary.entry_of[ids[token]] * CONFUSIONS
    before, after = trellis.states[best_of(trellis.states, trellis.chains[at])].word, ids[token + 1]
    for k in range(first, first + CONFUSIONS if 0 <= first < len(dictionary.confusions) else first):
        other = dictionary.confusions[k]
        if other.entry < 0:
            continue
        entry = dictionary.lexicon.entries[other.entry]
        if (
            max(find_bigram(context.language, before, entry.word), find_bigram(context.language, entry.word, after))
            != MISSING
        ):
            local = reluctance + context.odds.confusion * other.channel
            _offer(
                context,
                trellis,
                trellis.chains[at] + 0,
                at + 1,
                entry.word + 0,
                entry.log_prob + 0.0,
                local,
                other.entry + 0,
            )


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
    log_prob: float = max(context.language.model.unigrams[word].log_prob + 0.0, LOWEST)
    return log_prob


@helper
def _confidence(context: Context, states: Array, chain: int, chosen: int, after: int) -> float:
    """The chosen state's share among all that end where it does, given the word that comes next."""
    word = states[after].word + 0  # A text ends with a boundary, which is kept, so there is always one.
    own, total = _with_next(context, states[chosen], word), 0.0
    while chain != NONE:
        total += 10.0 ** min(_with_next(context, states[chain], word) - own, 30.0)
        chain = states[chain].next + 0
    return 1 / total


@helper
def _with_next(context: Context, state: Any, word: int) -> float:
    score: float = state.score + max(follow(context.language, state, word, _unigram(context, word))[0], LOWEST)
    return score
