"""The Parquet files of a model."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ngramkit.arrays import Array
from ngramkit.errors import AccessError, NgramkitError, TransferError, first_line
from ngramkit.storage.draft import writing
from ngramkit.storage.manifest import Order
from ngramkit.storage.places import Place
from ngramkit.tokens.definition import END, START
from ngramkit.tokens.vocabulary import BOUNDARY

ROW_GROUP = 1 << 22  # Each group repeats the dictionary of words, and is read whole.
MAX_DICTIONARY_BYTES = 1 << 30
SMALLEST = 19  # A level of zstd, which is slow.
OTHER_COLUMNS = {"preceders", "pruned_followers", "pruned_weight", "log_prob", "backoff"}


class Rows(NamedTuple):
    """Some n-grams of one order. `grams` indexes `words`, where the empty word is a sentence boundary."""

    words: pa.Array
    grams: Array
    columns: dict[str, Array]

    def where(self, wanted: Array) -> "Rows":
        columns = {name: column[wanted] for name, column in self.columns.items()}
        return Rows(self.words, self.grams.compress(wanted, axis=0), columns)


def adjusted_counts(grams: Array, columns: dict[str, Array]) -> Array:
    """Kneser-Ney's counts: how many words precede an n-gram, unless it is of the top order or opens with <s>."""
    if "preceders" not in columns:
        return columns["count"]
    return np.where(open_sentences(grams), columns["count"], columns["preceders"])


def open_sentences(grams: Array) -> Array:
    """Whether each row of word ids begins with <s>. Alone, the boundary is </s>."""
    opens: Array = (grams[:, 0] == BOUNDARY) & (grams.shape[1] > 1)
    return opens


def word_columns(order: int) -> list[str]:
    return [f"w{k + 1}" for k in range(order)]


def unique_name(stem: str) -> str:
    """A file name that no other attempt uses. `draft.OURS` knows its form."""
    return f"{stem}-{uuid.uuid4().hex[:12]}.parquet"


def write_table(folder: Place, stem: str, table: pa.Table, compact: int = 0) -> dict[str, int]:
    """Write a file under a name of its own, and return its manifest entry. `compact` is a level of zstd."""
    name = unique_name(stem)
    place = folder / name
    words = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    strings = [field.name for field in table.schema if pa.types.is_large_string(field.type)]
    numbers = [name for name in table.column_names if name not in words + strings]
    table = table.cast(pa.schema(field.with_nullable(False) for field in table.schema))  # Quicker to write and read.
    with writing(place), place.create() as file:
        pq.write_table(
            table,
            file,
            row_group_size=ROW_GROUP,
            use_dictionary=words + numbers,
            dictionary_pagesize_limit=MAX_DICTIONARY_BYTES,
            compression="zstd" if compact else dict.fromkeys(table.column_names, "snappy"),
            compression_level=compact or None,
            column_encoding=dict.fromkeys(strings, "DELTA_BYTE_ARRAY") if compact else None,
            write_statistics=False,
            write_page_checksum=True,
            store_schema=False,  # So that every reader sees plain strings.
        )
        return {name: file.tell()}


def write_rows(folder: Place, rows: Rows, part: int, compact: int = 0) -> Order:
    """Write one file of a table."""
    order, table = rows.grams.shape[1], as_table(rows)
    if order == 1:  # For people who read the table, the boundary appears under both of its names.
        start = table.filter(pc.equal(table["w1"], END))
        table = pa.concat_tables([table, start.set_column(0, "w1", pc.replace_substring(start["w1"], END, START))])
    return Order(rows=len(rows.grams), files=write_table(folder, f"{order}grams/part-{part:05}", table, compact))


def as_table(rows: Rows) -> pa.Table:
    """The rows with their words spelled out: a boundary is </s> in the last column, and <s> elsewhere."""
    order = rows.grams.shape[1]
    if order == 1:
        return pa.table({"w1": _marked(rows.words.take(rows.grams[:, 0]), END), **rows.columns})
    words = {}
    for k, name in enumerate(word_columns(order)):
        used = np.zeros(len(rows.words), bool)  # Writing a dictionary costs far more than trimming it.
        ids = rows.grams[:, k].astype(np.intp)
        used[ids] = True
        dictionary = _marked(rows.words.filter(pa.array(used)), START if k + 1 < order else END)
        new_ids = np.cumsum(used, dtype=np.int32) - 1
        words[name] = pa.DictionaryArray.from_arrays(new_ids[ids], dictionary, safe=False)
    return pa.table(words | rows.columns)


def _marked(words: pa.Array, marker: str) -> pa.Array:
    return pc.if_else(pc.equal(words, ""), marker, words)


@contextmanager
def opened_table(place: Place, size: int, words: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
    """One file of a model, checked against its listed size and, as it is read, its checksums."""
    try:
        with place.open_for_arrow() as file:
            if file.size() != size:
                raise OSError(f"it has {file.size():,} bytes, not {size:,}")
            yield pq.ParquetFile(file, read_dictionary=words, pre_buffer=False, page_checksum_verification=True)
    except TransferError as error:
        raise AccessError(f"{place}: cannot read it ({error}); check your access, and run again") from error
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise NgramkitError(f"{place}: missing or damaged ({first_line(error)}); restore it or count again") from error


def read_rows(place: Place, size: int, order: int, most: int = ROW_GROUP) -> Iterator[Rows]:
    """The rows of one file, up to `most` at a time. The unigram <s> only repeats </s>, and is left out."""
    names = word_columns(order)
    with opened_table(place, size, names if order > 1 else ()) as file:
        found = file.schema_arrow.names  # The footer has no checksum of its own.
        if found[: order + 1] != [*names, "count"] or not OTHER_COLUMNS.issuperset(found[order + 1 :]):
            raise ValueError(f"it has the columns {found}")
        groups = (file.iter_batches(most, [group], use_threads=False) for group in range(file.num_row_groups))
        for table in chain.from_iterable(groups):
            if order == 1:
                table = table.filter(pc.not_equal(table["w1"], START))
                words, grams = table["w1"], np.arange(len(table), dtype=np.int32)[:, None]
            else:
                words, grams = _pooled([table[name] for name in names])
            words = pc.if_else(pc.is_in(words, pa.array([START, END])), "", words)
            yield Rows(words, grams, {name: table[name].to_numpy() for name in found[order:]})


def _pooled(columns: list[pa.DictionaryArray]) -> tuple[pa.Array, Array]:
    """The columns' dictionaries end to end, and each row's indices into that."""
    grams = np.empty((len(columns[0]), len(columns)), np.int32)
    first = 0
    for k, column in enumerate(columns):
        np.add(column.indices.to_numpy(), first, out=grams[:, k])
        first += len(column.dictionary)
    return pa.concat_arrays([column.dictionary for column in columns]), grams
