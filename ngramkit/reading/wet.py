"""The text records of Common Crawl's WET files."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ngramkit.errors import NgramkitError, TransferError, first_line
from ngramkit.reading.compression import DamagedError
from ngramkit.reading.content import Content, is_utf8
from ngramkit.reading.options import Field, Record

OTHER_LANGUAGES = "records in other languages"
SURVEYED = 10_000


def wet(content: Content) -> Iterator[bytes]:
    return (text + b"\n" for _, _, text in _text_records(content))


def records(content: Content, field: Field | None) -> Iterator[Record]:
    """The fields are the headers, such as WARC-Target-URI."""
    for where, record, text in _text_records(content):
        if field and field.name not in record.headers:
            raise NgramkitError(f"{where}: {content.reading.no_field(list(record.headers.keys()), field)}")
        yield Record(where.__str__, text.decode(), field and record.headers[field.name])


def _text_records(content: Content) -> Iterator[tuple[str, Any, bytes]]:
    """The `conversion` records, kept or not by their main language."""
    reading = content.reading
    for where, record, text in _records(content):
        if (kind := record.headers.get("WARC-Type")) != "conversion":
            reading.skipped["records that are not text"] += kind != "warcinfo"
        elif reading.languages and _main_language(record) not in reading.languages:
            reading.skipped[OTHER_LANGUAGES] += 1
        elif is_utf8(text):
            yield where, record, text
        else:
            reading.bad(where.__str__, "not UTF-8, as WET must be whatever the --encoding; fetch it again")


def language_names(names: str) -> list[str]:
    return re.findall(r"[^\s,;]+", names.lower()) or [names]


def language_tags(names: str) -> frozenset[str]:
    """The three-letter tags for a list such as "eng, es"."""
    from langcodes import Language

    tags = set()
    for name in language_names(names):
        try:  # Normalising turns `ger` into `deu`, as it should, but also `tgl` into `fil`.
            tags |= {Language.get(name, normalize).to_alpha3() for normalize in (False, True)}
        except (LookupError, ValueError):
            raise NgramkitError(f"--language {name}: not a language's code; give one such as eng or en") from None
    return frozenset(tags)


def languages_in(content: Content) -> list[str]:
    """The main languages of the file's first records, commonest first."""
    found = Counter(_main_language(record) for _, record, _ in islice(_records(content), SURVEYED))
    return [tag for tag, _ in found.most_common() if tag]


def _main_language(record: Any) -> str:
    tags: str = record.headers.get("WARC-Identified-Content-Language", "")
    return tags.partition(",")[0].strip().lower()


def _records(content: Content) -> Iterator[tuple[str, Any, bytes]]:
    """Each record's place, the record, and its body."""
    from fastwarc.warc import ArchiveIterator

    try:
        for number, record in enumerate(ArchiveIterator(content.stream(), parse_http=False), 1):
            where = f"{content.place}, record {number}"
            if record.content_length > content.reading.max_record:
                raise content.reading.too_large(where)
            if len(body := record.reader.read()) < record.content_length:
                raise DamagedError(where, "the file ends inside it")
            yield where, record, body
    except TransferError:
        raise
    except (OSError, ValueError) as error:
        raise DamagedError(content.place, first_line(error)) from error
