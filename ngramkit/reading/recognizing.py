"""What a file is, by its content. Its name decides only where the content fits no other format."""

import re

from ngramkit.reading.compression import LONGEST_SIGNATURE, DamagedError, codec_of
from ngramkit.reading.content import Content, after_last_line, is_text
from ngramkit.reading.delimited import text_column
from ngramkit.reading.formats import FORMATS
from ngramkit.reading.headers import SAMPLE_LINES, are_serial, first_row, is_numeric
from ngramkit.reading.layouts import LAYOUTS, layouts_of
from ngramkit.reading.splits import is_named_compressed, named_format, suffix_of
from ngramkit.storage.manifest import MAX_ORDER

# What cannot be read at all, and what to do with it.
UNREADABLE = {
    "archive": "an archive, or compressed in another way than gzip, bzip2, xz or zstd; unpack it first",
    "document": "a PDF or RTF document; extract its text first",
    "pointer": "only a Git LFS pointer to the data; run `git lfs pull`",
}
# What can be read as lines, but would be a strange thing to count.
NOT_PROSE = {
    "markup": "HTML or XML, whose tags would be counted; extract its text first",
    "paths": "a list of paths; read the files with --paths",
    "counts": "a table of counts; read it with `ngramkit import`",
}
SIGNATURES = re.compile(
    rb"(?s)"
    + b"".join(
        b"(?P<%b>%b)|" % (name.encode(), format.signature) for name, format in FORMATS.items() if format.signature
    )
    + rb"(?P<archive>PK[\x03\x05\x07][\x04\x06\x08]|.{257}ustar[\0 ][0 ]|7z\xbc\xaf|Rar!\x1a"  # Zip, tar, 7z, rar,
    rb"|\x04\x22M\x18|\xff\x06\0\0sNaPpY|\x5d\0\0.\0)"  # lz4, snappy and lzma.
    rb"|(?P<document>%PDF-\d|\{\\rtf\d)"
    rb"|(?P<pointer>version https://git-lfs\.github\.com/spec/)"
)
JSON_OBJECT = rb'\{\s*(?:"(?:[^"\\\r\n]|\\.)*"\s*:|\}\s*(?:[,\]{]|$))'
JSON_START = re.compile(rb"\s*(?:\[\s*)?" + JSON_OBJECT)
# A declaration; a tag with an attribute; or an element that closes. But not <unk>, or a chat's <alice>.
MARKUP_START = re.compile(
    rb"""(?is)\s*<(?:\?xml|!doctype|!--.*?-->\s*<[!\w]|html\b|[\w:-]+\s+[\w:-]+=["']|([\w:-]+)>.*</\1>)"""
)
TAG = re.compile(rb"</\w+>|<(?:br|p|meta|img)\b")
PATH = re.compile(r"\w+://\S+|\S*/\S*\.[a-zA-Z]\w{1,6}")
ARPA_START = re.compile(rb"(?:^|[\r\n])[ \t]*\\data\\\s+ngram\s+\d+\s*=\s*\d")
CONTROLS = re.compile(rb"[\0\x02-\x08\x0e-\x1a]+")
HIGH_BYTES = bytes(range(128, 256))  # The opening may stop inside a character.
DIGIT = re.compile(rb"\d")
FIRST_LINES = 5
SAMPLE_BYTES = 1 << 13
STRAY_CONTROLS, STRAY_CONTROL_SHARE = 8, 0.01  # Text may hold this many runs of them.
EDGE_BYTES = 8
MOST = 0.9
LONGEST_ROW = 200  # In bytes, of a row of counts.


def format_of(content: Content) -> str:
    """A format that has a reader, "binary", or a key of UNREADABLE or NOT_PROSE."""
    if kind := kind_by_signature(content):
        return kind
    opening, named = content.opening, named_format(content.place)
    if JSON_START.match(opening):
        return "jsonl"
    if _is_markup(opening, suffix_of(content.place)):
        return "markup"
    if named not in ("text", "csv"):
        return named
    lines = _first_lines(opening)
    if 2 * sum(line.startswith(b'{"') for line in lines) > len(lines):  # Under a title or a damaged first line.
        return "jsonl"
    if _has_text_column(content, lines, named):
        return "csv"
    if b"\\data\\" in opening and ARPA_START.search(opening):
        return "counts"
    if _are_paths(lines):
        return "paths"
    if not _have_numbers(lines):
        return named
    if _are_counts(lines) and not content.reading.text_field.isdecimal():
        return "counts"
    return "csv" if _are_numbered_rows(lines) else named


def kind_by_signature(content: Content) -> str | None:
    """The kinds that a file's first bytes give away."""
    if found := SIGNATURES.match(content.head):
        return "archive" if found.lastgroup == "parquet" and content.codec else found.lastgroup
    if codec_of(content.head):
        return "archive"
    was_unpacked = not content.codec and is_named_compressed(content.place)  # As a browser does; or else it is damaged.
    if was_unpacked and (len(content.head) < LONGEST_SIGNATURE or not is_text(content.opening.rstrip(HIGH_BYTES))):
        raise DamagedError(content.place, "it does not begin as its name says")
    most_controls = max(STRAY_CONTROLS, len(content.opening) * STRAY_CONTROL_SHARE)
    if b"\0" in content.opening and len(CONTROLS.findall(content.opening)) > most_controls:
        return "binary"
    return None


def _first_lines(opening: bytes) -> list[bytes]:
    """Some whole lines that are not blank, or else the start of a long one."""
    sample = opening[:SAMPLE_BYTES]
    if len(opening) > SAMPLE_BYTES:
        sample = sample[: after_last_line(sample) or None]
    return [line for line in sample.splitlines()[:SAMPLE_LINES] if line.strip()]


def _is_markup(opening: bytes, suffix: str) -> bool:
    if suffix in ("html", "htm", "xhtml", "xml"):
        return bool(TAG.search(opening) or MARKUP_START.match(opening))
    return suffix not in ("md", "markdown") and bool(MARKUP_START.match(opening))


def _has_text_column(content: Content, lines: list[bytes], named: str) -> bool:
    """In a file that is not named as a table, the field must be one of several short names, with rows to match."""
    if named == "csv":
        return text_column(content) is not None
    field = content.reading.text_field.lower().encode()
    if not any(_may_be_header(line) for line in lines[:FIRST_LINES] if field in line.lower()):
        return False
    found = text_column(content)
    return found is not None and len(found[0].names) > 1 and (bool(found[0].rows) or b'"' in content.opening)


def _may_be_header(line: bytes) -> bool:
    """Prose has a space after each comma."""
    return b"\t" in line or (re.search(rb"[,;|]\S", line) is not None and line.count(b" ") <= len(line) // 8)


def _are_paths(lines: list[bytes]) -> bool:
    unspaced = [line.decode(errors="replace").strip() for line in lines if b" " not in line.strip()]
    return bool(lines) and sum(bool(PATH.fullmatch(line)) for line in unspaced) >= MOST * len(lines)


def _have_numbers(lines: list[bytes]) -> bool:
    """Whether the first lines, but for a header, have a number at one end or before a tag. It spares most prose."""
    edges = [line[:EDGE_BYTES] + line[-EDGE_BYTES:] for line in lines[1:FIRST_LINES]]
    return bool(edges) and all(DIGIT.search(edge) for edge in edges)


def _are_counts(lines: list[bytes]) -> bool:
    """Whether the lines are distinct short phrases, each with a number that does not merely number it."""
    rows = [line.decode(errors="replace") for line in lines if len(line) < LONGEST_ROW or b"\t" in line]
    if len(rows) < MOST * len(lines):
        return False
    for layout in layouts_of(rows)[:1]:
        found = [m for row in rows if (m := re.fullmatch(LAYOUTS[layout].pattern, row.strip()))]
        keys = [m["key"] for m in found if m["key"] and _may_be_gram(m["key"])]
        if layout.startswith("books"):
            return True
        is_distinct = len(set(keys)) >= MOST * (len(rows) - 1) and any(map(str.isalpha, "".join(keys)))
        return is_distinct and len(found) > 1 and not are_serial([m["count"] for m in found])
    return False


def _may_be_gram(key: str) -> bool:
    """Prose has commas after its words."""
    return len(key.split()) <= MAX_ORDER and not re.search(r"[^\W\d],", key)


def _are_numbered_rows(lines: list[bytes]) -> bool:
    """Whether the lines are a table with a column of text, and one of ids or labels that is not to be counted."""
    rows = first_row(b"\n".join(lines)).rows
    kinds = {is_numeric(column) for column in zip(*rows, strict=True) if any(column)}
    return len(rows) >= MOST * len(lines) and kinds == {True, False}
