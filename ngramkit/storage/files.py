"""Write a single file so that it appears whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from pyarrow.fs import FileType
from xopen import xopen

from ngramkit.errors import NgramkitError
from ngramkit.storage.draft import writing
from ngramkit.storage.places import COMPRESSED, Place


@contextmanager
def replacing(place: Place, overwrite: bool) -> Iterator[BinaryIO]:
    """A file that takes the place's name once it is closed. A name such as `.gz` has it compressed."""
    filesystem, suffix = place.filesystem, place.name.lower().rpartition(".")[2]
    draft = replace(place, path=f"{place.path}.{uuid.uuid4().hex[:8]}.part")
    compression: Any = suffix if suffix in COMPRESSED else None
    with writing(place):
        if not overwrite and filesystem.get_file_info(place.path).type != FileType.NotFound:
            raise NgramkitError(f"{place}: it exists already; add --overwrite to replace it")
        try:
            with filesystem.open_output_stream(draft.path) if place.remote else Path(draft.path).open("wb") as raw:
                if compression:
                    with xopen(raw, "wb", threads=0, format=compression) as file:
                        yield file
                else:
                    yield raw
            filesystem.move(draft.path, place.path)
        finally:
            with suppress(OSError):
                filesystem.delete_file(draft.path)
