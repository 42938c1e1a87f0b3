"""Text whose records each count several times, as in a log of queries and their hits."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.errors import quoted
from ngramkit.reading.content import opened
from ngramkit.reading.options import Field, Reading, Record
from ngramkit.reading.records import in_batches, records_in
from ngramkit.reading.splits import Split
from ngramkit.reading.text import kind_of, whole

MOST_WEIGHT = 10**15
GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,'\s]\d{3})+")  # 1.000 may be one, or a thousand.
TOTAL = re.compile(r"(?i)\s*(?:grand )?totals?:?\s*")  # A spreadsheet's last row, if it sums the others.


class Weighted(NamedTuple):
    text: bytes
    weights: Array  # For each line feed, of the text before it.


def read_weighted(splits: Iterable[Split], reading: Reading, weight_field: str) -> Iterator[Weighted]:
    field = Field(weight_field, "--weight-field")
    for split in splits:
        read = _all_or_none if split.is_fetched and reading.skip_bad else _read
        yield from read(split, field, reading)


def _read(split: Split, field: Field, reading: Reading) -> Iterator[Weighted]:
    with opened(split, reading) as content:
        yield from weighted(records_in(content, kind_of(content), field), reading)


def _all_or_none(split: Split, field: Field, reading: Reading) -> Iterator[Weighted]:
    def as_lines(own: Reading) -> Iterator[bytes]:
        for text, weights in _read(split, field, own):
            yield json.dumps([text.decode(), weights.tolist()]).encode() + b"\n"

    with whole(split, reading, as_lines) as held:
        for text, weights in map(json.loads, held):
            yield Weighted(text.encode(), np.array(weights, np.int64))


def weighted(records: Iterable[Record], reading: Reading) -> Iterator[Weighted]:
    total = 0
    held: list[tuple[str, int]] = []  # A row that is the total, unless another follows.
    for batch in in_batches(records):
        kept = []
        for record in batch:
            if weight := _weight(record, reading):
                kept += [*held, (f"{record.text}\n", weight)]
                held = [kept.pop()] if weight == total and TOTAL.fullmatch(record.text) else []
                total += weight
        weights = np.repeat(np.array([weight for _, weight in kept], np.int64), [text.count("\n") for text, _ in kept])
        yield Weighted("".join(text for text, _ in kept).encode(errors="replace"), weights)


def _weight(record: Record, reading: Reading) -> int:
    """Zero for a bad one that is passed over."""
    value = record.value
    if type(value) is int and 0 <= value <= MOST_WEIGHT:
        return value
    if isinstance(value, str) and GROUPED.fullmatch(value.strip()):
        reading.bad(record.where, f"its weight is {quoted(value)}; write a whole number, with no thousands separator")
        return 0
    with suppress(InvalidOperation):
        if 0 <= (number := Decimal(str(value))) <= MOST_WEIGHT and number == int(number):
            return int(number)
    fault = "is missing" if value in (None, "") else f"is {quoted(str(value))}"
    reading.bad(record.where, f"its weight {fault}; give a whole number from 0 to 10^15")
    return 0
