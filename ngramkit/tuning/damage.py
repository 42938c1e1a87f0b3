"""Damage the spaces of clean text, as typists, PDF extractors and OCR engines do.

The shares here are the prior of `respace`: how often it expects a line to be wrong in each way.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ngramkit.spelling.sounds import VOWELS
from ngramkit.tokens.definition import WORD, pattern
from ngramkit.tuning.material import SURVEYED_LINES, Pair
from ngramkit.tuning.passages import passages
from ngramkit.tuning.typist import Typist

# Shares of the lines.
DAMAGE = {
    "none": 46,
    "both": 22,
    "lost": 6,
    "stray": 5,
    "squashed": 10,
    "a squashed run": 4,
    "spaced out": 3,
    "signs": 4,
}
RATES = (0.03, 0.1, 0.1, 0.25)  # Of a line's words, in one that has lost spaces or stray ones.
WITH_TYPOS, WITH_IDENTIFIER, IN_CIPHER = 0.4, 0.02, 0.05
WITH_ACCENTS, ACCENTS = 0.4, "\u0300\u0301\u0302\u0308\u030c"
LEAST_IN_CIPHER, SHORT = 0.4, 4  # Related languages share some of their longer words.
# Some people, and some languages, put spaces before these signs and inside these quotes.
IN_FRENCH_STYLE, FRENCH_GAP = 0.06, r"(?<=[\w)»])(?=[;:?!](?: |$))|(?<=«)(?=\w)|(?<=[\w.?!])(?=»)"
SIGN_GAP = r"(?<=[\w)])(?=[,.;:!?)\]'’](?!\d))|(?<=[(\[])(?=\w)|(?<=\w['’-])(?=\w)"
NAMING_WORDS = slice(40, 4000)  # By rank. Programs seldom name things by the commonest.
WITH_VARIABLES, VARIABLE_RATE = 0.04, 0.25
MOST_PAIRS, REPEATS = 20_000, 3  # Of each list. Real damage is worth more than ours.


def with_more_damage(given: Sequence[Sequence[Pair]], damager: "Damager") -> list[Pair]:
    """The pairs of the user's lists, with their right sides both as they are and damaged again.

    A list whose two sides are always the same shows text that must be left alone.
    """
    made: list[Pair] = []
    for pairs in given:
        own = [
            (typed, right) for typed, right in pairs[:MOST_PAIRS] if typed.replace(" ", "") == right.replace(" ", "")
        ]
        if all(typed == right for typed, right in own):
            made += own
            continue
        rights = list(dict.fromkeys(right for _, right in own))
        made += own * REPEATS + [(right, right) for right in rights]
        made += [(damager.damaged(right), right) for right in rights * 2]
    return made


class Damager:
    """It has a seed of its own, so it does the same damage each time."""

    def __init__(self, lines: Sequence[str], seed: int = 0, in_french_style: float = IN_FRENCH_STYLE) -> None:
        self._in_french_style = in_french_style
        words = Counter(pattern(WORD).findall(" ".join(lines[:: len(lines) // SURVEYED_LINES + 1]).lower()))
        self._typist = Typist(words, seed=seed)
        self._random = self._typist.random
        self._words = [word for word, _ in words.most_common(NAMING_WORDS.stop)[NAMING_WORDS] if word.isalpha()] or [
            "ab"
        ]
        self._letters = [
            letter for letter, _ in Counter(filter(str.isalpha, "".join(words.elements()))).most_common(20)
        ] or ["a"]

    def pairs(self, lines: Iterable[str]) -> Iterator[Pair]:
        """Passages of the lines, each as it might be typed and as it should be."""
        for text, _ in passages(lines, self._random):
            if self._random.random() < IN_CIPHER:
                yield (foreign := self.damaged(self._in_cipher(text))), foreign  # Even its odd spaces may be right.
                continue
            if self._random.random() < WITH_TYPOS and len((typed := self._typist.typed(text)).split()) == len(
                text.split()
            ):
                text = typed
            if self._random.random() < WITH_IDENTIFIER:
                text = self._with_identifiers(text)
            if self._random.random() < WITH_VARIABLES:
                text = " ".join(map(self._perhaps_variable, text.split(" ")))
            if self._random.random() < self._in_french_style:
                text = re.sub(FRENCH_GAP, " ", text)
            yield self.damaged(text), text

    def damaged(self, text: str) -> str:
        (kind,), rate = self._random.choices([*DAMAGE], [*DAMAGE.values()]), self._random.choice(RATES)
        words, at = text.split(" "), self._random.randrange(text.count(" ") + 1)
        if kind == "squashed":
            return "".join(words)
        if kind == "a squashed run":
            stop = at + self._random.randint(3, 10)
            return " ".join([*words[:at], "".join(words[at:stop]), *words[stop:]])
        if kind == "spaced out":
            return " ".join([*words[:at], *(self._cut(word, 0.7) for word in words[at : at + 2]), *words[at + 2 :]])
        if kind == "signs":
            return re.sub(SIGN_GAP, self._sometimes(" ", "", self._random.choice([0.3, 1])), text)
        rate /= 2 if kind == "both" else 1
        if kind in ("both", "stray"):
            words = [self._cut_once(word) if self._random.random() < rate else word for word in words]
        lose = self._sometimes("", " ", rate if kind in ("both", "lost") else 0)
        return words[0] + "".join(lose(None) + word for word in words[1:])

    def _sometimes(self, one: str, other: str, rate: float) -> Callable[[object], str]:
        return lambda _: one if self._random.random() < rate else other

    def _cut(self, word: str, rate: float) -> str:
        return re.sub("(?<=.)(?=.)", self._sometimes(" ", "", rate), word)

    def _cut_once(self, word: str) -> str:
        at = self._random.randrange(1, max(len(word), 2))
        return f"{word[:at]} {word[at:]}".rstrip()

    def _with_identifiers(self, text: str) -> str:
        """A program's names for things, such as userName, FileList or os.Path, in place of some words."""
        words = text.split(" ")
        for _ in range(self._random.choice([1, 1, 2, 4])):
            first, second = self._random.choices(self._words, k=2)
            first = self._random.choice([first, first, first.capitalize(), first + "."])
            words[self._random.randrange(len(words))] = first + second.capitalize()
        return " ".join(words)

    def _perhaps_variable(self, word: str) -> str:
        """A letter in place of a long word, as mathematicians write."""
        if len(word) <= SHORT or not word.isalpha() or self._random.random() > VARIABLE_RATE:
            return word
        letter = self._random.choice(self._letters)
        return self._random.choice([letter, letter.upper()])

    def _in_cipher(self, text: str) -> str:
        """A stand-in for a language that the model does not know: vowels change places, and so do some others."""
        vowels = [letter for letter in self._letters if letter in VOWELS]
        others = self._random.sample(self._letters, len(self._letters) // 2)
        cipher: dict[str, str] = {}
        for group in [letter for letter in others if letter not in vowels], vowels:
            cipher |= zip(group, self._random.sample(group, len(group)), strict=True)
        if self._random.random() < WITH_ACCENTS:
            for letter in self._random.sample(self._letters, len(self._letters) // 5):
                accented = unicodedata.normalize("NFC", letter + self._random.choice(ACCENTS))
                cipher[letter] = accented if len(accented) == 1 else letter
        table, share = str.maketrans(cipher), self._random.uniform(LEAST_IN_CIPHER, 1)
        words = (
            word if len(word) > SHORT and self._random.random() > share else word.translate(table)
            for word in text.split()
        )
        return " ".join(words)
