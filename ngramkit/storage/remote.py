"""What the stores behind URLs share: reads that resume, and no way to write unless they add one."""

import copy
import io
from contextlib import AbstractContextManager
from typing import BinaryIO, Self

import pyarrow as pa

from ngramkit.errors import TransferError
from ngramkit.storage.retrying import BUFFER, RemoteFile, Resuming, Retries
from ngramkit.storage.stores import Store


class RemoteStore(Store):
    requests_at_once = 64

    def __init__(self, name: str) -> None:
        self.name, self.retries = name, Retries()

    def remote_file(self, path: str) -> RemoteFile:
        raise NotImplementedError

    def open(self, path: str) -> BinaryIO:
        return io.BufferedReader(Resuming(self.remote_file(path), self.retries), BUFFER)

    def open_for_arrow(self, path: str) -> pa.NativeFile:
        return pa.PythonFile(Resuming(self.remote_file(path), self.retries), "r")

    def files_under(self, path: str) -> dict[str, int]:
        return {}

    def create(self, path: str) -> AbstractContextManager[BinaryIO]:  # type: ignore[override]
        raise TransferError("such a URL can only be read")

    def delete(self, path: str) -> None:
        pass

    def delete_folder(self, path: str) -> None:
        pass

    def without_retries(self) -> Self:
        store = copy.copy(self)
        store.retries = Retries(0)
        return store
