"""Cut clean text into what a speller is given: sentences, paragraphs, wrapped lines, queries, headings or words."""

import random
import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ngramkit.tokens.definition import WORD, pattern

SENTENCE_END = re.compile(r"(?<=\w\w[.!?]) +(?=[^\W\d_])")
LONGEST = 1000  # Characters.
FORMS = {"sentence": 62, "wrapped": 16, "query": 9, "heading": 2, "capitals": 1, "words": 6, "phrases": 3}
WHOLE_LINES, WORDS_TAKEN, CAPITALISED = 0.1, 0.3, 0.2
WIDTHS, QUERY_WORDS = (30, 80), (2, 10)


def passages(lines: Iterable[str], rng: random.Random) -> Iterator[str]:
    for line in lines:
        whole = len(line) < LONGEST and rng.random() < WHOLE_LINES
        for sentence in [line] if whole else SENTENCE_END.split(line):
            for part in textwrap.wrap(sentence, LONGEST) if len(sentence) > LONGEST else [sentence]:
                yield from _in_some_form(part, rng)


def _in_some_form(sentence: str, rng: random.Random) -> list[str]:
    (form,) = rng.choices([*FORMS], [*FORMS.values()])
    if form == "sentence":
        return [sentence]
    if form == "wrapped":
        return textwrap.wrap(sentence, rng.randint(*WIDTHS), break_long_words=False, break_on_hyphens=False)
    words = pattern(WORD).findall(sentence)
    if form == "words":
        return [
            word if rng.random() > CAPITALISED else word.capitalize()
            for word in words
            if len(word) > 2 and rng.random() < WORDS_TAKEN
        ]
    if form == "phrases":
        return [f"{first} {second}".lower() for first, second in pairwise(words) if rng.random() < WORDS_TAKEN]
    size = rng.randint(*QUERY_WORDS)
    start = rng.randrange(max(len(words) - size, 0) + 1)
    some = " ".join(words[start : start + size])
    return [{"query": str.lower, "heading": str.title, "capitals": str.upper}[form](some)]
