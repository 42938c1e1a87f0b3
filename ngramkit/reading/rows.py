"""Split delimited text into cells.

No library will do: whether a quote opens a field must be decided row by row. Most TSV is written with no
quoting at all, so a text may begin with a quote that is closed rows later, or never.
"""

import re
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.native.jit import helper, kernel
from ngramkit.strings import Strings

QUOTE, BACKSLASH, TAB, NEWLINE, RETURN = b'"\\\t\n\r'
# Ways to read a row: a quote is only a character; it is doubled inside a field; or, as Spark writes, escaped.
UNQUOTED, DOUBLED, ESCAPED = range(3)
OPEN = -1  # In place of a row's end: the text stops inside its quotes.
TELLING_LINES = 20  # So many lines that each have every column are rows, and not one field.
EMPTY_ROW = re.compile(rb"[ ,;|\t]*[\r\n]")


class Cells(NamedTuple):
    data: Array
    starts: Array  # Of each row's first cell.
    ends: Array  # Of each of its cells.
    faults: list[int]  # Where the rows that do not fit begin.
    size: int  # How much of the data they all cover.

    def column(self, number: int) -> Strings:
        """One cell of each row, with its quotes removed and a line feed after it."""
        starts = self.ends[:, number - 1] + 1 if number else self.starts
        ends = self.ends[:, number]
        cells = Strings(np.empty(int((ends - starts).sum()) + len(ends), np.uint8), np.zeros(len(ends) + 1, np.int64))
        _copy_cells(self.data, np.ascontiguousarray(starts), np.ascontiguousarray(ends), cells)
        return cells.part(0, cells.size)


class _Text(NamedTuple):
    data: Array
    signs: Array  # The places of the quotes, separators and line ends.
    separator: int
    width: int
    is_last: bool


def split_rows(lines: bytes, separator: str, width: int, is_last: bool) -> Cells:
    """The whole rows of `lines`, which end with a line end. Unless they are the last, a row may be left open."""
    data = np.frombuffer(lines, np.uint8)
    signs = np.flatnonzero((data == QUOTE) | (data == ord(separator)) | (data == NEWLINE) | (data == RETURN))
    starts, ends, faults = np.empty((3, len(signs) + 1), np.int64)
    rows, bad, size = _split(signs, _Text(data, signs, ord(separator), width, is_last), starts, ends, faults)
    filled = [at for at in faults[:bad].tolist() if not EMPTY_ROW.match(lines, at)]
    return Cells(data, starts[:rows], ends[: rows * width].reshape(rows, width), filled, size)


@kernel(microseconds=0.3, per_item_of="data")
def _copy_cells(data: Array, starts: Array, ends: Array, cells: Strings) -> None:
    size = 0
    for row in range(len(starts)):
        at, end = starts[row], ends[row]
        is_quoted = end - at > 1 and data[at] == QUOTE and data[end - 1] == QUOTE
        if is_quoted:
            at, end = at + 1, end - 1
        while at < end:
            if is_quoted and data[at + 1] == QUOTE and at + 1 < end and data[at] in (QUOTE, BACKSLASH):
                at += 1
            cells.data[size] = data[at]
            at, size = at + 1, size + 1
        cells.data[size] = NEWLINE
        size += 1
        cells.offsets[row + 1] = size


@kernel(microseconds=3, per_item_of="signs")
def _split(signs: Array, text: _Text, starts: Array, ends: Array, faults: Array) -> tuple[int, int, int]:
    """Fill the arrays. Return the numbers of rows and of faults, and where the first unfinished row begins."""
    sign = start = rows = bad = 0
    while sign < len(signs):
        if signs[sign] == start and _ends_line(text.data[start]):
            stop = sign + 1
        else:
            stop, fits = _best_reading(text, sign, start, ends, rows * text.width)
            if stop == OPEN:
                break
            if fits:
                starts[rows] = start
                rows += 1
            else:
                faults[bad] = start
                bad += 1
        sign, start = stop, signs[stop - 1] + 1
    return rows, bad, start


@helper
def _best_reading(text: _Text, sign: int, start: int, ends: Array, first: int) -> tuple[int, bool]:
    """Write one row's cells' ends from `ends[first]`. Return the sign after the row, and whether it fits."""
    may_be_unquoted = text.separator == TAB or text.width == 1
    line_stop, _ = _line(text, sign)
    stop, cells, is_sound = _read_row(text, sign, start, DOUBLED, ends, first)
    if stop == line_stop and cells == text.width:
        return stop, True
    if may_be_unquoted:
        lines = _full_lines(text, sign, len(text.signs) if stop == OPEN else stop)
        may_close_later = stop == OPEN and not text.is_last
        if lines >= (TELLING_LINES if may_close_later else 1):
            return _read_row(text, sign, start, UNQUOTED, ends, first)[0], True
    if is_sound and cells == text.width:
        return stop, True
    escaped_stop, cells, is_escaped = _read_row(text, sign, start, ESCAPED, ends, first)
    if OPEN in (stop, escaped_stop) and not text.is_last:
        return OPEN, False
    if is_escaped and cells == text.width:
        return escaped_stop, True
    if may_be_unquoted and _read_row(text, sign, start, UNQUOTED, ends, first)[1] == text.width:
        return line_stop, True
    return (stop if is_sound else line_stop), False


@helper
def _read_row(text: _Text, sign: int, start: int, quoting: int, ends: Array, first: int) -> tuple[int, int, bool]:
    """Read a row in one way. Return the sign after it, its number of cells, and whether each quote closed a cell."""
    data, cells, may_open = text.data, 0, start
    inside, is_sound = False, True
    for i in range(sign, len(text.signs)):
        at = text.signs[i]
        if data[at] != QUOTE:
            if not inside:
                ends[first + cells] = at
                cells, may_open = cells + 1, at + 1
                if data[at] != text.separator:
                    return i + 1, cells, is_sound
        elif not inside:
            inside = quoting != UNQUOTED and at == may_open
        elif not (quoting == ESCAPED and data[at - 1] == BACKSLASH and data[at - 2] != BACKSLASH):
            after = data[at + 1]
            inside, may_open = False, at + 1  # A second quote at once opens it again.
            is_sound &= after in (QUOTE, text.separator, NEWLINE, RETURN)
    return OPEN, cells, False


@helper
def _full_lines(text: _Text, sign: int, stop: int) -> int:
    """How many lines, up to TELLING_LINES, start before the sign `stop`; or zero if one lacks its number of cells."""
    lines = 0
    while sign < stop and lines < TELLING_LINES:
        sign, cells = _line(text, sign)
        if cells == text.width:
            lines += 1
        elif not _ends_line(text.data[text.signs[sign - 1] - 1]):  # A blank line tells nothing.
            return 0
    return lines


@helper
def _line(text: _Text, sign: int) -> tuple[int, int]:
    """The sign after the end of the line, and how many cells it has if quotes are only characters."""
    cells = 1
    while not _ends_line(text.data[text.signs[sign]]):
        cells += text.data[text.signs[sign]] == text.separator
        sign += 1
    return sign + 1, cells


@helper
def _ends_line(byte: int) -> bool:
    return byte in (NEWLINE, RETURN)
