"""The entries that a typed word may stand for.

The words within one edit are met first, then those that sound the same, then those of the lexicon within two edits,
and if none of them is plausible, those that sound alike. A rough guess at log p(word) + log p(typed | word) keeps a
few, and only those meet the error model. Its constants decide what is considered, and never what is chosen.
"""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import IMPOSSIBLE
from ngramkit.native.bits import popcount, prefetch
from ngramkit.native.jit import helper
from ngramkit.spelling.deletes import MOST_REMNANTS, SET_BITS, SET_MASK, Deletes, find_buckets, letter_bit
from ngramkit.spelling.distance import edit_distance
from ngramkit.spelling.edits import EDGE_LETTER, LONGEST_WORD, Grid, channel, number_pieces
from ngramkit.spelling.sounds import sound_key, sound_out
from ngramkit.spelling.tables import Entries
from ngramkit.strings import decode

NEARBY = records(rough=np.float64, entry=np.int32, distance=np.int32)
NEAR, FAR = 2, 5  # Edits.
# The rough guess, in log10 units.
PER_EDIT, PER_FAR_EDIT, SAME_SOUND, OTHER_FIRST_SOUND, PER_STRAY_LETTER = -1.8, -1.0, 1.0, -0.8, -0.5
COMMON, TOO_COMMON = -4.0, 0.5  # This much of a log probability above that is left out, or short words would crowd in.
PLAUSIBLE = -8.0


class Breadth(NamedTuple):
    """A search keeps at most so many entries, and none whose rough score is more than `beam` below the best."""

    most: int
    beam: float
    reach: int  # In edits. Past NEAR, words are found by their sound.
    enough: float = 0.0  # Once an entry has this rough score, neither rare words nor second edits are sought.


class _Round(NamedTuple):
    deletes: Deletes
    is_by_sound: bool
    deleted: int  # Letters, from the typed word.
    fewest_edits: int  # Of an entry that no earlier round has met.
    most_edits: int
    enough: float  # It is skipped if an entry with this rough score has been found.


class Typed(NamedTuple):
    """The word in hand, whose letters are in the grid. A size of zero is for one that is too long or too foreign."""

    size: int
    outline: int
    sound: int
    sounds: int  # How many.
    dropped: int  # The letters by which it was drawn out.
    foreign: int  # Those that no word of the lexicon has.
    accents: int  # Those that have any.


class Search(NamedTuple):
    """What a search writes."""

    grid: Grid
    sounds: Array
    places: Array  # For each letter, the bits of its places in the typed word.
    buckets: Array
    met: Array  # For each entry, whether this search has met it;
    meetings: Array  # and those entries.
    hopefuls: Array  # Those of one round that may be good enough.
    found: Array  # Best first.

    @classmethod
    def sized(cls, entries: Entries, most: int) -> "Search":
        size = len(entries.rows) + 1
        return cls(
            grid=Grid.empty(),
            sounds=np.zeros(LONGEST_WORD + 1, np.uint16),
            places=np.zeros(len(entries.sounds), np.int64),
            buckets=np.zeros(MOST_REMNANTS, np.int32),
            met=np.zeros(size, np.uint8),
            meetings=np.empty(5 * size, np.int32),  # Each of five rounds may meet an entry again.
            hopefuls=np.empty(size, NEARBY),
            found=np.zeros(most + 1, NEARBY),
        )


@helper
def read_word(entries: Entries, search: Search, text: Array, at: int, end: int) -> Typed:
    """Take the normalised word `text[at:end]` in hand. A letter that is drawn out, as in sooo, is read twice."""
    letters = search.grid.typed
    size = foreign = accents = dropped = run = previous = outline = 0
    while at < end and size < LONGEST_WORD:
        point, width = decode(text, at)
        at += width
        run = run + 1 if point == previous else 1
        previous = point
        if run > 2:
            dropped += 1
            continue
        size += 1
        letters[size] = entries.numbers[point]
        foreign += letters[size] == 0
        accents += entries.unaccented[letters[size]] != letters[size]
        outline |= letter_bit(letters[size])
    if at < end or 2 * foreign > size:
        return Typed(0, 0, 0, 0, 0, 0, 0)
    letters[0] = letters[size + 1] = EDGE_LETTER
    sounds = sound_out(entries.sounds, letters, 1, size, search.sounds)
    return Typed(size, size << SET_BITS | outline, sound_key(search.sounds, sounds), sounds, dropped, foreign, accents)


@helper
def find_nearby(entries: Entries, search: Search, typed: Typed, own: int, breadth: Breadth) -> int:
    """Fill `search.found` with entries other than the typed word's `own`, and return how many."""
    letters = search.grid.typed
    _mark_places(search, typed)
    count = met = 0
    farthest = min(FAR, typed.size // 2 + 1)
    # What each round finds lets the next skip most of its own.
    for round in (
        _Round(entries.near, False, deleted=1, fewest_edits=1, most_edits=min(NEAR, breadth.reach), enough=0.0),
        _Round(entries.rare, False, deleted=1, fewest_edits=1, most_edits=1, enough=breadth.enough),
        _Round(entries.far, True, deleted=0, fewest_edits=2, most_edits=min(NEAR + 1, breadth.reach), enough=0.0),
        _Round(entries.near, False, deleted=2, fewest_edits=2, most_edits=NEAR, enough=breadth.enough),
        _Round(entries.far, True, deleted=1, fewest_edits=NEAR + 1, most_edits=farthest, enough=PLAUSIBLE),
    ):
        is_settled = count > 0 and search.found[0].rough >= round.enough
        if is_settled or round.fewest_edits > min(round.most_edits, breadth.reach):
            continue
        if round.is_by_sound:
            buckets = find_buckets(round.deletes, search.sounds, 0, typed.sounds, round.deleted, search.buckets)
        else:
            buckets = find_buckets(round.deletes, letters, 1, typed.size, round.deleted, search.buckets)
        before = met
        met = _meet(round.deletes, search, buckets, typed.outline, min(round.most_edits, NEAR + 1), met)
        count = _shortlist(entries, search, typed, own, round, before, met, breadth, count)
    for k in range(met):
        search.met[search.meetings[k]] = 0
    _clear_places(search, typed)
    while count and search.found[count - 1].rough <= search.found[0].rough - breadth.beam:
        count -= 1
    number_pieces(entries.edits, letters, 0, 0, typed.size + 2, search.grid.typed_pieces)
    return count


@helper
def without_longer_forms(entries: Entries, search: Search, typed: Typed, count: int) -> int:
    """Drop the entries found that begin with the whole word in hand: `colours` is no fix for a forbidden `colour`."""
    kept = 0
    for k in range(count):
        row, same = entries.rows[search.found[k].entry], 0
        while (
            same < min(typed.size, row.length) and entries.letters[row.start + 1 + same] == search.grid.typed[1 + same]
        ):
            same += 1
        search.found[kept] = search.found[k]
        kept += same < typed.size
    return kept


@helper
def with_first(entries: Entries, search: Search, typed: Typed, entry: int, count: int, most: int) -> int:
    """Put the entry at the head of those found, however far it is. Return the new count."""
    found, at = search.found, 0
    while at < count and found[at].entry != entry:
        at += 1
    rough, is_new = found[0].rough if count else PLAUSIBLE, at == count
    for k in range(at, 0, -1):
        found[k] = found[k - 1]
    row = entries.rows[entry]
    _mark_places(search, typed)
    distance = edit_distance(search.places, typed.size, entries.letters, row.start + 1, row.length)
    _clear_places(search, typed)
    found[0].rough, found[0].entry, found[0].distance = rough, entry, min(distance, FAR)
    return min(count + is_new, most)


@helper
def typing_log_prob(entries: Entries, search: Search, typed: Typed, entry: int) -> float:
    """log p(the word in hand | the entry), once `find_nearby` has run."""
    row = entries.rows[entry]
    return channel(entries.edits, search.grid, typed.size + 2, entries.letters, row.start, row.length + 2)


@helper
def _mark_places(search: Search, typed: Typed) -> None:
    for k in range(typed.size):
        search.places[search.grid.typed[k + 1]] |= 1 << k


@helper
def _clear_places(search: Search, typed: Typed) -> None:
    for k in range(typed.size):
        search.places[search.grid.typed[k + 1]] = 0


@helper
def _meet(index: Deletes, search: Search, buckets: int, outline: int, slack: int, met: int) -> int:
    """Add to the meetings each entry of the buckets whose length and letters are within `slack`.

    Most do not fit, so a first loop sifts them, and only the rest are looked up in `met`.
    """
    for k in range(buckets):
        first = stop = met
        for at in range(index.buckets[search.buckets[k]], index.buckets[search.buckets[k] + 1]):
            search.meetings[stop] = index.postings[at].entry
            stop += _fewest_edits(outline, index.postings[at].outline) <= slack
        for at in range(first, stop):
            entry = search.meetings[met] = search.meetings[at]
            met += search.met[entry] == 0
            search.met[entry] = 1
    return met


@helper
def _shortlist(
    entries: Entries,
    search: Search,
    typed: Typed,
    own: int,
    round: _Round,
    first: int,
    stop: int,
    breadth: Breadth,
    count: int,
) -> int:
    """Add the best of those meetings to the `count` that are found, and return the new count."""
    found, hopefuls, floor = search.found, 0, _floor(search.found, count, breadth)
    least = round.fewest_edits - (typed.dropped > 0)  # Edits. A word that was drawn out may now need one fewer.
    for k in range(first, stop):
        prefetch(entries.rows, search.meetings[k])
    for k in range(first, stop):  # Most are ruled out before their letters are read, and with no branch.
        row, hopeful = entries.rows[search.meetings[k]], search.hopefuls[hopefuls]
        fewest_edits = max(least, _fewest_edits(typed.outline, row.outline))
        hopeful.entry, hopeful.rough = search.meetings[k], _likeness(search, typed, row)
        hopefuls += (hopeful.rough + _price(fewest_edits) > floor) & (hopeful.entry != own)
    for k in range(hopefuls):
        prefetch(entries.letters, entries.rows[search.hopefuls[k].entry].start)
    for k in range(hopefuls):
        if search.hopefuls[k].rough + _price(least) <= _floor(found, count, breadth):
            continue  # The floor has risen since it was listed.
        entry = search.hopefuls[k].entry
        row = entries.rows[entry]
        distance = edit_distance(search.places, typed.size, entries.letters, row.start + 1, row.length)
        rough = search.hopefuls[k].rough + _price(distance)
        if distance > round.most_edits:
            search.met[entry] = 0  # The search by sound may yet want it.
        elif rough > _floor(found, count, breadth):
            at = count
            while at and found[at - 1].rough < rough:
                found[at] = found[at - 1]
                at -= 1
            found[at].rough, found[at].entry, found[at].distance = rough, entry, distance
            count = min(count + 1, breadth.most)
    return count


@helper
def _likeness(search: Search, typed: Typed, row: Any) -> float:
    """The rough score, but for the edits."""
    likeness: float = row.log_prob - TOO_COMMON * max(row.log_prob - COMMON, 0.0)
    if row.sound == typed.sound:
        likeness += SAME_SOUND
    if row.first_sound != search.sounds[0]:
        likeness += OTHER_FIRST_SOUND
    likeness += PER_STRAY_LETTER * popcount(typed.outline & ~row.outline & SET_MASK)
    return likeness


@helper
def _price(edits: int) -> float:
    return PER_EDIT * min(edits, NEAR) + PER_FAR_EDIT * max(edits - NEAR, 0)


@helper
def _fewest_edits(outline: int, other: int) -> int:
    """A bound, from the two words' lengths and sets of letters."""
    lacks, adds = popcount(outline & ~other & SET_MASK), popcount(other & ~outline & SET_MASK)
    return max(lacks, adds, abs((other >> SET_BITS) - (outline >> SET_BITS)))


@helper
def _floor(found: Array, count: int, breadth: Breadth) -> float:
    """The rough score to beat."""
    if count == 0:
        return IMPOSSIBLE
    floor: float = max(found[0].rough - breadth.beam, found[count - 1].rough if count == breadth.most else IMPOSSIBLE)
    return floor
