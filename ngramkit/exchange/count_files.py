"""Parse the count tables that other tools write into keys ("new york") and counts."""

import json
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError, quoted
from ngramkit.exchange.columns import Columns, named_columns
from ngramkit.exchange.lines import Lines, lines_of
from ngramkit.reading.content import Content
from ngramkit.reading.delimited import rows_under
from ngramkit.reading.layouts import COUNT, LAYOUTS, Layout, layouts_of
from ngramkit.reading.small import refuse_hunspell

KeysAndCounts = Iterator[tuple[pa.Array, Array]]  # Keys and their counts, a block at a time.

TABLE_FORMATS = (*LAYOUTS, "json", "words", "ranked")
WORD_LIST = Layout(r"(?P<key>[^\t]+)", "a word on its own")
JSON_OBJECT_START = re.compile(rb'\s*\{\s*"(?:[^"\\\r\n]|\\.)*"\s*:')
ANY_COUNT = r"(?P<count>\d[\d.eE+]*)"
SAMPLE_ROWS = 2000
CORE_WORDS = 10_000  # Rarer words fall off faster, as they do in wordfreq's lists.
TOP_RANK_COUNT = 10**10  # So that a list of millions has no count near 1, which smoothing would discount.
LONG_LIST = 200
LAST_ROWS_BYTES = 200
RANKED_ROWS = 20_000  # Of a word list, to judge whether it is ranked. The first twentieth is set against them all.
ORDER_PROBES, MOSTLY = 25, 0.8
STANDARD_ERRORS = 4
MAX_COUNT = 10**18


def counted_rows(content: Content) -> KeysAndCounts:
    """The split's rows. What each column means is decided once for the file, from its header or its first rows."""
    format, split = content.reading.format, content.split
    is_json = format == "json" or (format is None and bool(JSON_OBJECT_START.match(content.opening)))
    columns = None if is_json else named_columns(content)
    if not (is_json or columns or format == "ranked" or split.is_whole or _may_end_with_a_total(content)):
        content.split = split.whole()
        first = next(lines_of(content), None)
        content.split = split
        return _without_header(lines_of(content), format, first and _layout_of(first, format))
    if split.start:  # Its rows do not stand alone, so the file's first split takes them all.
        return iter(())
    content.split = split.whole()
    if is_json:
        return _json_object(content)
    if columns and columns.header.separator != " ":
        rows = _with_header(content, columns)
    else:
        rows = _without_header(lines_of(content, columns.header.end if columns else 0), format)
    return _ranked(rows) if format == "ranked" else _without_total(rows)


def _may_end_with_a_total(content: Content) -> bool:
    content.file.seek(max(content.split.size - LAST_ROWS_BYTES, 0))
    return bool(content.codec) or b"total" in content.file.read(LAST_ROWS_BYTES).replace(b"\0", b"").lower()


def _with_header(content: Content, columns: Columns) -> KeysAndCounts:
    for offset, rows in rows_under(columns.header, content):
        counts, *words = (
            pc.utf8_trim_whitespace(rows.column(k).to_arrow().cast(pa.string()))
            for k in (columns.counts, *columns.words)
        )
        keys = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*words, " "))
        filled = np.flatnonzero(np.asarray(pc.or_(pc.not_equal(keys, ""), pc.not_equal(counts, ""))))
        parsed = pc.extract_regex(counts.take(filled), rf"^{COUNT}$")
        if parsed.null_count:
            row = filled[pc.index(parsed.is_null(), True).as_py()]
            where = content.line_at(offset + int(rows.starts[row]))
            raise NgramkitError(f"{where}: the count {counts[row].as_py()!r} is not a whole number; use digits only")
        yield keys.take(filled), _counts(parsed)


def _without_header(blocks: Iterator[Lines], format: str | None, layout: Layout | None = None) -> KeysAndCounts:
    for lines in blocks:
        layout = layout or _layout_of(lines, format)
        fault = f"is not {layout.description}; mend the row, or give a header of word and count"
        groups = lines.parse(layout.pattern, fault, layout.pattern.replace(COUNT, ANY_COUNT))
        yield groups.field("key"), _counts(groups)


def _layout_of(lines: Lines, format: str | None) -> Layout:
    if format == "words":
        return WORD_LIST
    if format in LAYOUTS:
        return LAYOUTS[format]
    sample = lines.untrimmed(SAMPLE_ROWS)
    refuse_hunspell(lines.content.place, sample)
    names = layouts_of(sample)
    if len(names) > 1:
        names = layouts_of(lines.untrimmed(len(lines.texts)))
    if len(names) > 1:
        raise lines.refuse(0, f"and the rows below can be read in several ways; choose --format {' or '.join(names)}")
    # Columns that fit no layout must be refused, not taken for a list of odd words.
    if not names and (any("\t" in line for line in sample) or _share(sample, r"[ ,;|].*\d\s*$") >= 0.5):
        raise lines.refuse(0, "and the rows below are in no known layout; give a header that names word and count")
    layout = LAYOUTS[names[0]] if names else WORD_LIST
    if format is None and _looks_ranked(lines, names[0] if names else "words", layout):
        other = f"--format {names[0]} if the numbers are counts" if names else "--format words if it is in no order"
        raise NgramkitError(
            f"{lines.content.place}: it looks like words in order of frequency; give --format ranked, or {other}"
        )
    return layout


def _share(lines: list[str], pattern: str) -> float:
    return sum(bool(re.search(pattern, line)) for line in lines) / len(lines)


def _looks_ranked(lines: Lines, name: str, layout: Layout) -> bool:
    """Whether the rows have no counts, but stand in order of frequency."""
    sample = lines.texts[: RANKED_ROWS if name == "words" else SAMPLE_ROWS]
    groups = pc.extract_regex(sample, f"^(?:{layout.pattern})$").drop_null()
    if name != "words":
        if len(groups) < 3 or (np.diff(_counts(groups)) != 1).any():
            return False
        if name == "uniq" and not re.match(r" +\d+ ", lines.untrimmed(1)[0]):  # As in "1. the".
            return True
    words = groups.field("key")
    lengths = np.asarray(pc.utf8_length(words), np.float64)
    if len(words) < LONG_LIST or (np.diff(lengths) >= 0).all():
        return False
    first = lengths[: max(len(lengths) // 20, LONG_LIST // 4)]
    # Far apart, since neighbours of equal count are often in alphabetical order too.
    lowered = pc.utf8_lower(words[: len(first) : len(first) // ORDER_PROBES])
    is_alphabetical = pc.mean(pc.less_equal(lowered[:-1], lowered[1:])).as_py() > MOSTLY
    # Common words are short (Zipf). In a shuffled list, the first would hardly be so much shorter.
    standard_error = lengths.std() / len(first) ** 0.5
    return not is_alphabetical and bool(lengths.mean() - first.mean() > STANDARD_ERRORS * standard_error)


def _counts(groups: pa.StructArray) -> Array:
    names = [field.name for field in groups.type]
    if "count" in names:
        numbers = groups.field("count")
        is_exact = pc.ascii_is_decimal(numbers)  # Past 2**53, a float would round it.
        if not is_exact.false_count:
            return np.asarray(numbers.cast(pa.int64()))
        exact = pc.if_else(is_exact, numbers, "0").cast(pa.int64())
        return np.asarray(pc.if_else(is_exact, exact, pc.round(numbers.cast(pa.float64())).cast(pa.int64())))
    if "years" not in names:
        return np.ones(len(groups), np.int64)
    years = pc.split_pattern(pc.utf8_ltrim(groups.field("years"), "\t"), "\t")
    matches = pc.list_element(pc.split_pattern(years.flatten(), ","), 1).cast(pa.int64())
    return np.add.reduceat(np.asarray(matches), np.asarray(years.offsets)[:-1])


def _json_object(content: Content) -> KeysAndCounts:
    """One object of counts, as pyspellchecker keeps and as a dumped `Counter` is."""
    data = bytearray()
    for block in content.blocks(whole_lines=False):
        data += block.data
        if len(data) > content.reading.max_record:
            raise content.reading.too_large(str(content.place))
    remedy = 'give one object of counts, such as {"the": 120}'
    try:
        pairs = json.loads(data, object_pairs_hook=tuple)  # A key may repeat.
    except (ValueError, RecursionError) as error:
        where = f"{content.place}, line {getattr(error, 'lineno', 1)}"
        raise NgramkitError(f"{where}: not one JSON object ({getattr(error, 'msg', error)}); {remedy}") from error
    if not isinstance(pairs, tuple):
        raise NgramkitError(f"{content.place}: not a JSON object; {remedy}")
    for key, count in pairs:
        if type(count) not in (int, float) or not 0 <= count < MAX_COUNT or count % 1:
            raise NgramkitError(f"{content.place}: the value of {quoted(key)} is not a whole number; {remedy}")
    keys = pa.array([key.encode(errors="replace") for key, _ in pairs], pa.string())
    yield keys, np.array([int(count) for _, count in pairs], np.int64)


def _ranked(rows: KeysAndCounts) -> KeysAndCounts:
    """The keys with counts by Zipf's law: in proportion to one over the rank, and past the core to its square."""
    seen = 0
    for keys, _ in rows:
        ranks = np.arange(seen + 1, seen + len(keys) + 1)
        yield keys, np.maximum(TOP_RANK_COUNT // ranks * CORE_WORDS // np.maximum(ranks, CORE_WORDS), 1)
        seen += len(keys)


def _without_total(rows: KeysAndCounts) -> KeysAndCounts:
    """The rows, less a spreadsheet's "Total" that is the sum of all before it."""
    seen, total = 0, 0
    for keys, counts in rows:
        seen, total = seen + len(counts), total + int(counts.sum())
        is_total = seen > 2 and len(keys) and "total" in keys[-1].as_py().lower() and 2 * int(counts[-1]) == total
        yield (keys[:-1], counts[:-1]) if is_total else (keys, counts)
