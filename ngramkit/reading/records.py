"""Files to their records, in order: each one's text, and one more of its fields. A line of plain text is a record."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

from ngramkit.errors import NgramkitError
from ngramkit.reading.content import BLOCK, Content, opened
from ngramkit.reading.files import find_files
from ngramkit.reading.formats import FORMATS
from ngramkit.reading.options import Field, Reading, Record
from ngramkit.reading.text import begin_reading, kind_of, lines_in
from ngramkit.storage.places import Place
from ngramkit.strings import Strings

RECORD_BYTES = 64


class Documents(NamedTuple):
    texts: Strings
    ids: list[Any] | None = None


def read_documents(sources: Sequence[Place], reading: Reading, id_field: str | None) -> Iterator[Documents]:
    field = None if id_field is None else Field(id_field, "--id-field")
    for file in (file for source in sources for file in find_files([source], reading)):
        with opened(file, reading) as content:
            kind = kind_of(content)
            if field is None and not _record_reader(kind):
                yield from map(Documents, lines_in(content, kind, any_lines=True))
                continue
            for batch in in_batches(records_in(content, kind, field)):
                yield Documents(Strings.of(own.text for own in batch), [own.value for own in batch] if field else None)


def records_in(content: Content, kind: str, field: Field | None) -> Iterator[Record]:
    """Those of a split whose file is of that kind."""
    if field and not _record_reader(kind):
        raise NgramkitError(
            f"{content.place}: it is not a table, so has no fields; name its --format, or drop {field.option}"
        )
    if begin_reading(content, kind):
        read: Callable[[Content, Field | None], Iterator[Record]] = resolve_name(_record_reader(kind))
        yield from read(content, field)


def in_batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Of about a block each. A record is reckoned to take more than its text."""
    batch, size = [], 0
    for record in records:
        batch.append(record)
        if (size := size + len(record.text) + RECORD_BYTES) >= BLOCK:
            yield batch
            batch, size = [], 0
    yield batch


def _record_reader(kind: str) -> str:
    return FORMATS[kind].record_reader if kind in FORMATS else ""
