"""Step two: what the network is told of a word, and of each thing that it may stand for. Logarithms are base 10.

A model's weights name these. So a feature's meaning may never change: give a new meaning a new name.
"""

import math
from typing import Any

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import Language, link, unigram
from ngramkit.native.bits import popcount
from ngramkit.native.jit import helper
from ngramkit.smoothing.arrays import MISSING
from ngramkit.spelling.candidates import JOIN, KEEP, SPLIT, is_closed
from ngramkit.spelling.company import AFTER, BEFORE, ITSELF, NAME, OTHER, lift
from ngramkit.spelling.context import Neighbours, trigram_gain
from ngramkit.spelling.deletes import SET_MASK
from ngramkit.spelling.edits import COMMON_LETTERS
from ngramkit.spelling.nearby import Search, Typed
from ngramkit.spelling.sounds import VOWEL
from ngramkit.spelling.suspects import MOST_SUSPICION, Noise, with_word
from ngramkit.spelling.tables import NO_ENTRY, Dictionary, Entries
from ngramkit.spelling.words import (
    CAPITALISED,
    CAPITALS,
    EDGE,
    HYPHENATED,
    MIXED_CASE,
    PUNCTUATION,
    SENTENCE_END,
    SMALL,
)
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN

OF_THE_MODEL = ["rarest", "tail", "is_curated", "has_bigrams"]
OF_THE_TEXT = [
    *("text_length", "capital_rate", "code_rate", "punctuation_rate", "has_accents"),
    *("slip_rate", "sure_slip_rate", "sure_slips", "rare_rate", "unlisted_rate"),  # How noisy it is.
]
OF_THE_WORD = [
    *("typed_log_prob", "above_rarest", "is_counted", "is_right", "spelling", "suspicion", "rivals"),  # To the model.
    "is_listed_slip",
    *("length", "is_short", "drawn_out", "is_foreign", "is_possessive"),  # Its letters.
    *("stem", "ending", "as_compound"),  # How it may be made of other words.
    *("is_capitalised", "is_name", "is_in_capitals", "is_mixed_case", "last_hump"),  # Its case.
    *("is_alone", "opens_text", "ends_text", "is_hyphenated", "after_punctuation", "before_punctuation"),  # Its place.
    *("capital_before", "capital_after", "unknown_before", "unknown_after", "doubt_before", "doubt_after"),
    *("rarity_before", "rarity_after", "typed_fit", "typed_pairs"),  # How it fits its neighbours.
]
OF_THE_CANDIDATE = [
    *("is_keep", "is_split", "is_join", "log_prob", "gain", "is_rare", "overshadowed", "recurs"),  # Its words.
    *("fit_before", "fit_after", "pair_before", "pair_after", "trigrams", "gain_in_context", "behind_best"),
    *("company_before", "company_after", "company_gain", "usual_case"),
    *("channel", "distance", "growth", "stray_letters", "lacking_letters"),  # How far it is from what was typed.
    *("shared_start", "shared_end", "same_start", "same_end", "is_longer_at_end", "is_at_capital"),  # Where.
    *("same_first_sound", "same_sounds", "is_swap", "is_beside_key", "is_doubling", "is_of_vowels", "is_like_sound"),
    *("is_listed_fix", "accents_gained", "same_but_accents"),
    *("pieces", "shortest_piece", "rarest_piece", "is_closed"),  # Of a split or a join.
]
NAMES = [*OF_THE_MODEL, *OF_THE_TEXT, *OF_THE_WORD, *OF_THE_CANDIDATE]
SHARED = len(NAMES) - len(OF_THE_CANDIDATE)  # The first features are the same for all of a word's candidates.
FEATURES = records(**dict.fromkeys(NAMES, np.float64))

PRIOR_WORDS = 3  # Added to a text's length, so that a short one's rates stay low.
ENDINGS_SCALE = 10_000
UNCOMMON, MOST_RARITY = -4.5, 2.0  # A word's rarity is how far its log probability is below the first.
LONG_TEXT, LONG_WORD, SHORT_WORD, MANY = 100, 16, 3, 6  # Past these, more tells nothing.


@helper
def describe_text(dictionary: Dictionary, language: Language, noise: Noise, word: Any, out: Any) -> None:
    """The model, and the text's words other than this one."""
    out.rarest, out.is_curated, out.has_bigrams = (
        dictionary.rarest,
        dictionary.is_curated,
        len(language.model.bounds) > 2,
    )
    out.tail = dictionary.tail
    others = with_word(noise, word, -1)
    size = others.words + PRIOR_WORDS
    out.text_length = math.log10(min(noise.words, LONG_TEXT))
    out.slip_rate, out.sure_slip_rate, out.rare_rate = others.slips / size, others.sure_slips / size, others.rare / size
    out.sure_slips = math.sqrt(min(others.sure_slips, others.sure_slips * LONG_TEXT / size, MANY))
    out.capital_rate, out.code_rate = others.capitalised / size, others.code / size
    out.unlisted_rate, out.punctuation_rate = others.unlisted_pairs / size, others.punctuated / size
    out.has_accents = others.accented > 0


@helper
def describe_word(
    dictionary: Dictionary, language: Language, around: Neighbours, words: Array, i: int, typed: Typed, out: Any
) -> None:
    word, gap_after = words[i], words[i + 1].gap
    out.typed_log_prob = max(word.log_prob, dictionary.rarest - 1)
    out.above_rarest = out.typed_log_prob - dictionary.rarest
    out.is_counted, out.is_right = word.id != UNKNOWN, word.is_right
    out.length, out.is_short = min(word.letters, LONG_WORD), word.letters <= SHORT_WORD
    out.spelling = word.spelling / (word.letters + 1)
    out.suspicion, out.is_listed_slip = word.suspicion, word.listed_fix != NO_ENTRY
    out.drawn_out = min(typed.dropped, SHORT_WORD)
    out.stem = word.stem / word.letters if word.stem else 0.0
    out.ending, out.as_compound = math.log10(1 + ENDINGS_SCALE * word.ending_share), word.as_compound
    out.is_foreign = typed.foreign > 0
    out.is_capitalised, out.is_in_capitals = word.case == CAPITALISED, word.case == CAPITALS
    out.is_name = word.case == CAPITALISED and word.gap < SENTENCE_END and not dictionary.grammar.capitalises_nouns
    out.is_mixed_case, out.is_possessive = word.case == MIXED_CASE, word.is_possessive
    out.last_hump = min(word.last_hump, MANY)
    out.is_alone = word.gap == gap_after == EDGE
    out.opens_text, out.ends_text = word.gap == EDGE, gap_after == EDGE
    out.is_hyphenated = HYPHENATED in (word.gap, gap_after)
    out.after_punctuation, out.before_punctuation = word.gap == PUNCTUATION, gap_after == PUNCTUATION
    has_before, has_after = word.gap < SENTENCE_END, gap_after < SENTENCE_END
    out.capital_before = has_before and words[i - 1].case != SMALL
    out.capital_after = has_after and words[i + 1].case != SMALL
    out.doubt_before = has_before and not words[i - 1].is_right
    out.doubt_after = has_after and not words[i + 1].is_right
    out.unknown_before, out.unknown_after = around.before == UNKNOWN, around.after == UNKNOWN
    out.rarity_before = _rarity(language, around.before) if has_before else 0.0
    out.rarity_after = _rarity(language, around.after) if has_after else 0.0


@helper
def _rarity(language: Language, word: int) -> float:
    return MOST_RARITY if word == UNKNOWN else min(max(UNCOMMON - unigram(language, word), 0.0), MOST_RARITY)


@helper
def describe_fit(
    dictionary: Dictionary, language: Language, company: Array, around: Neighbours, word: Any, candidate: Any, out: Any
) -> float:
    """The candidate's words, and how they fit their neighbours. Return their log probability there, less a constant."""
    rows, first, last = dictionary.entries.rows, word.id, word.id
    out.is_keep, out.is_split, out.is_join = candidate.kind == KEEP, candidate.kind == SPLIT, candidate.kind == JOIN
    out.log_prob = max(candidate.log_prob, 2 * dictionary.rarest)
    out.gain, out.channel = _bounded(candidate.log_prob - word.log_prob), max(candidate.channel, -2 * MOST_SUSPICION)
    if candidate.kind != KEEP:
        first, last = rows[candidate.entries[0]].word, rows[candidate.entries[candidate.pieces - 1]].word
        out.is_rare = candidate.entries[0] >= dictionary.entries.in_lexicon
        out.overshadowed = rows[candidate.entries[0]].overshadowed
    if word.gap < SENTENCE_END:
        as_name = lift(company, first, ITSELF, NAME) - lift(company, first, ITSELF, OTHER)
        out.usual_case = -as_name if word.case == SMALL else as_name
    if word.case == SMALL:
        out.company_before = lift(company, first, BEFORE, around.kind_before)
        out.company_after = lift(company, last, AFTER, around.kind_after)
    out.fit_before, pair_before = link(language, around.before, first)
    out.fit_after, pair_after = link(language, last, around.after)
    out.pair_before, out.pair_after = pair_before != MISSING, pair_after != MISSING
    out.trigrams = trigram_gain(language, around.bigram_before, pair_before, first)
    out.trigrams += trigram_gain(language, pair_after, around.bigram_after, around.beyond)
    if candidate.kind != SPLIT and around.after >= BOUNDARY:
        out.trigrams += trigram_gain(language, pair_before, pair_after, around.after)
    in_context: float = candidate.log_prob + out.fit_before + out.fit_after + out.trigrams
    return in_context


@helper
def recurs(entries: Entries, words: Array, i: int, count: int, candidate: Any) -> bool:
    """Whether the text has the candidate, or the first of its words, elsewhere too."""
    found = False
    wanted = UNKNOWN if candidate.kind == KEEP else entries.rows[candidate.entries[0]].word
    for k in range(max(i - LONG_TEXT, 0), min(i + LONG_TEXT, count)):
        if candidate.kind == KEEP:
            found |= (words[k].key == words[i].key) & (k != i)
        else:
            found |= words[k].id == wanted
    return found and (candidate.kind == KEEP or wanted != UNKNOWN)


@helper
def describe_pieces(dictionary: Dictionary, candidate: Any, out: Any) -> None:
    out.is_closed = is_closed(dictionary, candidate)
    out.pieces, out.distance = min(candidate.pieces, MANY), candidate.distance
    out.shortest_piece = MANY
    for k in range(candidate.pieces):
        row = dictionary.entries.rows[candidate.entries[k]]
        out.shortest_piece = min(out.shortest_piece, row.length)
        out.rarest_piece = min(out.rarest_piece, row.log_prob)


@helper
def describe_join(
    dictionary: Dictionary, language: Language, around: Neighbours, second: Any, candidate: Any, out: Any
) -> None:
    """The second of the two words. The word as typed does not count it, so it is taken from the join's score."""
    out.shortest_piece, out.rarest_piece = min(second.letters, MANY), max(second.log_prob, dictionary.rarest)
    candidate.score -= second.log_prob + link(language, second.id, around.after)[0]


@helper
def describe_edit(entries: Entries, search: Search, typed: Typed, word: Any, candidate: Any, out: Any) -> None:
    """How the word in hand differs from the candidate."""
    row, letters, ours = entries.rows[candidate.entries[0]], entries.letters, search.grid.typed
    shorter, start, end = min(typed.size, row.length), 0, 0
    while start < shorter and ours[1 + start] == letters[row.start + 1 + start]:
        start += 1
    while end < shorter - start and ours[typed.size - end] == letters[row.start + row.length - end]:
        end += 1
    out.is_listed_fix = candidate.entries[0] == word.listed_fix
    out.distance, out.growth = candidate.distance, row.length - typed.size
    out.shared_start, out.shared_end = min(start, MANY), min(end, MANY)
    out.same_start, out.same_end = start > 0, ours[typed.size] == letters[row.start + row.length]
    out.is_longer_at_end = start == typed.size
    out.same_first_sound = entries.sounds[ours[1]] == row.first_sound
    out.same_sounds = row.sound == typed.sound
    out.stray_letters = popcount(typed.outline & ~row.outline & SET_MASK)
    out.lacking_letters = popcount(row.outline & ~typed.outline & SET_MASK)
    out.is_at_capital = word.case == MIXED_CASE and start <= word.last_capital < typed.size - end
    _describe_accents(entries, ours, typed, row, out)
    if candidate.distance != 1:
        return
    before, struck, meant = ours[start], ours[1 + start], letters[row.start + 1 + start]
    if row.length > typed.size:  # A letter was left out.
        out.is_doubling, out.is_of_vowels = meant == before, entries.sounds[meant] == VOWEL
    elif row.length < typed.size:  # Or added.
        out.is_doubling, out.is_of_vowels = struck == before, entries.sounds[struck] == VOWEL
        out.is_beside_key = _are_neighbours(entries, struck, before) or _are_neighbours(entries, struck, meant)
    else:
        out.is_swap = start + end + 2 == typed.size
        out.is_beside_key = _are_neighbours(entries, struck, meant)
        out.is_like_sound = entries.sounds[struck] == entries.sounds[meant]
        out.is_of_vowels = entries.sounds[struck] == entries.sounds[meant] == VOWEL


@helper
def _describe_accents(entries: Entries, letters: Array, typed: Typed, row: Any, out: Any) -> None:
    is_same = typed.size == row.length and row.accents + typed.accents > 0
    for k in range(1, typed.size + 1 if is_same else 0):
        is_same &= entries.unaccented[letters[k]] == entries.unaccented[entries.letters[row.start + k]]
    out.accents_gained, out.same_but_accents = min(max(row.accents - typed.accents, -1), 1), is_same


@helper
def describe_rivalry(candidates: Array, count: int, features: Array, first: int) -> None:
    """Set each candidate against the word as typed, which is first, and against the best of the rest.

    A candidate's `score` comes in as its log probability in context.
    """
    keep, best = features[first], -math.inf
    keep.typed_fit = keep.fit_before + keep.fit_after + keep.trigrams
    keep.typed_pairs = keep.pair_before + keep.pair_after
    rivals = 1
    for k in range(1, count):
        if not candidates[k].is_extra:
            best = max(best, candidates[k].score + candidates[k].channel)
            rivals += 1
    keep.rivals = math.log10(rivals)
    for k in range(count):
        out = features[first + k]
        out.gain_in_context = _bounded(candidates[k].score - candidates[0].score)
        out.company_gain = out.company_before + out.company_after - keep.company_before - keep.company_after
        out.behind_best = _bounded(best - candidates[k].score - candidates[k].channel)


@helper
def _bounded(log_ratio: float) -> float:
    return min(max(log_ratio, -2 * MOST_SUSPICION), 2 * MOST_SUSPICION)


@helper
def _are_neighbours(entries: Entries, letter: int, other: int) -> bool:
    are: bool = max(letter, other) < COMMON_LETTERS and entries.are_neighbours[letter, other]
    return are
