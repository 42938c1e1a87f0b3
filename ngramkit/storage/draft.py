"""Write a model so that, wherever the writer stops, the folder holds one whole model or none.

Files are written under `_draft-ID/` with names that no other run uses, and then put beside the
old ones. Readers open only what the manifest lists, so replacing it is the one step that switches
models; the old files go after that. This needs no folder rename, which object stores lack.
"""

import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock

from ngramkit.errors import NgramkitError, TransferError, first_line, reporting
from ngramkit.storage.manifest import NAME, Manifest
from ngramkit.storage.places import Place, resolved
from ngramkit.storage.stores import Store
from ngramkit.threads import in_threads

REQUESTS_AHEAD = 16  # For each thread, so that a slow request holds up no others.
LOCK = "_lock"
DRAFT = re.compile(r"_draft-[0-9a-f]{32}")
# What our runs write, and what a file browser leaves behind.
OURS = re.compile(
    rf"{NAME}|{LOCK}|{DRAFT.pattern}/.*|(\dgrams|spelling|spacing)/[a-z0-9-]+-[0-9a-f]{{12}}\.parquet|(.*/)?\.DS_Store"
)


def writing(place: Place) -> AbstractContextManager[None]:
    return reporting(place, "write", "check the free space and your access, then run again")


def is_draft_of(output: Place, folder: Place) -> bool:
    return bool(DRAFT.fullmatch(folder.name)) and resolved([folder]) == resolved([output / folder.name])


class Draft:
    """A model on its way to `output`. Write its files under `folder`, then `publish`."""

    def __init__(self, output: Place, inputs: Iterable[Place], overwrite: bool, finished: Place | None = None) -> None:
        """Give `finished` to take up an earlier draft that could not be published."""
        sources = list(inputs)
        target, *paths = resolved([output, *sources])
        for source, path in zip(sources, paths, strict=True):
            if path.startswith(target) or target.startswith(path):
                raise NgramkitError(f"{output}: the output overlaps the input {source}; write somewhere else")
        self.output, self.folder = output, finished or output / f"_draft-{uuid.uuid4().hex}"
        self._is_kept = finished is not None
        contents = self._contents()
        for name in contents:
            if not OURS.fullmatch(name):
                what = f"holds {name}, which is no part of a model" if name else "is a file"
                raise NgramkitError(f"{output}: the output {what}; choose a new or empty folder")
        self._replacing = self._manifest_among(contents)
        if self._replacing is not None and not overwrite:
            raise NgramkitError(f"{output}: a model is already here; add --overwrite to replace it")
        with (self.folder / "_started").create():  # Fail now, not hours on.
            pass

    def publish(self, manifest: Manifest) -> None:
        """Make the files that `manifest` lists the model. Those of retried tasks are left behind."""
        with (self.folder / NAME).create() as file:
            file.write(text := manifest.to_json())
        self._is_kept = True
        with nullcontext() if self.output.remote else FileLock((self.output / LOCK).path):
            try:
                before = self._switch(manifest.files, text)
            except OSError as error:
                raise NgramkitError(
                    f"{self.output}: cannot publish ({first_line(error)}), but the finished model is kept; "
                    f"run: ngramkit merge {self.folder} -o {self.output} --overwrite"
                ) from error
            self._is_kept = False
            stale = {name for name in before if OURS.fullmatch(name)} - {NAME, *manifest.files}
            with reporting(self.output, "delete the old model's files, though the new one is there", "delete them"):
                self._remove(stale, self.output.store)

    def discard(self) -> None:
        """Remove all that this run wrote and did not publish, unless it is finished."""
        if not self._is_kept:
            with suppress(OSError):
                self._remove([self.folder.name], self.output.store.without_retries())
        if not self.output.remote:
            for folder in *Path(self.output.path).glob("?grams"), Path(self.output.path):
                with suppress(OSError):
                    folder.rmdir()  # Only an empty one goes.

    def check_alone(self) -> list[str]:
        """Refuse to replace a model that arrived after this run began. Return what the folder holds."""
        if self._manifest_among(contents := self._contents()) != self._replacing:
            self._is_kept = False
            raise NgramkitError(f"{self.output}: another job wrote a model here first; write somewhere else")
        return contents

    def _switch(self, files: dict[str, int], manifest: bytes) -> list[str]:
        """Put the files in place, and then the manifest. Return what the folder held before."""
        store, placed = self.output.store, []

        def place(name: str) -> None:
            store.transfer(*self._paths(name), files.get(name, len(manifest)))
            placed.append(name)

        before = self.check_alone()
        try:
            _each(place, sorted(files.keys() - before), store)
            self.check_alone()
        except BaseException:  # Programs that read whole folders would count both models.
            with suppress(OSError):
                _each(lambda name: store.without_retries().withdraw(*self._paths(name)), placed, store)
            raise
        place(NAME)
        return before

    def _paths(self, name: str) -> tuple[str, str]:
        return (self.folder / name).path, (self.output / name).path

    def _contents(self) -> list[str]:
        return [path.removeprefix(self.output.path).lstrip("/") for path in self.output.files()]

    def _manifest_among(self, contents: list[str]) -> bytes | None:
        """To keys that are scoped to a prefix, a missing file is forbidden. So only a listed one is asked for."""
        return (self.output / NAME).read() if NAME in contents else None

    def _remove(self, names: Iterable[str], store: Store) -> None:
        def remove(name: str) -> None:
            (store.delete_folder if DRAFT.fullmatch(name) else store.delete)((self.output / name).path)

        _each(remove, {name.partition("/")[0] if DRAFT.match(name) else name for name in names}, store)


def _each(request: Callable[[str], None], names: Iterable[str], store: Store) -> None:
    list(in_threads(request, names, store.requests_at_once, ahead=REQUESTS_AHEAD))


@contextmanager
def drafting(output: Place, inputs: Iterable[Place], overwrite: bool, finished: Place | None = None) -> Iterator[Draft]:
    """A draft that leaves nothing behind, unless it is finished."""
    with writing(output):
        draft = Draft(output, inputs, overwrite, finished)
        try:
            yield draft
        except (OSError, NgramkitError) as error:
            if not any(isinstance(cause, TransferError) for cause in (error, error.__cause__)):
                with suppress(OSError):
                    draft.check_alone()  # The job that won has cleared this draft away: say that instead.
            raise
        finally:
            draft.discard()
