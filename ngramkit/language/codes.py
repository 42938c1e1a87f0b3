"""Words with digits or signs in them, such as ps5 and usb-c. They come from tokens as given, and from the user's list.

The searches see only their pieces. So the segmenter joins those again, and the speller looks at a whole code first.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError, quoted
from ngramkit.language.model import Model
from ngramkit.strings import SURROGATES, Strings
from ngramkit.tokens.definition import APOSTROPHES, normalize, pattern

PIECE = rf"[\p{{L}}\p{{N}}][\p{{L}}\p{{M}}\p{{N}}\u200c\u200d\u00ad]*(?:[{APOSTROPHES}]\p{{L}}[\p{{L}}\p{{M}}]*)*"
RUN = rf"{PIECE}(?:[\-./+&_]{PIECE})*"
CODE = rf"(?=\S*?\p{{L}})(?=\S*?[\p{{N}}\-./+&_]){RUN}"
MOST_WORDS = 500_000  # Of the model's commonest.
MOST_PIECES = 12

Span = tuple[int, int]


class Codes:
    def __init__(self, model: Model, words: Sequence[str], forbid: Sequence[str]) -> None:
        for word in *words, *forbid:
            if not (word.isalnum() or pattern(rf"{RUN}[{APOSTROPHES}]?").fullmatch(word)):
                raise NgramkitError(
                    f"--words: {quoted(word)} can match no text, as only letters and digits begin and end a word, "
                    "and only - . / + & _ and ' join them; remove it"
                )
        self._model, self._banned = model, set(map(normalize, forbid))
        self._own = [word for word in words if not word.isalpha() and pattern(CODE).fullmatch(word)]
        self.users = set(map(normalize, self._own))
        self.are_possible = bool(self._own) or model.tokenizer.as_given

    @cached_property
    def known(self) -> dict[str, tuple[str, float]]:
        """By its small letters, each code's usual spelling and its count. The user's are first, then the commonest."""
        counts = self._model.word_counts
        listed = [(word, float(counts.max())) for word in self._own]
        if self._model.tokenizer.as_given:
            counted = zip(self._model.first_spellings(MOST_WORDS), counts.tolist(), strict=False)
            is_code = pattern(CODE).fullmatch
            listed += (row for row in counted if not row[0].isalpha() and is_code(row[0]))
        known: dict[str, tuple[str, float]] = {}
        for row in listed:
            known.setdefault(normalize(row[0]), row)
        return {small: row for small, row in known.items() if small not in self._banned}

    def joined_in(self, texts: Strings, starts: Array, ends: Array, offsets: Array) -> tuple[Array, Array, Array]:
        """The words of some texts, as ranges of their bytes, with those that make a code as one."""
        data, words = texts.data.tobytes(), list(zip(starts.tolist(), ends.tolist(), strict=True))
        each = [self._joined(data, words[first:stop]) for first, stop in pairwise(offsets.tolist())]
        starts, ends = np.array([span for own in each for span in own], starts.dtype).reshape(-1, 2).T.copy()
        return starts, ends, np.cumsum([0, *map(len, each)], dtype=offsets.dtype)

    def _joined(self, text: bytes, words: Sequence[Span]) -> list[Span]:
        spans, first = [], 0
        while first < len(words):
            start, lasts = words[first][0], range(min(first + MOST_PIECES, len(words)) - 1, first, -1)
            last = next((k for k in lasts if self._is_known(text[start : words[k][1]])), first)
            spans.append((start, words[last][1]))
            first = last + 1
        return spans

    def _is_known(self, text: bytes) -> bool:
        return normalize(text.decode("utf-8", SURROGATES)) in self.known
