"""Step one: what each word may stand for.

A word outside the lexicon may be a nearby entry, or several words that were run together, one of them perhaps with a
slip. A word inside it may be one that it is confused with. Any word may be the first half of one with a stray space.
"""

from typing import Any

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import IMPOSSIBLE, Language, link
from ngramkit.locales.settings import COMMONEST_IN_COMPOUND
from ngramkit.native.jit import helper
from ngramkit.smoothing.arrays import MISSING
from ngramkit.spelling.context import word_after, word_before
from ngramkit.spelling.edits import LONGEST_WORD, STEP
from ngramkit.spelling.nearby import Breadth, Search, Typed, find_nearby, read_word, typing_log_prob
from ngramkit.spelling.tables import CONFUSIONS, NO_ENTRY, Dictionary
from ngramkit.spelling.words import CAPITALISED, ONE_SPACE, Text, lexicon_entry
from ngramkit.strings import count_characters
from ngramkit.tokens.vocabulary import UNKNOWN

KEEP, EDIT, SPLIT, JOIN = range(4)
MOST_PIECES = 10
CANDIDATE = records(
    kind=np.int8,
    pieces=np.int8,
    distance=np.int8,
    is_extra=np.bool_,  # It is there only because many suggestions were asked for.
    entries=(np.int32, (MOST_PIECES,)),
    log_prob=np.float32,  # Of its words, out of context.
    channel=np.float32,  # log p(typed | its words)
    score=np.float64,  # The network's, and then its probability.
)
# The best way to reach a byte of a word that is being split.
PATH = records(log_prob=np.float64, start=np.int32, entry=np.int32, pieces=np.int32)
LONGEST_BYTES = 4 * LONGEST_WORD

# These bound what is considered, in log10 units.
SPACE_SLIP = -3.0  # A rough price for a space that is lost or added.
PER_PIECE = SPACE_SLIP / 2
CONFUSION_BEAM = 2.5  # Below the word as typed, in its context.
SHORTEST_PIECE_BESIDE_SLIP, SHORTEST_PIECE_WITH_SLIP, LONGEST_PIECE = 3, 4, 24
SLIP_IN_PIECE = Breadth(most=1, beam=1.0, reach=1)


@helper
def add_nearby(dictionary: Dictionary, search: Search, typed: Typed, found: int, out: Array, count: int) -> int:
    """Add what a search has found to the `count` candidates in `out`, and return the new count."""
    for k in range(found):
        near = search.found[k]
        channel = typing_log_prob(dictionary.entries, search, typed, near.entry)
        _set_single(dictionary, out[count + k], EDIT, near.entry, near.distance, channel)
    return count + found


@helper
def add_split(
    dictionary: Dictionary,
    language: Language,
    text: Text,
    word: Any,
    floor: float,
    paths: Array,
    out: Array,
    count: int,
) -> int:
    """Add the likeliest cut into two or more words of the lexicon, unless it is below `floor` or a compound."""
    origin, size = word.normal_start, word.normal_end - word.normal_start
    for end in range(size + 1):
        paths[end].log_prob = IMPOSSIBLE
    paths[0].log_prob, paths[0].pieces = 0.0, 0
    for start in range(size):
        before = paths[start]
        if before.log_prob + PER_PIECE <= floor or before.pieces == MOST_PIECES:
            continue
        previous = dictionary.entries.rows[before.entry].word if start else UNKNOWN
        last_end = min(size if start else size - 1, start + LONGEST_PIECE)
        for end in range(start + 1, last_end + 1):
            entry = _offered_entry(dictionary, text.normal, origin + start, origin + end)
            if entry != NO_ENTRY:
                row = dictionary.entries.rows[entry]
                log_prob = before.log_prob + row.log_prob + link(language, previous, row.word)[0] + PER_PIECE
                if log_prob > paths[end].log_prob:
                    paths[end].log_prob, paths[end].start = log_prob, start
                    paths[end].entry, paths[end].pieces = entry, before.pieces + 1
    if paths[size].log_prob <= floor:
        return count
    split, pieces, end = out[count], paths[size].pieces, size
    _set(split, SPLIT, pieces, 0, paths[size].log_prob - pieces * PER_PIECE, SPACE_SLIP)
    is_compound = dictionary.grammar.joins_compounds
    for k in range(pieces - 1, -1, -1):
        split.entries[k] = paths[end].entry
        row = dictionary.entries.rows[split.entries[k]]
        is_compound &= row.length == 1 or row.log_prob <= COMMONEST_IN_COMPOUND
        end = paths[end].start
    return count + (not is_compound)


@helper
def add_split_with_slip(
    dictionary: Dictionary, language: Language, search: Search, text: Text, word: Any, out: Array, count: int
) -> int:
    """Add the likeliest reading as one word of the lexicon beside another with a slip in it, as in sekretplan."""
    rows, best = dictionary.entries.rows, IMPOSSIBLE
    start, end = word.normal_start, word.normal_end
    for cut in range(start + 1, end):
        for is_second in False, True:
            right_start, right_end = (start, cut) if is_second else (cut, end)
            slip_start, slip_end = (cut, end) if is_second else (start, cut)
            right = _offered_entry(dictionary, text.normal, right_start, right_end)
            if right == NO_ENTRY or rows[right].length < SHORTEST_PIECE_BESIDE_SLIP:
                continue
            if count_characters(text.normal, slip_start, slip_end) < SHORTEST_PIECE_WITH_SLIP:
                continue
            typed = read_word(dictionary.entries, search, text.normal, slip_start, slip_end)
            if not (typed.size and find_nearby(dictionary.entries, search, typed, NO_ENTRY, SLIP_IN_PIECE)):
                continue
            mended = search.found[0].entry
            first, second = (right, mended) if is_second else (mended, right)
            log_prob = (
                rows[first].log_prob + rows[second].log_prob + link(language, rows[first].word, rows[second].word)[0]
            )
            channel = SPACE_SLIP + typing_log_prob(dictionary.entries, search, typed, mended)
            if search.found[0].distance and mended < dictionary.entries.in_lexicon and log_prob + channel > best:
                best = log_prob + channel
                _set(out[count], SPLIT, 2, 1, log_prob, channel)
                out[count].entries[0], out[count].entries[1] = first, second
    return count + (best > IMPOSSIBLE)


@helper
def add_confusions(dictionary: Dictionary, language: Language, words: Array, i: int, out: Array, count: int) -> int:
    """Add the words that this one is mistaken for, if they come close to it in its context."""
    word, rows = words[i], dictionary.entries.rows
    before, after = word_before(words, i), word_after(words, i)
    floor = word.log_prob + link(language, before, word.id)[0] + link(language, word.id, after)[0] - CONFUSION_BEAM
    for k in range(word.entry * CONFUSIONS, (word.entry + 1) * CONFUSIONS):
        other = dictionary.confusions[k]
        if other.entry == NO_ENTRY:
            break
        row, channel = rows[other.entry], STEP * other.steps
        fit = link(language, before, row.word)[0] + link(language, row.word, after)[0]
        if row.log_prob + channel + fit > floor:
            _set_single(dictionary, out[count], EDIT, other.entry, other.distance, channel)
            count += 1
    return count


@helper
def add_join(
    dictionary: Dictionary, language: Language, text: Text, words: Array, i: int, joined: Array, out: Array, count: int
) -> int:
    """Add the word of the lexicon that this one and the next make, unless they are a known pair."""
    word, following = words[i], words[i + 1]
    if following.gap != ONE_SPACE or following.is_guarded or following.case == CAPITALISED or word.is_possessive:
        return count
    size = 0
    for at in range(word.normal_start, min(following.normal_end, word.normal_start + LONGEST_BYTES)):
        joined[size] = text.normal[at]
        size += at != word.normal_end
    entry = _offered_entry(dictionary, joined, 0, size)
    if entry == NO_ENTRY:
        return count
    if word.is_right and following.is_right and link(language, word.id, following.id)[1] != MISSING:
        return count
    _set_single(dictionary, out[count], JOIN, entry, 0, SPACE_SLIP)
    return count + 1


@helper
def is_closed(dictionary: Dictionary, candidate: Any) -> bool:
    """Where compounds are written as one word, two words with a slip in them are taken for one."""
    closed: bool = dictionary.grammar.joins_compounds and candidate.distance > 0
    return closed


@helper
def set_keep(word: Any, candidate: Any) -> None:
    _set(candidate, KEEP, 0, 0, word.log_prob, 0.0)


@helper
def _set_single(dictionary: Dictionary, candidate: Any, kind: int, entry: int, distance: int, channel: float) -> None:
    _set(candidate, kind, 1, distance, dictionary.entries.rows[entry].log_prob, channel)
    candidate.entries[0] = entry


@helper
def _set(candidate: Any, kind: int, pieces: int, distance: int, log_prob: float, channel: float) -> None:
    candidate.kind, candidate.pieces, candidate.distance, candidate.is_extra = kind, pieces, distance, False
    candidate.log_prob, candidate.channel = log_prob, channel


@helper
def _offered_entry(dictionary: Dictionary, text: Array, start: int, end: int) -> int:
    entry = lexicon_entry(dictionary, text, start, end)
    return entry if entry != NO_ENTRY and dictionary.entries.rows[entry].is_offered else NO_ENTRY
