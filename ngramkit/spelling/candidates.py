"""The lexicon's words that a typed one may stand for, best first.

Every word within two edits is found. If none of those is plausible, so are the words that sound
alike. A rough score picks a few of them, and only those meet the error model.
"""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.lattice import IMPOSSIBLE
from ngramkit.native.bits import popcount, prefetch
from ngramkit.native.jit import helper
from ngramkit.spelling.deletes import MOST_REMNANTS, SET_BITS, SET_MASK, Deletes, find_buckets, letter_bit
from ngramkit.spelling.distance import edit_distance
from ngramkit.spelling.edits import EDGE_LETTER, LONGEST_WORD, Edits, Grid, channel, number_pieces
from ngramkit.spelling.sounds import sound_key, sound_out
from ngramkit.strings import decode

ENTRY = records(word=np.int32, log_prob=np.float32, start=np.int32, length=np.int32, outline=np.int32, sound=np.int32)
# Its evidence is what the typed word says for it: its likeness, and once it is ranked, the error model too.
CANDIDATE = records(score=np.float64, evidence=np.float64, entry=np.int32, distance=np.int32)
NEAR, FAR = 2, 5  # Edits.
COMMON = -4.0
OPENING = 6
RIGHT = -1.0  # The score of a word that is in the lexicon as typed: above any other.


class Lexicon(NamedTuple):
    """The words that count as rightly spelled, commonest first."""

    entries: Array
    letters: Array  # Each entry's, between EDGEs.
    numbers: Array  # Of each code point, as a letter.
    sounds: Array  # Of each letter.
    near: Deletes  # By spelling.
    far: Deletes  # By sound.
    edits: Edits


class Ranking(NamedTuple):
    """How candidates are scored, in log10 units. Fitted together on the sets in docs/benchmarks.md."""

    prior: float = 1.1  # The weight of a word's log probability,
    common: float = 0.3  # less this much of it above COMMON: people can spell the commonest words.
    slip: float = 0.87  # The weight of the error model.
    same_sounds: float = 0.73  # People often keep the sounds,
    same_letters: float = 0.35  # or the set of letters.
    other_sound: float = -1.44  # They seldom miss the first sound,
    early: float = -0.12  # or go wrong early (for each of the first OPENING letters from the slip on),
    stray: float = -0.62  # or type a letter that the word lacks.
    stranger: float = -2.2  # For a typed word that was counted but is not in the lexicon being right.
    rough_edit: float = -1.6  # What an edit is guessed to cost before the error model is asked.
    cheapest_edit: float = -0.8  # A candidate is skipped if it would lose even at this price.
    plausible: float = -8.5  # With nothing near that scores this, the search goes further.
    shortlist: int = 12


class Typed(NamedTuple):
    """The word in hand."""

    size: int
    outline: int
    sound: int
    wanted: int


class Search(NamedTuple):
    """Scratch space."""

    grid: Grid
    sounds: Array
    places: Array  # For each letter, the bits of its places in the typed word.
    buckets: Array
    met: Array  # For each entry, whether this search has met it;
    meetings: Array  # and those entries.
    shortlist: Array
    ranked: Array

    @classmethod
    def sized(cls, lexicon: Lexicon, most: int) -> "Search":
        entries = len(lexicon.entries) + 1
        return cls(
            Grid.empty(),
            np.zeros(LONGEST_WORD + 1, np.uint16),
            np.zeros(len(lexicon.sounds), np.int64),
            np.zeros(MOST_REMNANTS, np.int32),
            np.zeros(entries, np.uint8),
            np.empty(3 * entries, np.int32),
            np.zeros(most + 1, CANDIDATE),
            np.zeros(3 * most + 1, CANDIDATE),
        )


@helper
def rank(lexicon: Lexicon, ranking: Ranking, search: Search, text: Array, start: int, end: int, wanted: int) -> int:
    """Fill `search.ranked` for the normalised word `text[start:end]`, and return how many it holds.

    Past the `wanted` best, it holds only those that came close.
    """
    size = _read(lexicon, search, text, start, end)
    if not size:
        return 0
    typed = search.grid.typed
    number_pieces(lexicon.edits, typed, 0, 0, size + 2, search.grid.typed_pieces)
    outline = size << SET_BITS
    for k in range(size):
        search.places[typed[k + 1]] |= 1 << k
        outline |= letter_bit(typed[k + 1])
    sounds = sound_out(lexicon.sounds, typed, 1, size, search.sounds)
    word = Typed(size, outline, sound_key(search.sounds, sounds), wanted)
    buckets = find_buckets(lexicon.near, typed, 1, size, search.buckets)
    # Three rings, each of words at least that many edits away. What one finds lets the next skip most of its own.
    count = met = 0
    for ring in range(1, NEAR + 2):
        index, singles, reach = lexicon.near, min(size, lexicon.near.prefix) + 1, NEAR
        first, stop = (0, singles) if ring == 1 else (singles, buckets)
        if ring > NEAR:
            if size <= 3 or (count and search.ranked[0].score >= ranking.plausible):
                break
            index, reach = lexicon.far, min(FAR, size // 2 + 1)
            first, stop = 0, find_buckets(index, search.sounds, 0, sounds, search.buckets)
        before, met = met, _meet(index, search, first, stop, outline, max(ring, NEAR), met)
        floor = _to_beat(search, word, count) - ranking.cheapest_edit * ring
        listed = _shortlist(lexicon, ranking, search, word, before, met, reach, floor)
        count = _score(lexicon, ranking, search, word, listed, count)
    for k in range(met):
        search.met[search.meetings[k]] = 0
    for k in range(size):
        search.places[typed[k + 1]] = 0
    return count


@helper
def _read(lexicon: Lexicon, search: Search, text: Array, at: int, end: int) -> int:
    """Put the word's letters in the grid. Return how many, or zero if it is too long or too foreign."""
    size = foreign = 0
    while at < end:
        if size == LONGEST_WORD:
            return 0
        point, width = decode(text, at)
        size, at = size + 1, at + width
        search.grid.typed[size] = lexicon.numbers[point]
        foreign += search.grid.typed[size] == 0
    search.grid.typed[0] = search.grid.typed[size + 1] = EDGE_LETTER
    return size if 2 * foreign < size else 0


@helper
def _meet(index: Deletes, search: Search, first: int, stop: int, outline: int, slack: int, met: int) -> int:
    """Add to the meetings each entry of those buckets whose length and letters are within `slack`."""
    for k in range(first, stop):
        for at in range(index.buckets[search.buckets[k]], index.buckets[search.buckets[k] + 1]):
            entry, other = index.postings[at].entry, index.postings[at].outline
            lacks, adds = popcount(outline & ~other & SET_MASK), popcount(other & ~outline & SET_MASK)
            fits = max(lacks, adds, abs((other >> SET_BITS) - (outline >> SET_BITS))) <= slack
            search.meetings[met] = entry
            met += fits > search.met[entry]
            search.met[entry] |= fits
    return met


@helper
def _shortlist(
    lexicon: Lexicon, ranking: Ranking, search: Search, word: Typed, first: int, stop: int, reach: int, floor: float
) -> int:
    """List the best of those meetings by rough score, and return how many. One below `floor` cannot win."""
    listed, room = 0, max(ranking.shortlist, word.wanted)
    for k in range(first, stop):
        prefetch(lexicon.entries, search.meetings[k])
    for k in range(first, stop):
        prefetch(lexicon.letters, lexicon.entries[search.meetings[k]].start)
    for k in range(first, stop):
        entry = lexicon.entries[search.meetings[k]]
        likeness = ranking.same_sounds * (entry.sound == word.sound)
        likeness += ranking.same_letters * ((entry.outline ^ word.outline) & SET_MASK == 0)
        likeness += ranking.stray * popcount(word.outline & ~entry.outline & SET_MASK)
        if prior_of(ranking, entry.log_prob) + likeness <= floor:
            continue
        distance = edit_distance(search.places, word.size, lexicon.letters, entry.start + 1, entry.length)
        if distance > reach:
            search.met[search.meetings[k]] = 0  # The far search may yet want it.
            continue
        likeness += _opening(lexicon, ranking, search, word, entry.start)
        rough = prior_of(ranking, entry.log_prob) + likeness + ranking.rough_edit * distance if distance else 0.0
        listed = insert(search.shortlist, listed, room, rough, likeness, search.meetings[k], distance)
    return listed


@helper
def _opening(lexicon: Lexicon, ranking: Ranking, search: Search, word: Typed, start: int) -> float:
    """What it counts against the entry at `start` that it begins otherwise than the typed word."""
    shared, most = 0, min(word.size, OPENING)
    while shared < most and lexicon.letters[start + 1 + shared] == search.grid.typed[1 + shared]:
        shared += 1
    other_sound: bool = lexicon.sounds[lexicon.letters[start + 1]] != search.sounds[0]
    return ranking.early * (most - shared) + ranking.other_sound * other_sound


@helper
def _score(lexicon: Lexicon, ranking: Ranking, search: Search, word: Typed, listed: int, count: int) -> int:
    """Move the shortlist into the ranking, with true scores."""
    for k in range(listed):
        found = search.shortlist[k]
        entry = lexicon.entries[found.entry]
        prior, evidence = prior_of(ranking, entry.log_prob), 0.0
        if found.distance:
            if prior + found.evidence + ranking.cheapest_edit * found.distance <= _to_beat(search, word, count):
                continue
            typing = channel(lexicon.edits, search.grid, word.size + 2, lexicon.letters, entry.start, entry.length + 2)
            evidence = found.evidence + ranking.slip * typing
        score = prior + min(evidence, 0.0) if found.distance else RIGHT
        count = insert(search.ranked, count, len(search.ranked) - 1, score, evidence, found.entry, found.distance)
    return count


@helper
def _to_beat(search: Search, word: Typed, count: int) -> float:
    score: float = search.ranked[word.wanted - 1].score if count >= word.wanted else IMPOSSIBLE
    return score


@helper
def prior_of(ranking: Ranking, log_prob: float) -> float:
    return ranking.prior * log_prob - ranking.common * max(log_prob - COMMON, 0.0)


@helper
def insert(ranked: Array, count: int, room: int, score: float, evidence: float, entry: int, distance: int) -> int:
    """Add a candidate to the `count` that are ranked, and return the new count."""
    at = count
    while at and ranked[at - 1].score < score:
        ranked[at] = ranked[at - 1]
        at -= 1
    ranked[at].score, ranked[at].evidence, ranked[at].entry, ranked[at].distance = score, evidence, entry, distance
    return min(count + 1, room)
