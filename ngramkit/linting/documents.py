"""The files to check, and how one is rewritten."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ngramkit.errors import NgramkitError, reporting
from ngramkit.linting.markup import PARSERS, plain
from ngramkit.reading.encodings import BYTE_ORDER_MARK
from ngramkit.reading.small import read_whole
from ngramkit.spelling.changes import Change, Corrected
from ngramkit.storage.places import Location, Place

# Folders of others' files, or of made ones.
NOT_DOCUMENTS = {"node_modules", "site-packages", "venv", "_build", "build", "dist"}
LISTS = ("requirements", "constraints", "cmakelists", "robots")  # They are named .txt, and are no prose.


class Document(NamedTuple):
    name: str  # As it was given.
    source: str  # With its own line ends.
    mark: str = ""  # Its byte-order mark.
    encoding: str = "utf-8"

    @classmethod
    def read(cls, name: str, encoding: str) -> "Document":
        return cls.of(name, *read_whole(name, encoding))

    @classmethod
    def of(cls, name: str, text: str, encoding: str = "utf-8") -> "Document":
        mark = BYTE_ORDER_MARK if text.startswith(BYTE_ORDER_MARK) else ""
        return cls(name, text.removeprefix(mark), mark, encoding)

    @property
    def parser(self) -> Callable[[str], Iterator[str]]:
        return PARSERS.get(Path(self.name).suffix.lower(), plain)

    def rewrite(self, changes: Sequence[Change]) -> None:
        """Make the changes in the file, in one step. Its other bytes and its permissions stay, and so does a link."""
        path = Path(Place.parse(self.name).path).resolve()
        with reporting(self.name, "rewrite it", "check the free space and your access"):
            if path.read_bytes() != (self.mark + self.source).encode(self.encoding):
                raise NgramkitError(
                    f"{self.name}: it changed while it was checked, or is not plain {self.encoding}; run again"
                )
            try:
                data = (self.mark + Corrected.of(self.source, changes)).encode(self.encoding)
            except UnicodeEncodeError:
                raise NgramkitError(f"{self.name}: {self.encoding} lacks a letter of a fix; save it as UTF-8") from None
            with path.open("r+b"):  # A file that is read-only stays so.
                pass
            with tempfile.TemporaryDirectory(prefix=".ngramkit-", dir=path.parent) as folder:
                draft = Path(folder, path.name)
                with draft.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                shutil.copymode(path, draft)
                draft.replace(path)


def document_names(paths: Iterable[Location]) -> list[str]:
    """Each file that is named, and the documents in each folder, once."""
    names: dict[str, str] = {}
    for path in (os.fspath(path) for path in paths):
        found = list(_documents_under(path)) if Path(path).is_dir() else [path]
        if not found:
            raise NgramkitError(f"{path}: it holds no file that ends in {', '.join(PARSERS)}; name the files to check")
        for name in found:
            names.setdefault(os.path.realpath(name), name)
    return list(names.values())


def _documents_under(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in NOT_DOCUMENTS)
        for path in (Path(parent, name) for name in sorted(files)):
            is_list = path.suffix == ".txt" and path.name.lower().startswith(LISTS)
            if path.suffix.lower() in PARSERS and not (path.name.startswith(".") or is_list or path.is_symlink()):
                yield str(path)
