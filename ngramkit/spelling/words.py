"""Read a text into a row of words: what each is to the model, how it is written, and what stands before it."""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.native.jit import helper
from ngramkit.spelling.edits import LONGEST_WORD
from ngramkit.spelling.guards import (
    HYPHEN,
    WHITESPACE,
    has_stray_dot,
    is_beside_damage,
    is_hyphen_broken,
    is_list_label,
    is_of_no_one_alphabet,
    read_run,
)
from ngramkit.spelling.tables import FORBIDDEN, NO_ENTRY, Dictionary, Grammar
from ngramkit.strings import count_characters, decode, start_of_previous
from ngramkit.tokens.characters import BREAK, LETTER, POINT
from ngramkit.tokens.code import end_of_code_span
from ngramkit.tokens.folding import LOWER, UPPER, Characters
from ngramkit.tokens.scan import Spans, find_tokens
from ngramkit.tokens.vocabulary import FIRST_WORD, UNKNOWN, WordTable, find_word, word_key

SMALL, CAPITALISED, CAPITALS, MIXED_CASE, IDENTIFIER = range(5)  # MIXED_CASE may be a slip of the shift key.
# What lies before a word. At an EDGE the text begins or ends with no stop, and may be a fragment.
ONE_SPACE, SPACES, HYPHENATED, PUNCTUATION, SENTENCE_END, EDGE = range(6)
LONGEST_ACRONYM, LONGEST_CLITIC = 5, 2
MOST_STRAY_CAPITALS = 2
SHORTEST_TELLING_HUMP = 4  # Letters. Shorter words of the lexicon begin many others by chance.
BLANK, APOSTROPHE = b" '"
CURLY_APOSTROPHE = ord("’")

WORD = records(
    start=np.int32,  # Its bytes as typed,
    end=np.int32,
    normal_start=np.int32,  # and normalised.
    normal_end=np.int32,
    first_character=np.int32,
    end_character=np.int32,
    letters=np.int32,
    last_capital=np.int32,  # Its place among the letters.
    key=np.int64,  # Equal for equal words.
    id=np.int32,
    entry=np.int32,
    listed_fix=np.int32,  # The entry that it stands for, if it is a known misspelling.
    case=np.int8,
    gap=np.int8,
    is_guarded=np.bool_,
    is_code=np.bool_,
    is_right=np.bool_,  # By the lexicon.
    is_possessive=np.bool_,
    is_accented=np.bool_,  # It is an entry, and has an accent.
    last_hump=np.int32,  # The letters from an inner capital on, if they are a word of the lexicon, as in XPath.
    may_be_camel_case=np.bool_,  # As ClassDef is. It is changed only if one slip explains it.
    # `suspects` fills in the rest.
    guess=np.int32,  # The id of what it is taken for, as its neighbours' context.
    first_candidate=np.int32,
    candidates=np.int32,
    stem=np.int32,  # The letters of the longest word of the lexicon that it begins with, if it is not right.
    ending_share=np.float32,  # That of the commonest ending which makes it from a word of the lexicon.
    as_compound=np.float32,  # How far above the rarest word is the rarer of two that it may be a compound of.
    is_unlisted_pair=np.bool_,  # With the word before it.
    log_prob=np.float32,
    spelling=np.float32,  # The letter model's score, if it is not right.
    suspicion=np.float32,  # How much likelier it is as a slip than as it stands, in log10 and out of context.
)


class Text(NamedTuple):
    """One text is `typed[start:end]`. With its tokens normalised, it is `normal[:normal_size]`."""

    typed: Array
    start: int
    end: int
    normal: Array
    normal_size: int


class Tokenizing(NamedTuple):
    """What reading a text writes, on the way."""

    roles: Array
    spans: Spans


@helper
def read_words(text: Text, characters: Characters, signs: Array, work: Tokenizing, words: Array) -> int:
    """Fill in where each word is and how it is written. Return how many there are; one more marks the end."""
    count = normal_count = 0
    for k in range(find_tokens(text.typed, text.start, text.end, characters.kinds, False, work.roles, work.spans)):
        words[count].start, words[count].end = work.spans.starts[k], work.spans.ends[k]
        count += work.spans.starts[k] < work.spans.ends[k]
    for k in range(find_tokens(text.normal, 0, text.normal_size, characters.kinds, False, work.roles, work.spans)):
        words[normal_count].normal_start, words[normal_count].normal_end = work.spans.starts[k], work.spans.ends[k]
        normal_count += work.spans.starts[k] < work.spans.ends[k]
    if normal_count != count:  # No such text is known, but its words could not be paired.
        return 0

    at, character, run_end = text.start, 0, text.start
    is_code, code_span_end = False, text.start
    for i in range(count):
        word = words[i]
        word.gap = _gap(text, characters, signs, at, word.start) if i else EDGE
        code_span_end = end_of_code_span(text.typed, max(at, code_span_end), word.start, text.end, code_span_end)
        word.first_character = character + count_characters(text.typed, at, word.start)
        word.end_character = character = word.first_character + count_characters(text.typed, word.start, word.end)
        while word.start >= run_end:
            run_end, is_code = read_run(text.typed, signs, word.start, run_end, text.end)
        word.is_code = is_code or word.start < code_span_end
        _read_case(text, characters, word)
        word.is_guarded = word.is_code or _is_guarded(text, signs, word)
        at = word.end
    ends_sentence = _gap(text, characters, signs, at, text.end) == SENTENCE_END
    words[count].gap = SENTENCE_END if ends_sentence else EDGE
    _guard_acronyms(words, count)
    return count


@helper
def look_up(text: Text, vocabulary: WordTable, dictionary: Dictionary, word: Any) -> None:
    """Fill in the word's id and entry. If the lexicon lacks it and it has a name's ending, only its stem is taken."""
    word.is_possessive = False
    while True:
        start, end = word.normal_start, word.normal_end
        word.key = word_key(text.normal, start, end)
        word.id = find_word(vocabulary, word.key, text.normal, start, end)
        word.entry = dictionary.entry_of[word.id]
        if word.id == UNKNOWN:
            word.entry = lexicon_entry(dictionary, text.normal, start, end)
        word.is_right = 0 <= word.entry < dictionary.entries.in_lexicon
        if word.is_right or word.is_possessive or not _drop_name_ending(text, dictionary.grammar, word):
            break
        word.is_possessive = True
    word.listed_fix = NO_ENTRY
    if not word.is_right:
        word.listed_fix = dictionary.mended[find_word(dictionary.misspellings, word.key, text.normal, start, end)]
    if word.entry <= FORBIDDEN:
        word.id = UNKNOWN
    is_users = word.entry >= 0 and dictionary.entries.rows[word.entry].is_users
    word.is_accented = word.entry >= 0 and dictionary.entries.rows[word.entry].accents > 0
    is_lone_symbol = word.letters < 2
    first_is_word, second_is_word = _humps_in_lexicon(text, dictionary, word)
    word.last_hump = word.letters - word.last_capital if second_is_word else 0
    word.may_be_camel_case = first_is_word and word.last_capital >= SHORTEST_TELLING_HUMP
    word.is_guarded |= is_users or is_lone_symbol or (first_is_word and second_is_word)
    word.is_guarded |= _is_acronym_with_ending(text, dictionary.grammar, word) or _has_clitic(text, dictionary, word)


@helper
def lexicon_entry(dictionary: Dictionary, text: Array, start: int, end: int) -> int:
    number = find_word(dictionary.lexicon, word_key(text, start, end), text, start, end)
    return number - FIRST_WORD if number >= FIRST_WORD else NO_ENTRY


@helper
def _drop_name_ending(text: Text, grammar: Grammar, word: Any) -> bool:
    """Make the word end before its last apostrophe, if such an ending follows that. Return whether one does."""
    apostrophe, end = _last_apostrophe(text, word), word.normal_end
    if apostrophe == word.normal_start:
        return False
    key = word_key(text.normal, apostrophe + 1, end)
    if (
        not grammar.takes_any_ending
        and find_word(grammar.name_endings, key, text.normal, apostrophe + 1, end) == UNKNOWN
    ):
        return False
    word.normal_end, point = apostrophe, 0
    word.letters = max(word.letters - count_characters(text.normal, apostrophe + 1, end), 1)
    while point not in (APOSTROPHE, CURLY_APOSTROPHE):
        word.end = start_of_previous(text.typed, word.end)
        word.end_character -= 1
        point, _ = decode(text.typed, word.end)
    return True


@helper
def _last_apostrophe(text: Text, word: Any) -> int:
    """Its place in the normal form, or the word's start."""
    at: int = word.normal_end - 1
    while at > word.normal_start and text.normal[at] != APOSTROPHE:
        at -= 1
    return at


@helper
def _humps_in_lexicon(text: Text, dictionary: Dictionary, word: Any) -> tuple[bool, bool]:
    """For a word with an inner capital, as in setUp: whether the lexicon has what is before that, and the rest."""
    if word.case != MIXED_CASE or word.last_capital > word.letters - 2:
        return False, False
    hump = word.normal_start
    for _ in range(word.last_capital):
        if hump < word.normal_end:  # Normalising may have joined letters.
            hump += decode(text.normal, hump)[1]
    first = lexicon_entry(dictionary, text.normal, word.normal_start, hump)
    second = lexicon_entry(dictionary, text.normal, hump, word.normal_end)
    return first != NO_ENTRY and word.last_capital > 1, second != NO_ENTRY


@helper
def _is_acronym_with_ending(text: Text, grammar: Grammar, word: Any) -> bool:
    """Whether it is like ID's or IDs. With more capitals, it is an IDENTIFIER already."""
    if word.case != MIXED_CASE:
        return False
    if word.is_possessive:
        return bool(word.last_capital == word.letters - 1)
    last, end = start_of_previous(text.normal, word.normal_end), word.normal_end
    ending = find_word(grammar.name_endings, word_key(text.normal, last, end), text.normal, last, end)
    has_one_small_letter = word.last_capital == 1 and word.letters == 3
    return bool(has_one_small_letter and ending != UNKNOWN)


@helper
def _has_clitic(text: Text, dictionary: Dictionary, word: Any) -> bool:
    """Whether an apostrophe joins a word of the lexicon to a letter or two, as in l'histoire and Ada'd.

    Where a language lists its names' endings, any other ending may be a slip.
    """
    start, apostrophe, end = word.normal_start, _last_apostrophe(text, word), word.normal_end
    if apostrophe == start:
        return False
    if apostrophe - start <= LONGEST_CLITIC < end - apostrophe - 1:
        return lexicon_entry(dictionary, text.normal, apostrophe + 1, end) != NO_ENTRY
    is_ending = end - apostrophe - 1 <= LONGEST_CLITIC and not dictionary.grammar.has_name_endings
    return is_ending and lexicon_entry(dictionary, text.normal, start, apostrophe) != NO_ENTRY


@helper
def _is_guarded(text: Text, signs: Array, word: Any) -> bool:
    return (
        word.case == IDENTIFIER
        or word.letters > LONGEST_WORD
        or is_beside_damage(text.typed, signs, word, text.start, text.end)
        or is_hyphen_broken(text.typed, signs, word, text.start, text.end)
        or is_list_label(text.typed, text.normal, word, text.start, text.end)
        or is_of_no_one_alphabet(text.typed, signs, word)
        or has_stray_dot(text.normal, word)
    )


@helper
def _guard_acronyms(words: Array, count: int) -> None:
    """A word in capitals is an acronym among small letters, or if it is short and has little company."""
    has_small = False
    for i in range(count):
        has_small |= words[i].case != CAPITALS and words[i].letters > 1
    for i in range(count):
        if words[i].case == CAPITALS:
            words[i].is_guarded |= has_small or (count < 3 and words[i].letters <= LONGEST_ACRONYM)


@helper
def _read_case(text: Text, characters: Characters, word: Any) -> None:
    at, capitals, smalls, letters = word.start, 0, 0, 0
    word.last_capital = 0
    while at < word.end:
        point, width = decode(text.typed, at)
        if characters.kinds[point] == LETTER:
            capitals += characters.shapes[point] == UPPER
            if characters.shapes[point] == UPPER:
                word.last_capital = letters
            smalls += characters.shapes[point] == LOWER
            letters += 1
        at += width
    word.letters = letters
    if not capitals:
        word.case = SMALL
    elif capitals == 1 and characters.shapes[decode(text.typed, word.start)[0]] == UPPER:
        word.case = CAPITALISED
    elif not smalls:
        word.case = CAPITALS
    else:
        word.case = MIXED_CASE if capitals <= MOST_STRAY_CAPITALS else IDENTIFIER


@helper
def _gap(text: Text, characters: Characters, signs: Array, at: int, end: int) -> int:
    """What `text.typed[at:end]` is, between two words. A line end is a space, as a line may be wrapped."""
    if end - at == 1 and text.typed[at] == BLANK:
        return ONE_SPACE
    gap, start = SPACES, at
    while at < end:
        point, width = decode(text.typed, at)
        kind, sign = characters.kinds[point], signs[point]
        if sign == HYPHEN and width == end - start:
            return HYPHENATED
        if sign != WHITESPACE:
            gap = max(gap, SENTENCE_END if kind == BREAK or kind >= POINT else PUNCTUATION)
        at += width
    return gap
