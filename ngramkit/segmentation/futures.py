"""The best score from each position to the end, by unigrams alone.

That takes no lookups, and tells the bigram search which few words are worth its cache misses.
"""

from typing import Any

from ngramkit.arrays import Array
from ngramkit.language.bigrams import IMPOSSIBLE, Language, prefetch_bigram
from ngramkit.language.letters import HISTORY, Letters, end_log_prob, letter_log_prob, with_letter
from ngramkit.native.jit import helper
from ngramkit.segmentation.positions import SEPARATOR
from ngramkit.segmentation.states import NONE
from ngramkit.segmentation.word_lists import FORBIDDEN
from ngramkit.tokens.folding import NUMERAL
from ngramkit.tokens.vocabulary import BOUNDARY


@helper
def score_letters(letters: Letters, weights: Any, row: Array, first: int, last: int) -> None:
    """Fill in what each letter costs in an unknown word. None holds a digit or crosses a separator."""
    history = 0
    for i in range(first, last):
        here = row[i]
        extra = IMPOSSIBLE if here.shape == NUMERAL else weights.unknown_letter
        here.spelled[0] += extra + weights.spelling * letter_log_prob(letters, history, 0, here.letter)
        extra = IMPOSSIBLE if here.gap == SEPARATOR else extra
        for length in range(1, HISTORY + 1):
            here.spelled[length] = extra + weights.spelling * letter_log_prob(letters, history, length, here.letter)
        history = with_letter(history, here.letter)
        for length in range(1, HISTORY + 1):
            here.stopped[length] = weights.spelling * end_log_prob(letters, history, length)


@helper
def spelled_score(row: Array, start: int, end: int) -> float:
    """The score of those letters as one unknown word."""
    score: float = row[end - 1].stopped[min(end - start, HISTORY)]
    for at in range(start, end):
        score += row[at].spelled[min(at - start, HISTORY)]
    return score


@helper
def estimate_futures(language: Language, row: Array, first: int, last: int, matches: Array) -> bool:
    """Fill in each position's `future`. Return whether the text holds a forbidden word, which this ignores."""
    has_bans = False
    row[last].future = 0.0
    # The best futures after this letter, were it the first, second or a later one of an unknown word.
    as_first = as_second = as_later = IMPOSSIBLE
    for i in range(last - 1, first - 1, -1):
        here, after = row[i], row[i + 1].future
        as_first = max(as_first, here.stopped[1] + after)
        as_second = max(as_second, here.stopped[2] + after)
        as_later = max(as_later, here.stopped[3] + after)
        best, choice, index = here.spelled[0] + as_first, NONE, here.matches
        as_first = here.spelled[1] + as_second
        as_second = here.spelled[2] + as_later
        as_later = here.spelled[3] + as_later
        while index != NONE:
            match = matches[index]
            score = match.score + row[match.end].future
            if score > best:
                best, choice = score, index
            has_bans |= match.word == FORBIDDEN
            index = match.next
        here.future, here.choice = here.price + best, choice
    _prefetch_path(language, row, first, last, matches)
    return has_bans


@helper
def _prefetch_path(language: Language, row: Array, first: int, last: int, matches: Array) -> None:
    """The best path by unigrams holds most of the bigrams that the search will find. Fetch them together."""
    at, previous = first, BOUNDARY
    while at < last and row[at].choice != NONE:
        match = matches[row[at].choice]
        prefetch_bigram(language, previous, match.word)
        at, previous = match.end, match.word
    prefetch_bigram(language, previous, BOUNDARY)
