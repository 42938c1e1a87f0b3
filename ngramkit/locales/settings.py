"""A language's settings. A model that names no language has the neutral ones, which are the defaults here."""

import unicodedata
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ngramkit.errors import NgramkitError
from ngramkit.tokens.definition import APOSTROPHES, LETTERS, MARKS, UNSPACED_SCRIPTS, normalize, pattern
from ngramkit.tokens.tokenizers import Tokenizer

TABLE = Path(__file__).with_suffix(".toml")
ANY_ENDING = "*"
COMMONEST_IN_COMPOUND = -3.2  # A log probability. Commoner words are mostly of grammar, and make no new compounds.
SAME_LANGUAGE = {"no": "nb", "sr": "sh", "hr": "sh", "bs": "sh", "cmn": "zh"}
DOT_ABOVE, ACUTE = "\u0307", "\u0301"
# It takes the place of an elision's apostrophe. It parts two words as a sign does, and is as long in characters.
ELISION_GAP = '"'


@dataclass(frozen=True)
class Settings:
    """A list is a string, with spaces between its items."""

    code: str = ""
    # These change the tokens, in counting and in every query.
    elisions: str = ""  # Each is a word of its own before an apostrophe.
    capitals: dict[str, str] = field(default_factory=dict)  # By small letter, where Unicode's own is wrong.
    read_as: dict[str, str] = field(default_factory=dict)  # Characters that are taken for others, or passed over.
    is_segmented: bool = False  # Runs of a script without spaces are cut into words.
    morpheme_scripts: str = ""  # Those that have spaces, but whose words the model lists only in pieces.
    # No vocabulary lists every form that these make.
    number_endings: str = ""
    plural_endings: str = ""
    clitics: str = ""  # After an apostrophe, on any word.
    name_endings: str = ""  # Those of them behind which the speller checks only the stem, or ANY_ENDING.
    joins_compounds: bool = False
    # How people write.
    stand_ins: dict[str, str] = field(default_factory=dict)  # By letter: what those who cannot type it put.
    optional_accents: str = ""  # Letters that are as right without theirs.
    capitalises_nouns: bool = False
    has_bare_capitals: bool = False  # A word in capitals has no acute accents.
    conjunctions: str = ""  # Those that follow a hyphen which is left hanging.

    def __post_init__(self) -> None:
        """A manifest may hold anything, and some of this goes into patterns."""
        for own in fields(self):
            if not isinstance(getattr(self, own.name), getattr(own.type, "__origin__", own.type)):  # type: ignore[arg-type]
                raise TypeError(f"the language's {own.name} is of the wrong type")
        if not all(map(str.isalpha, f"{self.elisions} {self.morpheme_scripts}".split())):
            raise ValueError("an elision or a script's name is no word")

    def stored(self) -> dict[str, Any]:
        """What differs from the neutral settings."""
        return {own.name: getattr(self, own.name) for own in fields(self) if getattr(self, own.name)}

    def for_tokenizer(self, tokenizer: Tokenizer) -> "Settings":
        """Tokens that are given stay as they are, in any language."""
        return replace(self, elisions="", capitals={}, read_as={}) if tokenizer.as_given else self

    @cached_property
    def changes_tokens(self) -> bool:
        return bool(self.elisions or self.capitals or self.read_as)

    @property
    def unspaced_scripts(self) -> str:
        """As the inside of a regex character class."""
        return UNSPACED_SCRIPTS + "".join(rf"\p{{{script}}}" for script in self.morpheme_scripts.split())

    def prepared(self, text: str) -> str:
        """The text, such that the one tokenizer finds this language's tokens in it."""
        return self.with_own_letters(self.with_elisions_apart(text))

    def with_elisions_apart(self, text: str, gap: str = ELISION_GAP) -> str:
        return pattern(self._elision).sub(gap, text) if self.elisions else text

    def after_elisions(self, word: str) -> str:
        return self.with_elisions_apart(word, " ").rpartition(" ")[2] if self.elisions else word

    def with_elisions_joined(self, words: str) -> str:
        """The words, with an apostrophe in place of the space after an elided one."""
        if " " not in words or not self.elisions:
            return words
        return pattern(rf"(?<=(?:^| )(?:{'|'.join(self.elisions.split())})) ").sub("'", words)

    def with_own_letters(self, text: str) -> str:
        for typed, small in self._small_letters.items():
            text = text.replace(typed, small)
        return text.translate(self._read_as) if self.read_as and not text.isascii() else text

    def normalize(self, word: str) -> str:
        """The form in which a model of this language holds the word."""
        return normalize(self.with_own_letters(word) if self.changes_tokens else word)

    def upper(self, word: str) -> str:
        if self.has_bare_capitals:
            word = unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).replace(ACUTE, ""))
        return word.translate(str.maketrans(self.capitals)).upper()

    def capitalize(self, word: str) -> str:
        return self.capitals.get(word[:1], word[:1].title()) + word[1:]

    @cached_property
    def _elision(self) -> str:
        """It begins with the apostrophe, which is quick to find."""
        return f"[{APOSTROPHES}](?<=(?<![{LETTERS}{MARKS}])(?i:{'|'.join(self.elisions.split())}).)(?=[{LETTERS}])"

    @cached_property
    def _small_letters(self) -> dict[str, str]:
        composed = {capital: small for small, capital in self.capitals.items()}
        return ({f"I{DOT_ABOVE}": "İ"} if "İ" in composed else {}) | composed

    @cached_property
    def _read_as(self) -> dict[int, str]:
        return str.maketrans(self.read_as)


NEUTRAL = Settings()


def settings_of(language: str | None) -> Settings:
    """Those for a code such as de, deu or de-CH; or for none, the neutral ones."""
    if not language:
        return NEUTRAL
    import tomllib

    code = code_of(language)
    return Settings(code, **tomllib.loads(TABLE.read_text("utf-8")).get(code, {}))


def code_of(language: str) -> str:
    from langcodes import Language

    try:
        parsed = Language.get(language.strip())
    except ValueError:
        parsed = None
    if parsed is None or not parsed.language or not parsed.is_valid():
        raise NgramkitError(f"--language {language}: not a language's code; give one such as de or deu")
    return SAME_LANGUAGE.get(parsed.language, parsed.language)
