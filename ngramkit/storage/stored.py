"""A model folder, opened for reading."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ngramkit.cache.folder import short_hash
from ngramkit.errors import NgramkitError
from ngramkit.locales.word_lists import NAMES
from ngramkit.storage.manifest import Manifest, read_manifest
from ngramkit.storage.places import Location, Place
from ngramkit.storage.ready import ready_model

if TYPE_CHECKING:
    from ngramkit.storage.tables import Rows

ENGLISH = Path(__file__).parent.parent / "english"


class Stored(NamedTuple):
    folder: Place
    manifest: Manifest
    code: str = ""  # Of a ready model, which lies somewhere else on another machine.

    @classmethod
    def open(cls, location: Location | Place | None) -> "Stored":
        """The model at `location`; or if there is no such folder, that of a language's code. None is English."""
        if location is None:
            return cls.ready("en")
        if isinstance(location, str) and location in ("english", *NAMES) and not Path(location).is_dir():
            return cls.ready("en" if location == "english" else location)
        folder = Place.parse(location)
        return cls(folder, read_manifest(folder))

    @classmethod
    def ready(cls, code: str) -> "Stored":
        if code == "en":
            return cls(folder := Place.parse(ENGLISH), read_manifest(folder), code)
        return cls(*ready_model(code), code)

    @property
    def address(self) -> Place | str:
        """What `reopen` needs, on any machine."""
        return self.code or self.folder

    def rows(self, order: int) -> Iterator["Rows"]:
        """The n-grams of one order, a few million at a time."""
        from ngramkit.storage.tables import read_rows

        table, seen = self.manifest.orders[order - 1], 0
        found = (rows for name, size in table.files.items() for rows in read_rows(self.folder / name, size, order))
        with self.reading():
            for rows in found:
                seen += len(rows.grams)
                if seen > table.rows:
                    break
                yield rows
        if seen != table.rows:
            raise NgramkitError(f"{self.folder}/{order}grams: its rows are not those listed; restore it or count again")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around reads of the model's files, which are not damaged but gone if another model has taken the folder."""
        try:
            yield
        except NgramkitError:
            Stored.reopen(self.address, self.identity())
            raise

    @classmethod
    def reopen(cls, address: Place | str, identity: str) -> "Stored":
        """The model that had this identity, if it is still there."""
        stored = cls.ready(address) if isinstance(address, str) else cls.open(address)
        if stored.identity() != identity:
            raise NgramkitError(f"{stored.folder}: the model was replaced after it was loaded; load it again")
        return stored

    def identity(self) -> str:
        """What tells this model from any other, on any machine. Every run names its files afresh."""
        if self.code not in ("", "en"):  # Each machine builds its own.
            return self.folder.name
        return short_hash(self.manifest.to_json())

    def fingerprint(self) -> str:
        """A name for the content on this machine: the identity, and what shows an edit in place.

        Times are in whole seconds, which is all that a container's image keeps.
        """
        stamps = []
        if not (self.folder.remote or self.code):
            for name in self.manifest.files:
                with suppress(OSError):
                    status = os.stat(f"{self.folder.path}/{name}")  # noqa: PTH116
                    stamps.append((status.st_size, int(status.st_mtime)))
        return short_hash(f"{self.identity()} {stamps}".encode())
