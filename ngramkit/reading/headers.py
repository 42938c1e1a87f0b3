"""Find the separator and the header of CSV and its kin, past any title, and never take a row of data for one."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

SEPARATORS = "\t,;|"
TITLE_LINES = 20
SAMPLE_LINES = 60
MOST_DIGITS = 18  # Of a number that surely fits in 64 bits.
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)*([eE][-+]?\d+)?")


class Header(NamedTuple):
    names: list[str]
    separator: str
    end: int  # The byte where the rows begin.
    rows: list[list[str]]  # The first few, to tell what each column holds.


def find_header(opening: bytes, fits: Callable[[list[str]], bool], separators: str = SEPARATORS) -> Header | None:
    """The first line whose names `fit`, and that heads the lines beneath it. One of several columns comes first."""
    lines = opening.splitlines(keepends=True)[: TITLE_LINES + SAMPLE_LINES]
    found = []
    for separator in separators:
        rows = [cells_of(line, separator) for line in lines]
        filled = [number for number, row in enumerate(rows) if any(row)]
        for number in filled[:TITLE_LINES]:
            names = rows[number]
            beneath = [row for row in rows[number + 1 :] if len(row) == len(names) and any(row)]
            if fits(names) and _heads(names, rows[number - 1] if number else [], beneath):
                rank = bool(beneath) and len(names) > 1, -number, len(names)
                found.append((rank, Header(names, separator, sum(map(len, lines[: number + 1])), beneath)))
                break
    return max(found, key=lambda ranked: ranked[0])[1] if found else None


def first_row(opening: bytes) -> Header:
    """The first row that has the table's usual number of cells, as a header that its own row follows."""
    lines, found = opening.splitlines(keepends=True)[:SAMPLE_LINES], []
    for separator in SEPARATORS:
        rows = [cells_of(line, separator) for line in lines]
        for width, times in Counter(len(row) for row in rows if any(row[1:])).most_common(1):
            fitting = [row for row in rows if len(row) == width and any(row[1:])]
            start = sum(map(len, lines[: rows.index(fitting[0])]))
            found.append((times, Header(fitting[0], separator, start, fitting)))
    alone = Header([next((cells_of(line, "\0")[0] for line in lines if line.strip()), "")], "\t", 0, [])
    return max(found, key=lambda ranked: ranked[0], default=(0, alone))[1]


def cells_of(line: bytes, separator: str) -> list[str]:
    """The cells of one line, trimmed."""
    text = line.decode(errors="replace").strip("\r\n")
    cells = text.split(separator)
    if '"' in text and text.count('"') % 2 == 0 and len(text) < csv.field_size_limit():
        cells = next(csv.reader([text], delimiter=separator))
    return [cell.strip() for cell in cells]


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether most of a column's filled cells are numbers."""
    filled = [cell for cell in cells if cell]
    return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in filled) > len(filled)


def are_serial(cells: Sequence[str]) -> bool:
    """Whether a column numbers its rows, as ids and ranks do: 1, 2, 3, and perhaps with gaps."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) <= MOST_DIGITS]
    return numbers == sorted(set(numbers)) and bool(numbers) and numbers[-1] - numbers[0] < 2 * len(numbers)


def _heads(names: list[str], above: list[str], beneath: list[list[str]]) -> bool:
    """Whether a row is a header: by a name above a column of numbers, or else by being the first full row."""
    if not names[-1] and any(row[-1] for row in beneath):  # A title, padded to the table's width.
        return False
    others = [*beneath, above] if len(above) == len(names) and all(above) else beneath
    numeric = [(name, cells) for name, *cells in zip(names, *others, strict=True) if is_numeric(cells)]
    if any(not NUMBER.fullmatch(name) for name, _ in numeric if name):
        return True
    # A year may name a column of smaller or larger numbers.
    is_data = any(len(name) in map(len, cells) for name, cells in numeric if name)
    return not is_data and others is beneath
