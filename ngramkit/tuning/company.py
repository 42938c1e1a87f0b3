"""Count the company that common words keep in clean text. See `spelling.company`."""

from collections.abc import Sequence

import numpy as np

from ngramkit.arrays import Array
from ngramkit.native.jit import kernel
from ngramkit.spelling.company import AFTER, BEFORE, COMMON_WORDS, ITSELF, kind_after, kind_before, kind_of, no_company
from ngramkit.spelling.proofreader import USUAL_ROOM, Proofreader, encoded_all
from ngramkit.spelling.proofreading import Knowledge, Workspace, next_text
from ngramkit.spelling.words import SENTENCE_END, SMALL, look_up, read_words
from ngramkit.strings import Strings
from ngramkit.tokens.vocabulary import FIRST_WORD
from ngramkit.tuning.passages import sentences_of

PRIOR_COUNT = 2  # Until a word should have met a kind so many times, what was known of it counts for more.
DECIMALS = 1  # More would only add to the file.


def tally_company(proofreader: Proofreader, lines: Sequence[str]) -> Array:
    """How often each common word has each kind in each place."""
    known, tallies = proofreader.knowledge, no_company()
    request = encoded_all(Strings.of(part for line in lines for part in sentences_of(line)), proofreader.settings)
    _tally(np.frombuffer(request, np.uint8), known, Workspace.sized(known.dictionary, USUAL_ROOM), tallies)
    return tallies


def with_tallies(company: Array, tallies: Array) -> Array:
    """The table, with what the tallies add to it."""
    usual = tallies.sum(axis=0) / np.maximum(tallies.sum(axis=(0, 2)), 1)[:, None]
    expected = tallies.sum(axis=2, keepdims=True) * usual
    ratios = (tallies + PRIOR_COUNT * 10**company) / (expected + PRIOR_COUNT)
    ratios[:FIRST_WORD] = ratios[COMMON_WORDS] = 1
    lifts: Array = np.log10(ratios).round(DECIMALS).astype(np.float32)
    return lifts


@kernel(microseconds=20, per_item_of="request")
def _tally(request: Array, known: Knowledge, work: Workspace, tallies: Array) -> None:
    at, words = 0, work.words
    while at < len(request):
        text, at = next_text(request, at, work.normal)
        for i in range(read_words(text, known.characters, known.signs, work.tokenizing, words)):
            word = words[i]
            look_up(text, known.vocabulary, known.dictionary, word)
            row = COMMON_WORDS if word.is_code else min(word.id, COMMON_WORDS)
            if word.gap < SENTENCE_END:
                tallies[row, ITSELF, kind_of(word)] += 1
            if word.case == SMALL:  # The neighbours of `New` tell nothing of `new`.
                tallies[row, BEFORE, kind_before(words, i)] += 1
                tallies[row, AFTER, kind_after(words, i)] += 1
