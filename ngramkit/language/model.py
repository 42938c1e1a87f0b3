"""`ngramkit.load`, and the model that it returns."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from ngramkit.arrays import Array
from ngramkit.batches import ArrowTexts, Texts, as_strings, check_sizes, each_part, run_batch
from ngramkit.cache.array_files import Arrays, as_mapped
from ngramkit.cache.indexes import cached
from ngramkit.errors import NgramkitError
from ngramkit.language.pickling import Unavailable, unpickled
from ngramkit.language.results import (
    DocumentScore,
    WordScore,
    as_document_scores,
    as_structs,
    document_columns,
    matched_orders,
)
from ngramkit.language.scoring import MAX_LINE_BYTES, LineBuffers, Scored, score_one, score_texts
from ngramkit.locales.settings import Settings
from ngramkit.locales.word_lists import NAMES
from ngramkit.memory import parse_size
from ngramkit.native.jit import Bound
from ngramkit.smoothing.arrays import Backoff, ids_of, last_log_probs
from ngramkit.smoothing.smoothers import Smoother, choose
from ngramkit.storage.places import Location, Place
from ngramkit.storage.stored import Stored
from ngramkit.strings import SURROGATES, Strings
from ngramkit.threads import PerThread
from ngramkit.tokens.clauses import RAW_LINE, is_unspaced
from ngramkit.tokens.definition import END, START, pattern
from ngramkit.tokens.tokenizers import Tokenizer
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN, WordTable, find_words

if TYPE_CHECKING:
    import pyarrow as pa

    from ngramkit.segmenter import Segmenter
    from ngramkit.smoothing.estimate import Estimator

SURVEYED_WORDS = 50
INDEX_MEMORY = "6G"

Gram = str | Sequence[str]


class Perplexity(NamedTuple):
    perplexity: float
    known_perplexity: float  # With unknown words left out of the average.
    unknown_rate: float
    tokens: int  # Sentence ends included.


def load(
    path: Location | Place | None = None,
    *,
    smoothing: str | None = None,
    min_count: int = 1,
    max_words: int | None = None,
    memory: int | str = INDEX_MEMORY,
) -> "Model":
    """The model in a folder, at a URL, or for a language's code such as "de"; by default, the built-in English one.

    `min_count` and `max_words` give a smaller model that still sums to one. Building the index, on
    first use, keeps its working arrays on disk once they pass `memory`.
    """
    return _smoothed(Stored.open(path), smoothing, min_count, max_words, parse_size(memory))


def default_model(stored: Stored) -> "Model":
    """As `load` gives it. A ready model keeps its code, and so shares its index with `-m CODE`."""
    return _smoothed(stored, None, 1, None, parse_size(INDEX_MEMORY))


def _smoothed(stored: Stored, smoothing: str | None, min_count: int, max_words: int | None, memory: int) -> "Model":
    if min_count < 1 or (max_words is not None and max_words < 1):
        raise NgramkitError("--min-count and --max-words: give a number from 1 up")
    if stored.manifest.backoff and (min_count > 1 or max_words):
        raise NgramkitError(f"{stored.folder}: it came from ARPA and has no counts to prune by; load it whole")
    smoother = choose(smoothing, stored.manifest, str(stored.folder))
    return Model(stored, smoothing, smoother, min_count, max_words, memory, stored.fingerprint())


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Smoothed n-gram counts. Log probabilities are base 10. An n-gram is "new york" or ["new", "york"]."""

    stored: Stored
    smoothing: str | None
    smoother: Smoother | None
    min_count: int
    max_words: int | None
    memory: int
    fingerprint: str
    is_cached: bool = True  # Whether its indexes go in the cache. A model that is tried once leaves none.

    @property
    def order(self) -> int:
        return len(self.stored.manifest.orders)

    @property
    def settings(self) -> Settings:
        """Those of its language."""
        return self.stored.manifest.language

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return self.stored.manifest.tokenizing

    def count(self, gram: Gram) -> int:
        """How often the n-gram was counted."""
        return self.count_many([gram])[0]

    def count_many(self, grams: Iterable[Gram]) -> list[int]:
        if self.stored.manifest.backoff:
            raise NgramkitError(f"{self.stored.folder}: it came from ARPA, which holds no counts")
        return self._for_each(grams, self._counts)

    def probability(self, gram: Gram) -> float:
        """The probability of the n-gram's last word after the words before it."""
        return self.probability_many([gram])[0]

    def probability_many(self, grams: Iterable[Gram]) -> list[float]:
        return self._for_each(grams, lambda ids: 10 ** last_log_probs(self.arrays, ids))

    def __contains__(self, word: str) -> bool:
        return bool(self.ids([word])[0] != UNKNOWN)

    def score(self, text: str, *, bos: bool = True, eos: bool = True) -> float:
        """The log probability of the text's sentences. `bos` and `eos` say whether their starts and ends count."""
        normal = self.tokenizer.normalize_text(self.prepared(text) if self._prepares else text)
        data = f"{normal}\n".encode("utf-8", SURROGATES)
        if len(data) > MAX_LINE_BYTES or not (bos and eos):
            return float(self.scored(Strings.of([text]), bos, eos).log_probs.sum())
        bound = self._scorer.own
        return float(bound.run(data, bound.packed))

    @overload
    def score_many(self, texts: ArrowTexts, *, bos: bool = True, eos: bool = True) -> "pa.Array": ...
    @overload
    def score_many(self, texts: Iterable[str], *, bos: bool = True, eos: bool = True) -> list[float]: ...
    @overload
    def score_many(self, texts: Iterable[str | None], *, bos: bool = True, eos: bool = True) -> list[float | None]: ...
    def score_many(self, texts: Texts, *, bos: bool = True, eos: bool = True) -> Any:
        return run_batch(texts, partial(self._scores, bos, eos), np.ndarray.tolist, _arrow_numbers)

    @overload
    def score_documents(self, texts: ArrowTexts, *, bos: bool = True, eos: bool = True) -> "pa.Array": ...
    @overload
    def score_documents(self, texts: Iterable[str], *, bos: bool = True, eos: bool = True) -> list[DocumentScore]: ...
    @overload
    def score_documents(
        self, texts: Iterable[str | None], *, bos: bool = True, eos: bool = True
    ) -> list[DocumentScore | None]: ...
    def score_documents(self, texts: Texts, *, bos: bool = True, eos: bool = True) -> Any:
        """Each text's log probability, perplexity and unknown words. Arrow gets structs."""
        return run_batch(texts, partial(self._document_columns, bos, eos), as_document_scores, as_structs)

    def document_scores_of(self, texts: Strings, bos: bool, eos: bool) -> list[DocumentScore]:
        parts = each_part(partial(self._document_columns, bos, eos), texts)
        return [score for columns in parts for score in as_document_scores(columns)]

    def word_scores(self, text: str, *, bos: bool = True, eos: bool = True) -> list[WordScore]:
        """What each token adds to `score`, as the model spells it."""
        ids, log_probs, _ = self.scored(Strings.of([text]), bos)
        words = [word for sentence in self.sentences(text) for word in (*sentence, END)]
        columns = log_probs, matched_orders(self.arrays, ids, bos), ids == UNKNOWN
        scores = map(WordScore, words, *(column.tolist() for column in columns))
        return [score for score in scores if eos or score.word != END]

    def perplexity(self, texts: str | Texts) -> Perplexity:
        """How surprising the texts are for each token, and how many of their words are unknown."""
        return self.perplexity_of([as_strings([texts] if isinstance(texts, str) else texts)], "the text")

    def perplexity_of(self, batches: Iterable[Strings], source: str) -> Perplexity:
        def sums(part: Strings) -> tuple[float, ...]:
            ids, log_probs, _ = self.scored(part)
            known = ids != UNKNOWN
            return log_probs.sum(), log_probs[known].sum(), len(ids), known.sum(), int((ids > BOUNDARY).sum())

        totals = np.sum([part for batch in batches for part in each_part(sums, batch)], axis=0)
        if not totals.any():
            raise NgramkitError(f"{source}: no words to measure; give some sentences")
        log_prob, known_log_prob, tokens, known_tokens, known_words = totals
        unknown_words = tokens - known_tokens
        return Perplexity(
            perplexity=float(10 ** (-log_prob / tokens)),
            known_perplexity=float(10 ** (-known_log_prob / known_tokens)),
            unknown_rate=float(unknown_words / (unknown_words + known_words)),
            tokens=int(tokens),
        )

    def scored(self, texts: Strings, bos: bool = True, eos: bool = True) -> Scored:
        if self._prepares:
            check_sizes(texts)
            lines = "\0".join(text.replace("\0", " ") for text in texts.to_list())
            texts = Strings.of(self.prepared(lines).split("\0")[: texts.size])
        scored = score_texts(texts, self.tokenizer, self.words, self.arrays, bos)
        return scored if eos else scored.without_ends()

    def sentences(self, text: str) -> list[list[str]]:
        """The tokens of each sentence, as the model would spell them."""
        return self.tokenizer.sentences(self.prepared(text))

    def prepared(self, text: str) -> str:
        """The text, such that the tokenizer finds this model's words in it."""
        text = self.settings.prepared(text)
        if self.settings.is_segmented:
            return self._segmenter.with_runs_cut(text)
        if self._was_given_spaces:  # Text that has them too is taken as it is.
            return pattern(RAW_LINE).sub(lambda line: self._segmenter.with_runs_cut(line[0]), text)
        return text

    def ids(self, words: Iterable[str]) -> Array:
        """The id of each word, as typed."""
        normalize = self.normalize
        return find_words(self.words, Strings.of("" if word in (START, END) else normalize(word) for word in words))

    @property
    def normalize(self) -> Callable[[str], str]:
        """It gives the form in which the model holds a word."""
        return self.tokenizer.normalize if self.tokenizer.as_given else self.settings.normalize

    def first_spellings(self, most: int) -> list[str]:
        """Those of up to so many ids: the marks, and then the commonest words."""
        return self.spellings.part(0, min(self.spellings.size, most)).to_list()

    def word(self, number: int) -> str:
        return self.spellings.text(number) or END

    def estimator(self) -> "Estimator":
        from ngramkit.smoothing.estimate import Estimator

        return Estimator(self.stored, self.smoother, self.min_count, self.max_words, self.memory)

    def derived(self, kind: str, build: Callable[["Model"], Arrays], variant: str = "") -> Arrays:
        """Arrays worked out from this model, built on first use and then kept in the cache."""

        def announced() -> Arrays:
            _announce(NAMES.get(self.stored.code) or str(self.stored.folder))
            return build(self)

        owner = f"{self.stored.address} {self.smoothing} {self.min_count} {self.max_words}"
        if (kind, variant) not in self._derived:
            source = "" if self.stored.folder.remote or self.stored.code else self.stored.folder.path
            content = self.fingerprint + variant
            arrays = cached(kind, owner, content, announced, source) if self.is_cached else build(self)
            self._derived[kind, variant] = {name: as_mapped(array) for name, array in arrays.items()}
        return self._derived[kind, variant]

    @cached_property
    def _derived(self) -> dict[tuple[str, str], Arrays]:
        return {}

    @cached_property
    def arrays(self) -> Backoff:
        return Backoff(*(self._index[name] for name in Backoff._fields))

    @cached_property
    def words(self) -> WordTable:
        return WordTable(*(self._index[f"word_{name}"] for name in WordTable._fields))

    @property
    def spellings(self) -> Strings:
        """The word for each id, commonest first."""
        return Strings(self.words.data, self.words.offsets)

    @property
    def word_counts(self) -> Array:
        return self._index["counts"]

    @cached_property
    def _index(self) -> Arrays:
        def build(model: Model) -> Arrays:
            from ngramkit.language.index import build_index  # It needs Arrow; a query does not.

            return build_index(model.estimator())

        return self.derived("language", build)

    @cached_property
    def _slot_counts(self) -> Array:
        def build(model: Model) -> Arrays:
            from ngramkit.language.index import build_counts

            return build_counts(model.stored, model.words, model.arrays, model.memory)

        return self.derived("counts", build)["counts"]

    @cached_property
    def _scorer(self) -> PerThread[Bound]:
        tables = self.words, self.arrays, self.tokenizer.kinds()
        return PerThread(lambda: Bound(score_one, (*tables, LineBuffers.empty())))

    @cached_property
    def _prepares(self) -> bool:
        return self.settings.changes_tokens or self.settings.is_segmented or self._was_given_spaces

    @cached_property
    def _was_given_spaces(self) -> bool:
        """Whether its corpus was in a script that has none, and had been cut into words."""
        commonest = self.first_spellings(SURVEYED_WORDS)
        return not self.tokenizer.as_given and 2 * sum(map(is_unspaced, commonest)) > len(commonest)

    @cached_property
    def _segmenter(self) -> "Segmenter":
        from ngramkit.segmenter import Segmenter  # The one import that runs upward.

        return Segmenter(self)

    def _scores(self, bos: bool, eos: bool, texts: Strings) -> Array:
        scored = self.scored(texts, bos, eos)
        return scored.per_text(scored.log_probs)

    def _document_columns(self, bos: bool, eos: bool, texts: Strings) -> list[Array]:
        return document_columns(self.scored(texts, bos, eos))

    def _counts(self, grams: Array) -> Array:
        if grams.shape[1] > self.order:
            raise NgramkitError(f"{self.stored.folder}: it counts up to {self.order} words; count a higher --order")
        by_id = self.word_counts if grams.shape[1] == 1 else self._slot_counts
        counts: Array = by_id[ids_of(self.arrays, grams)]
        return counts

    def _for_each(self, grams: Iterable[Gram], answer: Callable[[Array], Array]) -> list[Any]:
        """Answers in the order of `grams`, worked out together for those of one length."""
        apart = self.settings.with_elisions_apart
        split = [apart(gram, " ").split() if isinstance(gram, str) else gram for gram in grams]
        lengths = np.array([len(words) for words in split], np.int64)
        if not lengths.all():
            raise NgramkitError("an n-gram is empty; give at least one word")
        ids, ends = self.ids(word for words in split for word in words), lengths.cumsum()
        answers = np.empty(len(split), object)
        for length in set(lengths.tolist()):
            rows = np.flatnonzero(lengths == length)
            answers[rows] = answer(ids[ends[rows, None] + np.arange(-length, 0)])
        return list(answers)

    def __repr__(self) -> str:
        return f"<ngramkit.Model of order {self.order} in {self.stored.folder}>"

    def __reduce__(self) -> tuple[Any, ...]:
        options = self.smoothing, self.min_count, self.max_words, self.memory
        return unpickled, (_reopen, self.stored.address, self.stored.identity(), *options)


@cache
def _announce(folder: str) -> None:
    logging.getLogger("ngramkit").info("Building an index of %s. Later runs will reuse it.", folder)


def as_model(model: Model | Location | None) -> Model:
    """The model itself, or the one that is at that location."""
    if isinstance(model, Unavailable):
        model.refuse()
    return model if isinstance(model, Model) else load(model)


def _reopen(address: Place | str, identity: str, *options: Any) -> Model:
    return _smoothed(Stored.reopen(address, identity), *options)


def _arrow_numbers(values: Array) -> Any:
    import pyarrow as pa

    return pa.array(values, pa.float64())
