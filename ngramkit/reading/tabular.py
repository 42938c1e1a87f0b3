"""CSV and its kin: find the header and the separator, then let Arrow parse whole rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ngramkit.native.jit import Array, helper, kernel
from ngramkit.reading.lines import BLOCK, MAX_RECORD, Block, Reading, blocks, too_large
from ngramkit.reading.splits import Split

SEPARATORS = ",\t;|"
TITLE_LINES = 20
QUOTE, NEWLINE, RETURN = b'"\n\r'


class Header(NamedTuple):
    names: list[str]
    separator: str
    end: int  # The byte where the rows begin.


def find_header(data: bytes, fits: Callable[[list[str]], bool]) -> Header:
    """The first line whose names `fit`, past any title; failing that, the line with most names."""
    candidates, end, titles = [Header([], ",", 0)], 0, 0
    for line in data[:BLOCK].splitlines(keepends=True):
        end += len(line)
        text = line[: 1 << 16].decode(errors="replace").strip("\r\n")
        options = [Header([name.strip() for name in next(csv.reader([text], delimiter=s))], s, end) for s in SEPARATORS]
        for header in sorted(options, key=lambda header: -len(header.names)):
            if fits(header.names):
                return header
        candidates += options if len(candidates) == 1 and text.strip() else []
        if (titles := titles + bool(text.strip())) == TITLE_LINES:
            break
    return max(candidates, key=lambda header: len(header.names))


def read_columns(
    split: Split, reading: Reading, header: Header, rest: Iterator[Block], wanted: Sequence[int]
) -> Iterator[tuple[Block, list[pa.ChunkedArray]]]:
    """The `wanted` columns, as strings, for each block of rows under the header."""
    first = next(rest)
    first = Block(first.offset + header.end, first.data[header.end :])
    quoted = header.separator != "\t" or _quotes_pair_up(first.data)
    names = [str(k) for k in range(len(header.names))]
    kept = [names[k] for k in wanted]
    parts = chain([first], rest)
    for block in _whole_rows(parts, header.separator, split, reading) if quoted else parts:
        odd_rows: list[str] = []
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block.data + b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block.data) + 2),
            pyarrow.csv.ParseOptions(
                delimiter=header.separator,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                invalid_row_handler=partial(_note, odd_rows),
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=kept, column_types=dict.fromkeys(kept, pa.string()), check_utf8=False
            ),
        )
        for row in odd_rows:
            if row.strip(SEPARATORS + " "):
                reading.bad(
                    partial(reading.line_at, split.place, block.offset + _line_start(block.data, row)),
                    f"the row does not have the header's {len(names)} columns; mend its quotes",
                )
        yield block, table.columns


def locate(split: Split, reading: Reading, block: Block, fields: list[str], separator: str) -> str:
    """The file and line of the block's first row that has all those words and fields."""
    offset = block.offset
    for line in block.data.splitlines(keepends=True):
        found = {word for field in line.decode().split(separator) for word in field.replace('"', "").split()}
        if all(word in found for field in fields for word in field.replace('"', "").split()):
            return reading.line_at(split.place, offset)
        offset += len(line)
    return reading.line_at(split.place, block.offset)


def header_and_blocks(
    split: Split, reading: Reading, fits: Callable[[list[str]], bool]
) -> tuple[Header, Iterator[Block]]:
    """The file's header, and all of its blocks."""
    rest = blocks(split, reading)
    first = next(rest, Block(0, b""))
    return find_header(first.data, fits), chain([first], rest)


def _line_start(data: bytes, row: str) -> int:
    found = re.search(rb"(?:^|(?<=[\r\n]))" + re.escape(row.encode()) + rb"(?:[\r\n]|$)", data)
    return found.start() if found else 0


def _note(rows: list[str], row: pyarrow.csv.InvalidRow) -> str:
    rows.append(row.text)
    return "skip"


def _quotes_pair_up(sample: bytes) -> bool:
    """Whether tab-separated text is quoted as spreadsheets do it. In most, a quote is just a character."""
    try:
        for _ in csv.reader(io.StringIO(sample.decode(), newline=""), delimiter="\t", strict=True):
            pass
    except csv.Error as error:
        return len(sample) > BLOCK // 2 and "expected after" not in str(error)  # It may end mid-field.
    return True


def _whole_rows(parts: Iterator[Block], separator: str, split: Split, reading: Reading) -> Iterator[Block]:
    """Blocks of lines, cut again so that no quoted field spans two."""
    held: list[bytes] = []
    offset = size = 0
    for block in parts:
        data = np.frombuffer(block.data, np.uint8)
        signs = np.flatnonzero((data == QUOTE) | (data <= RETURN))
        end = _rows_end(signs, data, ord(separator), bool(held))
        offset = offset if held else block.offset
        if end:
            yield Block(offset, b"".join([*held, block.data[:end]]))
            held, size, offset = [], 0, block.offset + end
        if end < len(data):
            held.append(block.data[end:])
        if (size := size + len(data) - end) > MAX_RECORD:
            raise too_large(reading.line_at(split.place, offset))
    if held:
        reading.bad(partial(reading.line_at, split.place, offset), "a quote is never closed; close it")


@kernel(patience=200_000)
def _rows_end(signs: Array, data: Array, separator: int, inside: bool) -> int:
    """Where the last whole row ends, given the places of the quotes and control characters."""
    end, closed = 0, -2
    for i in range(len(signs)):
        at = signs[i]
        if data[at] == QUOTE and inside:
            inside, closed = False, at
        elif data[at] == QUOTE:  # It opens a field, or doubles the quote that seemed to close one.
            inside = at == 0 or at == closed + 1 or data[at - 1] == separator or _ends_line(data[at - 1])
        elif not inside and _ends_line(data[at]):
            end = at + 1
    return end if inside else len(data)


@helper
def _ends_line(byte: int) -> bool:
    return byte in (NEWLINE, RETURN)
