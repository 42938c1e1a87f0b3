"""The tables that a model may hold for the speller: its `edits`, `lexicon`, `misspellings` and `weights`."""

import copy
import shutil

import pyarrow as pa

from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Place
from ngramkit.storage.stored import Stored
from ngramkit.storage.tables import opened_table, unique_name, write_table


def has_extra(stored: Stored, kind: str) -> bool:
    return any(name.startswith(f"spelling/{kind}-") for name in stored.manifest.extras)


def read_extra(stored: Stored, kind: str) -> pa.Table | None:
    for name, size in stored.manifest.extras.items():
        if name.startswith(f"spelling/{kind}-"):
            with stored.reading(), opened_table(stored.folder / name, size) as file:
                return file.read(use_threads=False)
    return None


def write_extra(folder: Place, manifest: Manifest, kind: str, table: pa.Table) -> None:
    """Add a table to a draft, in place of any of that kind."""
    others = {name: size for name, size in manifest.extras.items() if not name.startswith(f"spelling/{kind}-")}
    manifest.extras = others | write_table(folder, f"spelling/{kind}", table, compact=True)


def copy_files(stored: Stored, folder: Place) -> Manifest:
    """Copy a model into a draft, under new file names, and return the copy's manifest."""

    def copied(files: dict[str, int]) -> dict[str, int]:
        names = {name: unique_name(name.rpartition("-")[0]) for name in files}
        for old, new in names.items():
            with (stored.folder / old).open() as source, (folder / new).create() as target:
                shutil.copyfileobj(source, target)
        return {names[name]: size for name, size in files.items()}

    manifest = copy.deepcopy(stored.manifest)
    for order in manifest.orders:
        order.files = copied(order.files)
    manifest.extras = copied(manifest.extras)
    return manifest
