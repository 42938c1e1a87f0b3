"""`ngramkit.Speller`."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from ngramkit.arrays import Array, offsets_of
from ngramkit.batches import ArrowTexts, Texts, arrow_strings, grouped, run_batch
from ngramkit.errors import NgramkitError, check_top
from ngramkit.language.model import Model, as_model
from ngramkit.language.pickling import unpickled
from ngramkit.native.jit import Bound, interpretable
from ngramkit.segmentation.segmenter import Segmenter, word_tuple
from ngramkit.spelling.candidates import Ranking, Search
from ngramkit.spelling.correcting import Change, Corrector, styled_like
from ngramkit.spelling.dictionaries import dictionary_of
from ngramkit.spelling.odds import COUNTED_ODDS, Odds
from ngramkit.spelling.suggesting import ITSELF, UNUSED, Suggester, suggest_all, suggest_one
from ngramkit.storage.places import Location
from ngramkit.strings import Strings
from ngramkit.threads import PerThread
from ngramkit.tokens.definition import WORD, normalize, pattern

if TYPE_CHECKING:
    import pyarrow as pa

THRESHOLD = 0.3
USUAL_TOP = 12
SUGGEST_BYTES = 1 << 14  # Of words, for one thread at a time.


class Suggestion(NamedTuple):
    word: str
    probability: float


class Corrected(str):
    """A corrected text. It is a string, and `changes` lists what was changed."""

    changes: Sequence[Change] = ()

    @classmethod
    def of(cls, text: str, changes: Sequence[Change]) -> "Corrected":
        parts: list[str] = []
        done = 0
        for change in changes:
            parts += text[done : change.start], change.replacement
            done = change.end
        corrected = cls("".join(parts) + text[done:])
        corrected.changes = changes
        return corrected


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
        self._dictionary = dictionary_of(self.model, self._words, self._forbid)
        lexicon, _, entry_of, _ = self._dictionary
        self._suggester = Suggester(lexicon, Ranking(), self.model.words, self.model.arrays.unigrams, entry_of)
        self._tools = PerThread(partial(_tools, self._suggester))

    def correct(self, text: str) -> Corrected:
        """`text` with its spelling fixed, and all else as it was."""
        return self._corrected(Strings.of([text]))[0]

    @overload
    def correct_many(self, texts: ArrowTexts) -> "pa.Array": ...
    @overload
    def correct_many(self, texts: Iterable[str]) -> list[Corrected]: ...
    @overload
    def correct_many(self, texts: Iterable[str | None]) -> list[Corrected | None]: ...
    def correct_many(self, texts: Texts) -> Any:
        """`correct` for each text, on all cores."""
        return run_batch(texts, self._corrected, list, arrow_strings)

    def suggest(self, word: str, top: int = 5) -> list[Suggestion]:
        """The likeliest spellings of `word`, in its case pattern. A right word comes first itself."""
        key = _key(word)
        if not (key and 0 < top <= USUAL_TOP):
            return _as_lists(self._ranked(top, Strings.of([word])))[0]
        bound, ranked = self._tools.own
        return [
            Suggestion(self._shown(word, found.entry), found.score)
            for found in ranked[: bound.run(f"{top:c}{key}".encode(), bound.packed)]
        ]

    @overload
    def suggest_many(self, words: ArrowTexts, top: int = 5) -> "pa.Array": ...
    @overload
    def suggest_many(self, words: Iterable[str], top: int = 5) -> list[list[Suggestion]]: ...
    @overload
    def suggest_many(self, words: Iterable[str | None], top: int = 5) -> list[list[Suggestion] | None]: ...
    def suggest_many(self, words: Texts, top: int = 5) -> Any:
        """`suggest` for each word, on all cores. Arrow gets lists of structs with a word and a probability."""
        return run_batch(words, partial(self._ranked, top), _as_lists, _as_arrow, SUGGEST_BYTES)

    @cached_property
    def _corrector(self) -> Corrector:
        has_lexicon = any(name.startswith("spelling/lexicon") for name in self.model.stored.manifest.extras)
        odds = Odds() if has_lexicon else COUNTED_ODDS
        return Corrector(Segmenter(self.model), self._dictionary, Ranking(), odds, self.threshold)

    def _corrected(self, texts: Strings) -> list[Corrected]:
        changes = self._corrector.changes(texts)
        return [
            Corrected.of(text, changes[i]) if i in changes else Corrected(text)
            for i, text in enumerate(texts.to_list())
        ]

    def _shown(self, word: str, entry: int) -> str:
        return word if entry == ITSELF else styled_like(word, self._dictionary.spellings.text(entry))

    def _ranked(self, top: int, words: Strings) -> tuple[Strings, Array, Array]:
        """All the suggestions, their probabilities, and where each word's begin."""
        check_top(top)
        # Most words are in plain a to z. Only the others need Python: to be normalised, and to get their case back.
        odd = np.flatnonzero((words.data < ord("a")) | (words.data > ord("z")))
        rows = np.unique(np.searchsorted(words.offsets, odd, "right") - 1)
        typed = dict(zip(rows.tolist(), words.take(rows).to_list(), strict=True))
        keys = {row: key for row, word in typed.items() if (key := _key(word.strip())) != word}
        found = suggest_all(words.replacing(keys), self._suggester, top)
        for row, key in keys.items():
            if typed[row].strip() and not key:  # A number, a code or a phrase has no other spelling.
                found["entry"][row, 0], found["score"][row, 0] = ITSELF, 1.0

        owners, places = np.nonzero(found["entry"] != UNUSED)
        entries = found["entry"][owners, places]
        restyled = np.flatnonzero((entries == ITSELF) | np.isin(owners, [*keys])).tolist()
        shown = {k: self._shown(words.text(owners[k]).strip(), entries[k]) for k in restyled}
        spelled = self._dictionary.spellings.take(np.maximum(entries, 0)).replacing(shown)
        return spelled, found["score"][owners, places], offsets_of(np.bincount(owners, minlength=words.size))

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (_reopen, self.model, self._words, self._forbid, self.threshold)


def _reopen(model: Model, words: tuple[str, ...], forbid: tuple[str, ...], threshold: float) -> Speller:
    return Speller(model, words=words, forbid=forbid, threshold=threshold)


def _key(word: str) -> str:
    """The word as it is looked up, or nothing if it is not one word."""
    if word.isascii() and word.isalpha():
        return word.lower()
    return normalize(word) if pattern(WORD).fullmatch(word) else ""


def _tools(suggester: Suggester) -> tuple[Bound, Any]:
    """The one-word kernel, and where it writes."""
    search = Search.sized(suggester.lexicon, max(USUAL_TOP, suggester.ranking.shortlist))
    return Bound(suggest_one, (suggester, search)), interpretable(search.ranked)


def _as_lists(ranked: tuple[Strings, Array, Array]) -> list[list[Suggestion]]:
    words, probabilities, offsets = ranked
    return grouped(list(map(Suggestion, words.to_list(), probabilities.tolist())), offsets)


def _as_arrow(ranked: tuple[Strings, Array, Array]) -> "pa.Array":
    import pyarrow as pa

    words, probabilities, offsets = ranked
    pairs = pa.StructArray.from_arrays([words.to_arrow().cast(pa.string()), probabilities], Suggestion._fields)
    return pa.ListArray.from_arrays(offsets.astype(np.int32), pairs)
