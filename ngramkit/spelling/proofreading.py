"""The kernel that takes texts through the four steps. It serves `correct`, `suggest` and `tune` alike."""

from typing import Any, NamedTuple

import numpy as np

from ngramkit.arrays import Array, records
from ngramkit.language.bigrams import Language
from ngramkit.language.letters import Letters
from ngramkit.language.scoring import lower_ascii
from ngramkit.native.jit import Packed, helper, kernel
from ngramkit.network import Activations
from ngramkit.spelling.candidates import (
    CANDIDATE,
    EDIT,
    JOIN,
    KEEP,
    LONGEST_BYTES,
    PATH,
    SPLIT,
    add_confusions,
    add_join,
    is_closed,
    set_keep,
)
from ngramkit.spelling.choice import choose, likeliest
from ngramkit.spelling.context import neighbours_of
from ngramkit.spelling.features import (
    FEATURES,
    NAMES,
    describe_edit,
    describe_fit,
    describe_join,
    describe_pieces,
    describe_rivalry,
    describe_text,
    describe_word,
    recurs,
)
from ngramkit.spelling.nearby import Search, read_word
from ngramkit.spelling.scores import Weights, score_candidates
from ngramkit.spelling.suspects import ALONE, IN_CONTEXT, Noise, noise_of, search_for, weigh_as_typed
from ngramkit.spelling.tables import CONFUSIONS, Dictionary
from ngramkit.spelling.words import BLANK, WORD, Text, Tokenizing, look_up, read_words
from ngramkit.strings import END_OF_TEXT
from ngramkit.tokens.folding import Characters
from ngramkit.tokens.scan import Spans
from ngramkit.tokens.vocabulary import WordTable

FULL = -1  # The workspace is too small: call again with more.
# A request is what is wanted, in two bytes; then each text, with END_OF_TEXT after it. A text that is not ASCII is
# followed by NORMAL_FORM and itself with its tokens normalised. UTF-8 has neither of these bytes.
NORMAL_FORM = 0xFF
WANTED_BYTES = 2
CHANGES, EXAMPLES = 0, 0xFFFF  # Any other number asks for so many suggestions.
ALREADY_SHOWN = -1.0  # In place of a probability.
BYTES_PER_ANSWER = 16  # On average, at most.
OTHER_CANDIDATES = 4  # Besides the nearby ones: the word itself, two splits and a join.

ANSWER = records(
    probability=np.float64,
    text=np.int32,
    start=np.int32,  # What it replaces, in characters.
    end=np.int32,
    kind=np.int32,
    as_typed=np.float32,  # The probability that the word is right as it is.
    spelling_start=np.int32,  # Its words in lower case, in the workspace's `spellings`.
    spelling_end=np.int32,
)


class Knowledge(NamedTuple):
    """All that the kernel reads. It is shared between threads."""

    characters: Characters
    signs: Array
    vocabulary: WordTable
    language: Language
    letters: Letters
    dictionary: Dictionary
    weights: Weights


class Room(NamedTuple):
    """The sizes of a workspace."""

    text_bytes: int  # Of the longest text.
    answers: int
    wanted: int  # Suggestions for one word.
    has_examples: bool


class Workspace(NamedTuple):
    """All that the kernel writes."""

    normal: Array
    tokenizing: Tokenizing
    words: Array
    search: Search
    paths: Array
    joined: Array
    searched: Array  # The candidates that searches found, for a whole text.
    candidates: Array  # All of one word's.
    features: Array  # A row for each of those; or for EXAMPLES, for each answer.
    feature_matrix: Array  # The same memory.
    activations: Activations
    answers: Array
    spellings: Array

    @classmethod
    def sized(cls, dictionary: Dictionary, room: Room) -> "Workspace":
        size, nearby = room.text_bytes + 2, max(IN_CONTEXT.most, CONFUSIONS, room.wanted)
        most = nearby + OTHER_CANDIDATES
        matrix = np.empty((most + room.answers * room.has_examples, len(NAMES)))
        return cls(
            normal=np.empty(size, np.uint8),
            tokenizing=Tokenizing(np.empty(size, np.uint8), Spans(*np.empty((2, size), np.int32))),
            words=np.empty(size, WORD),
            search=Search.sized(dictionary.entries, nearby),
            paths=np.empty(LONGEST_BYTES + 1, PATH),
            joined=np.empty(LONGEST_BYTES + 1, np.uint8),
            searched=np.empty(size + most, CANDIDATE),
            candidates=np.empty(most, CANDIDATE),
            features=matrix.view(FEATURES).reshape(-1),
            feature_matrix=matrix,
            activations=Activations.sized(len(NAMES)),
            answers=np.empty(room.answers, ANSWER),
            spellings=np.empty(room.answers * BYTES_PER_ANSWER + 2 * LONGEST_BYTES, np.uint8),
        )


@kernel(microseconds=300, per_item_of="request")
def proofread(request: Array, packed: Packed[tuple[Knowledge, Workspace]]) -> int:
    """Fill the workspace's answers, and return how many there are, or FULL."""
    known, work = packed.bundle
    words, candidates = work.words, work.candidates
    wanted = request[0] | request[1] << 8
    at, number, answers = WANTED_BYTES, 0, 0
    while at < len(request):
        text, at = next_text(request, at, work.normal)
        count = _take_first_look(known, work, text, wanted)
        if count == FULL:
            return FULL
        noise = noise_of(known.language, words, count)
        i = 0
        while i < count:
            word, best = words[i], 0
            size = _list_candidates(known, work, text, i, count)
            if size > 1:
                row = answers if wanted == EXAMPLES else 0
                _describe(known, work, text, noise, i, size, row)
                score_candidates(known.weights.network, work.activations, work.feature_matrix, row, candidates, size)
                best = choose(word, noise, known.weights.odds_for_right_word, candidates, size)
            as_typed = candidates[0].score
            for k in range(_how_many_to_show(wanted, size, best)):
                shown = candidates[k if wanted == EXAMPLES else likeliest(candidates, size)]
                if not _write_answer(known.dictionary, work, number, i, shown, answers):
                    return FULL
                work.answers[answers].as_typed = as_typed
                shown.score = ALREADY_SHOWN
                answers += 1
            guess = _last_word(known.dictionary, word, candidates[best])
            i += 2 if candidates[best].kind == JOIN else 1
            word.guess = words[i - 1].guess = guess
        number += 1
    return answers


@helper
def _take_first_look(known: Knowledge, work: Workspace, text: Text, wanted: int) -> int:
    """Fill `work.words`, and search for the candidates of those that need it. Return how many words, or FULL."""
    if max(text.end - text.start, text.normal_size) + 2 > len(work.words):
        return FULL
    dictionary, language, searched = known.dictionary, known.language, 0
    count = read_words(text, known.characters, known.signs, work.tokenizing, work.words)
    breadth, suggestions = (ALONE if count == 1 else IN_CONTEXT), (0 if wanted == EXAMPLES else wanted)
    shows_rivals_of_any = suggestions > 1 or (wanted == EXAMPLES and count == 1)
    for i in range(count):
        word = work.words[i]
        look_up(text, known.vocabulary, dictionary, word)
        weigh_as_typed(dictionary, language, known.letters, known.characters.folds, text, word)
        if shows_rivals_of_any or not (word.is_right or word.is_guarded):
            if searched + len(work.candidates) > len(work.searched):
                return FULL
            word.first_candidate = searched
            searched = search_for(
                dictionary, language, work.search, work.paths, text, word, breadth, suggestions, work.searched
            )
    return count


@helper
def _how_many_to_show(wanted: int, candidates: int, best: int) -> int:
    if wanted == CHANGES:
        return int(best > 0)
    if wanted == EXAMPLES:
        return candidates if candidates > 1 else 0
    return min(wanted, candidates)


@helper
def next_text(request: Array, start: int, normal: Array) -> tuple[Text, int]:
    """The text that begins there, with its normal form copied out; and where the next begins."""
    end = start
    while request[end] < END_OF_TEXT:
        end += 1
    normal_start, stop = (end + 1 if request[end] == NORMAL_FORM else start), end
    while request[stop] != END_OF_TEXT:
        stop += 1
    for k in range(min(stop - normal_start, len(normal))):
        normal[k] = lower_ascii(request[normal_start + k])
    return Text(request, start, end, normal, stop - normal_start), stop + 1


@helper
def _list_candidates(known: Knowledge, work: Workspace, text: Text, i: int, count: int) -> int:
    """Fill `work.candidates` for word `i` of `count`, with the word itself first. Return how many."""
    word, out = work.words[i], work.candidates
    set_keep(word, out[0])
    out[0].score = 1.0
    for k in range(word.candidates):
        out[1 + k] = work.searched[word.first_candidate + k]
    size: int = 1 + word.candidates
    if word.is_guarded or count == 1:
        return size
    if word.is_right:
        size = add_confusions(known.dictionary, known.language, work.words, i, out, size)
    return add_join(known.dictionary, known.language, text, work.words, i, work.joined, out, size)


@helper
def _describe(known: Knowledge, work: Workspace, text: Text, noise: Noise, i: int, size: int, row: int) -> None:
    """Fill a row of features for each of the word's candidates, from `row` on."""
    dictionary, language, words, features = known.dictionary, known.language, work.words, work.features
    word = words[i]
    for k in range(row, row + size):
        for j in range(work.feature_matrix.shape[1]):
            work.feature_matrix[k, j] = 0.0
    typed = read_word(dictionary.entries, work.search, text.normal, word.normal_start, word.normal_end)
    describe_text(dictionary, language, noise, word, features[row])
    around = neighbours_of(language, words, i, i)
    describe_word(dictionary, language, around, words, i, typed, features[row])
    for k in range(size):
        candidate, out = work.candidates[k], features[row + k]
        if candidate.kind == JOIN:  # It is last.
            around = neighbours_of(language, words, i, i + 1)
        candidate.score = describe_fit(dictionary, language, known.weights.company, around, word, candidate, out)
        out.recurs = recurs(dictionary.entries, words, i, noise.words, candidate)
        if candidate.kind == EDIT:
            describe_edit(dictionary.entries, work.search, typed, word, candidate, out)
        elif candidate.kind == SPLIT:
            describe_pieces(dictionary, candidate, out)
        elif candidate.kind == JOIN:
            describe_join(dictionary, language, around, words[i + 1], candidate, out)
    describe_rivalry(work.candidates, size, features, row)


@helper
def _last_word(dictionary: Dictionary, word: Any, candidate: Any) -> int:
    if candidate.kind == KEEP:
        last: int = word.guess if word.is_guarded else word.id
    else:
        last = dictionary.entries.rows[candidate.entries[candidate.pieces - 1]].word
    return last


@helper
def _write_answer(dictionary: Dictionary, work: Workspace, number: int, i: int, candidate: Any, at: int) -> bool:
    """Write answer `at`, for word `i` of the text with that number. Return whether it fits."""
    size = work.answers[at - 1].spelling_end if at else 0
    if at == len(work.answers) or size + 2 * LONGEST_BYTES > len(work.spellings):
        return False
    answer, spellings = work.answers[at], dictionary.spellings
    answer.probability, answer.text, answer.kind = candidate.score, number, candidate.kind
    answer.start, answer.end = work.words[i].first_character, work.words[i + (candidate.kind == JOIN)].end_character
    answer.spelling_start = size
    for k in range(candidate.pieces):
        if k and not is_closed(dictionary, candidate):
            work.spellings[size] = BLANK
            size += 1
        for byte in range(spellings.offsets[candidate.entries[k]], spellings.offsets[candidate.entries[k] + 1]):
            work.spellings[size] = spellings.data[byte]
            size += 1
    answer.spelling_end = size
    return True
