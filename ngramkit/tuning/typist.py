"""Put errors into clean text, of the kinds and at the rates that people make them.

The shares here are the speller's prior: how often it expects a text, or a word, to be wrong in each way.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import takewhile
from operator import eq

from ngramkit.spelling.changes import styled_like
from ngramkit.spelling.edits import plain
from ngramkit.spelling.keyboard import neighbouring_keys
from ngramkit.spelling.sounds import ALIKE, VOWELS
from ngramkit.tokens.definition import WORD, pattern

CLEAN, ONE_ERROR = 0.0, -1.0
RATES = {
    CLEAN: 60,
    ONE_ERROR: 24,
    0.04: 4,
    0.12: 6,
    0.25: 5,
    0.6: 1,
}  # Shares of the texts, by their words' error rate.
LONE_WORD_RATE, LONE_NAME_SHARE = 0.6, 0.7
SECOND_SLIP, STRAY_CAPITAL = 0.12, 0.04
SPELLING_OF_NAME = 0.4  # People seldom misspell a name, though their fingers slip on it as on any word.
LISTED = 0.7  # Of the misspellings of a word that has listed ones.


class Typist:
    """It has a seed of its own, so it makes the same errors each time."""

    def __init__(self, letters: Mapping[str, int], listed: Iterable[tuple[str, str, float]], seed: int = 0) -> None:
        """`letters` has the text's counts. `listed` has known misspellings, each with its word and a weight."""
        self.random = random.Random(seed)
        self._letters = self.random.choices([*letters], [count**0.5 for count in letters.values()], k=10_000)
        self._keys = neighbouring_keys()
        groups = ["".join(letter for letter in group if letter in letters) for group in (VOWELS, *ALIKE)]
        groups += ["".join(other for other in letters if plain(other) == letter) for letter in letters]  # Accents.
        self._alike = {letter: group.replace(letter, "") for group in groups for letter in group if len(group) > 1}
        self._listed: dict[str, dict[str, float]] = defaultdict(dict)
        for typed, word, weight in listed:
            self._listed[word][typed] = weight

    def typed(self, text: str) -> str:
        """The text as someone might type it, which is often without a fault."""
        words = [word for word in pattern(WORD).finditer(text) if len(word[0]) > 1]
        (rate,) = self.random.choices([*RATES], [*RATES.values()]) if len(words) > 1 else [LONE_WORD_RATE]
        if rate == CLEAN or not words:
            return text
        if len(words) == 1 and not text.islower():  # A title or a name.
            rate *= LONE_NAME_SHARE
        longer_first = [min(len(word[0]), 8) ** 2 for word in words]
        wrong = (
            self.random.choices(words, longer_first)
            if rate == ONE_ERROR
            else [w for w in words if self.random.random() < rate]
        )
        spells_badly = self.random.random()  # Some people's errors are of the fingers, and some of the head.
        for word in reversed(wrong):
            start, end = word.span()
            text = text[:start] + self._with_error(word[0], text[end:], spells_badly)
        return text

    def _with_error(self, word: str, rest: str, spells_badly: float) -> str:
        """The word and the rest of its text."""
        draw, small = self.random.random(), word.lower()
        if draw < 0.03 and rest[:1] == " " and rest[1:2].islower():
            joined = rest[1:].replace(" ", "", self.random.choice([0, 0, 0, 1, 2]))
            return (styled_like(word, self._misspelled(small)) if draw < 0.008 and len(word) > 4 else word) + joined
        if 0.03 <= draw < 0.045 and len(word) > 4:
            cut = self.random.randint(2, len(word) - 2)
            return f"{word[:cut]} {word[cut:]}{rest}"
        if 0.045 <= draw < 0.055:
            return styled_like(word, self._drawn_out(small)) + rest
        is_of_the_head = self.random.random() < spells_badly * (1 if word.islower() else SPELLING_OF_NAME)
        make: Callable[[str], str] = self._misspelled if is_of_the_head else self.slipped
        typed = make(small)
        if len(word) > 4 and self.random.random() < SECOND_SLIP:
            typed = make(typed)
        if not is_of_the_head and self.random.random() < STRAY_CAPITAL:
            at = len(list(takewhile(bool, map(eq, typed, small))))  # Where the slip is.
            return styled_like(word, typed[:at]) + typed[at : at + 1].upper() + typed[at + 1 :] + rest
        return styled_like(word, typed) + rest

    def slipped(self, word: str) -> str:
        at = self.random.randrange(len(word))
        before, letter, after = word[:at], word[at], word[at + 1 :]
        beside, stray = self.random.choice(self._keys.get(letter, letter)), self.random.choice(self._letters)
        slips = {
            "left out": (before + after, 4),
            "swapped": (before + after[:1] + letter + after[1:], 4),
            "the next key": (before + beside + after, 3),
            "any key": (before + stray + after, 2),
            "the next key too": (before + letter + beside + after, 1),
            "any key too": (before + stray + letter + after, 2),
            "a key after": (word + stray, 0.3),
            "doubled": (before + letter + letter + after, 1),
        }
        typed, shares = zip(*slips.values(), strict=True)
        slipped: str = self.random.choices(typed, shares)[0]
        return slipped or word

    def _misspelled(self, word: str) -> str:
        if (listed := self._listed.get(word)) and self.random.random() < LISTED:
            return self.random.choices([*listed], [*listed.values()])[0]
        if (unaccented := "".join(map(plain, word))) != word and self.random.random() < 0.5:
            return unaccented
        options = []
        for at, letter in enumerate(word):
            before, after = word[:at], word[at + 1 :]
            if letter in self._alike:
                options += [before + self.random.choice(self._alike[letter]) + after] * (2 if at else 1)
            if after.startswith(letter):
                options += [before + after] * 4
            elif at and after:
                options.append(before + after if letter in VOWELS else before + letter + letter + after)
        return self.random.choice(options) if options else self.slipped(word)

    def _drawn_out(self, word: str) -> str:
        at = self.random.choice([at for at, letter in enumerate(word) if letter in VOWELS] + [len(word) - 1])
        return word[:at] + word[at] * self.random.randint(2, 5) + word[at:]
