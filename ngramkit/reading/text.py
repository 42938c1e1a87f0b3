"""Files to their text. `formats` names the reader of each."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pkgutil import resolve_name
from typing import IO

from ngramkit.errors import AccessError, NgramkitError, reporting
from ngramkit.reading.compression import DamagedError
from ngramkit.reading.content import BLOCK, Block, Content, opened, recut
from ngramkit.reading.encodings import with_line_feeds
from ngramkit.reading.files import find_files
from ngramkit.reading.formats import DIVISIBLE, FORMATS
from ngramkit.reading.options import Reading
from ngramkit.reading.recognizing import NOT_PROSE, UNREADABLE, format_of
from ngramkit.reading.splits import Split
from ngramkit.storage.places import Place
from ngramkit.strings import Strings


def plain(content: Content) -> Iterator[bytes]:
    """Lines of any length: a long one is cut between tokens."""
    return (block.data for block in content.blocks(content.reading.whole_lines))


def read_text(splits: Iterable[Split], reading: Reading) -> Iterator[bytes]:
    """The text of the splits, in blocks of about one size that end between tokens."""
    held: list[bytes] = []
    size = 0
    for split in splits:
        read = _all_or_none if split.is_fetched and reading.skip_bad else _read
        for text in read(split, reading):
            parts = in_blocks(text, str(split.place), reading) if len(text) > 2 * BLOCK else [text]
            for part in parts:
                held.append(part)
                size += len(part)
                if size >= BLOCK // 2:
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
        yield from _texts(content, kind_of(content))


def _all_or_none(split: Split, reading: Reading) -> Iterator[bytes]:
    with whole(split, reading, partial(_read, split)) as held:
        chunks = (Block(0, chunk) for chunk in iter(partial(held.read, BLOCK), b""))
        yield from (block.data for block in recut(chunks, reading.whole_lines, reading, lambda _: str(split.place)))


@contextmanager
def whole(split: Split, reading: Reading, read: Callable[[Reading], Iterable[bytes]]) -> Iterator[IO[bytes]]:
    """What `read` makes of a file that may fail at any byte: all, or nothing. It waits on disk until all has come."""
    own = reading.afresh()
    holding = reporting(tempfile.gettempdir(), f"hold the text of {split.place}", "free some space or set TMPDIR")
    with holding, tempfile.SpooledTemporaryFile(BLOCK) as held:
        try:
            for data in read(own):
                held.write(data)
            reading.skipped.update(own.skipped)
        except (AccessError, DamagedError):
            reading.skipped["bad files"] += 1
            held.truncate(0)
        held.seek(0)
        yield held


def read_lines(sources: Sequence[Place], reading: Reading, any_lines: bool = False) -> Iterator[Strings]:
    """The lines of the text in files, folders or globs, blank ones included. With `any_lines`, it need not be prose."""
    for file in (file for source in sources for file in find_files([source], reading)):
        with opened(file, reading) as content:
            yield from lines_in(content, kind_of(content), any_lines)


def lines_in(content: Content, kind: str, any_lines: bool) -> Iterator[Strings]:
    is_plain = kind == "text" or (any_lines and kind in NOT_PROSE)
    previous = b""
    for text in (block.data for block in content.blocks()) if is_plain else _texts(content, kind):
        # A block may end between the two halves of a CRLF.
        data = with_line_feeds(text.removeprefix(b"\n") if previous.endswith(b"\r") else text)
        yield Strings.from_lines(data + b"\n" if data and not data.endswith(b"\n") else data)
        previous = text


def kind_of(content: Content) -> str:
    if (named := content.reading.format) not in (None, *FORMATS):
        raise NgramkitError(f"--format {named}: choose one of {', '.join(FORMATS)}")
    return named or format_of(content)


def _texts(content: Content, kind: str) -> Iterator[bytes]:
    """The text of a split whose file is of that kind."""
    if begin_reading(content, kind):
        yield from _reader(kind)(content)


def begin_reading(content: Content, kind: str) -> bool:
    """Refuse what cannot be read, and return whether the split has anything to read.

    The first split of a file that cannot be divided is made the whole.
    """
    place, reading = content.place, content.reading
    if kind not in DIVISIBLE:
        if content.split.start:
            return False
        content.split = content.split.whole()
    if kind in UNREADABLE:
        raise NgramkitError(f"{place}: it is {UNREADABLE[kind]}")
    if kind in NOT_PROSE:
        raise NgramkitError(f"{place}: it looks like {NOT_PROSE[kind]}, or give --format text to take it as it is")
    if kind == "binary":
        fault = f"binary data, or text that is not {reading.encoding}; name the right --encoding, leave it out"
        reading.bad(place.__str__, fault, "files")
    elif reading.needs_wet and kind != "wet":
        raise NgramkitError(f"{place}: only WET files state their language; name one --language, or drop this input")
    return kind != "binary"


@cache
def _reader(format: str) -> Callable[[Content], Iterator[bytes]]:
    reader: Callable[[Content], Iterator[bytes]] = resolve_name(FORMATS[format].reader)
    return reader
