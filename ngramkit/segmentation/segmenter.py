"""`ngramkit.Segmenter`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ngramkit.language.lattice import language_of
from ngramkit.language.model import Model, as_model
from ngramkit.native.batches import Texts, check_sizes, each_part, grouped, run_batch
from ngramkit.native.jit import Array, Bound, PerThread, interpretable
from ngramkit.native.strings import Strings, character_offsets, gather, read_only
from ngramkit.segmentation.evidence import Spacing, Weights
from ngramkit.segmentation.lexicon import lexicon_of
from ngramkit.segmentation.ranking import best_cuts
from ngramkit.segmentation.search import FULL, Found, Scratch, Tables, segment_all, segment_one, spaced_lines
from ngramkit.storage.places import Location
from ngramkit.tokens.folding import characters

if TYPE_CHECKING:
    import pyarrow as pa

USUAL_BYTES = 2048  # What a thread's own scratch space takes. A longer text gets a space to itself.
USUAL_DENSITY = 8
RANKED = 8  # Probabilities are shares of at least this many answers, so asking for fewer changes none.


class Segmentation(NamedTuple):
    words: list[str]
    offsets: list[tuple[int, int]]  # Of each word, in characters.
    score: float  # The log10 probability, with the evidence of case.
    probability: float  # Its share among the best segmentations.


class Segmenter:
    """Finds the words in strings. `words` are added to the model's, and those in `forbid` are avoided."""

    def __init__(
        self,
        model: Model | Location | None = None,
        *,
        words: Iterable[str] = (),
        forbid: Iterable[str] = (),
        weights: Weights = Weights(),
    ) -> None:
        self.model = as_model(model)
        self._words, self._forbid = word_tuple(words), word_tuple(forbid)
        lexicon, letters = lexicon_of(self.model, self._words, self._forbid)
        self.tables = Tables(characters(), letters, lexicon, language_of(self.model), weights)
        self._tools = PerThread(partial(_tools, self.tables))

    def segment(self, text: str) -> list[str]:
        """The words of `text`, as typed."""
        bound, output = self._tools.own
        try:
            size = bound.run(str.encode(text), bound.handle)
        except UnicodeEncodeError:  # A lone surrogate.
            size = FULL
        if size == FULL:
            return _lists(self._words_of(Strings.of([text])))[0]
        return output[:size].decode().split()

    def segment_many(self, texts: Texts) -> Any:
        """`segment` for each text, on all cores."""
        return run_batch(texts, self._words_of, _lists, _arrow_lists)

    def segment_lines(self, texts: Strings) -> Iterator[Array]:
        """A line of UTF-8 for each text, with spaces between its words, in blocks."""
        return each_part(lambda part: spaced_lines(part.data, self.find(part)), texts)

    def segmentations(self, text: str, top: int = 5) -> list[Segmentation]:
        """The `top` best ways to segment `text`, with offsets and probabilities."""
        strings = Strings.of([text])
        beam = 6.0 + 2 * top**0.5  # Wider than usual: here the runners-up matter.
        weights = self.tables.weights
        tables = self.tables._replace(weights=weights._replace(beam=max(beam, weights.beam)))
        _, scratch = _search(strings, tables, Spacing())
        ranked = list(best_cuts(interpretable(tables), interpretable(scratch), max(top, RANKED)))
        shares = [10 ** (score - ranked[0][0]) for score, _ in ranked]
        places = character_offsets(strings.data).tolist()
        results = []
        for (score, spans), share in zip(ranked[:top], shares, strict=False):
            offsets = [(places[start], places[end]) for start, end in spans]
            results.append(Segmentation([text[a:b] for a, b in offsets], offsets, score, share / sum(shares)))
        return results

    def respace(self, text: str) -> str:
        """`text` with missing spaces added and stray ones removed."""
        return self._respaced(Strings.of([text]))[0]

    def respace_many(self, texts: Texts) -> Any:
        """`respace` for each text."""
        return run_batch(texts, self._respaced, list, lambda lines: Strings.of(lines).to_arrow().cast("string"))

    def find(self, texts: Strings, spacing: Spacing | Array = Spacing(), weights: Weights | None = None) -> Found:
        """The byte ranges of the texts' words, given one `Spacing` or a row for each text."""
        return _search(texts, self.tables._replace(weights=weights or self.tables.weights), spacing)[0]

    def _words_of(self, texts: Strings) -> tuple[Strings, Array]:
        found = self.find(texts)
        return gather(texts.data, found.starts, found.ends), found.offsets

    def _respaced(self, texts: Strings) -> list[str]:
        from ngramkit.segmentation.respacing import respace_all

        return respace_all(texts.to_list(), self.find)

    def __reduce__(self) -> tuple[Any, ...]:
        weights = self.tables.weights
        return _reopen, (self.model, self._words, self._forbid, *([] if weights == Weights() else [weights]))


@lru_cache(maxsize=8)
def _reopen(model: Model, words: tuple[str, ...], forbid: tuple[str, ...], weights: Weights = Weights()) -> Segmenter:
    return Segmenter(model, words=words, forbid=forbid, weights=weights)


def word_tuple(words: Iterable[str]) -> tuple[str, ...]:
    """A user's words, where one string is one word."""
    return (words,) if isinstance(words, str) else tuple(words)


def _tools(tables: Tables) -> tuple[Bound, bytearray]:
    """The one-text kernel, and where it writes."""
    scratch = Scratch.sized(USUAL_BYTES, USUAL_DENSITY)
    output = bytearray(len(scratch.output))
    return Bound(segment_one, (tables, scratch._replace(output=np.frombuffer(output, np.uint8)))), output


def _search(texts: Strings, tables: Tables, spacing: Spacing | Array) -> tuple[Found, Scratch]:
    longest, density = check_sizes(texts), USUAL_DENSITY
    spacings = np.empty((texts.size, 2))
    spacings[:] = spacing
    starts, ends = np.empty((2, len(texts.data)), np.int64)
    found = Found(starts, ends, np.empty(texts.size + 1, np.int64))
    while True:
        scratch = Scratch.sized(longest, density)
        words = segment_all(read_only(texts.data), texts.offsets, spacings, tables, scratch, found)
        if words != FULL:
            return found._replace(starts=starts[:words], ends=ends[:words]), scratch
        density *= 2


def _lists(found: tuple[Strings, Array]) -> list[list[str]]:
    return grouped(found[0].to_list(), found[1])


def _arrow_lists(found: tuple[Strings, Array]) -> "pa.Array":
    import pyarrow as pa

    return pa.ListArray.from_arrays(found[1].astype(np.int32), found[0].to_arrow().cast(pa.string()))
