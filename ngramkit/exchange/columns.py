"""Which columns of a table with a header hold the words, and which their counts."""

import re
from typing import NamedTuple

from ngramkit.errors import NgramkitError, some_of
from ngramkit.reading.content import Content
from ngramkit.reading.headers import NUMBER, SEPARATORS, Header, are_serial, find_header, is_numeric

# Where a header has several such names, the earlier pattern wins.
SURE_COUNT_NAMES = (r"(match_)?counts?|cnt", r"freq(uency)?|occurrences|matches|hits|searches", r"\w+[ _]count")
COUNT_NAMES = (*SURE_COUNT_NAMES, "total", "n")
WORD_NAMES = (r"words?|tokens?|terms?|(uni|bi|tri|n-?)grams?|phrase|query|keywords?|w", r"key|text")
PLACED_WORD = re.compile(r"(w|word|token|term)[ _]?(?P<place>\d?)")


class Columns(NamedTuple):
    header: Header
    words: list[int]
    counts: int


def named_columns(content: Content) -> Columns | None:
    """The roles of the file's columns, if it has a header that names a count."""
    header = find_header(content.opening, _names_a_count, SEPARATORS + " ")
    if header is None:
        return None
    names = [name.lower() for name in header.names]
    cells = [[row[k] for row in header.rows] for k in range(len(names))]
    numeric = [k for k, column in enumerate(cells) if is_numeric(column)]
    # A share or a rate may be called a frequency too, so a column of whole numbers comes first.
    whole = [k for k in numeric if all(cell.isdecimal() for cell in cells[k] if cell)]
    counts = _named(SURE_COUNT_NAMES, names, whole) or _named(COUNT_NAMES, names, numeric)
    if not counts:
        return None
    others = [k for k in range(len(names)) if k != counts[0]]
    words = _in_places(names) or _named(WORD_NAMES, names, others) or [k for k in others if k not in numeric]
    listed = f"{content.place}: of the columns {some_of(header.names)}"
    if len(words) != 1 and not _in_places(names):
        raise NgramkitError(f"{listed}, it is unclear which hold the words; name them `word`, or `w1`, `w2` and so on")
    if len(counts) > 1 or (names[counts[0]] == "n" and len(header.rows) > 2 and are_serial(cells[counts[0]])):
        raise NgramkitError(f"{listed}, it is unclear which holds the counts; name that one `count`, and no other")
    return Columns(header, words, counts[0])


def _names_a_count(names: list[str]) -> bool:
    has_count = any(re.fullmatch(pattern, name.lower()) for pattern in COUNT_NAMES for name in names)
    return has_count and len(names) > 1 and not any(map(NUMBER.fullmatch, names))


def _named(patterns: tuple[str, ...], names: list[str], among: list[int]) -> list[int]:
    """The columns that the earliest pattern names."""
    for pattern in patterns:
        if found := [k for k in among if re.fullmatch(pattern, names[k])]:
            return found
    return []


def _in_places(names: list[str]) -> list[int]:
    """The columns such as w1 and w2, in that order."""
    places = sorted((found["place"], k) for k, name in enumerate(names) if (found := PLACED_WORD.fullmatch(name)))
    return [k for _, k in places] if any(place for place, _ in places) else []
