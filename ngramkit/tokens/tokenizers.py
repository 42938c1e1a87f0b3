"""The two ways that a model may cut text: into normalised words, or at spaces into the tokens as they were given."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError
from ngramkit.strings import Strings
from ngramkit.tokens import definition
from ngramkit.tokens.characters import BREAK, CODE_POINTS, GAP, LETTER, character_kinds
from ngramkit.tokens.scan import are_tokens
from ngramkit.tokens.vocabulary import normalized

if TYPE_CHECKING:
    import pyarrow as pa

MARKS = definition.START, definition.END, definition.UNKNOWN_WORD
SPACES, LINE_ENDS = " \t\v\f", "\n\r"  # Those of ASCII alone, as in KenLM.
ESCAPE = "\\"  # Before a token that is spelled like a mark.
GIVEN_TOKEN = re.compile(f"[^{SPACES}{LINE_ENDS}]+")


class Tokenizer:
    """That of `definition`."""

    name: ClassVar[str] = "words"
    stored: ClassVar[dict[str, Any]] = definition.SETTINGS
    as_given: ClassVar[bool] = False

    def kinds(self) -> Array:
        """The kind of each code point, for `scan`."""
        return character_kinds()

    def sentences(self, text: str) -> list[list[str]]:
        return definition.sentences(text)

    def normalize(self, token: str) -> str:
        return definition.normalize(token)

    def normalize_text(self, text: str) -> str:
        return definition.normalize_text(text)

    def normalized(self, tokens: "pa.Array") -> "pa.Array":
        return normalized(tokens)

    def of_table(self, words: "pa.Array") -> tuple["pa.Array", Array]:
        """A table's words in normal form, with its marks as they are; and whether a text could have each."""
        words = normalized(words)
        return words, are_tokens(Strings.from_arrow(words))


class AsGiven(Tokenizer):
    """A token is what lies between spaces, and a sentence is a line."""

    name = "spaces"
    stored: ClassVar[dict[str, Any]] = {"version": 1, "tokens": "spaces"}
    as_given = True

    def kinds(self) -> Array:
        return _given_kinds()

    def sentences(self, text: str) -> list[list[str]]:
        lines = map(GIVEN_TOKEN.findall, re.split(f"[{LINE_ENDS}]", text))
        return [[*map(self.normalize, tokens)] for tokens in lines if tokens]

    def normalize(self, token: str) -> str:
        return ESCAPE + token if token in MARKS else token

    def normalize_text(self, text: str) -> str:
        return GIVEN_TOKEN.sub(lambda token: self.normalize(token[0]), text) if "<" in text else text

    def normalized(self, tokens: "pa.Array") -> "pa.Array":
        import pyarrow.compute as pc

        return pc.replace_substring_regex(tokens, f"^(?:{'|'.join(MARKS)})$", rf"{2 * ESCAPE}\0")

    def of_table(self, words: "pa.Array") -> tuple["pa.Array", Array]:
        import pyarrow as pa
        import pyarrow.compute as pc

        words = pc.replace_substring_regex(words, "^<UNK>$", definition.UNKNOWN_WORD)  # KenLM takes either.
        return words, ~np.asarray(pc.is_in(words, pa.array([*MARKS, ""], words.type)))


WORDS, AS_GIVEN = TOKENIZERS = Tokenizer(), AsGiven()


def tokenizer_named(name: str | None) -> Tokenizer:
    for tokenizer in TOKENIZERS:
        if tokenizer.name == (name or WORDS.name):
            return tokenizer
    raise NgramkitError(f"--tokens {name}: choose words or spaces")


@cache
def _given_kinds() -> Array:
    kinds = np.full(CODE_POINTS, LETTER, np.uint8)
    kinds[[*SPACES.encode()]], kinds[[*LINE_ENDS.encode()]] = GAP, BREAK
    kinds.flags.writeable = False  # As the mapped one is, so that they share compiled kernels.
    return kinds
