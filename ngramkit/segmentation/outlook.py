"""The best score from each position to the end, by unigrams alone.

That takes no lookups, and tells the bigram search which few words are worth its cache misses.
"""

from ngramkit.language.lattice import IMPOSSIBLE, NONE, Language, anticipate
from ngramkit.language.letters import Letters, remember, spell, stop
from ngramkit.native.jit import Array, helper
from ngramkit.segmentation.evidence import SEPARATOR, Weights
from ngramkit.segmentation.lexicon import FORBIDDEN
from ngramkit.tokens.folding import NUMERAL, UPPER
from ngramkit.tokens.vocabulary import BOUNDARY


@helper
def score_letters(letters: Letters, weights: Weights, row: Array, count: int) -> None:
    """Fill in what each letter costs in an unknown word. None holds a digit or crosses a separator."""
    history = 0
    for i in range(count):
        here = row[i]
        extra = IMPOSSIBLE if here.shape == NUMERAL else weights.unknown_letter
        opening = weights.unknown + weights.unknown_name * (here.shape == UPPER)
        here.spelled[0] = opening + extra + spell(letters, history, 0, here.letter)
        extra = IMPOSSIBLE if here.gap == SEPARATOR else extra
        for length in range(1, 4):
            here.spelled[length] = extra + spell(letters, history, length, here.letter)
        history = remember(history, here.letter)
        for length in range(1, 4):
            here.stopped[length] = stop(letters, history, length)


@helper
def look_ahead(language: Language, row: Array, first: int, last: int, matches: Array) -> bool:
    """Fill in each position's `future`. Return whether the text holds a forbidden word, which this ignores."""
    has_bans, row[last].future = False, 0.0
    # The best futures after this letter, were it the first, second or a later one of an unknown word.
    one = two = more = IMPOSSIBLE
    for i in range(last - 1, first - 1, -1):
        here, after = row[i], row[i + 1].future
        one = max(one, here.stopped[1] + after)
        two = max(two, here.stopped[2] + after)
        more = max(more, here.stopped[3] + after)
        best, choice, index = here.spelled[0] + one, NONE, here.matches + 0
        one, two, more = here.spelled[1] + two, here.spelled[2] + more, here.spelled[3] + more
        while index != NONE:
            match = matches[index]
            score = match.log_prob + row[match.end].future
            best, choice = max(best, score), index if score > best else choice
            has_bans |= match.word == FORBIDDEN
            index = match.next
        here.future, here.choice = here.price + best, choice
    _anticipate_path(language, row, first, last, matches)
    return has_bans


@helper
def _anticipate_path(language: Language, row: Array, first: int, last: int, matches: Array) -> None:
    """The best path by unigrams holds most of the bigrams that the search will find. Fetch them together."""
    at, previous = first, BOUNDARY
    while at < last and row[at].choice != NONE:
        match = matches[row[at].choice]
        anticipate(language, previous, match.word)
        at, previous = match.end + 0, match.word + 0
