"""Standard input and named pipes, for readers that need a file."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ngramkit.errors import NgramkitError, reporting
from ngramkit.storage.places import STANDARD_INPUT, Place


def is_pipe(place: Place) -> bool:
    return place == STANDARD_INPUT or (not place.remote and Path(place.path).is_fifo())


@contextmanager
def as_file(source: Place) -> Iterator[Place]:
    """The source; or for standard input or a named pipe, a copy."""
    if not is_pipe(source):
        yield source
        return
    name = "standard input" if source == STANDARD_INPUT else str(source)
    with tempfile.TemporaryDirectory(prefix="ngramkit-") as folder:
        path = Path(folder, "piped")
        with (
            reporting(folder, f"hold {name}", "free some space or set TMPDIR"),
            nullcontext(sys.stdin.buffer) if source == STANDARD_INPUT else source.open() as stream,
            path.open("wb") as file,
        ):
            shutil.copyfileobj(stream, file)
        try:
            yield Place.parse(path)
        except NgramkitError as error:
            raise NgramkitError(str(error).replace(path.as_posix(), name)) from error
