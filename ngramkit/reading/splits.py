"""Cut or group the input files into tasks of about one size."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ngramkit.reading.formats import FORMATS
from ngramkit.storage.places import Place

FORMAT_OF_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}
COMPRESSED_SUFFIXES = ("gz", "gzip", "bz2", "bzip2", "xz", "zst", "zstd")
EXPANSION = 4  # Compressed text is seldom smaller than a quarter of itself, unless it repeats.
FILE_COST = 1 << 12  # Opening a file takes as long as counting this many bytes.
END_OF_FILE = 1 << 62


class Split(NamedTuple):
    """The records of a file that begin between two of its bytes.

    A file that proves not to be divisible is read whole by its first split, so a plan may trust the file's name.
    """

    place: Place
    size: int  # Of the whole file. For one from a list, it may be a guess.
    start: int = 0
    stop: int = END_OF_FILE
    is_divisible: bool = True
    is_fetched: bool = False  # Remote or from a list, and so it may be missing or cut short on the way.

    def whole(self) -> "Split":
        return self._replace(start=0, stop=END_OF_FILE)

    @property
    def is_whole(self) -> bool:
        return self.start == 0 and self.stop == END_OF_FILE

    @property
    def text_bytes(self) -> int:
        """A guess at how much text it holds. It balances the work, and no bound rests on it."""
        is_packed = is_named_compressed(self.place) or FORMATS[named_format(self.place)].is_packed
        return (min(self.stop, self.size) - self.start) * (EXPANSION if is_packed else 1)


def suffix_of(place: Place) -> str:
    """The last suffix that names neither a compression nor a numbered copy."""
    suffixes = reversed(place.name.lower().split(".")[1:])
    return next((suffix for suffix in suffixes if suffix not in COMPRESSED_SUFFIXES and not suffix.isdigit()), "")


def named_format(place: Place) -> str:
    """The format that a file's name announces."""
    return FORMAT_OF_SUFFIX.get(suffix_of(place), "text")


def is_named_compressed(place: Place) -> bool:
    return place.name.lower().rpartition(".")[2] in COMPRESSED_SUFFIXES


def plan(files: list[Split], task_bytes: int) -> list[list[Split]]:
    """Tasks of about `task_bytes` of text."""
    tasks: list[list[Split]] = []
    load = task_bytes
    for split in (split for file in files for split in _cut(file, task_bytes)):
        text_bytes = split.text_bytes
        if load + text_bytes // 2 >= task_bytes:
            tasks.append([])
            load = 0
        tasks[-1].append(split)
        load += text_bytes + FILE_COST
    return tasks


def _cut(file: Split, task_bytes: int) -> Iterator[Split]:
    parts = math.ceil(file.text_bytes / task_bytes)
    if parts < 2 or not file.is_divisible or is_named_compressed(file.place):
        yield file
        return
    for start, stop in pairwise([*(file.size * part // parts for part in range(parts)), END_OF_FILE]):
        yield file._replace(start=start, stop=stop)
