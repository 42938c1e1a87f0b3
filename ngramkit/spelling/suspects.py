"""A first look at each word, out of context. It finds the candidates that take a search, and how noisy the text is."""

from typing import Any, NamedTuple

from ngramkit.arrays import Array
from ngramkit.language.bigrams import IMPOSSIBLE, Language, link, unigram
from ngramkit.language.letters import HISTORY, Letters, end_log_prob, letter_log_prob, with_letter
from ngramkit.native.jit import helper
from ngramkit.smoothing.arrays import MISSING
from ngramkit.spelling.candidates import EDIT, LONGEST_BYTES, add_nearby, add_split, add_split_with_slip
from ngramkit.spelling.nearby import (
    FAR,
    NEAR,
    Breadth,
    Search,
    find_nearby,
    read_word,
    with_first,
    without_longer_forms,
)
from ngramkit.spelling.tables import FORBIDDEN, NO_ENTRY, Dictionary
from ngramkit.spelling.words import CAPITALISED, HYPHENATED, MIXED_CASE, SENTENCE_END, Text, lexicon_entry
from ngramkit.strings import count_characters, decode, start_of_previous
from ngramkit.tokens.folding import POINT_MASK
from ngramkit.tokens.vocabulary import UNKNOWN, find_word, word_key

IN_CONTEXT = Breadth(most=20, beam=3.5, reach=FAR)
ALONE = Breadth(most=8, beam=2.5, reach=FAR, enough=-7.5)  # With no context, a candidate has less to gain.
SPLIT_BEAM = 2.5  # Below the best nearby entry.
HOPELESS = -13.0  # With no candidate that scores this, a split may hold a slip.
UNKNOWN_SHARE = -2.0  # About one word in a hundred is new to a model.
SHORTEST_RUN_TOGETHER, SHORTEST_WITH_SLIP = 4, 8  # Letters.
LONGEST_ENDING, SHORTEST_IN_COMPOUND = 5, 3
LINK = ord("s")  # It may stand between the parts of a compound.
MOST_SUSPICION = 8.0
STRONG_SUSPICION = 2.0
NOT_SEARCHED = -MOST_SUSPICION


class Noise(NamedTuple):
    """How many of a text's words are of each kind."""

    words: int
    slips: int  # Outside the lexicon, and likelier as slips;
    sure_slips: int  # far likelier, and not capitalised;
    rare: int  # or outside it, and likelier as they stand.
    capitalised: int
    code: int
    unlisted_pairs: int
    punctuated: int
    accented: int


@helper
def weigh_as_typed(
    dictionary: Dictionary, language: Language, letters: Letters, folds: Array, text: Text, word: Any
) -> None:
    word.guess = UNKNOWN if word.is_code else word.id
    word.candidates, word.stem, word.suspicion, word.spelling = 0, 0, NOT_SEARCHED, 0.0
    word.ending_share = word.as_compound = 0.0
    if word.is_right:
        word.log_prob = dictionary.entries.rows[word.entry].log_prob
    elif word.is_guarded and word.id != UNKNOWN:
        word.log_prob = unigram(language, word.id)
    else:
        word.spelling = _spelling(letters, folds, text.normal, word.normal_start, word.normal_end)
        _find_stem(dictionary, text.normal, word)
        if dictionary.grammar.joins_compounds:
            word.as_compound = _as_compound(dictionary, text.normal, word.normal_start, word.normal_end)
        is_counted = word.id != UNKNOWN
        word.log_prob = (
            unigram(language, word.id) if is_counted else min(word.spelling + UNKNOWN_SHARE, dictionary.rarest)
        )


@helper
def search_for(
    dictionary: Dictionary,
    language: Language,
    search: Search,
    paths: Array,
    text: Text,
    word: Any,
    breadth: Breadth,
    wanted: int,
    out: Array,
) -> int:
    """Put the word's candidates in `out`, from its `first_candidate`, and return where they end.

    If several suggestions are `wanted`, those past the usual `breadth` are added as extras.
    """
    first: int = word.first_candidate
    typed = read_word(dictionary.entries, search, text.normal, word.normal_start, word.normal_end)
    if not typed.size:
        return first
    most, beam = (max(wanted, breadth.most), -IMPOSSIBLE) if wanted > 1 else (breadth.most, breadth.beam)
    reach = NEAR if word.case == MIXED_CASE else breadth.reach  # No one spells so by ear.
    if word.may_be_camel_case:
        reach = 1
    found = find_nearby(dictionary.entries, search, typed, word.entry, Breadth(most, beam, reach, breadth.enough))
    if word.listed_fix != NO_ENTRY:
        found = with_first(dictionary.entries, search, typed, word.listed_fix, found, most)
    if word.entry == FORBIDDEN:
        found = without_longer_forms(dictionary.entries, search, typed, found)
    stop = add_nearby(dictionary, search, typed, found, out, first)
    for k in range(found):
        out[first + k].is_extra = k >= breadth.most or search.found[k].rough <= search.found[0].rough - breadth.beam
    if not word.is_right and word.case != MIXED_CASE and word.letters >= SHORTEST_RUN_TOGETHER:
        stop = add_split(dictionary, language, text, word, _best_score(out, first, stop) - SPLIT_BEAM, paths, out, stop)
        if word.letters >= SHORTEST_WITH_SLIP and _best_score(out, first, stop) < HOPELESS:
            stop = add_split_with_slip(dictionary, language, search, text, word, out, stop)
    word.candidates = stop - first
    _guess(dictionary, word, out, first, stop)
    return stop


@helper
def noise_of(language: Language, words: Array, count: int) -> Noise:
    total = Noise(0, 0, 0, 0, 0, 0, 0, 0, 0)
    for i in range(count):
        is_pair = words[i].gap < SENTENCE_END and words[i].is_right and words[i - 1].is_right
        words[i].is_unlisted_pair = is_pair and link(language, words[i - 1].id, words[i].id)[1] == MISSING
        total = with_word(total, words[i], 1)
    return total


@helper
def with_word(noise: Noise, word: Any, times: int) -> Noise:
    """The counts with the word added, or with `times` -1, taken away."""
    is_doubted = not (word.is_right or word.is_guarded)
    return Noise(
        noise.words + times,
        noise.slips + times * (is_doubted and word.suspicion > 0),
        noise.sure_slips + times * (is_doubted and word.suspicion > STRONG_SUSPICION and word.case != CAPITALISED),
        noise.rare + times * (is_doubted and word.suspicion <= 0),
        noise.capitalised + times * (word.case == CAPITALISED),
        noise.code + times * word.is_code,
        noise.unlisted_pairs + times * word.is_unlisted_pair,
        noise.punctuated + times * (HYPHENATED <= word.gap <= SENTENCE_END),
        noise.accented + times * word.is_accented,
    )


@helper
def _guess(dictionary: Dictionary, word: Any, out: Array, first: int, stop: int) -> None:
    best = _best_score(out, first, stop)
    word.suspicion = min(max(best - word.log_prob, -MOST_SUSPICION), MOST_SUSPICION)
    for k in range(first, stop):
        if word.suspicion > 0 and out[k].kind == EDIT and out[k].log_prob + out[k].channel == best:
            word.guess = dictionary.entries.rows[out[k].entries[0]].word


@helper
def _best_score(out: Array, first: int, stop: int) -> float:
    best = IMPOSSIBLE
    for k in range(first, stop):
        if not out[k].is_extra:
            best = max(best, out[k].log_prob + out[k].channel)
    return best


@helper
def _find_stem(dictionary: Dictionary, text: Array, word: Any) -> None:
    """A language with many endings has right words that no model lists."""
    start, cut, end = word.normal_start, word.normal_end, word.normal_end
    for _ in range(LONGEST_ENDING):
        cut = start_of_previous(text, cut)
        if cut == start:
            break
        if lexicon_entry(dictionary, text, start, cut) != NO_ENTRY:
            word.stem = max(word.stem, count_characters(text, start, cut))
            ending = find_word(dictionary.grammar.endings, word_key(text, cut, end), text, cut, end)
            word.ending_share = max(word.ending_share, dictionary.grammar.ending_shares[ending])


@helper
def _as_compound(dictionary: Dictionary, text: Array, start: int, end: int) -> float:
    rows, best = dictionary.entries.rows, 0.0
    for cut in range(start + SHORTEST_IN_COMPOUND, min(end - SHORTEST_IN_COMPOUND + 1, start + LONGEST_BYTES)):
        second = lexicon_entry(dictionary, text, cut, end)
        if second != NO_ENTRY:
            first = lexicon_entry(dictionary, text, start, cut)
            if first == NO_ENTRY and text[cut - 1] == LINK:
                first = lexicon_entry(dictionary, text, start, cut - 1)
            if first != NO_ENTRY:
                best = max(best, min(rows[first].log_prob, rows[second].log_prob) - dictionary.rarest)
    return best


@helper
def _spelling(letters: Letters, folds: Array, text: Array, at: int, end: int) -> float:
    """The letter model's log probability of a word."""
    log_prob, history, length = 0.0, 0, 0
    while at < end:
        point, width = decode(text, at)
        at += width
        folded = folds[point] & POINT_MASK
        if folded:
            log_prob += letter_log_prob(letters, history, min(length, HISTORY), letters.numbers[folded])
            history = with_letter(history, letters.numbers[folded])
            length += 1
    return log_prob + end_log_prob(letters, history, min(length, HISTORY))
