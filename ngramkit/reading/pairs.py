"""Files of an input and its right answers: misspellings, or strings with their words."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from statistics import fmean

from ngramkit.errors import NgramkitError
from ngramkit.reading.headers import NUMBER, TITLE_LINES, are_serial, cells_of, is_numeric
from ngramkit.reading.small import read_small
from ngramkit.storage.places import Location, Place

INPUT_NAME = re.compile(
    r"(?i)input|text|typed|typo|wrong|incorrect|misspel\w*|error|mistake|noisy|source|src|ocr|raw|domain|hashtag"
)
ANSWER_NAME = re.compile(
    r"(?i)output|right|correct(ion|ed)?|intended|expected|answer|gold|clean|target|tgt|words?|segment\w*"
    r"|(ground[ _]?)?truth|gt|ref(erence)?|fix(ed)?"
)
SAMPLE_ROWS, COMPARED_LETTERS = 200, 100
LEAST_LIKENESS = 0.45  # A misspelling shares some 0.8 of its letters with its word, and an unrelated word some 0.2.


def read_pairs(path: Location | Place, encoding: str = "utf-8") -> list[tuple[str, ...]]:
    """Rows of an input and one or more right answers, divided by tabs, "->", semicolons or commas.

    A header such as "typo,correction" names the two columns. Without one, they are the columns that resemble
    each other, so that ids, counts and labels are passed over.
    """
    place = Place.parse(path)
    lines = {number: line for number, line in enumerate(read_small(path, encoding), 1) if line.strip(" \t,;")}
    separator = max(("\t", "->", ";", ","), key=lambda sign: sum(sign in line for line in lines.values()))
    quoted = separator in ";," or all(line.startswith('"') for line in lines.values())  # Else a quote is just text.
    rows = {number: _cells(line, separator, quoted) for number, line in lines.items()}
    header, columns = _named_columns(rows) or _alike_columns(rows)
    pairs = {number: [row[k] for k in columns if k < len(row)] for number, row in rows.items() if number > header}
    for number, row in pairs.items():
        if len(row) < 2 or not (row[0] and row[1]):
            raise NgramkitError(f"{place}, line {number}: it has no second column; give a tab and the right answer")
    if not pairs:
        raise NgramkitError(f"{place}: it holds no pairs; give an input, a tab and the right answer on each line")
    return [tuple(filter(None, row)) for row in pairs.values()]


def _cells(line: str, separator: str, quoted: bool) -> list[str]:
    if quoted and len(separator) == 1:
        return cells_of(line.encode(), separator)
    return [cell.strip() for cell in line.split(separator)]


def _named_columns(rows: dict[int, list[str]]) -> tuple[int, list[int]] | None:
    """The header's line number and the two columns, if it names both."""
    for number, names in list(rows.items())[:TITLE_LINES]:
        inputs, answers = (
            [k for k, name in enumerate(names) if kind.fullmatch(name)] for kind in (INPUT_NAME, ANSWER_NAME)
        )
        choices = [[typed, answer] for typed in inputs for answer in answers]
        if choices:
            beneath = [row for at, row in rows.items() if at > number][:SAMPLE_ROWS]
            return number, max(choices, key=lambda columns: _likeness(beneath, *columns))
    return None


def _alike_columns(rows: dict[int, list[str]]) -> tuple[int, list[int]]:
    """The line number of a header with other names (or zero), the input's column, and those of its answers."""
    sample, width = list(rows.values())[:SAMPLE_ROWS], max(map(len, rows.values()), default=0)
    cells = [[row[k] for row in sample[1:] or sample if k < len(row)] for k in range(width)]
    numeric = [k for k in range(width) if is_numeric(cells[k]) and (width > 2 or _are_ids(cells[k]))]
    texts = [k for k in range(width) if k not in numeric]
    columns = texts
    for typed in texts if len(texts) > 2 else ():
        if answers := [k for k in texts if k > typed and _likeness(sample, typed, k) >= LEAST_LIKENESS]:
            is_occasional = [k for k in texts if k > answers[0] and not all(k < len(row) and row[k] for row in sample)]
            columns = [typed, *sorted({*answers, *is_occasional})]
            break
    for number, row in list(rows.items())[:TITLE_LINES]:
        if sum(map(bool, row)) > 1:  # Past any title.
            is_header = any(k < len(row) and not NUMBER.fullmatch(row[k]) for k in numeric) or _has_a_name(row, columns)
            if is_header and len(columns) > 1 and ANSWER_NAME.fullmatch(row[columns[0]]):
                columns = [columns[1], columns[0]]
            return (number if is_header else 0), columns
    return 0, columns


def _are_ids(cells: list[str]) -> bool:
    return len(cells) > 1 and are_serial(cells)


def _has_a_name(row: list[str], columns: list[int]) -> bool:
    """Whether one of the two cells is a column's name, and the other is no spelling of it."""
    cells = [row[k] for k in columns[:2] if k < len(row)]
    is_named = any(INPUT_NAME.fullmatch(cell) or ANSWER_NAME.fullmatch(cell) for cell in cells)
    return is_named and len(cells) == 2 and _likeness([cells], 0, 1) < LEAST_LIKENESS


def _likeness(rows: Sequence[list[str]], one: int, other: int) -> float:
    """How much of their letters two columns share, on average, where both are filled."""
    pairs = [(row[one], row[other]) for row in rows if max(one, other) < len(row) and row[one] and row[other]]
    pairs = [(a[:COMPARED_LETTERS].lower(), b[:COMPARED_LETTERS].lower()) for a, b in pairs]
    return fmean([SequenceMatcher(None, a, b).ratio() for a, b in pairs] or [0])
