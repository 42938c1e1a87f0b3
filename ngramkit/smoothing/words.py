"""Choose a model's vocabulary, and number it from the commonest word down."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.arrays import Array
from ngramkit.storage.stored import Stored
from ngramkit.strings import Strings
from ngramkit.tokens.definition import UNKNOWN_WORD
from ngramkit.tokens.vocabulary import FIRST_WORD, Vocabulary, WordTable, find_words

CHUNK_ROWS = 1 << 17  # Rows at a time: few enough for numpy's temporaries to stay in the cache.


class Words(NamedTuple):
    """A vocabulary, with the columns of the unigram table in the order of its ids."""

    vocabulary: Vocabulary
    columns: dict[str, Array]


class Chunk(NamedTuple):
    """Some rows of a table, as word ids. A word outside the vocabulary is UNKNOWN."""

    grams: Array
    columns: dict[str, Array]


def chunks(stored: Stored, order: int, words: WordTable) -> Iterator[Chunk]:
    """One whole table."""
    for rows in stored.rows(order):
        ids = find_words(words, Strings.from_arrow(rows.words))
        for part in parts(len(rows.grams)):
            yield Chunk(ids.take(rows.grams[part]), {name: column[part] for name, column in rows.columns.items()})


def parts(size: int) -> Iterator[slice]:
    return (slice(first, first + CHUNK_ROWS) for first in range(0, size, CHUNK_ROWS))


def choose_words(stored: Stored, min_count: int = 1, max_words: int | None = None) -> Words:
    """The commonest words. Memory follows `max_words`, whatever the size of the table."""
    tables: list[pa.Table] = []
    for table in _unigrams(stored, min_count):
        tables.append(table)
        if max_words and sum(map(len, tables)) > 2 * max_words:
            tables = [_commonest(tables, max_words)]
    chosen = _commonest(tables, max_words)
    vocabulary = Vocabulary(FIRST_WORD + len(chosen))
    is_word = pc.not_equal(chosen["w1"], UNKNOWN_WORD).to_numpy()
    ids = np.zeros(len(chosen), np.int32)
    ids[is_word] = vocabulary.add(Strings.from_arrow(chosen["w1"].filter(pa.array(is_word)).combine_chunks()))
    columns = {}
    for name in chosen.drop_columns(["w1", "special"]).column_names:
        values = chosen[name].to_numpy()
        columns[name] = np.zeros(vocabulary.size, values.dtype)
        columns[name][ids] = values
    return Words(vocabulary, columns)


def _unigrams(stored: Stored, min_count: int) -> Iterator[pa.Table]:
    for rows in stored.rows(1):
        special = pc.is_in(rows.words, pa.array(["", UNKNOWN_WORD], rows.words.type))
        table = pa.table({"w1": rows.words, "special": special, **rows.columns})
        yield table.filter(pc.or_(special, pc.greater_equal(table["count"], min_count)))


def _commonest(tables: list[pa.Table], max_words: int | None) -> pa.Table:
    table = pa.concat_tables(tables).combine_chunks()
    table = table.sort_by([("special", "descending"), ("count", "descending"), ("w1", "ascending")])
    if max_words is None:
        return table
    specials = pc.sum(table["special"][:FIRST_WORD]).as_py()
    return table[: specials + max_words]
