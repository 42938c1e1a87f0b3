"""The `_many` calls: a list gives a list, an Arrow array gives an Arrow array, and nulls stay null."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

import numpy as np

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError
from ngramkit.strings import Strings
from ngramkit.threads import cores, in_threads

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")
PART_BYTES = 1 << 17
SMALLEST_PART = 1 / 4  # Of the usual size.
MAX_TEXT_BYTES = 1 << 25  # Of one text. Ranking it takes some hundreds of bytes of memory for each.
MAX_ARROW_BYTES = 2**31 - 1  # Strings and lists have 32-bit offsets.


class ArrowTexts(Protocol):
    """An Arrow array of strings, chunked or not. Type checkers cannot see pyarrow's own classes."""

    @property
    def null_count(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...

    def to_pylist(self) -> list[Any]: ...


Texts = ArrowTexts | Iterable[str | None]


def run_batch(
    texts: Texts,
    work: Callable[[Strings], T],
    to_list: Callable[[T], list[Any]],
    to_arrow: Callable[[T], "pa.Array"],
    part_bytes: int = PART_BYTES,
) -> Any:
    """`work` on parts of `texts` in every core, with the results in the form that `texts` came in."""
    arrow = _arrow_for(texts)
    if arrow:
        column: Any = texts
        results = _joined(list(each_part(lambda part: to_arrow(work(part)), as_strings(texts), part_bytes)))
        if column.null_count:
            results = results.take(arrow.array(np.arange(len(column)), mask=np.asarray(column.is_null())))
        return arrow.chunked_array([results]) if isinstance(texts, arrow.ChunkedArray) else results
    listed = texts if isinstance(texts, str | list) else list(texts)
    results = (result for part in each_part(work, as_strings(listed), part_bytes) for result in to_list(part))
    return [result if isinstance(text, str) else None for text, result in zip(listed, results, strict=True)]


def arrow_strings(texts: Iterable[str]) -> "pa.Array":
    return Strings.of(texts).to_arrow().cast("string")


def word_tuple(words: Iterable[str]) -> tuple[str, ...]:
    """A user's words, where one string is one word."""
    return (words,) if isinstance(words, str) else tuple(words)


def _joined(parts: "list[pa.Array]") -> "pa.Array":
    """The parts as one array, of Arrow's large types if it outgrows the usual ones."""
    import pyarrow as pa

    if sum(part.nbytes for part in parts) > MAX_ARROW_BYTES:
        parts = [part.cast(_large(part.type)) for part in parts]
    return pa.concat_arrays(parts)


def _large(kind: "pa.DataType") -> "pa.DataType":
    import pyarrow as pa

    if pa.types.is_list(kind):
        return pa.large_list(_large(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_large(field.type)) for field in kind])
    return pa.large_string() if pa.types.is_string(kind) else kind


def as_strings(texts: Texts) -> Strings:
    """The texts laid flat, with nulls as empty strings."""
    if arrow := _arrow_for(texts):
        try:  # Kernels trust their text, and Spark lets invalid UTF-8 into a string column.
            return Strings.from_arrow(cast(Any, texts).cast(arrow.large_binary()))
        except arrow.ArrowInvalid as error:
            raise NgramkitError("a string in the column is not valid UTF-8; decode it first") from error
    if isinstance(texts, str | bytes):
        raise TypeError("this call takes many strings; put a single one in a list")
    return Strings.of(text if isinstance(text, str) else _blank(text) for text in texts)


def _arrow_for(texts: Texts) -> Any:
    """The pyarrow module, if `texts` is one of its arrays. One that is not loaded has made none."""
    arrow = sys.modules.get("pyarrow")
    return arrow if arrow and isinstance(texts, arrow.Array | arrow.ChunkedArray) else None


def _blank(value: object) -> str:
    if value is None or str(value) in ("nan", "<NA>"):  # The last two are pandas' nulls.
        return ""
    raise TypeError(f"{value!r} is not a string or None")


def check_sizes(texts: Strings) -> int:
    """The size of the longest text, which must be within the limit."""
    longest = int(np.diff(texts.offsets).max(initial=0))
    if longest > MAX_TEXT_BYTES:
        raise NgramkitError(
            f"a text of {longest:,} bytes is over the limit of {MAX_TEXT_BYTES >> 20} MB; split it into lines"
        )
    return longest


def grouped(items: list[T], offsets: Array) -> list[list[T]]:
    return [items[start:end] for start, end in pairwise(offsets.tolist())]


def each_part(work: Callable[[Strings], T], texts: Strings, part_bytes: int = PART_BYTES) -> Iterator[T]:
    """`work` on runs of the texts, in every core and in order."""
    starts = texts.offsets - texts.offsets[0] + np.arange(len(texts.offsets))  # An empty string is work too.
    total = int(starts[-1])
    # The same number of parts for every core, unless they would be too small to pay for their set-up.
    parts_for_each_core = math.ceil(total / (part_bytes * cores()))
    parts = min(parts_for_each_core * cores(), int(total / (part_bytes * SMALLEST_PART)) + 1)
    if parts <= 1:
        return iter([work(texts.part(0, texts.size))])
    cuts = sorted({*np.searchsorted(starts, np.arange(parts) * total // parts).tolist(), texts.size})
    return in_threads(work, (texts.part(start, stop) for start, stop in pairwise(cuts)))
