"""The kernels that rank spellings for one word or many."""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only
from ngramkit.language.lattice import IMPOSSIBLE, LOWEST
from ngramkit.native.jit import Packed, helper, kernel
from ngramkit.spelling.candidates import CANDIDATE, Lexicon, Ranking, Search, insert, prior_of, rank
from ngramkit.spelling.tables import FORBIDDEN
from ngramkit.strings import Strings
from ngramkit.tokens.vocabulary import UNKNOWN, WordTable, find_word, word_key

UNUSED, ITSELF = -1, -2  # In place of an entry.


def rank_all(words: Strings, lexicon: Lexicon, ranking: Ranking, top: int) -> Array:
    """A row of `top` candidates for each normalised word. Unused places have the entry UNUSED."""
    found = np.zeros(words.size * top, CANDIDATE)
    found["entry"], found["distance"], found["score"] = UNUSED, -1, IMPOSSIBLE
    search = Search.sized(lexicon, max(top, ranking.shortlist))
    _rank_all(read_only(words.data), words.offsets, lexicon, ranking, search, top, found)
    return found.reshape(words.size, top)


@kernel(microseconds=1700, per_item_of="text")
def _rank_all(
    text: Array, offsets: Array, lexicon: Lexicon, ranking: Ranking, search: Search, top: int, found: Array
) -> None:
    for i in range(len(offsets) - 1):
        for k in range(min(rank(lexicon, ranking, search, text, offsets[i], offsets[i + 1], top), top)):
            found[i * top + k] = search.ranked[k]


class Suggester(NamedTuple):
    """All that `suggest` reads."""

    lexicon: Lexicon
    ranking: Ranking
    words: WordTable
    unigrams: Array
    entry_of: Array


def suggest_all(words: Strings, suggester: Suggester, top: int) -> Array:
    """Like `rank_all`, but a word may come out as ITSELF, and each score is a probability."""
    found = np.zeros(words.size * top, CANDIDATE)
    found["entry"] = UNUSED
    search = Search.sized(suggester.lexicon, max(top, suggester.ranking.shortlist))
    _suggest_all(read_only(words.data), words.offsets, suggester, search, top, found)
    return found.reshape(words.size, top)


@kernel(microseconds=1700, per_item_of="text")
def _suggest_all(text: Array, offsets: Array, suggester: Suggester, search: Search, top: int, found: Array) -> None:
    for i in range(len(offsets) - 1):
        for k in range(_suggest(text, offsets[i], offsets[i + 1], suggester, search, top)):
            found[i * top + k] = search.ranked[k]


@kernel(microseconds=1700, per_item_of="request")
def suggest_one(request: Array, packed: Packed[tuple[Suggester, Search]]) -> int:
    """The request is a byte for how many are wanted, then the word. Return how many `search.ranked` holds."""
    suggester, search = packed.bundle
    return _suggest(request, 1, len(request), suggester, search, request[0])


@helper
def _suggest(text: Array, start: int, end: int, suggester: Suggester, search: Search, top: int) -> int:
    ranked, ranking = search.ranked, suggester.ranking
    count = rank(suggester.lexicon, ranking, search, text, start, end, top)
    if start < end and (not count or ranked[0].distance):  # Outside the lexicon, it may be a name.
        word = find_word(suggester.words, word_key(text, start, end), text, start, end)
        if not count or (word != UNKNOWN and suggester.entry_of[word] != FORBIDDEN):
            score = prior_of(ranking, max(suggester.unigrams[word].log_prob, LOWEST)) + ranking.stranger
            count = insert(ranked, count, len(ranked) - 1, score, 0.0, ITSELF, 0)
    total, best = 0.0, ranked[0].score
    for k in range(count):
        ranked[k].score = 10.0 ** (ranked[k].score - best)
        total += ranked[k].score
    for k in range(count):
        ranked[k].score /= total
    return min(count, top)
