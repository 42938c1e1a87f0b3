"""Files and folders, on this machine or behind a URL."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from ngramkit.errors import NgramkitError, first_line

if TYPE_CHECKING:
    import pyarrow.fs

Location = str | os.PathLike[str]

# Spark prints file:/x and dbfs:/x, with one slash. A single letter is a Windows drive.
SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]+:/|(file|dbfs):")
URL = re.compile(r"(?P<scheme>[^:]+):(?P<slashes>/{0,2})(?:[^/@:]*:[^@]*@|[^/@]*@)?(?P<path>[^?]*)")
LOCAL_URL = re.compile(r"(?is)file:(?://(?:localhost)?)?(?P<path>/(?!/).*)")
COMPRESSED = ("gz", "bz2", "xz", "zst")  # Suffixes.
REMOTE_BUFFER = 1 << 23  # Each read of an object store is a request.


@dataclass(frozen=True)
class Place:
    """A path on a filesystem. It prints without the keys or options that its URL held."""

    path: str
    prefix: str = ""  # What a URL has before the path; nothing for a local file.
    remote: "pyarrow.fs.FileSystem" = field(default=None, repr=False, compare=False)

    @classmethod
    def parse(cls, location: "Location | Place") -> "Place":
        if isinstance(location, Place):
            return location
        text = os.fspath(location)
        if local := LOCAL_URL.fullmatch(text):
            from urllib.request import url2pathname

            return cls.parse(url2pathname(local["path"]))
        if SCHEME.match(text) and (url := URL.match(text)):
            return cls._at_url(text, url)
        return cls(Path(os.path.abspath(Path(text).expanduser())).as_posix())  # noqa: PTH100

    @classmethod
    def _at_url(cls, text: str, url: re.Match[str]) -> "Place":
        import pyarrow.fs

        scheme = url["scheme"].lower()
        shown = f"{scheme}:{url['slashes']}{url['path'].rpartition('@')[2]}"
        if scheme == "dbfs":
            raise NgramkitError(f"{shown}: only Spark's JVM opens dbfs:; use /dbfs/{url['path'].lstrip('/')}")
        try:
            if scheme == "file" or url["slashes"] != "//":
                raise ValueError(scheme)
            remote, path = pyarrow.fs.FileSystem.from_uri(re.sub("^s3[an]:", "s3:", text).replace(" ", "%20"))
        except (OSError, ValueError, ImportError) as error:
            # Arrow quotes the URL that it cannot parse, keys and all.
            reason = first_line(error) if isinstance(error, OSError) else "it is not a URL that can be opened"
            raise NgramkitError(f"{shown}: {reason}; use s3://, gs://, abfs://, hdfs:// or a local path") from None
        host = url["path"].partition("/")[0] if path.startswith("/") else ""
        return cls(path.rstrip("/"), f"{scheme}://{host}", remote)

    def __str__(self) -> str:
        return self.prefix + self.path

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=f"{self.path.rstrip('/')}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def filesystem(self) -> "pyarrow.fs.FileSystem":
        import pyarrow.fs

        return self.remote or pyarrow.fs.LocalFileSystem()

    def resolved(self) -> str:
        """The full name, with links followed and a closing slash, for telling what lies under what."""
        name = f"://{self.path}" if self.remote else os.path.normcase(os.path.realpath(self.path))
        return name.replace(os.sep, "/").rstrip("/") + "/"

    def open(self) -> BinaryIO:
        if self.remote:
            return io.BufferedReader(self.remote.open_input_file(self.path), REMOTE_BUFFER)
        return open(self.path, "rb")  # noqa: PTH123 (Thrice as quick as through Path.)

    def open_for_arrow(self) -> "pyarrow.NativeFile":
        """The file, for reads that leave Python's other threads free."""
        import pyarrow

        return self.remote.open_input_file(self.path) if self.remote else pyarrow.OSFile(os.fsencode(self.path))

    def read(self) -> bytes | None:
        """The file's bytes, or None if there is no such file."""
        try:
            with self.open() as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def files(self) -> dict[str, int]:
        """The size of each file at or under this place, by path."""
        from pyarrow.fs import FileSelector

        info = self.filesystem.get_file_info(self.path)
        selector = FileSelector(self.path, allow_not_found=True, recursive=True)
        found = [info] if info.is_file else self.filesystem.get_file_info(selector)
        return dict(sorted((entry.path, entry.size) for entry in found if entry.is_file))


STANDARD_INPUT = Place("-")


def places(locations: Location | Iterable[Location | Place]) -> list[Place]:
    """One location or several, parsed. A lone dash is standard input."""
    listed = [locations] if isinstance(locations, str | os.PathLike) else list(locations)
    if not listed:
        raise NgramkitError("no input was given; name at least one file")
    return [STANDARD_INPUT if location == "-" else Place.parse(location) for location in listed]
