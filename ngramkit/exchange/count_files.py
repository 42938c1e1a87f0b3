"""Parse the count tables that other tools write into keys ("new york") and counts."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.errors import NgramkitError
from ngramkit.exchange.lines import Lines, lines_of
from ngramkit.native.jit import Array
from ngramkit.reading.lines import Block, Reading
from ngramkit.reading.splits import Split
from ngramkit.reading.tabular import Header, locate, read_columns

COUNT = r"\d{1,18}"
# As spreadsheets write it too: 12.0 or 1.2E+03. 1.200 and 1,200 mean different things in different places.
NUMBER = rf"(?P<count>{COUNT}(?:\.0)?|[1-9](?:\.\d+)?[eE]\+?(?:0?\d|1[0-7]))"
# Each layout's pattern, and how to describe it. The first that most of a file's opening lines fit is used.
LAYOUTS = {
    "books-v3": (rf"(?P<key>[^\t]+)(?P<years>(?:\t\d+,{COUNT},\d+)+)", "words, then year,matches,volumes groups"),
    "books-v2": (rf"(?P<key>[^\t]+)\t\d+\t(?P<count>{COUNT})\t\d+", "words, year, matches and volumes"),
    "quoted": (rf'"(?P<key>[^\t]+)"\t"?{NUMBER}"?', "quoted words, a tab and a whole count"),
    "tsv": (rf"(?P<key>[^\t]+?) *\t+ *{NUMBER}", "words, a tab and a whole count"),
    "symspell": (rf"(?P<key>[^\t]+?)[ \t]+{NUMBER}", "words, a space and a whole count"),
    "pairs": (rf'"?(?P<key>[^\t,;]+?)"?[,;] *"?{NUMBER}"?', "words, a comma and a whole count"),
    "words": (r"(?P<key>[^\t]+)", "a word on its own"),
}
COUNT_NAME = re.compile(r"counts?|freq(uency)?|n|occurrences|total|matches|match_count", re.IGNORECASE)
WORD_NAME = re.compile(r"(w|word|token|term)[ _]?\d?|words|(uni|bi|tri|n-?)gram|phrase|key|text", re.IGNORECASE)
SAMPLE = 50


def is_header(names: list[str]) -> bool:
    return any(map(COUNT_NAME.fullmatch, names)) and any(map(WORD_NAME.fullmatch, names))


def with_header(
    split: Split, reading: Reading, header: Header, blocks: Iterator[Block]
) -> Iterator[tuple[pa.Array, Array]]:
    """CSV or TSV whose header names a count column, and one or more of words."""
    words = [k for k, name in enumerate(header.names) if WORD_NAME.fullmatch(name)]
    words.sort(key=lambda k: re.sub(r"\D", "", header.names[k]))
    number = next(k for k, name in enumerate(header.names) if COUNT_NAME.fullmatch(name))
    for block, (counts, *columns) in read_columns(split, reading, header, blocks, [number, *words]):
        keys = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*columns, " ")).combine_chunks()
        counts = pc.utf8_trim_whitespace(counts).combine_chunks()
        filled = pc.or_(pc.not_equal(keys, ""), pc.not_equal(counts, ""))
        keys, counts = keys.filter(filled), counts.filter(filled)
        parsed = pc.extract_regex(counts, rf"^{NUMBER}$")
        if parsed.null_count:
            row = pc.index(parsed.is_null(), True).as_py()
            where = locate(split, reading, block, [*keys[row].as_py().split(), counts[row].as_py()], header.separator)
            raise NgramkitError(f"{where}: the count {counts[row].as_py()!r} is not a whole number; use digits only")
        yield keys, _counts(parsed)


def without_header(
    split: Split, reading: Reading, blocks: Iterator[Block], layout: str | None
) -> Iterator[tuple[pa.Array, Array]]:
    """One of LAYOUTS."""
    for lines in lines_of(blocks, split.place, reading):
        layout = layout or _layout_of(lines)
        pattern, description = LAYOUTS[layout]
        groups = lines.parse(pattern, f"is not {description}; mend the row, or give a header of word and count")
        yield groups.field("key"), _counts(groups)


def _layout_of(lines: Lines) -> str:
    sample = lines.texts[:SAMPLE]
    for name, (pattern, _) in LAYOUTS.items():
        if name != "words" and 2 * pc.sum(pc.match_substring_regex(sample, f"^{pattern}$")).as_py() >= len(sample):
            return name
    # Columns that fit no layout must be refused, not taken for a list of odd words.
    if pc.any(pc.match_substring(sample, "\t")).as_py():
        return "tsv"
    return "pairs" if pc.mean(pc.match_substring_regex(sample, r"[ ,;|].*\d$")).as_py() >= 0.5 else "words"


def _counts(groups: pa.StructArray) -> Array:
    if "count" in groups.type.names:
        numbers = groups.field("count")
        is_exact = pc.ascii_is_decimal(numbers)  # Past 2**53, a float would round it.
        exact = pc.if_else(is_exact, numbers, "0").cast(pa.int64())
        return np.asarray(pc.if_else(is_exact, exact, pc.round(numbers.cast(pa.float64())).cast(pa.int64())))
    if "years" not in groups.type.names:
        return np.ones(len(groups), np.int64)
    years = pc.split_pattern(pc.utf8_ltrim(groups.field("years"), "\t"), "\t")
    matches = pc.list_element(pc.split_pattern(years.flatten(), ","), 1).cast(pa.int64())
    return np.add.reduceat(np.asarray(matches), np.asarray(years.offsets)[:-1])


def without_total(rows: Iterator[tuple[pa.Array, Array]]) -> Iterator[tuple[pa.Array, Array]]:
    """The rows, less a spreadsheet's "Total" that is the sum of all before it."""
    seen, total = 0, 0
    for keys, counts in rows:
        seen, total = seen + len(counts), total + int(counts.sum())
        is_total = seen > 2 and len(keys) and "total" in keys[-1].as_py().lower() and 2 * int(counts[-1]) == total
        yield (keys[:-1], counts[:-1]) if is_total else (keys, counts)
