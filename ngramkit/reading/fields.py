"""The text field of records: finding it by name, and turning a column of it into lines."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.errors import NgramkitError, quoted
from ngramkit.reading.content import is_utf8
from ngramkit.reading.options import NO_TEXT, Reading
from ngramkit.strings import Strings


def path_to(field: str, record: Mapping[str, Any]) -> list[str] | None:
    """The names, as the record spells them, that lead to a field such as `text` or `doc.text`."""
    if field in record:
        return [field]
    for name, value in record.items():
        if name.casefold() == field.casefold():
            return [name]
        is_parent = isinstance(value, Mapping) and field.casefold().startswith(f"{name.casefold()}.")
        if is_parent and (rest := path_to(field[len(name) + 1 :], value)):
            return [name, *rest]
    return None


def field_names(record: Mapping[str, Any], depth: int = 3) -> list[str]:
    """What `--text-field` could name."""
    names = []
    for name, value in record.items():
        inner = field_names(value, depth - 1) if isinstance(value, Mapping) and depth else []
        names += [f"{name}.{child}" for child in inner] or [name]
    return names


def nested(column: pa.Array, path: list[str]) -> pa.Array:
    """The field at the end of `path`, given the column at its start."""
    return pc.struct_field(column, path[1:]) if path[1:] else column


def check_is_text(texts: pa.Array, where: str) -> None:
    kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
    if not any(word in str(kind) for word in ("string", "binary", "null")) or pa.types.is_nested(kind):
        raise NgramkitError(f"{where}: it holds {kind}, not text; choose another with --text-field")


def as_lines(texts: pa.Array, where: str, reading: Reading) -> Iterator[bytes]:
    """A column of strings as lines of valid UTF-8."""
    check_is_text(texts, where)
    reading.skipped[NO_TEXT] += texts.null_count
    empty, newline = (pa.scalar(text, pa.large_binary()) for text in (b"", b"\n"))
    lines = pc.binary_join_element_wise(texts.cast(pa.large_binary()).drop_null(), empty, newline)
    if (pc.max(pc.binary_length(lines)).as_py() or 0) > reading.max_record:
        raise reading.too_large(where)
    strings = Strings.from_arrow(lines.view(pa.large_string()))
    if is_utf8(data := strings.part(0, strings.size).data.tobytes()):
        yield data
        return
    for line in lines.to_pylist():
        if is_utf8(line):
            yield line
        else:
            fault = "is not UTF-8, as a column must be whatever the --encoding; mend it"
            reading.bad(where.__str__, f"the value starting {quoted(line)} {fault}")
