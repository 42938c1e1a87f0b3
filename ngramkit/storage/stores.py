"""What is asked of a place that holds files, and how this machine's disks do it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

if TYPE_CHECKING:
    import pyarrow as pa


class Store:
    """The local store, which the others extend. A name may be in any encoding."""

    name = ""  # Equal paths in stores of one name are one file.
    requests_at_once = 1
    writes_whole = False  # Whether a file that is being created stays unseen until it is complete.

    def size(self, path: str) -> int | None:
        """The size of a file, or None if there is no such file."""
        return Path(path).stat().st_size if Path(path).is_file() else None

    def files_under(self, path: str) -> dict[str, int]:
        """The size of each file below a folder, by path."""
        sizes = {}
        for folder, _, names in os.walk(path):
            for name in names:
                with suppress(FileNotFoundError):  # Another job may be tidying up.
                    sizes[Path(folder, name).as_posix()] = Path(folder, name).lstat().st_size
        return sizes

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")  # noqa: PTH123 (Thrice as quick as through Path.)

    def open_for_arrow(self, path: str) -> "pa.NativeFile":
        """The file, for reads at any offset that leave Python's other threads free."""
        import pyarrow as pa

        return pa.OSFile(os.fsencode(path))

    @contextmanager
    def create(self, path: str) -> Iterator[BinaryIO]:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with Path(path).open("wb") as file:
            yield file

    def transfer(self, source: str, target: str, size: int) -> None:
        """Have the file appear whole at `target`, in one step. It may stay at `source` too."""
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        Path(source).replace(target)

    def withdraw(self, source: str, target: str) -> None:
        """Undo `transfer`."""
        Path(target).replace(source)

    def delete(self, path: str) -> None:
        Path(path).unlink(missing_ok=True)

    def delete_folder(self, path: str) -> None:
        shutil.rmtree(path, ignore_errors=True)

    def without_retries(self) -> Self:
        """The same store, but giving up at its first fault. It is for tidying up after a failure."""
        return self


LOCAL = Store()
