"""The tables that a model may hold beside its counts. docs/format.md describes them."""

import copy
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ngramkit.errors import NgramkitError
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Place
from ngramkit.storage.stored import Stored
from ngramkit.storage.tables import SMALLEST, opened_table, unique_name, write_table

SPELLING = "edits", "lexicon", "hunspell", "misspellings", "weights", "company"
SPACING = "segmenter", "windows", "first-look", "second-look"
STEMS = {kind: f"spelling/{kind}" for kind in SPELLING} | {kind: f"spacing/{kind}" for kind in SPACING}


def has_extra(stored: Stored, kind: str) -> bool:
    return any(name.startswith(f"{STEMS[kind]}-") for name in stored.manifest.extras)


def read_extra(stored: Stored, kind: str) -> pa.Table | None:
    for name, size in stored.manifest.extras.items():
        if name.startswith(f"{STEMS[kind]}-"):
            with stored.reading(), opened_table(stored.folder / name, size) as file:
                return file.read(use_threads=False)
    return None


def read_extra_or(stored: Stored, kind: str, neutral: Path) -> pa.Table:
    """The model's own table, or else the one in that file."""
    table = read_extra(stored, kind)
    return pq.ParquetFile(neutral).read() if table is None else table


@contextmanager
def refusing_other_kinds(stored: Stored, job: str) -> Iterator[None]:
    """For code that reads a table of weights, which a later release may have written."""
    try:
        yield
    except (ValueError, LookupError, TypeError):
        raise NgramkitError(
            f"{stored.folder}: its {job} weights are of another kind; upgrade ngramkit, or tune the model again"
        ) from None


def write_extra(folder: Place, manifest: Manifest, kind: str, table: pa.Table) -> None:
    """Add a table to a draft, in place of any of that kind."""
    drop_extra(manifest, kind)
    manifest.extras |= write_table(folder, STEMS[kind], table, compact=SMALLEST)


def drop_extra(manifest: Manifest, kind: str) -> None:
    manifest.extras = {name: size for name, size in manifest.extras.items() if not name.startswith(f"{STEMS[kind]}-")}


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
