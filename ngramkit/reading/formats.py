"""The formats that text is read from."""

from typing import NamedTuple


class Format(NamedTuple):
    # A function from a `Content` to UTF-8 with a line end after every record. It is imported when a file needs it.
    reader: str
    suffixes: tuple[str, ...] = ()
    signature: bytes | None = None  # A pattern for the first bytes of every such file.
    is_divisible: bool = False  # Whether the reader can take a part of a file.
    is_packed: bool = False  # Whether the format compresses its text itself.
    # For one that has fields: a function from a `Content` and a `Field` to each `Record`.
    record_reader: str = ""


FORMATS = {
    "text": Format("ngramkit.reading.text:plain", is_divisible=True),
    "jsonl": Format(
        "ngramkit.reading.json_records:json_records",
        ("jsonl", "ndjson", "json", "jl"),
        is_divisible=True,
        record_reader="ngramkit.reading.json_records:records",
    ),
    "parquet": Format(
        "ngramkit.reading.parquet:parquet",
        ("parquet", "pq"),
        rb"PAR1[\x15\x19]",
        is_divisible=True,
        is_packed=True,
        record_reader="ngramkit.reading.parquet:records",
    ),
    "csv": Format(
        "ngramkit.reading.delimited:delimited", ("csv", "tsv"), record_reader="ngramkit.reading.delimited:records"
    ),
    "wet": Format(
        "ngramkit.reading.wet:wet", ("wet", "warc"), rb"WARC/\d\.\d+\r?\n", record_reader="ngramkit.reading.wet:records"
    ),
}
DIVISIBLE = {name for name, format in FORMATS.items() if format.is_divisible}
