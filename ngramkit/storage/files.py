"""Write a single file so that it appears whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any, BinaryIO

from xopen import xopen

from ngramkit.errors import NgramkitError
from ngramkit.storage.draft import writing
from ngramkit.storage.places import Place

CODECS = ("gz", "bz2", "xz", "zst")


@contextmanager
def replacing(place: Place, overwrite: bool) -> Iterator[BinaryIO]:
    """A file that takes the place's name once it is closed. A name such as `.gz` has it compressed."""
    store, suffix = place.store, place.name.lower().rpartition(".")[2]
    draft = place if store.writes_whole else replace(place, path=f"{place.path}.{uuid.uuid4().hex[:8]}.part")
    compression: Any = suffix if suffix in CODECS else None
    with writing(place):
        if not overwrite and place.files():
            raise NgramkitError(f"{place}: it exists already; add --overwrite to replace it")
        try:
            with draft.create() as raw:
                with xopen(raw, "wb", threads=0, format=compression) if compression else nullcontext(raw) as file:
                    yield file
                size = raw.tell()
            if draft != place:
                store.transfer(draft.path, place.path, size)
        finally:
            if draft != place:
                with suppress(OSError):
                    store.without_retries().delete(draft.path)
