"""Cut clean text into what a segmenter is given: names, hashtags, identifiers and clauses without their spaces."""

import random
from collections.abc import Callable, Iterator, Sequence

from ngramkit.spelling.edits import unaccented
from ngramkit.tokens.definition import pattern
from ngramkit.tuning.cuts import Cut

WORD = r"[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*(?:['’]\p{L}+)?"
CLAUSE = rf"{WORD}(?: {WORD})*"
LONGEST_CLAUSE = 20  # Words.
SIZES = {1: 25, 2: 25, 3: 15, 4: 5, LONGEST_CLAUSE: 30}  # Shares of the strings, by the most words that they have.
CASES: dict[Callable[[str], str], int] = {str.lower: 55, str: 25, str.capitalize: 15, str.upper: 5}
STRINGS, STRINGS_BESIDE_LISTS, FROM_A_LIST, MOST_REPEATS = 24_000, 4000, 6000, 4
BARE = 0.25  # Of the short strings. They have no accents or apostrophes, as most domains and many hashtags have none.
SHORT_WORD, TRIES = 3, 3


def training_cuts(lines: Sequence[str], given: Sequence[Sequence[Cut]], rng: random.Random) -> list[Cut]:
    """Strings from the text, and an equal share from each of the lists that are given. A short list is repeated."""
    cuts = strings_of(lines, STRINGS_BESIDE_LISTS if given else STRINGS, rng)
    for rows in filter(None, given):
        cuts += rng.sample(rows, min(len(rows), FROM_A_LIST)) * min(
            max(round(FROM_A_LIST / len(rows)), 1), MOST_REPEATS
        )
    return cuts


def strings_of(lines: Sequence[str], count: int, rng: random.Random) -> list[Cut]:
    """Up to so many distinct ones."""
    cuts: dict[str, Cut] = {}
    for words in _clauses(lines, rng):
        (size,), (case,) = rng.choices([*SIZES], [*SIZES.values()]), rng.choices([*CASES], [*CASES.values()])
        for _ in range(TRIES):  # A name or a tag seldom begins or ends with a short word.
            start = rng.randrange(max(len(words) - size, 0) + 1)
            some = [case(word) for word in words[start : start + size]]
            if min(len(some[0]), len(some[-1])) > SHORT_WORD:
                break
        answers = [" ".join(some)]
        if size < LONGEST_CLAUSE and rng.random() < BARE:
            answers = [pattern("['’]").sub(gap, unaccented(answers[0])) for gap in ("", " ")]
        typed = answers[0].replace(" ", "")
        cuts[typed] = typed, *answers
        if len(cuts) == count:
            break
    return list(cuts.values())


def _clauses(lines: Sequence[str], rng: random.Random) -> Iterator[list[str]]:
    clauses = [clause for line in lines for clause in pattern(CLAUSE).findall(line)]
    rng.shuffle(clauses)
    return map(str.split, clauses)
