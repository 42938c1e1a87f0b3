"""Find the input files, and cut or group them into tasks of about one size."""

import glob
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ngramkit.errors import NgramkitError, reporting
from ngramkit.storage.places import COMPRESSED, Place

FORMATS = {
    **dict.fromkeys(["jsonl", "ndjson", "json"], "jsonl"),
    **dict.fromkeys(["parquet", "pq"], "parquet"),
    **dict.fromkeys(["csv", "tsv"], "csv"),
    **dict.fromkeys(["wet", "warc"], "wet"),
    "txt": "text",
}
# What Hadoop, git and file browsers leave in a folder. Every other file is input.
CLUTTER = re.compile(r"/(_SUCCESS|\.[^/]*\.crc|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.git/.*)$")
EXPANSION = 4  # Compressed text is seldom smaller than a quarter of itself, unless it repeats.
FILE_COST = 1 << 12  # Opening a file takes as long as counting this many bytes.


class Split(NamedTuple):
    """The records of a file that begin between two of its bytes."""

    place: Place
    format: str
    start: int
    stop: int

    @property
    def compressed(self) -> bool:
        return self.place.name.lower().rpartition(".")[2] in COMPRESSED

    @property
    def text_bytes(self) -> int:
        """A generous guess at how much text it holds."""
        return (self.stop - self.start) * (EXPANSION if self.compressed or self.format == "parquet" else 1)


def find_files(inputs: Iterable[Place], form: str | None, skipped: Counter[str]) -> list[Split]:
    """Each file that the files, folders and globs name, once and whole."""
    found: dict[str, Split] = {}
    for source in inputs:
        with reporting(source, "list it", "check the path and your access to it"):
            files = source.files() or _matches(source)
        wanted = {path: size for path, size in files.items() if path == source.path or not CLUTTER.search(path)}
        if not wanted:
            raise NgramkitError(f"{source}: no file is there; check the path")
        if not any(wanted.values()):
            raise NgramkitError(f"{source}: it is empty; give a file that holds text")
        skipped["system files"] += len(files) - len(wanted)
        for path, size in wanted.items():
            if size:
                place = Place(path, source.prefix, source.remote)
                found.setdefault(place.resolved(), Split(place, form or format_of(place), 0, size))
    return list(found.values())


def _matches(source: Place) -> dict[str, int]:
    """The files of a glob. Brackets are common in names, so they are tried as themselves first."""
    for pattern in source.path.replace("[", "[[]"), source.path:
        if source.remote:
            root = re.split(r"[*?\[]", pattern)[0].rpartition("/")[0]
            listed = replace(source, path=root).files() if root and "*" in pattern else {}
            files = {path: size for path, size in listed.items() if _fits(path, pattern)}
        else:
            paths = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
            files = dict(item for path in paths for item in Place(Path(path).as_posix()).files().items())
        if files:
            return files
    return {}


def _fits(path: str, pattern: str) -> bool:
    """Whether the glob names `path` or a folder above it."""
    if "**" in pattern:
        return fnmatchcase(path, pattern.replace("**/", "*"))
    names, wanted = path.split("/"), pattern.split("/")
    return len(names) >= len(wanted) and all(map(fnmatchcase, names, wanted))


def format_of(place: Place) -> str:
    """The format that a file's name announces, under any compression. The default is plain text."""
    suffixes = [suffix for suffix in place.name.lower().split(".")[1:] if suffix not in COMPRESSED]
    return FORMATS.get(suffixes[-1], "text") if suffixes else "text"


def plan(files: list[Split], task_bytes: int) -> list[list[Split]]:
    """Tasks of about `task_bytes` of text."""
    tasks: list[list[Split]] = []
    load = task_bytes
    for split in (split for file in files for split in _cut(file, task_bytes)):
        if load + split.text_bytes // 2 >= task_bytes:
            tasks.append([])
            load = 0
        tasks[-1].append(split)
        load += split.text_bytes + FILE_COST
    return tasks


def _cut(file: Split, task_bytes: int) -> Iterator[Split]:
    divisible = file.format in ("text", "jsonl", "parquet") and not file.compressed
    parts = -(-file.text_bytes // task_bytes) if divisible else 1
    for part in range(parts):
        yield file._replace(start=file.stop * part // parts, stop=file.stop * (part + 1) // parts)
