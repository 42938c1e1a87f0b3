"""One column of a Parquet file."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ngramkit.errors import NgramkitError, TransferError, first_line
from ngramkit.reading.compression import DamagedError
from ngramkit.reading.content import BLOCK, Content
from ngramkit.reading.fields import as_lines, field_names, nested, path_to

MAX_ROWS = 4096
GROWTH = 4  # Of a batch over the one before it, at most.
REQUEST_BYTES = 1 << 23


def parquet(content: Content) -> Iterator[bytes]:
    """The row groups that begin in the split."""
    place, split, reading = content.place, content.split, content.reading
    try:
        with place.open_for_arrow() as source:
            buffer = REQUEST_BYTES if place.remote else BLOCK
            file = pq.ParquetFile(source, buffer_size=buffer, pre_buffer=False, page_checksum_verification=True)
            columns = _as_record(file.schema_arrow)
            if (path := path_to(reading.text_field, columns)) is None:
                raise NgramkitError(f"{place}: {reading.no_field(field_names(columns))}")
            starts = (file.metadata.row_group(group).column(0).data_page_offset for group in range(file.num_row_groups))
            groups = [group for group, start in enumerate(starts) if split.start <= start < split.stop]
            name = ".".join(path)
            for batch in _batches(file, groups, name) if groups else ():
                yield from as_lines(nested(batch[0], path), f"{place}, column {name!r}", reading)
    except TransferError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise DamagedError(place, f"not whole Parquet: {first_line(error)}") from error


def _batches(file: pq.ParquetFile, groups: list[int], column: str) -> Iterator[pa.RecordBatch]:
    """Batches of about a block. A row may be a word or a book, and the footer does not tell if they repeat."""
    for batch in file.iter_batches(1, groups, [column], use_threads=False):
        fitting = len(batch) * BLOCK // (batch.nbytes + 1) + 1
        file.reader.set_batch_size(min(fitting, GROWTH * len(batch), MAX_ROWS))
        yield batch


def _as_record(fields: Iterable[pa.Field]) -> dict[str, Any]:
    return {field.name: _as_record(field.type) if pa.types.is_struct(field.type) else None for field in fields}
