"""Which encoding text is in: the one that its byte-order mark or the user names. Guessing is unsafe."""

import codecs

from ngramkit.errors import NgramkitError

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def encoding_of(head: bytes, named: str) -> str:
    """The encoding of text that starts with `head`."""
    unmarked = f"{named}-le" if named in ("utf-16", "utf-32") else named
    return next((name for mark, name in BYTE_ORDER_MARKS.items() if head.startswith(mark)), unmarked)


def codec_name(encoding: str) -> str:
    """Python's own name for an encoding."""
    try:
        "".encode(encoding)
    except LookupError:
        raise NgramkitError(f"--encoding {encoding}: unknown; try cp1252 or utf-16") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")
