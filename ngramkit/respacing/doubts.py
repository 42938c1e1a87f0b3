"""Find the gaps of a line that may be wrong, and fill in their features."""

from typing import Any

from ngramkit.arrays import Array
from ngramkit.locales.settings import COMMONEST_IN_COMPOUND
from ngramkit.native.jit import helper
from ngramkit.respacing.characters import FOREIGN, MARGIN
from ngramkit.respacing.features import (
    AS_CUT,
    AS_TYPED,
    DAMAGE_KINDS,
    ODDS,
    Line,
    damage_shown,
    describe_gap,
    word_log_prob,
)
from ngramkit.respacing.pieces import PIECE_FEATURES, describe_pieces, is_typed_edge, typed_word_around, users_word
from ngramkit.respacing.windows import COUNT, ODDS_UNIT, find_slots, slot_of
from ngramkit.respacing.workspace import Knowledge, Workspace
from ngramkit.segmentation.positions import BESIDE_NUMBER, HUMP, LAST_CAPITAL
from ngramkit.segmentation.search import FULL, Tables
from ngramkit.segmentation.trie import NO_WORD, NOWHERE
from ngramkit.segmentation.word_lists import FORBIDDEN

# These bound what is in doubt, and never decide it.
RARE_WORD, RARE_IF_SHORT, SHORT_WORD = -5.5, -3.5, 3
SURE_ODDS = -3.0  # That a gap beside a sign is wrong.


@helper
def find_doubts(known: Knowledge, work: Workspace, line: Line, is_squashed: bool, count: int) -> int:
    """Add and describe the line's doubts, after the `count` so far. Return the new count, or FULL."""
    characters, row = line.characters, work.search.row
    at = 0
    for i in range(MARGIN, line.stop):
        while at < line.last and row[at].start < characters[i].start:
            at += 1
        characters[i].position = at
    for kind in range(DAMAGE_KINDS):
        work.damage[kind] = 0
    for i in range(MARGIN + 1, line.stop):
        here = characters[i]
        is_between_letters = (
            min(here.kind, characters[i - 1].kind) >= FOREIGN and row[here.position].gap < BESIDE_NUMBER
        )
        if here.is_fixed or (is_between_letters and _follows_users_list(known.tables, row, line, i)):
            continue
        if is_between_letters:
            is_doubt = _letters_are_in_doubt(known.tables, row, line, i, is_squashed)
            if is_doubt and known.joins_compounds and not here.is_spaced:
                is_doubt = not _is_in_compound(known.tables, row, line, here.position)
        else:
            is_doubt = is_squashed or _odds_of_wrong(known, line, i, slot_of(characters, i, 0)) > SURE_ODDS
        if is_doubt:
            if count == len(work.doubts):
                return FULL
            _describe(known, work, line, i, is_between_letters, count)
            count += 1
    return count


@helper
def _follows_users_list(tables: Tables, row: Array, line: Line, i: int) -> bool:
    """A word that the user has added stays whole, and one that they forbid is cut. Return whether this is either."""
    here = line.characters[i]
    if tables.tries.users == NOWHERE or here.is_spaced:
        return False
    start, end = typed_word_around(row, here.position)
    own = users_word(tables, row, start, end)
    here.is_changed = own == FORBIDDEN and line.readings[here.position].start == here.position
    return own != NO_WORD


@helper
def _letters_are_in_doubt(tables: Tables, row: Array, line: Line, i: int, is_squashed: bool) -> bool:
    at = line.characters[i].position
    is_cut = line.readings[at].start == at
    if is_cut != line.characters[i].is_spaced or (not is_cut and row[at].gap in (HUMP, LAST_CAPITAL)):
        return True
    if not (is_cut or is_squashed):
        return False
    return _is_rare(tables, line.readings[at - 1]) | _is_rare(tables, line.readings[at])


@helper
def _is_in_compound(tables: Tables, row: Array, line: Line, at: int) -> bool:
    """Whether the typed word around the position has no hump and no common word, but for a letter that links two."""
    start, end = typed_word_around(row, at)
    is_compound = is_typed_edge(row[start]) and is_typed_edge(row[end])  # Or it is too long to be one.
    for k in range(start, end):
        reading = line.readings[k]
        is_common = reading.end - reading.start > 1 and word_log_prob(tables, reading.word) > COMMONEST_IN_COMPOUND
        is_compound &= not is_common and (k == start or row[k].gap not in (HUMP, LAST_CAPITAL))
    return is_compound


@helper
def _is_rare(tables: Tables, reading: Any) -> bool:
    bound = RARE_IF_SHORT if reading.end - reading.start <= SHORT_WORD else RARE_WORD
    return word_log_prob(tables, reading.word) < bound


@helper
def _describe(known: Knowledge, work: Workspace, line: Line, i: int, is_between_letters: bool, k: int) -> None:
    """Fill doubt `k`, for the gap before character `i`."""
    gap, values, doubt = work.features[k], work.feature_matrix, work.doubts[k]
    find_slots(line.characters, i, known.windows, work.slots)
    describe_gap(known.tables, line, i, gap)
    gap.is_between_letters = is_between_letters
    if is_between_letters:
        at = line.characters[i].position
        start, end = line.readings[at - 1].start, line.readings[at].end
        describe_pieces(known.tables, work.search, line.readings, start, at, end, work.as_cut[k])
        typed_start, typed_end = typed_word_around(work.search.row, at)
        if typed_start == start and typed_end == end:
            for j in range(PIECE_FEATURES):
                values[k, AS_TYPED + j] = values[k, AS_CUT + j]
        else:
            describe_pieces(known.tables, work.search, line.readings, typed_start, at, typed_end, work.as_typed[k])
    else:
        for j in range(AS_CUT, AS_TYPED + PIECE_FEATURES):
            values[k, j] = 0.0
    for window in range(COUNT):
        values[k, ODDS + window] = _odds_of_wrong(known, line, i, work.slots[window])
    doubt.character, doubt.byte, doubt.damage = i, line.characters[i].start, damage_shown(gap)
    for kind in range(DAMAGE_KINDS):
        work.damage[kind] += doubt.damage >> kind & 1


@helper
def _odds_of_wrong(known: Knowledge, line: Line, i: int, slot: int) -> float:
    of_space: float = ODDS_UNIT * known.windows[slot]
    return -of_space if line.characters[i].is_spaced else of_space
