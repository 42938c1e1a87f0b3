"""One small reader for each corpus format. Each yields UTF-8 with a line end after every record."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.errors import NgramkitError, first_line, reporting
from ngramkit.native.strings import Strings
from ngramkit.reading.lines import (
    BLOCK,
    MAX_RECORD,
    Block,
    Reading,
    after_last_line,
    blocks,
    decompressed,
    is_utf8,
    too_large,
)
from ngramkit.reading.splits import Split, find_files
from ngramkit.storage.places import Location, Place


def read_text(splits: Iterable[Split], reading: Reading) -> Iterator[bytes]:
    """The text of the splits, in blocks that end between tokens. Small records share a block."""
    held: list[bytes] = []
    size = 0
    for split in splits:
        for text in READERS[split.format](split, reading):
            held.append(text)
            if (size := size + len(text)) >= BLOCK // 2:
                yield b"".join(held)
                held, size = [], 0
        held.append(b"\n")
    yield b"".join(held)


def read_lines(source: Location | Place, encoding: str) -> Iterator[Strings]:
    """The lines of the text in a file, a folder or a glob, blank ones included."""
    reading, held = Reading(encoding), b""
    for file in find_files([Place.parse(source)], None, reading.skipped):
        texts = (
            (data for _, data in blocks(file, reading))
            if file.format == "text"
            else READERS[file.format](file, reading)
        )
        for text in texts:
            # A block may end between the two halves of a CRLF.
            data, held = text.removeprefix(b"\n") if held == b"\r" else text, text[-1:]
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield Strings.from_lines(data if data[-1:] in b"\n" else data + b"\n")
        held = b""


def plain(split: Split, reading: Reading) -> Iterator[bytes]:
    """Lines of any length: a long one is cut at a space."""
    for block in blocks(split, reading, lambda data: after_last_line(data) or data.rfind(b" ") + 1):
        yield block.data


def json_lines(split: Split, reading: Reading) -> Iterator[bytes]:
    """One JSON object a line."""
    import pyarrow.json

    schema = pa.schema({reading.text_field: pa.string()})
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    for block in blocks(split, reading):
        options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1)
        try:
            texts = pyarrow.json.read_json(pa.BufferReader(block.data), options, parsing)[0]
        except pa.ArrowInvalid:
            texts = None
        if texts is None or texts.null_count:
            yield from _json_one_by_one(block, split, reading)
        else:
            yield from as_lines(texts, str(split.place))


def _json_one_by_one(block: Block, split: Split, reading: Reading) -> Iterator[bytes]:
    """The slow way, which can tell which record Arrow stumbled on."""
    offset = block.offset
    for line in block.data.splitlines(keepends=True):
        where, offset = partial(reading.line_at, split.place, offset), offset + len(line)
        if line.isspace():
            continue
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            reading.bad(where, "not a JSON object on one line; mend it, check --encoding")
        elif (name := _field(list(record), reading)) is None:
            reading.bad(where, _no_field(list(record), reading))
        elif not isinstance(record[name], str | None):
            reading.bad(where, f"the field {name!r} is not text; choose another with --text-field")
        else:
            yield (record[name] or "").encode(errors="replace") + b"\n"


def parquet(split: Split, reading: Reading) -> Iterator[bytes]:
    """One column of the row groups that begin in the split."""
    import pyarrow.parquet as pq

    place = split.place
    try:
        with reporting(place, "read it", "fetch it again"), place.filesystem.open_input_file(place.path) as source:
            file = pq.ParquetFile(source, buffer_size=BLOCK, pre_buffer=False, page_checksum_verification=True)
            if (name := _field(file.schema_arrow.names, reading)) is None:
                raise NgramkitError(f"{place}: {_no_field(file.schema_arrow.names, reading)}")
            groups = [
                group
                for group in range(file.num_row_groups)
                if split.start <= file.metadata.row_group(group).column(0).data_page_offset < split.stop
            ]
            for batch in file.iter_batches(1024, groups, [name], use_threads=False) if groups else ():
                yield from as_lines(batch[0], f"{place}, column {name!r}", reading)
    except pa.ArrowException as error:
        raise NgramkitError(f"{place}: not whole Parquet ({first_line(error)}); fetch it again") from error


def delimited(split: Split, reading: Reading) -> Iterator[bytes]:
    """One column of CSV or TSV with a header."""
    from ngramkit.reading.tabular import header_and_blocks, read_columns

    header, rest = header_and_blocks(split, reading, lambda names: _field(names, reading) is not None)
    if (name := _field(header.names, reading)) is None:
        raise NgramkitError(f"{split.place}: {_no_field(header.names, reading)}")
    for _, (texts,) in read_columns(split, reading, header, rest, [header.names.index(name)]):
        yield from as_lines(texts, str(split.place))


def wet(split: Split, reading: Reading) -> Iterator[bytes]:
    """The text records of a Common Crawl WET file, kept or not by their main language."""
    from fastwarc.warc import ArchiveIterator

    with decompressed(split.place) as (stream, _):
        for number, record in enumerate(ArchiveIterator(stream, parse_http=False), 1):
            where = f"{split.place}, record {number}"
            if record.content_length > MAX_RECORD:
                raise too_large(where)
            kind, text = record.headers.get("WARC-Type"), record.reader.read()
            language = record.headers.get("WARC-Identified-Content-Language", "").partition(",")[0]
            if len(text) < record.content_length:
                raise NgramkitError(f"{where}: the file is truncated; fetch it again")
            if kind != "conversion":
                reading.skipped["records that are not text"] += kind != "warcinfo"
            elif reading.language and language not in reading.language.lower().split(","):
                reading.skipped["records in other languages"] += 1
            elif is_utf8(text):
                yield text + b"\n"
            else:
                reading.bad(where.__str__, "not UTF-8, as WET must be whatever the --encoding; fetch it again")


READERS: dict[str, Callable[[Split, Reading], Iterator[bytes]]] = {
    "text": plain,
    "jsonl": json_lines,
    "parquet": parquet,
    "csv": delimited,
    "wet": wet,
}


def as_lines(texts: pa.Array | pa.ChunkedArray, where: str, unchecked: Reading | None = None) -> Iterator[bytes]:
    """A column of strings as lines. Give `unchecked` for one that may hold invalid UTF-8."""
    kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
    if not any(word in str(kind) for word in ("string", "binary", "null")) or pa.types.is_nested(kind):
        raise NgramkitError(f"{where}: it holds {kind}, not text; choose another with --text-field")
    empty, newline = (pa.scalar(text, pa.large_binary()) for text in (b"", b"\n"))
    lines = pc.binary_join_element_wise(texts.cast(pa.large_binary()).drop_null(), empty, newline)
    if (pc.max(pc.binary_length(lines)).as_py() or 0) > MAX_RECORD:
        raise too_large(where)
    for chunk in getattr(lines, "chunks", [lines]):
        strings = Strings.from_arrow(chunk.view(pa.large_string()))
        data = strings.part(0, strings.size).data.tobytes()
        if unchecked is None or is_utf8(data):
            yield data
            continue
        for line in chunk.to_pylist():
            if is_utf8(line):
                yield line
            else:
                fault = "is not UTF-8, as a column must be whatever the --encoding; mend it"
                unchecked.bad(where.__str__, f"the value starting {line[:30]!r} {fault}")


def _field(names: Sequence[str], reading: Reading) -> str | None:
    """The name that is the text field, in any letter case."""
    matches = [name for name in names if name.casefold() == reading.text_field.casefold()]
    return reading.text_field if reading.text_field in matches else next(iter(matches), None)


def _no_field(names: Sequence[str], reading: Reading) -> str:
    listed = ", ".join(repr(name[:40]) for name in names[:20])
    return f"no field {reading.text_field!r} among {listed}; choose one with --text-field"
