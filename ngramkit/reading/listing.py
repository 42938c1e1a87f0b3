"""What a file, a folder or a glob names."""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ngramkit.storage.places import Place

Listing = dict[str, int | None]  # Sizes by path. None is for a dead link, or a hidden folder that was not entered.


def listed(source: Place) -> Listing:
    """The files at or under the place, or else those that it matches as a glob."""
    if found := _under(source):
        return found
    with_plain_brackets = source.path.replace("[", "[[]")  # They are common in names.
    for pattern in with_plain_brackets, source.path:
        if found := _matching(source, pattern):
            return found
    return {}


def fixed_part(pattern: str) -> str:
    """The folder that all of a glob's matches lie under."""
    return re.split(r"[*?\[]", pattern)[0].rpartition("/")[0]


def is_hidden(name: str) -> bool:
    """As Spark has it: `_temporary` and `.cache` are, and the partition `_day=1` is not."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _matching(source: Place, pattern: str) -> Listing:
    if not source.remote:
        paths = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        return dict(item for path in paths for item in _under(Place(path.replace(os.sep, "/").rstrip("/"))).items())
    root = fixed_part(pattern)
    files = replace(source, path=root).files() if root and "*" in pattern else {}
    return {path: size for path, size in files.items() if _fits(path, pattern)}


def _fits(path: str, pattern: str) -> bool:
    """Whether the glob names `path` or a folder above it."""
    if "**" in pattern:
        return fnmatchcase(path, pattern.replace("**/", "*"))
    names, wanted = path.split("/"), pattern.split("/")
    return len(names) >= len(wanted) and all(map(fnmatchcase, names, wanted))


def _under(place: Place) -> Listing:
    if place.remote:
        return {**place.files()}
    return dict(sorted(_walk(place.path, set()))) if os.path.lexists(place.path) else {}


def _walk(path: str, entered: set[str]) -> Iterator[tuple[str, int | None]]:
    """Links are followed, each folder is entered once, and a name may be in any encoding."""
    if not os.path.isdir(path):  # noqa: PTH112
        yield path, os.path.getsize(path) if os.path.exists(path) else None  # noqa: PTH110, PTH202
    elif (real := os.path.realpath(path)) not in entered:
        entered.add(real)
        for entry in os.scandir(path):
            inner = f"{path.rstrip('/')}/{entry.name}"
            if not entry.is_symlink() and entry.is_file():
                yield inner, entry.stat().st_size
            elif is_hidden(entry.name) and os.path.isdir(inner):  # noqa: PTH112
                yield f"{inner}/", None
            else:
                yield from _walk(inner, entered)
