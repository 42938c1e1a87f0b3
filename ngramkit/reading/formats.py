"""Files to their text. Each format has a small reader, which yields UTF-8 with a line end after every record."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from ngramkit.errors import AccessError, NgramkitError, reporting
from ngramkit.native.strings import Strings
from ngramkit.reading.compression import DamagedError
from ngramkit.reading.content import BLOCK, Block, Content, opened, recut
from ngramkit.reading.delimited import delimited
from ngramkit.reading.encodings import with_line_feeds
from ngramkit.reading.files import find_files
from ngramkit.reading.json_records import json_records
from ngramkit.reading.options import Reading
from ngramkit.reading.parquet import parquet
from ngramkit.reading.recognizing import NOT_PROSE, UNREADABLE, format_of
from ngramkit.reading.splits import Split
from ngramkit.reading.wet import wet
from ngramkit.storage.places import Place


def plain(content: Content) -> Iterator[bytes]:
    """Lines of any length: a long one is cut between tokens."""
    return (block.data for block in content.blocks(content.reading.whole_lines))


READERS: dict[str, Callable[[Content], Iterator[bytes]]] = {
    "text": plain,
    "jsonl": json_records,
    "parquet": parquet,
    "csv": delimited,
    "wet": wet,
}
DIVISIBLE = ("text", "jsonl", "parquet")


def read_text(splits: Iterable[Split], reading: Reading) -> Iterator[bytes]:
    """The text of the splits, in blocks of about one size that end between tokens."""
    held: list[bytes] = []
    size = 0
    for split in splits:
        for text in (_all_or_none if split.is_fetched and reading.skip_bad else _read)(split, reading):
            for part in in_blocks(text, str(split.place), reading) if len(text) > 2 * BLOCK else [text]:
                held.append(part)
                if (size := size + len(part)) >= BLOCK // 2:
                    yield b"".join(held)
                    held, size = [], 0
        held.append(b"\n")
    yield b"".join(held)


def in_blocks(text: bytes | memoryview, where: str, reading: Reading) -> Iterator[bytes]:
    """A long text, cut between tokens, or between lines if those must stay whole."""
    chunks = (Block(start, bytes(text[start : start + BLOCK])) for start in range(0, len(text), BLOCK))
    return (block.data for block in recut(chunks, reading.whole_lines, reading, lambda _: where))


def _read(split: Split, reading: Reading) -> Iterator[bytes]:
    with opened(split, reading) as content:
        yield from _texts(content, _format(content))


def _all_or_none(split: Split, reading: Reading) -> Iterator[bytes]:
    """The text of a file that may fail at any byte. It waits on disk until all of it has come."""
    own = reading.afresh()
    holding = reporting(tempfile.gettempdir(), f"hold the text of {split.place}", "free some space or set TMPDIR")
    with holding, tempfile.SpooledTemporaryFile(BLOCK) as held:
        try:
            for text in _read(split, own):
                held.write(text)
        except (AccessError, DamagedError):
            reading.skipped["bad files"] += 1
            return
        reading.skipped.update(own.skipped)
        held.seek(0)
        chunks = (Block(0, chunk) for chunk in iter(partial(held.read, BLOCK), b""))
        yield from (block.data for block in recut(chunks, reading.whole_lines, reading, lambda _: str(split.place)))


def read_lines(sources: Sequence[Place], reading: Reading, any_lines: bool = False) -> Iterator[Strings]:
    """The lines of the text in files, folders or globs, blank ones included. With `any_lines`, it need not be prose."""
    for file in (file for source in sources for file in find_files([source], reading)):
        with opened(file, reading) as content:
            kind = _format(content)
            is_plain = kind == "text" or (any_lines and kind in NOT_PROSE)
            previous = b""
            for text in (block.data for block in content.blocks()) if is_plain else _texts(content, kind):
                # A block may end between the two halves of a CRLF.
                data = with_line_feeds(text.removeprefix(b"\n") if previous.endswith(b"\r") else text)
                yield Strings.from_lines(data if data[-1:] in b"\n" else data + b"\n")
                previous = text


def _format(content: Content) -> str:
    if (named := content.reading.format) not in (None, *READERS):
        raise NgramkitError(f"--format {named}: choose one of {', '.join(READERS)}")
    return named or format_of(content)


def _texts(content: Content, kind: str) -> Iterator[bytes]:
    """The text of a split whose file is of that kind."""
    place, reading = content.place, content.reading
    if kind not in DIVISIBLE:
        if content.split.start:
            return
        content.split = content.split.whole()
    if kind in UNREADABLE:
        raise NgramkitError(f"{place}: it is {UNREADABLE[kind]}")
    if kind in NOT_PROSE:
        raise NgramkitError(f"{place}: it looks like {NOT_PROSE[kind]}, or give --format text to take it as it is")
    if kind == "binary":
        fault = f"binary data, or text that is not {reading.encoding}; name the right --encoding, leave it out"
        reading.bad(place.__str__, fault, "files")
    elif reading.languages and kind != "wet":
        raise NgramkitError(f"{place}: only WET files state their language; drop --language or this input")
    else:
        yield from READERS[kind](content)
