"""Put errors into clean text, of the kinds and at the rates that people make them.

The shares here are the speller's prior: how often it expects a text, or a word, to be wrong in each way.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from functools import partial
from itertools import takewhile
from operator import eq

import regex

from ngramkit.locales.settings import NEUTRAL, Settings
from ngramkit.spelling.changes import styled_like
from ngramkit.spelling.edits import plain, unaccented
from ngramkit.spelling.keyboard import neighbouring_keys
from ngramkit.spelling.sounds import ALIKE, VOWELS
from ngramkit.tokens.definition import WORD, pattern

CLEAN, ONE_ERROR = 0.0, -1.0
# Shares of the texts, by the share of their words that are wrong.
RATES = {CLEAN: 70, ONE_ERROR: 17, 0.04: 3, 0.12: 5, 0.25: 4, 0.6: 1}
LONE_WORD_RATE, LONE_NAME_RATE = 0.6, 0.4
NO_ACCENTS_RATE = 0.03  # Of the texts. They are typed on a keyboard that has none.
SQUASHED_RATE = 0.2  # Of queries of two or three words.
# Shares of the errors.
KINDS = {"run together": 3.5, "run together with a slip": 2, "split": 1.5, "drawn out": 2, "spelled": 91}
SECOND_SLIP, STRAY_CAPITAL = 0.12, 0.04
LISTED, ANOTHER_WORD = 0.4, 0.5  # Of the misspellings of a word that has such ones.
NAME_MISSPELLED = 0.3  # People seldom misspell a name, though their fingers slip on it as on any word.
USUAL_TYPO_BOOST, MOST_USUAL = 20, 0.3  # Text that is to be corrected has more of the usual typos than a corpus has.
SHORTEST_WITH_TWO_ERRORS, LONG_WORD = 5, 8
# In careful text, a slip that makes a real word is typed again, up to so many times. So the speller is slow to
# replace a real word there, which would change the meaning.
RETYPINGS = 2
RAREST_KEY = 3e-4  # A letter with a smaller share of the text is foreign, and no finger slips onto it.
LETTERS_DRAWN, FAMILIAR_WORDS, TRIES = 10_000, 2000, 8


class Typist:
    """It has a seed of its own, so it makes the same errors each time."""

    def __init__(
        self,
        words: Counter[str],
        listed: Iterable[tuple[str, str, float]] = (),
        real_words: Container[str] = (),
        seed: int = 0,
        settings: Settings = NEUTRAL,
    ) -> None:
        """`words` has the text's counts. `listed` has misspellings, each with its word and its rate for that word."""
        self._real_words, self._styled = real_words, partial(styled_like, settings=settings)
        self._settings = settings
        self.random = random.Random(seed)
        letters = Counter(filter(str.isalpha, "".join(words)))
        keyed = {letter: count**0.5 for letter, count in letters.items() if count >= RAREST_KEY * letters.total()}
        self._letters = self.random.choices([*keyed], [*keyed.values()], k=LETTERS_DRAWN)
        self._familiar = {word for word, _ in words.most_common(FAMILIAR_WORDS)}
        self._keys = neighbouring_keys()
        groups = ["".join(letter for letter in group if letter in letters) for group in (VOWELS, *ALIKE)]
        groups += ["".join(other for other in letters if plain(other) == letter) for letter in letters]  # Accents.
        self._alike = {letter: group.replace(letter, "") for group in groups for letter in group if len(group) > 1}
        self._listed: dict[str, dict[str, float]] = defaultdict(dict)
        for typed, word, rate in listed:
            self._listed[word][typed] = rate
        self._usual = {
            word: min(USUAL_TYPO_BOOST * sum(own.values()), MOST_USUAL) for word, own in self._listed.items()
        }

    def typed(self, text: str, share: float = 1.0) -> str:
        """The text as someone might type it, which is often without a fault. It is that `share` of a sentence."""
        words = [word for word in pattern(WORD).finditer(self._settings.with_elisions_apart(text)) if len(word[0]) > 1]
        if 2 <= len(words) <= 3 and text.islower() and self.random.random() < SQUASHED_RATE:
            return text.replace(" ", "")
        if not text.isascii() and self.random.random() < NO_ACCENTS_RATE:
            return pattern(WORD).sub(lambda word: _in_ascii(word[0]), text)
        wrong = {word.start() for word in self._some_of(words, share)}
        is_careful = len(wrong) <= 2 and not text.islower()
        spells_badly = self.random.random()  # Some people's errors are of the fingers, and some of the head.
        for word in reversed(words):
            start, end = word.span()
            small = self._settings.normalize(word[0])
            if start in wrong:
                is_name = word[0] != small and small not in self._familiar and start > 0
                is_name &= not self._settings.capitalises_nouns
                badly = spells_badly * (NAME_MISSPELLED if is_name else 1)
                text = text[:start] + self._with_error(word[0], text[end:], badly, is_careful)
            elif small in self._usual and self.random.random() < self._usual[small]:
                text = text[:start] + self._styled(word[0], self._one_listed(small, 1)) + text[end:]
        return text

    def _some_of(self, words: list[regex.Match[str]], share: float) -> list[regex.Match[str]]:
        if len(words) > 1 or (words and share < 1):
            (rate,) = self.random.choices([*RATES], [*RATES.values()])
        else:
            rate = LONE_WORD_RATE if words and words[0][0].islower() else LONE_NAME_RATE
        if rate == ONE_ERROR:  # Longer words go wrong more often.
            odds = [min(len(word[0]), LONG_WORD) ** 2 for word in words]
            return self.random.choices(words, odds) if self.random.random() < share else []
        return [word for word in words if self.random.random() < rate]

    def _with_error(self, word: str, rest: str, spells_badly: float, is_careful: bool) -> str:
        """The word and the rest of its text."""
        (kind,), small = self.random.choices([*KINDS], [*KINDS.values()]), self._settings.normalize(word)
        is_long = len(word) >= SHORTEST_WITH_TWO_ERRORS
        if kind.startswith("run together") and rest[:1] == " " and rest[1:2].islower():
            if kind.endswith("slip") and is_long and not self._settings.joins_compounds:
                return self._styled(word, self._by_ear(small)) + rest[1:]
            return word + rest.replace(" ", "", self.random.choice([1, 1, 1, 2, 3]))
        if kind == "split" and is_long:
            cut = self.random.randint(2, len(word) - 2)
            return f"{word[:cut]} {word[cut:]}{rest}"
        if kind == "drawn out":
            return self._styled(word, self._drawn_out(small)) + rest
        is_of_the_head = self.random.random() < spells_badly
        make = self._misspelled if is_of_the_head else self.slipped
        if is_of_the_head and (other := self._another_word(small)):
            return self._styled(word, other) + rest
        typed = make(small)
        for _ in range(RETYPINGS if is_careful else 0):
            if typed in self._real_words:
                typed = make(small)
        if is_long and self.random.random() < SECOND_SLIP:
            typed = make(typed)
        if not is_of_the_head and self.random.random() < STRAY_CAPITAL:
            at = len(list(takewhile(bool, map(eq, typed, small))))  # Where the slip is.
            return self._styled(word, typed[:at]) + typed[at : at + 1].upper() + typed[at + 1 :] + rest
        return self._styled(word, typed) + rest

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

    def _another_word(self, word: str) -> str | None:
        """People take one familiar word for another that sounds alike."""
        if word not in self._familiar or self.random.random() > ANOTHER_WORD:
            return None
        tried = (self._by_ear(word) for _ in range(TRIES))
        return next((typed for typed in tried if typed in self._familiar and len(typed) == len(word)), None)

    def _misspelled(self, word: str) -> str:
        if word in self._listed and self.random.random() < LISTED:
            return self._one_listed(word, 0.5)
        return self._by_ear(word)

    def _one_listed(self, word: str, power: float) -> str:
        """With a lower `power`, the rare misspellings come up more."""
        listed = self._listed[word]
        return self.random.choices([*listed], [rate**power for rate in listed.values()])[0]

    def _by_ear(self, word: str) -> str:
        stand_ins = self._settings.stand_ins
        if any(letter in word for letter in stand_ins) and self.random.random() < 0.3:
            return word.translate(str.maketrans(stand_ins))
        if (bare := unaccented(word)) != word and self.random.random() < 0.5:
            return bare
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


def _in_ascii(word: str) -> str:
    """The word without its accents, if that is all that it takes."""
    bare = unaccented(word)
    return bare if bare.isascii() else word
