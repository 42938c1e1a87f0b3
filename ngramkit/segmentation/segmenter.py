"""`ngramkit.Segmenter`."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ngramkit.arrays import Array
from ngramkit.batches import ArrowTexts, Texts, arrow_strings, each_part, grouped, run_batch, word_tuple
from ngramkit.language.lattice import language_of
from ngramkit.language.model import Model, as_model
from ngramkit.language.pickling import unpickled
from ngramkit.native.jit import Bound
from ngramkit.segmentation.alternatives import FEWEST_RANKED, Segmentation, best_segmentations
from ngramkit.segmentation.evidence import Spacing, Weights
from ngramkit.segmentation.search import (
    FULL,
    USUAL_DENSITY,
    Found,
    Tables,
    Workspace,
    segment_one,
    segment_texts,
    spaced_lines,
)
from ngramkit.segmentation.word_lists import tries_of
from ngramkit.storage.places import Location
from ngramkit.strings import Strings, gather
from ngramkit.threads import PerThread
from ngramkit.tokens.folding import characters_with_numerals

if TYPE_CHECKING:
    import pyarrow as pa

WORKSPACE_BYTES = 2048  # What a thread's own workspace takes. A longer text gets a space to itself.
RANKED_BYTES = 1 << 17  # Of text times answers, for one thread at a time.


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
        tries, letters = tries_of(self.model, self._words, self._forbid)
        self.tables = Tables(characters_with_numerals(), letters, tries, language_of(self.model), weights)
        self._single_call = PerThread(partial(_single_call, self.tables))

    def segment(self, text: str) -> list[str]:
        """The words of `text`, as typed."""
        bound, output = self._single_call.own
        try:
            size = bound.run(str.encode(text), bound.packed)
        except UnicodeEncodeError:  # A lone surrogate.
            size = FULL
        if size == FULL:
            return _lists(self._words_of(Strings.of([text])))[0]
        return output[:size].decode().split()

    @overload
    def segment_many(self, texts: ArrowTexts) -> "pa.Array": ...
    @overload
    def segment_many(self, texts: Iterable[str]) -> list[list[str]]: ...
    @overload
    def segment_many(self, texts: Iterable[str | None]) -> list[list[str] | None]: ...
    def segment_many(self, texts: Texts) -> Any:
        """`segment` for each text, on all cores."""
        return run_batch(texts, self._words_of, _lists, _arrow_lists)

    def segment_lines(self, texts: Strings) -> Iterator[Array]:
        """A line of UTF-8 for each text, with spaces between its words, in blocks."""
        return each_part(lambda part: spaced_lines(part.data, self.find(part)), texts)

    def segmentations(self, text: str, top: int = 5) -> list[Segmentation]:
        """The `top` best ways to segment `text`, with offsets and probabilities."""
        return best_segmentations(self.tables, top, Strings.of([text]))[0]

    def ranked_lines(self, texts: Strings, top: int) -> Iterator[list[list[Segmentation]]]:
        """`segmentations` for each text, in blocks."""
        return each_part(partial(best_segmentations, self.tables, top), texts, RANKED_BYTES // max(top, FEWEST_RANKED))

    def respace(self, text: str) -> str:
        """`text` with missing spaces added and stray ones removed."""
        return self._respaced(Strings.of([text]))[0]

    @overload
    def respace_many(self, texts: ArrowTexts) -> "pa.Array": ...
    @overload
    def respace_many(self, texts: Iterable[str]) -> list[str]: ...
    @overload
    def respace_many(self, texts: Iterable[str | None]) -> list[str | None]: ...
    def respace_many(self, texts: Texts) -> Any:
        """`respace` for each text."""
        return run_batch(texts, self._respaced, list, arrow_strings)

    def find(self, texts: Strings) -> Found:
        """The byte ranges of the texts' words."""
        return segment_texts(texts, self.tables, Spacing())

    def _words_of(self, texts: Strings) -> tuple[Strings, Array]:
        found = self.find(texts)
        return gather(texts.data, found.starts, found.ends), found.offsets

    def _respaced(self, texts: Strings) -> list[str]:
        from ngramkit.segmentation.respacing import respace_all

        return respace_all(texts.to_list(), self.tables)

    def __reduce__(self) -> tuple[Any, ...]:
        own_weights = None if self.tables.weights == Weights() else self.tables.weights
        return unpickled, (_reopen, self.model, self._words, self._forbid, own_weights)


def _reopen(model: Model, words: tuple[str, ...], forbid: tuple[str, ...], weights: Weights | None) -> Segmenter:
    return Segmenter(model, words=words, forbid=forbid, weights=weights or Weights())


def _single_call(tables: Tables) -> tuple[Bound, bytearray]:
    """The one-text kernel, and where it writes."""
    workspace = Workspace.sized(WORKSPACE_BYTES, USUAL_DENSITY)
    output = bytearray(len(workspace.output))
    return Bound(segment_one, (tables, workspace._replace(output=np.frombuffer(output, np.uint8)))), output


def _lists(found: tuple[Strings, Array]) -> list[list[str]]:
    words, offsets = found
    return grouped(words.to_list(), offsets)


def _arrow_lists(found: tuple[Strings, Array]) -> "pa.Array":
    import pyarrow as pa

    words, offsets = found
    return pa.ListArray.from_arrays(offsets.astype(np.int32), words.to_arrow().cast(pa.string()))
