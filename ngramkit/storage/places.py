"""Files and folders, on this machine or behind a URL."""

import os
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from ngramkit.storage.stores import LOCAL, Store

if TYPE_CHECKING:
    import pyarrow as pa

Location = str | os.PathLike[str]

# Spark prints file:/x and dbfs:/x, with one slash. A single letter is a Windows drive.
SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]+:/|(file|dbfs):")
LOCAL_URL = re.compile(r"(?is)file:(?://(?:localhost)?)?(?P<path>/(?!/).*)")


@dataclass(frozen=True)
class Place:
    """A path in a store. It prints without the keys or options that its URL held."""

    path: str
    prefix: str = ""  # What a URL has before the path; nothing for a local file.
    store: Store = field(default=LOCAL, repr=False, compare=False)

    @classmethod
    def parse(cls, location: "Location | Place") -> "Place":
        if isinstance(location, Place):
            return location
        text = os.fspath(location)
        if local := LOCAL_URL.fullmatch(text):
            from urllib.request import url2pathname

            return cls.parse(url2pathname(local["path"]))
        if SCHEME.match(text):
            from ngramkit.storage.urls import opened_url

            return cls(*opened_url(text))
        return cls(Path(os.path.abspath(Path(text).expanduser())).as_posix())  # noqa: PTH100

    def __str__(self) -> str:
        return self.prefix + self.path

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=f"{self.path.rstrip('/')}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def remote(self) -> bool:
        return bool(self.prefix)

    def open(self) -> BinaryIO:
        return self.store.open(self.path)

    def open_for_arrow(self) -> "pa.NativeFile":
        return self.store.open_for_arrow(self.path)

    def create(self) -> AbstractContextManager[BinaryIO]:
        return self.store.create(self.path)

    def read(self) -> bytes | None:
        """The file's bytes, or None if there is no such file."""
        try:
            with self.open() as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def files(self) -> dict[str, int]:
        """The size of each file at or under this place, by path."""
        size = self.store.size(self.path)
        return dict(sorted(self.store.files_under(self.path).items())) if size is None else {self.path: size}


STANDARD_INPUT = Place("-")


def places(locations: Location | Iterable[Location | Place] | None) -> list[Place]:
    """One location, several or none, parsed. A lone dash is standard input."""
    listed = [locations] if isinstance(locations, str | os.PathLike) else list(locations or ())
    return [STANDARD_INPUT if location == "-" else Place.parse(location) for location in listed]


def resolved(places: Iterable[Place]) -> list[str]:
    """Full names, with links followed and a closing slash, for telling what is the same and what lies under what."""
    names, folders = [], dict[str, str]()  # Following the links in a path is slow, so each folder's are followed once.
    for place in places:
        folder, _, name = place.path.rpartition("/")
        if place.remote:
            names.append(f"{place.store.name}://{place.path}".rstrip("/") + "/")
            continue
        if os.path.islink(place.path):  # noqa: PTH114
            full = os.path.realpath(place.path)
        else:
            folders[folder] = folders.get(folder) or os.path.realpath(f"{folder}/").rstrip(os.sep)
            full = f"{folders[folder]}/{name}"
        names.append(os.path.normcase(full).replace(os.sep, "/").rstrip("/") + "/")
    return names
