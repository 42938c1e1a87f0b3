"""One column of a Parquet file."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ngramkit.errors import NgramkitError, TransferError, first_line
from ngramkit.reading.compression import DamagedError
from ngramkit.reading.content import BLOCK, Content
from ngramkit.reading.fields import as_lines, check_is_text, field_names, nested, path_to
from ngramkit.reading.options import Field, Record

MAX_ROWS = 4096
GROWTH = 4  # Of a batch over the one before it, at most.
REQUEST_BYTES = 1 << 23


def parquet(content: Content) -> Iterator[bytes]:
    for where, _, texts, _ in _columns(content, None):
        yield from as_lines(texts, where, content.reading)


def records(content: Content, field: Field | None) -> Iterator[Record]:
    for where, first, texts, values in _columns(content, field):
        check_is_text(texts, where)
        try:
            strings = texts.cast(pa.large_binary()).cast(pa.large_string()).fill_null("")
        except pa.ArrowInvalid:
            raise NgramkitError(f"{where}: a value is not UTF-8, as a column must be; mend it") from None
        places = (partial("{}, row {}".format, content.place, row) for row in count(first + 1))
        yield from map(Record, places, strings.to_pylist(), values.to_pylist())


def _columns(content: Content, field: Field | None) -> Iterator[tuple[str, int, pa.Array, pa.Array]]:
    """Batches of the row groups that begin in the split: the column's place, the first row, texts, and the field."""
    place, split, reading = content.place, content.split, content.reading
    try:
        with place.open_for_arrow() as source:
            buffer = REQUEST_BYTES if place.remote else BLOCK
            file = pq.ParquetFile(source, buffer_size=buffer, pre_buffer=False, page_checksum_verification=True)
            columns = _as_record(file.schema_arrow)
            if (path := path_to(reading.text_field, columns)) is None:
                raise NgramkitError(f"{place}: {reading.no_field(field_names(columns))}")
            other = path_to(field.name, columns) if field else []
            if other is None:
                raise NgramkitError(f"{place}: {reading.no_field(field_names(columns), field)}")
            starts = (file.metadata.row_group(group).column(0).data_page_offset for group in range(file.num_row_groups))
            groups = [group for group, start in enumerate(starts) if split.start <= start < split.stop]
            names = [".".join(own) for own in (path, other) if own]
            row = sum(file.metadata.row_group(group).num_rows for group in range(min(groups, default=0)))
            for batch in _batches(file, groups, names) if groups else ():
                values = nested(batch[other[0]], other) if other else pa.nulls(len(batch))
                yield f"{place}, column {names[0]!r}", row, nested(batch[path[0]], path), values
                row += len(batch)
    except TransferError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise DamagedError(place, f"not whole Parquet: {first_line(error)}") from error


def _batches(file: pq.ParquetFile, groups: list[int], columns: list[str]) -> Iterator[pa.RecordBatch]:
    """Batches of about a block. A row may be a word or a book, and the footer does not tell if they repeat."""
    for batch in file.iter_batches(1, groups, columns, use_threads=False):
        fitting = len(batch) * BLOCK // (batch.nbytes + 1) + 1
        file.reader.set_batch_size(min(fitting, GROWTH * len(batch), MAX_ROWS))
        yield batch


def _as_record(fields: Iterable[pa.Field]) -> dict[str, Any]:
    return {field.name: _as_record(field.type) if pa.types.is_struct(field.type) else None for field in fields}
