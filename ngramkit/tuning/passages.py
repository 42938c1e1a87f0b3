"""Cut clean text into what a speller is given: sentences, paragraphs, wrapped lines, queries, headings or words."""

import random
import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ngramkit.tokens.definition import WORD, pattern

SENTENCE_END = re.compile(r"(?<=\w\w[.!?]) +(?=[^\W\d_])")
LONGEST = 1000  # Characters.
FORMS = {"sentence": 48, "wrapped": 30, "query": 9, "heading": 2, "capitals": 1, "words": 6, "phrases": 3}
WHOLE_LINES, WORDS_TAKEN, CAPITALISED = 0.1, 0.3, 0.2
WIDTHS, QUERY_WORDS = (30, 80), (2, 10)


class Passage(NamedTuple):
    text: str
    share: float = 1.0  # Of its sentence, for a wrapped line. Wrapping does not add to a sentence's errors.


def passages(lines: Iterable[str], rng: random.Random) -> Iterator[Passage]:
    for line in lines:
        whole = len(line) < LONGEST and rng.random() < WHOLE_LINES
        for sentence in [line] if whole else sentences_of(line):
            yield from _in_some_form(sentence, rng)


def sentences_of(line: str) -> Iterator[str]:
    """A very long one comes in parts."""
    for sentence in SENTENCE_END.split(line):
        yield from textwrap.wrap(sentence, LONGEST) if len(sentence) > LONGEST else [sentence]


def _in_some_form(sentence: str, rng: random.Random) -> list[Passage]:
    (form,) = rng.choices([*FORMS], [*FORMS.values()])
    if form == "sentence":
        return [Passage(sentence)]
    if form == "wrapped":
        lines = textwrap.wrap(sentence, rng.randint(*WIDTHS), break_long_words=False, break_on_hyphens=False)
        return [Passage(line, 1 / len(lines)) for line in lines]
    words = pattern(WORD).findall(sentence)
    if form == "words":
        return [
            Passage(word if rng.random() > CAPITALISED else word.capitalize())
            for word in words
            if len(word) > 2 and rng.random() < WORDS_TAKEN
        ]
    if form == "phrases":
        return [Passage(" ".join(pair).lower()) for pair in pairwise(words) if rng.random() < WORDS_TAKEN]
    size = rng.randint(*QUERY_WORDS)
    start = rng.randrange(max(len(words) - size, 0) + 1)
    some = " ".join(words[start : start + size])
    return [Passage({"query": str.lower, "heading": str.title, "capitals": str.upper}[form](some))]
