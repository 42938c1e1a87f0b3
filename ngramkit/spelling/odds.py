"""How ready `correct` is to make each kind of change."""

from typing import NamedTuple

USUAL, VERY_RARE, FUNCTION_WORD = -4.5, -7.5, -3.0  # Log probabilities of words.


class Odds(NamedTuple):
    """In log10 units, on top of the language model. Fitted together on the sets in docs/benchmarks.md."""

    # For keeping a word that is outside the lexicon:
    unknown: float = -3.6  # if it was never counted, besides its letters' score,
    unknown_letter: float = 0.26  # and for each letter, as long words are often terms of art;
    stranger: float = 0.3  # if it was counted,
    stranger_weight: float = 0.46  # and times its log probability above VERY_RARE.
    # For changing such a word:
    fix: float = -0.05
    evidence: float = 1.15  # The weight of a candidate's evidence,
    familiar: float = 0.37  # and of its log probability above USUAL.
    short: float = -2.1  # For each letter under four: one edit turns such a word into many others.
    split: float = -0.9  # For each space added,
    compound: float = -3.1  # and if no piece is a FUNCTION_WORD, as in candlemaking.
    # For changing a word that is inside the lexicon:
    real_word: float = -0.6
    confusion: float = 0.75  # The weight of the other word's evidence,
    commoner: float = -0.19  # and of its being commoner, which says little where bigrams are missing.
    one_sided: float = -0.86  # If it was seen beside only one of the two neighbours.
    # For removing a space:
    join: float = -4.4
    sound_join: float = -1.15  # If both halves are words.
    # For any change:
    name: float = -1.4  # to a word with a capital inside a sentence,
    opening: float = -1.9  # or at its start;
    erudite: float = -12.6  # times the text's share of rare words, which come in company.
    typical: float = 1.2  # A slip that costs less than this, such as teh, overcomes these doubts and `short`.


# Where the lexicon comes from a corpus, many right words were never counted; and one that was, yet
# is outside the lexicon, has already been found to look like a typo. Set on 12 MB of Spanish.
COUNTED_ODDS = Odds(
    unknown=-2.0, unknown_letter=0.35, stranger=-1.0, stranger_weight=0.0, fix=0.7, evidence=1.45, real_word=-1.2
)
