"""Write a model so that, wherever the writer stops, the folder holds one whole model or none.

Files are written under `_draft-ID/` with names that no other run uses, and then moved beside the
old ones. Readers open only what the manifest lists, so replacing it is the one step that switches
models; the old files go after that. This needs no folder rename, which object stores lack.
"""

import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock

from ngramkit.errors import NgramkitError, reporting
from ngramkit.storage.manifest import NAME, Manifest
from ngramkit.storage.places import Place

LOCK = "_lock"
# What our runs write, and what a file browser leaves behind.
OURS = re.compile(
    rf"{NAME}|{LOCK}|_draft-[0-9a-f]{{32}}/.*|(\dgrams|spelling)/[a-z0-9-]+-[0-9a-f]{{12}}\.parquet|(.*/)?\.DS_Store"
)


def writing(place: Place) -> AbstractContextManager[None]:
    return reporting(place, "write", "check the free space and your access, then run again")


class Draft:
    """A model on its way to `output`. Write its files under `folder`, then `publish`."""

    def __init__(self, output: Place, inputs: Iterable[Place], overwrite: bool) -> None:
        target = output.resolved()
        for source in inputs:
            path = source.resolved()
            if path.startswith(target) or target.startswith(path):
                raise NgramkitError(f"{output}: the output overlaps the input {source}; write somewhere else")
        self.output = output
        self.folder = output / f"_draft-{uuid.uuid4().hex}"
        self._moved: list[str] = []
        for name in self._contents():
            if not OURS.fullmatch(name):
                what = f"holds {name}, which is no part of a model" if name else "is a file"
                raise NgramkitError(f"{output}: the output {what}; choose a new or empty folder")
        self._replacing = (output / NAME).read()
        if self._replacing is not None and not overwrite:
            raise NgramkitError(f"{output}: a model is already here; add --overwrite to replace it")
        output.filesystem.create_dir(self.folder.path)
        output.filesystem.open_output_stream((self.folder / "_started").path).close()  # Fail now, not hours on.

    def publish(self, manifest: Manifest) -> None:
        """Make the files that `manifest` lists the model. Those of retried tasks are left behind."""
        filesystem = self.output.filesystem
        with filesystem.open_output_stream((self.folder / NAME).path) as file:
            file.write(manifest.to_json())
        with nullcontext() if self.output.remote else FileLock((self.output / LOCK).path):
            self.check_alone()
            before = self._contents()
            for table in {name.partition("/")[0] for name in manifest.files}:
                filesystem.create_dir((self.output / table).path)
            for name in manifest.files:
                self._moved.append(name)
                filesystem.move((self.folder / name).path, (self.output / name).path)
            self.check_alone()
            filesystem.move((self.folder / NAME).path, (self.output / NAME).path)
            self._remove(name for name in before if OURS.fullmatch(name) and name != NAME)

    def check_alone(self) -> None:
        """Refuse to replace a model that arrived after this run began."""
        if (self.output / NAME).read() != self._replacing:
            raise NgramkitError(f"{self.output}: another job wrote a model here first; write somewhere else")

    def discard(self) -> None:
        """Remove all that this run wrote and did not publish."""
        listed = ((self.output / NAME).read() or b"").decode(errors="replace")
        self._remove([self.folder.name, *(name for name in self._moved if name not in listed)])
        if not self.output.remote:
            for folder in *Path(self.output.path).glob("?grams"), Path(self.output.path):
                with suppress(OSError):
                    folder.rmdir()  # Only an empty one goes.

    def _contents(self) -> list[str]:
        return [path.removeprefix(self.output.path).lstrip("/") for path in self.output.files()]

    def _remove(self, names: Iterable[str]) -> None:
        filesystem = self.output.filesystem
        for name in {name.partition("/")[0] if name.startswith("_draft-") else name for name in names}:
            delete = filesystem.delete_dir if name.startswith("_draft-") else filesystem.delete_file
            with suppress(OSError):
                delete((self.output / name).path)


@contextmanager
def drafting(output: Place, inputs: Iterable[Place], overwrite: bool) -> Iterator[Draft]:
    """A draft that leaves nothing behind unless it is published."""
    with writing(output):
        draft = Draft(output, inputs, overwrite)
        try:
            yield draft
        except (OSError, NgramkitError):
            draft.check_alone()  # The job that won has cleared this draft away: say that instead.
            raise
        finally:
            draft.discard()
