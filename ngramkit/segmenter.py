"""`ngramkit.Segmenter`."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ngramkit.arrays import Array
from ngramkit.batches import ArrowTexts, Texts, each_part, run_batch, word_tuple
from ngramkit.errors import NgramkitError
from ngramkit.language.codes import Codes
from ngramkit.language.model import Model, as_model
from ngramkit.language.pickling import unpickled
from ngramkit.native.jit import Bound
from ngramkit.segmentation.alternatives import FEWEST_RANKED, Alternatives, Segmentation, best_segmentations
from ngramkit.segmentation.evidence import Weights
from ngramkit.segmentation.long_texts import segment_in_pieces
from ngramkit.segmentation.search import (
    FULL,
    USUAL_DENSITY,
    Found,
    Tables,
    Workspace,
    segment_one,
    spaced_lines,
    tables_of,
)
from ngramkit.segmentation.weights import weights_of
from ngramkit.storage.places import Location
from ngramkit.strings import Strings, gather
from ngramkit.threads import PerThread
from ngramkit.tokens.definition import LETTERS, MARKS, pattern

if TYPE_CHECKING:
    import pyarrow as pa

    from ngramkit.respacing.respacer import Respacer

WORKSPACE_BYTES = 2048  # What a thread's own workspace takes. A longer text gets a space to itself.
PARAGRAPHS_AT_ONCE = 1000
COMMON_WORDS = 2000
LONGEST_RUN = 10_000  # Letters. Memory grows with the run, and no real clause is longer.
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
        self._weights, self._codes = weights, Codes(self.model, self._words, self._forbid)
        self.tables = tables_of(self.model, weights_of(self.model, weights), weights.beam, self._words, self._forbid)
        self._single_call = PerThread(partial(_single_call, self.tables))

    def segment(self, text: str, *, url: bool = False) -> list[str]:
        """The words of `text`, as typed. With `url`, it is read as a URL or a host name."""
        if url:
            text = _readable(text)
        if self._codes.are_possible or len(text) > WORKSPACE_BYTES:
            return _lists(self._found_in(False, Strings.of([text])))[0]
        bound, output = self._single_call.own
        try:
            size = bound.run(str.encode(text), bound.packed)
        except UnicodeEncodeError:  # A lone surrogate.
            size = FULL
        if size == FULL:
            return _lists(self._found_in(False, Strings.of([text])))[0]
        return output[:size].decode().split()

    @overload
    def segment_many(self, texts: ArrowTexts, *, url: bool = False) -> "pa.Array": ...
    @overload
    def segment_many(self, texts: Iterable[str], *, url: bool = False) -> list[list[str]]: ...
    @overload
    def segment_many(self, texts: Iterable[str | None], *, url: bool = False) -> list[list[str] | None]: ...
    def segment_many(self, texts: Texts, *, url: bool = False) -> Any:
        """`segment` for each text, on all cores."""
        return run_batch(texts, partial(self._found_in, url), _lists, _arrow_lists)

    def segment_lines(self, texts: Strings) -> Iterator[Array]:
        """A line of UTF-8 for each text, with spaces between its words, in blocks."""
        return each_part(lambda part: spaced_lines(part.data, self.find(part)), texts)

    def segmentations(self, text: str, top: int = 5, *, url: bool = False) -> list[Segmentation]:
        """The `top` best ways to segment `text`, with probabilities and offsets. A URL's are in its readable part."""
        return self._ranked(top, Strings.of([_readable(text) if url else text])).to_lists()[0]

    def ranked_lines(self, texts: Strings, top: int) -> Iterator[Alternatives]:
        """`segmentations` for each text, in blocks."""
        return each_part(partial(self._ranked, top), texts, RANKED_BYTES // max(top, FEWEST_RANKED))

    def respace(self, text: str) -> str:
        """`text` with missing spaces added and stray ones removed."""
        return self._respacer.one(text)

    @overload
    def respace_many(self, texts: ArrowTexts) -> "pa.Array": ...
    @overload
    def respace_many(self, texts: Iterable[str]) -> list[str]: ...
    @overload
    def respace_many(self, texts: Iterable[str | None]) -> list[str | None]: ...
    def respace_many(self, texts: Texts) -> Any:
        """`respace` for each text."""
        return run_batch(texts, self._respacer.many, Strings.to_list, _arrow_strings)

    def unwrap(self, text: str) -> str:
        """Wrapped and hyphenated text, as a line for each paragraph. Blank lines divide the paragraphs."""
        from ngramkit.respacing.unwrapping import lines_of

        return "\n".join(self.unwrap_lines(lines_of(text.removeprefix("\ufeff"))))

    def unwrap_lines(self, lines: Iterable[str]) -> Iterator[str]:
        """`unwrap` for any number of lines, which gives each paragraph in turn."""
        from ngramkit.respacing.unwrapping import joined, paragraphs

        wrapped, words = paragraphs(lines), set(map(self.model.settings.normalize, self._words))
        while some := list(islice(wrapped, PARAGRAPHS_AT_ONCE)):
            yield from self.respace_many(joined(self.model, some, words))

    def with_runs_cut(self, text: str) -> str:
        """`text` with spaces around the words of any script that has none."""
        parts = pattern(self._unspaced_run).split(text)
        runs = Strings.of(parts[1::2])
        parts[1::2] = spaced_lines(runs.data, self.find(runs)).tobytes().decode().splitlines()
        return " ".join(parts)

    def find(self, texts: Strings) -> Found:
        """The byte ranges of the texts' words."""
        found = segment_in_pieces(texts, self.tables)
        return Found(*self._codes.joined_in(texts, *found)) if self._codes.are_possible else found

    def _ranked(self, top: int, texts: Strings) -> Alternatives:
        return best_segmentations(self.tables, self._codes, top, texts)

    def _found_in(self, are_urls: bool, texts: Strings) -> tuple[Array, Found]:
        texts = readable_urls(texts) if are_urls else texts
        return texts.data, self.find(texts)

    @cached_property
    def _unspaced_run(self) -> str:
        return f"(?V1)([[{self.model.settings.unspaced_scripts}]&&[{LETTERS}{MARKS}]]{{1,{LONGEST_RUN}}})"

    @cached_property
    def _respacer(self) -> "Respacer":
        from ngramkit.respacing.respacer import Respacer
        from ngramkit.respacing.weights import knowledge_of

        return Respacer(knowledge_of(self.model, self.tables))

    def __reduce__(self) -> tuple[Any, ...]:
        given = {name: value for name, value in self._weights._asdict().items() if not math.isnan(value)}
        return unpickled, (_reopen, self.model, self._words, self._forbid, tuple(given.items()))


def _reopen(
    model: Model, words: tuple[str, ...], forbid: tuple[str, ...], given: tuple[tuple[str, float], ...]
) -> Segmenter:
    return Segmenter(model, words=words, forbid=forbid, weights=Weights(**dict(given)))


def run_cutter(model: Model | Location) -> Callable[[str], str]:
    """What `--segment-with` does to a text."""
    segmenter = Segmenter(model)
    commonest = segmenter.model.first_spellings(COMMON_WORDS)
    if not any(map(pattern(segmenter._unspaced_run).fullmatch, commonest)):
        raise NgramkitError(
            f"--segment-with {model}: its common words are in no script without spaces; name zh, ja or such a model"
        )
    return segmenter.with_runs_cut


def readable_urls(urls: Strings) -> Strings:
    return Strings.of(map(_readable, urls.to_list()))


def _readable(url: str) -> str:
    """The list of suffixes is loaded only for those who ask."""
    from ngramkit.segmentation.urls import readable

    return readable(url)


def _single_call(tables: Tables) -> tuple[Bound, bytearray]:
    """The one-text kernel, and where it writes."""
    workspace = Workspace.sized(WORKSPACE_BYTES, USUAL_DENSITY)
    output = bytearray(len(workspace.output))
    return Bound(segment_one, (tables, workspace._replace(output=np.frombuffer(output, np.uint8)))), output


def _lists(in_text: tuple[Array, Found]) -> list[list[str]]:
    return [*map(str.split, str(spaced_lines(*in_text).data, "utf-8").splitlines())]


def _arrow_strings(texts: Strings) -> "pa.Array":
    return texts.to_arrow().cast("string")


def _arrow_lists(in_text: tuple[Array, Found]) -> "pa.Array":
    import pyarrow as pa

    data, (starts, ends, offsets) = in_text
    words = gather(data, starts, ends)
    return pa.ListArray.from_arrays(offsets.astype(np.int32), words.to_arrow().cast(pa.string()))
