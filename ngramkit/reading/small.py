"""Small files that are read whole, with no need for Arrow: word lists, and text to check."""

import re
from collections.abc import Sequence

from ngramkit.errors import NgramkitError, quoted, reporting
from ngramkit.reading.encodings import BYTE_ORDER_MARK, LINE_END, codec_name, encoding_of
from ngramkit.storage.places import Location, Place

MAX_FILE_BYTES = 256 << 20
SAMPLE_LINES = 1000


def read_small(path: Location | Place, encoding: str = "utf-8") -> list[str]:
    """The file's lines."""
    text, _ = read_whole(path, encoding)
    lines = LINE_END.split(text.removeprefix(BYTE_ORDER_MARK))
    return lines if lines[-1] else lines[:-1]


def read_whole(path: Location | Place, encoding: str) -> tuple[str, str]:
    """The file's text, with any byte-order mark, and the encoding that it is in."""
    place = Place.parse(path)
    with reporting(place, "read it", "check the path"), place.open() as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise NgramkitError(f"{place}: over the limit of {MAX_FILE_BYTES >> 20} MB; split it up")
    name = encoding_of(data, codec_name(encoding))
    try:
        text = data.decode(name)
    except UnicodeDecodeError as error:
        text = data[: error.start].decode(name) + "\0"
    if "\0" in text:
        number = len(LINE_END.split(text[: text.index("\0")]))
        raise NgramkitError(
            f"{place}, line {number}: binary data, or text that is not {name}; name the right --encoding"
        )
    return text, name


def read_words(path: Location | Place, encoding: str = "utf-8") -> tuple[list[str], list[str]]:
    """The words to add, and those marked with a minus to forbid. A comment starts with "# "."""
    added: list[str] = []
    forbidden: list[str] = []
    place, lines = Place.parse(path), read_small(path, encoding)
    refuse_hunspell(place, lines)
    for number, line in enumerate(lines, 1):
        entry = re.sub(r"(^|\s)#(\s.*|$)", "", line).strip(' \t\u00a0,;"')
        if re.search(r"[\s,;]", entry):
            raise NgramkitError(
                f"{place}, line {number}: {quoted(entry)} is not one word; put each on a line of its own"
            )
        if entry.lstrip("-"):
            (forbidden if entry.startswith("-") else added).append(entry.removeprefix("-"))
    return added, forbidden


def refuse_hunspell(place: Place, lines: Sequence[str]) -> None:
    """A `.dic` file is a count, then stems such as `run/SG`, so most words are not in it as they stand."""
    has_flags = any(re.match(r"[^\s/]+/\S", line) for line in lines[:SAMPLE_LINES])
    if lines and re.fullmatch(r"\s*\d+\s*(#.*)?", lines[0]) and (has_flags or ".dic" in place.name.lower()):
        raise NgramkitError(
            f"{place}: a Hunspell dictionary, whose stems need its .aff file; with that beside it, give it to --lexicon"
        )
