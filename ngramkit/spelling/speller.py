"""`ngramkit.Speller`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from ngramkit.arrays import Array, offsets_of
from ngramkit.batches import ArrowTexts, Texts, arrow_strings, each_part, grouped, run_batch, word_tuple
from ngramkit.errors import NgramkitError, check_top
from ngramkit.language.codes import Codes
from ngramkit.language.model import Model, as_model
from ngramkit.language.pickling import unpickled
from ngramkit.spelling.candidates import KEEP, SPLIT
from ngramkit.spelling.changes import Change, Corrected, Doubt, styled_like
from ngramkit.spelling.codes import CodeSpeller
from ngramkit.spelling.edits import plain
from ngramkit.spelling.hunspell import Hunspell
from ngramkit.spelling.knowledge import knowledge_of
from ngramkit.spelling.proofreader import Proofreader
from ngramkit.spelling.proofreading import CHANGES, EXAMPLES
from ngramkit.storage.places import Location
from ngramkit.strings import Strings
from ngramkit.tokens.definition import WORD, pattern
from ngramkit.tokens.vocabulary import FIRST_WORD, find_words

if TYPE_CHECKING:
    import pyarrow as pa

THRESHOLD = 0.3
WRONG_CODE = 0.95  # The probability that `check` gives a mended code. It is not fitted.
PART_BYTES = 1 << 14  # Of text, for one thread at a time.


class Suggestion(NamedTuple):
    word: str
    probability: float


class _Suggestions(NamedTuple):
    """Word `i` has those from `offsets[i]` to `offsets[i + 1]`."""

    words: Strings
    probabilities: Array
    offsets: Array


class Speller:
    """Corrects spelling. `words` count as right, and those in `forbid` as wrong.

    A change is made only if its confidence reaches `threshold`: raise it for fewer, surer changes.
    """

    def __init__(
        self,
        model: Model | Location | None = None,
        *,
        words: Iterable[str] = (),
        forbid: Iterable[str] = (),
        threshold: float = THRESHOLD,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise NgramkitError(f"--threshold {threshold}: give a probability, from 0 to 1")
        self.model, self.threshold = as_model(model), threshold
        self._words, self._forbid = word_tuple(words), word_tuple(forbid)
        self._settings, codes = self.model.settings, Codes(self.model, self._words, self._forbid)
        self.forbidden = frozenset(map(self._settings.normalize, self._forbid))
        self.proofreader = Proofreader(knowledge_of(self.model, self._words, self._forbid), self._settings)
        self._codes = CodeSpeller(codes, self.is_in_lexicon) if codes.are_possible else None
        self._has_hunspell = self.proofreader.knowledge.dictionary.has_hunspell

    def correct(self, text: str) -> Corrected:
        """`text` with its spelling fixed, and all else as it was."""
        changes = [
            Change.of(text, start, end, spelling, probability, self._settings)
            for probability, start, end, spelling in self.proofreader.one(text, CHANGES)
            if probability >= self.threshold
        ]
        return self._applied(text, [*filter(self._is_needed, changes)])

    @overload
    def correct_many(self, texts: ArrowTexts) -> "pa.Array": ...
    @overload
    def correct_many(self, texts: Iterable[str]) -> list[Corrected]: ...
    @overload
    def correct_many(self, texts: Iterable[str | None]) -> list[Corrected | None]: ...
    def correct_many(self, texts: Texts) -> Any:
        """`correct` for each text, on all cores."""
        return run_batch(texts, self._corrected, list, arrow_strings, PART_BYTES)

    def suggest(self, word: str, top: int = 5) -> list[Suggestion]:
        """The likeliest spellings of `word`, in its case pattern. A right word comes first itself."""
        word = word.strip()
        if self._codes and (spellings := self._codes.suggest(word)):
            return [*map(Suggestion._make, spellings[: _wanted(top)])]
        if not _is_one_word(word) or self._is_unlisted_form(word):
            check_top(top)
            return [Suggestion(word, 1.0)] if word else []
        return [
            Suggestion(self._shown(word, end, spelling), probability)
            for probability, _, end, spelling in self.proofreader.one(self._settings.after_elisions(word), _wanted(top))
        ]

    @overload
    def suggest_many(self, words: ArrowTexts, top: int = 5) -> "pa.Array": ...
    @overload
    def suggest_many(self, words: Iterable[str], top: int = 5) -> list[list[Suggestion]]: ...
    @overload
    def suggest_many(self, words: Iterable[str | None], top: int = 5) -> list[list[Suggestion] | None]: ...
    def suggest_many(self, words: Texts, top: int = 5) -> Any:
        """`suggest` for each word, on all cores. Arrow gets lists of structs with a word and a probability."""
        return run_batch(words, partial(self._suggestions, _wanted(top)), _as_lists, _as_arrow, PART_BYTES)

    def is_in_lexicon(self, word: str) -> bool:
        normal = self._settings.normalize(word)
        (number,) = find_words(self.proofreader.knowledge.dictionary.lexicon, Strings.of([normal]))
        return bool(number >= FIRST_WORD)

    def doubts(self, texts: Sequence[str]) -> list[list[Doubt]]:
        """For each text, the words that a candidate beats, whatever the threshold."""
        return [doubts for part in each_part(self._doubts, Strings.of(texts), PART_BYTES) for doubts in part]

    def _doubts(self, texts: Strings) -> list[list[Doubt]]:
        typed = texts.to_list()
        doubts: list[list[Doubt]] = [[] for _ in typed]
        for number, change, as_typed in self._changes(typed, texts):
            doubts[number].append(Doubt(change, 1 - as_typed))
        return [*map(self._with_codes, typed, doubts)]

    def _with_codes(self, text: str, doubts: list[Doubt]) -> list[Doubt]:
        if not self._codes:
            return doubts
        wrongness = dict(doubts)
        return [
            Doubt(change, wrongness.get(change, WRONG_CODE)) for change in self._codes.with_codes(text, [*wrongness])
        ]

    def _corrected(self, texts: Strings) -> list[Corrected]:
        typed = texts.to_list()
        changes: dict[int, list[Change]] = {}
        for number, change, _ in self._changes(typed, texts):
            if change.confidence >= self.threshold:
                changes.setdefault(number, []).append(change)
        return [self._applied(text, changes.get(number, ())) for number, text in enumerate(typed)]

    def _applied(self, text: str, changes: Sequence[Change]) -> Corrected:
        if self._codes:
            changes = [
                change for change in self._codes.with_codes(text, changes) if change.confidence >= self.threshold
            ]
        return Corrected.of(text, changes)

    def _changes(self, typed: list[str], texts: Strings) -> Iterator[tuple[int, Change, float]]:
        """Each change, with its text's number and the probability of the word as typed."""
        rows, spellings, _ = self.proofreader.many(texts, CHANGES)
        fields = rows[["probability", "text", "start", "end", "as_typed"]].tolist()
        for (probability, number, start, end, as_typed), spelling in zip(fields, spellings.to_list(), strict=True):
            if self._is_needed(change := Change.of(typed[number], start, end, spelling, probability, self._settings)):
                yield number, change, as_typed

    def _is_needed(self, change: Change) -> bool:
        """In capitals, a fix may be just what was typed: STRASSE is straße. And a name keeps its accents."""
        typed, replacement = change.typed, change.replacement
        if len(typed) == len(replacement) and all(map(partial(self._is_as_good, typed.istitle()), typed, replacement)):
            return False
        return not self._is_unlisted_form(typed)

    def _is_as_good(self, in_name: bool, typed: str, fixed: str) -> bool:
        if typed == fixed or plain(typed) != plain(fixed):
            return typed == fixed
        optional = self._settings.optional_accents
        return (in_name and fixed == plain(typed)) or typed.lower() in optional or fixed.lower() in optional

    def _is_unlisted_form(self, word: str) -> bool:
        """Whether it is right by the model's Hunspell dictionary alone, which the kernel cannot ask."""
        if not self._has_hunspell or " " in word or self._settings.normalize(word) in self.forbidden:
            return False
        return not self.is_in_lexicon(word) and self._hunspell.accepts(word)

    @cached_property
    def _hunspell(self) -> Hunspell:
        return Hunspell.of(self.model)

    def _suggestions(self, wanted: int, words: Strings) -> _Suggestions:
        if self._codes:
            each = [self.suggest(word, wanted) for word in words.to_list()]
            found = [suggestion for own in each for suggestion in own]
            probabilities = np.array([own.probability for own in found], np.float64)
            return _Suggestions(
                Strings.of(own.word for own in found), probabilities, offsets_of(np.array([*map(len, each)], np.int64))
            )
        # Most words are in plain a to z. Only the others need Python: to be checked, and to get their case back.
        odd_bytes = np.flatnonzero((words.data < ord("a")) | (words.data > ord("z")) | self._has_hunspell)
        odd = np.unique(np.searchsorted(words.offsets, odd_bytes, "right") - 1)
        asked = dict(zip(odd.tolist(), map(self._as_asked, words.take(odd).to_list()), strict=True))
        rows, spellings, _ = self.proofreader.many(words.replacing(asked), wanted)

        own = np.flatnonzero((rows["kind"] == KEEP) | (rows["kind"] == SPLIT) | np.isin(rows["text"], odd))
        given = map(str.strip, words.take(rows["text"][own]).to_list())
        restyled = map(self._shown, given, rows["end"][own].tolist(), spellings.take(own).to_list())
        shown = dict(zip(own.tolist(), restyled, strict=True))
        offsets = offsets_of(np.bincount(rows["text"], minlength=words.size))
        return _Suggestions(spellings.replacing(shown), np.ascontiguousarray(rows["probability"]), offsets)

    def _as_asked(self, word: str) -> str:
        """A number, a code or a phrase has no other spelling, and nor has the number that stands in for it."""
        word = word.strip()
        if word and (not _is_one_word(word) or self._is_unlisted_form(word)):
            return "0"
        return self._settings.after_elisions(word)

    def _shown(self, word: str, end: int, spelling: str) -> str:
        """The suggestion, with any elision and any ending that it leaves alone."""
        if not spelling:
            return word
        rest = self._settings.after_elisions(word)
        return word.removesuffix(rest) + styled_like(rest, spelling, self._settings) + rest[end:]

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (_reopen, self.model, self._words, self._forbid, self.threshold)


def _reopen(model: Model, words: tuple[str, ...], forbid: tuple[str, ...], threshold: float) -> Speller:
    return Speller(model, words=words, forbid=forbid, threshold=threshold)


def _wanted(top: int) -> int:
    check_top(top)
    return min(top, EXAMPLES - 1)


def _is_one_word(word: str) -> bool:
    return (word.isascii() and word.isalpha()) or bool(pattern(WORD).fullmatch(word))


def _as_lists(found: _Suggestions) -> list[list[Suggestion]]:
    return grouped(list(map(Suggestion, found.words.to_list(), found.probabilities.tolist())), found.offsets)


def _as_arrow(found: _Suggestions) -> "pa.Array":
    import pyarrow as pa

    words = found.words.to_arrow().cast(pa.string())
    pairs = pa.StructArray.from_arrays([words, found.probabilities], Suggestion._fields)
    return pa.ListArray.from_arrays(found.offsets.astype(np.int32), pairs)
