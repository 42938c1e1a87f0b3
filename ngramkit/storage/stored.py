"""A model folder, opened for reading."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ngramkit.errors import NgramkitError
from ngramkit.storage.manifest import Manifest, read_manifest
from ngramkit.storage.places import Location, Place

if TYPE_CHECKING:
    from ngramkit.storage.tables import Rows

ENGLISH = Path(__file__).parent.parent / "english"


class Stored(NamedTuple):
    folder: Place
    manifest: Manifest

    @classmethod
    def open(cls, location: Location | Place | None) -> "Stored":
        """The model at `location`. None, or "english" where no such folder exists, is the built-in one."""
        built_in = location is None or (location == "english" and not Path("english").exists())
        folder = Place.parse(ENGLISH if built_in or location is None else location)
        return cls(folder, read_manifest(folder))

    def rows(self, order: int) -> Iterator["Rows"]:
        """The n-grams of one order, a few million at a time."""
        from ngramkit.storage.tables import read_rows

        table, seen = self.manifest.orders[order - 1], 0
        for rows in (rows for name, size in table.files.items() for rows in read_rows(self.folder, name, size, order)):
            if (seen := seen + len(rows.grams)) > table.rows:
                break
            yield rows
        if seen != table.rows:
            raise NgramkitError(f"{self.folder}/{order}grams: its rows are not those listed; restore it or count again")

    def fingerprint(self) -> str:
        """A name for the content. Every run names its files afresh; the times show an edit in place."""
        times = []
        if not self.folder.remote:
            for name in self.manifest.files:
                with suppress(OSError):
                    times.append(os.stat(f"{self.folder.path}/{name}").st_mtime_ns)  # noqa: PTH116
        return hashlib.sha256(self.manifest.to_json() + repr(times).encode()).hexdigest()
