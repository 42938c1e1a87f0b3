"""Small local files that are read whole, with no need for Arrow: word lists, pairs, and text to check."""

import csv
import re

from ngramkit.errors import NgramkitError, reporting
from ngramkit.reading.encodings import codec_name, encoding_of
from ngramkit.storage.places import Location, Place

MAX_BYTES = 256 << 20
INPUT_NAME = re.compile(r"(?i)input|text|typed|typo|wrong|misspell\w*|error|noisy|source|domain|hashtag")
ANSWER_NAME = re.compile(
    r"(?i)output|right|correct(ion|ed)?|intended|expected|answer|gold|clean|target|words?|segment\w*"
)


def read_small(path: Location, encoding: str = "utf-8") -> list[str]:
    """The file's lines."""
    place = Place.parse(path)
    path = place if place.remote else path  # Never print a URL's keys.
    with reporting(path, "read it", "check the path"), place.open() as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise NgramkitError(f"{path}: over the limit of {MAX_BYTES >> 20} MB; split it up")
    name = encoding_of(data, codec_name(encoding))
    try:
        text = data.decode(name)
    except UnicodeDecodeError as error:
        text = data[: error.start].decode(name) + "\0"
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    if "\0" in text:
        number = next(number for number, line in enumerate(lines, 1) if "\0" in line)
        raise NgramkitError(
            f"{path}, line {number}: binary data, or text that is not {name}; name the right --encoding"
        )
    return lines if lines[-1] else lines[:-1]


def read_words(path: Location, encoding: str = "utf-8") -> tuple[list[str], list[str]]:
    """The words to add, and those marked with a minus to forbid. A comment starts with "# "."""
    added: list[str] = []
    forbidden: list[str] = []
    for number, line in enumerate(read_small(path, encoding), 1):
        entry = re.sub(r"(^|\s)#(\s.*|$)", "", line).strip(' \t\u00a0,;"')
        if re.search(r"[\s,;]", entry):
            raise NgramkitError(f"{path}, line {number}: {entry[:40]!r} is not one word; put each on a line of its own")
        if entry.lstrip("-"):
            (forbidden if entry.startswith("-") else added).append(entry.removeprefix("-"))
    return added, forbidden


def read_pairs(path: Location, encoding: str = "utf-8") -> list[tuple[str, ...]]:
    """Rows of an input and one or more right answers, divided by tabs, "->", semicolons or commas.

    Under a header such as "typo,correction", only the two columns that it names are read.
    """
    lines = {number: line for number, line in enumerate(read_small(path, encoding), 1) if line.strip(" \t,;")}
    separator = max(("\t", "->", ";", ","), key=lambda sign: sum(sign in line for line in lines.values()))
    quoted = separator in ";," or all(line.startswith('"') for line in lines.values())  # Else a quote is just text.
    rows = {number: _fields(line, separator, quoted) for number, line in lines.items()}
    for first, names in list(rows.items())[:20]:
        columns = [
            next((k for k, name in enumerate(names) if kind.fullmatch(name)), -1) for kind in (INPUT_NAME, ANSWER_NAME)
        ]
        if -1 not in columns:
            rows = {number: [row[k] for k in columns if k < len(row)] for number, row in rows.items() if number > first}
            break
    for number, row in rows.items():
        if len(row) < 2 or not (row[0] and row[1]):
            raise NgramkitError(f"{path}, line {number}: it has no second column; give a tab and the right answer")
    if not rows:
        raise NgramkitError(f"{path}: it holds no pairs; give an input, a tab and the right answer on each line")
    return [tuple(filter(None, row)) for row in rows.values()]


def _fields(line: str, separator: str, quoted: bool) -> list[str]:
    is_csv = quoted and len(separator) == 1 and len(line) < csv.field_size_limit()
    return [
        field.strip() for field in (next(csv.reader([line], delimiter=separator)) if is_csv else line.split(separator))
    ]
