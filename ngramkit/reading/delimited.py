"""One column of CSV or TSV."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from ngramkit.errors import NgramkitError, quoted
from ngramkit.reading.content import Content
from ngramkit.reading.fields import path_to
from ngramkit.reading.headers import TITLE_LINES, Header, cells_of, find_header, first_row
from ngramkit.reading.options import Field, Record
from ngramkit.reading.rows import EMPTY_ROW, Cells, split_rows


def delimited(content: Content) -> Iterator[bytes]:
    header, column = text_column(content) or _numbered_column(content)
    for _, rows in rows_under(header, content):
        yield rows.column(column).data.tobytes()


def records(content: Content, field: Field | None) -> Iterator[Record]:
    header, column = text_column(content) or _numbered_column(content)
    other = _column_of(field, header, content) if field else column
    for offset, rows in rows_under(header, content):
        cells = zip(rows.starts.tolist(), rows.column(column).to_list(), rows.column(other).to_list(), strict=True)
        for start, text, value in cells:
            if not (text.isspace() and EMPTY_ROW.match(rows.data.data, start)):
                yield Record(partial(content.line_at, offset + start), text, value.strip())


def _column_of(field: Field, header: Header, content: Content) -> int:
    if path := path_to(field.name, dict.fromkeys(header.names)):
        return header.names.index(path[0])
    if field.name.isdecimal() and 1 <= int(field.name) <= len(header.names):
        return int(field.name) - 1
    raise NgramkitError(f"{content.place}: {content.reading.no_field(header.names, field)}")


def text_column(content: Content) -> tuple[Header, int] | None:
    """The header that names the text field, and that column's number."""
    field = content.reading.text_field

    def column_of(names: list[str]) -> int | None:
        named = names if names[0] else names[1:]  # pandas leaves its index unnamed, and names the rest 0, 1, 2.
        if field.isdecimal() and names[-1] != str(len(named) - 1):
            return None
        path = path_to(field, dict.fromkeys(names))
        return names.index(path[0]) if path else None

    header = find_header(content.opening, lambda names: column_of(names) is not None)
    if header is None or (column := column_of(header.names)) is None:
        return None
    return header, column


def _numbered_column(content: Content) -> tuple[Header, int]:
    """With no header, `--text-field 2` is the second column."""
    header, field = first_row(content.opening), content.reading.text_field
    if field.isdecimal() and 1 <= int(field) <= len(header.names):
        return header, int(field) - 1
    remedy = "(by its number, if there is no header), or give --format text"
    for line in content.opening.splitlines()[:TITLE_LINES]:
        if path_to(field, dict.fromkeys(names := cells_of(line, header.separator))):
            shown = header.separator.join(names)
            raise NgramkitError(
                f"{content.place}: {quoted(shown)} is like a row, not a header; choose a --text-field {remedy}"
            )
    raise NgramkitError(f"{content.place}: {content.reading.no_field(header.names)} {remedy}")


def rows_under(header: Header, content: Content) -> Iterator[tuple[int, Cells]]:
    """The file's rows a block at a time, with the offset that each block has."""
    width, reading = len(header.names), content.reading
    held, offset, needed = bytearray(), header.end, 0
    for block in chain(content.blocks(), [None]):
        held += block.data[max(header.end - block.offset, 0) :] if block else b"\n"
        if block and (len(held) < needed or not held.endswith((b"\n", b"\r"))):
            continue
        rows = split_rows(bytes(held), header.separator if width > 1 else "\0", width, is_last=block is None)
        for at in rows.faults:
            fault = f"the row does not have the table's {width} columns, or a quote is never closed; mend its quotes"
            content.bad(offset + at, fault)
        yield offset, rows
        del held[: rows.size]
        offset, needed = offset + rows.size, 2 * len(held)  # So that a long field is scanned only a few times.
        if len(held) > reading.max_record:
            raise reading.too_large(content.line_at(offset))
