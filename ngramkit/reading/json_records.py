"""One field of JSON records: an object a line, as in C4 and Dolma, or an array of them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import islice
from operator import getitem
from typing import Any

import pyarrow as pa

from ngramkit.errors import NgramkitError
from ngramkit.reading.content import Content, opened
from ngramkit.reading.fields import as_lines, field_names, nested, path_to
from ngramkit.reading.json_values import Values, is_by_line, values_by_line, values_of
from ngramkit.reading.options import NO_TEXT, Field, Reading, Record
from ngramkit.reading.splits import Split
from ngramkit.storage.places import Place

SEARCHED = 200_000  # Records without the field, before it is taken for a wrong name.


def json_records(content: Content) -> Iterator[bytes]:
    field = _TextField(content)
    if not is_by_line(content):
        yield from field.one_by_one(values_of(content))
        return
    for block in content.blocks():
        if (texts := field.by_arrow(block.data)) is not None:
            yield from as_lines(texts, str(content.place), content.reading)
        else:
            yield from field.one_by_one(values_by_line(content, block))


def records(content: Content, field: Field | None) -> Iterator[Record]:
    """The file's first must have the field. A later one that lacks it has a null."""
    for number, (where, record, text) in enumerate(_TextField(content).with_texts(values_of(content))):
        path = path_to(field.name, record) if field else None
        if field and not (path or number or content.split.start or content.reading.skip_bad):
            raise NgramkitError(f"{where()}: {content.reading.no_field(field_names(record), field)}")
        yield Record(where, text or "", reduce(getitem, path, record) if path else None)


class _TextField:
    """The text field of one file. Spark leaves a null out, so a record may lack it if others like it have it."""

    def __init__(self, content: Content) -> None:
        self._place, self._reading = content.place, content.reading
        self._path = [content.reading.text_field]  # As the file last spelled it.
        self._is_real: bool | None = None

    def by_arrow(self, data: bytes) -> pa.Array | None:
        """The field of each line, or None if any line needs a closer look."""
        import pyarrow.json

        kind = reduce(lambda inner, name: pa.struct({name: inner}), reversed(self._path), pa.string())
        parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(kind), unexpected_field_behavior="ignore")
        options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
        try:
            table = pyarrow.json.read_json(pa.BufferReader(data), options, parsing)
        except pa.ArrowInvalid:
            return None
        texts = nested(table[0].combine_chunks(), self._path)
        if texts.null_count == len(texts) or (texts.null_count and self._is_spelled_otherwise(data)):
            return None
        self._is_real = True
        return texts

    def one_by_one(self, values: Values) -> Iterator[bytes]:
        for _, _, text in self.with_texts(values):
            if text is None:
                self._reading.skipped[NO_TEXT] += 1
            else:
                yield text.encode(errors="replace") + b"\n"

    def with_texts(self, values: Values) -> Iterator[tuple[Callable[[], str], dict[str, Any], str | None]]:
        """Each record's place, the record, and its text."""
        reading = self._reading
        for where, record in values:
            if not isinstance(record, dict):
                reading.bad(where, "not a JSON object; mend it, check --encoding, give --format text")
            elif path := path_to(reading.text_field, record):
                self._path, self._is_real = path, True
                text: Any = reduce(getitem, path, record)
                if text is None or isinstance(text, str):
                    yield where, record, text
                else:
                    reading.bad(where, f"the field {'.'.join(path)!r} is not text; choose another with --text-field")
            elif self._may_lack_it(record):
                yield where, record, None
            else:
                reading.bad(where, reading.no_field(field_names(record)))

    def _is_spelled_otherwise(self, data: bytes) -> bool:
        keys, lowered = [f'"{name}"'.encode() for name in self._path], data.lower()
        return any(lowered.count(key.lower()) != data.count(key) for key in keys)

    def _may_lack_it(self, record: dict[str, Any]) -> bool:
        if self._is_real is None:
            self._is_real = bool(_names_beside_text(self._place, self._reading)) or self._is_all_nulls(record)
        return self._is_real

    def _is_all_nulls(self, record: dict[str, Any]) -> bool:
        """Whether the file is a part of a table that has the field: its records have no field that the rest lack."""
        largest = self._reading.largest_file
        names = _names_beside_text(largest, self._reading) if largest and largest != self._place else set()
        return bool(names) and names >= record.keys()


def _names_beside_text(place: Place, reading: Reading) -> set[str]:
    """The fields of the first record that has the text field."""
    with suppress(NgramkitError), opened(Split(place, 0), replace(reading.afresh(), skip_bad=True)) as content:
        for _, record in islice(values_of(content), SEARCHED):
            if isinstance(record, dict) and path_to(reading.text_field, record):
                return set(record)
    return set()
