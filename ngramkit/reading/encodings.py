"""Which encoding text is in: the one that its byte-order mark or the user names. Guessing is unsafe."""

import codecs
import re

from ngramkit.errors import NgramkitError

BYTE_ORDER_MARK = "\ufeff"
LINE_END = re.compile(r"\r\n?|\n")
# These decode the mark as a character, for the caller to keep or drop. UTF-32's begins with UTF-16's.
MARKED = {BYTE_ORDER_MARK.encode(name): name for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")}


def encoding_of(head: bytes, named: str) -> str:
    """The encoding of text that starts with `head`."""
    unmarked = f"{named}-le" if named in ("utf-16", "utf-32") else named
    return next((name for mark, name in MARKED.items() if head.startswith(mark)), unmarked)


def with_line_feeds(data: bytes) -> bytes:
    """The text with each CRLF or CR turned to LF."""
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def codec_name(encoding: str) -> str:
    """Python's own name for an encoding."""
    try:
        "".encode(encoding)
    except LookupError:
        raise NgramkitError(f"--encoding {encoding}: unknown; try cp1252 or utf-16") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")
