"""Object stores, HDFS and Hugging Face, through Arrow's filesystems.

Nothing here makes a folder or looks above the path that it is given, so keys that are scoped to a prefix will do.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, BinaryIO, TypeVar, cast
from urllib.parse import parse_qsl, unquote, urlencode

import pyarrow.fs

from ngramkit.errors import NgramkitError, TransferError, reporting
from ngramkit.storage.remote import RemoteStore
from ngramkit.storage.retrying import BUFFER, RemoteFile
from ngramkit.threads import in_threads

T = TypeVar("T")

MAX_S3_COPY = 5 * 10**9
# Arrow cannot abort an upload, and completes one whose stream is closed or collected. So these never are.
_unfinished: list[Any] = []


class BucketStore(RemoteStore):
    """It pickles as its URL's root, and each process makes the client once."""

    def __init__(self, scheme: str, authority: str, query: str) -> None:
        super().__init__(scheme.replace("abfss", "abfs").replace("gcs", "gs"))
        self._root = scheme, authority, query
        self.writes_whole, self._renames = scheme == "s3", scheme in ("hdfs", "viewfs")

    @property
    def root(self) -> str:
        """The path that the URL's host stands for: a bucket, a container, or nothing."""
        return _connect(*self._root)[1].rstrip("/")

    def remote_file(self, path: str) -> RemoteFile:
        return _ArrowFile(self._run(lambda filesystem: filesystem.open_input_file(path)))

    def size(self, path: str) -> int | None:
        try:
            info = self._run(lambda filesystem: filesystem.get_file_info(path))
        except TransferError as error:
            if error.may_pass:
                raise
            self.files_under(path)  # Keys for `folder/*` may list it, but not ask about `folder` itself.
            return None
        return int(info.size) if info.is_file else None

    def files_under(self, path: str) -> dict[str, int]:
        selector = pyarrow.fs.FileSelector(path, allow_not_found=True, recursive=True)
        found = self._run(lambda filesystem: filesystem.get_file_info(selector))
        return {entry.path: entry.size for entry in found if entry.is_file}

    @contextmanager
    def create(self, path: str) -> Iterator[BinaryIO]:
        """The file is made on this machine first, so that its upload can be tried again."""
        with tempfile.SpooledTemporaryFile(BUFFER) as file:
            with reporting(tempfile.gettempdir(), "hold a file for upload", "free some space or set TMPDIR"):
                yield cast(BinaryIO, file)
            self._upload(cast(BinaryIO, file), path)

    def transfer(self, source: str, target: str, size: int) -> None:
        """A copy is one request, where Arrow's `move` is three on S3 and missing on Azure Blob."""
        if self._renames:
            self._run(lambda filesystem: filesystem.create_dir(target.rpartition("/")[0]))
            self._run(lambda filesystem: filesystem.move(source, target))
        elif self.writes_whole and size > MAX_S3_COPY:
            with self.open(source) as file:
                self._upload(file, target)
        else:
            self._run(lambda filesystem: filesystem.copy_file(source, target))

    def withdraw(self, source: str, target: str) -> None:
        if self._renames:
            self._run(lambda filesystem: filesystem.move(target, source))
        else:
            self.delete(target)

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self._run(lambda filesystem: filesystem.delete_file(path))

    def delete_folder(self, path: str) -> None:
        try:
            with suppress(FileNotFoundError):
                self._run(lambda filesystem: filesystem.delete_dir(path))
        except TransferError as error:
            if error.may_pass:
                raise
            # That takes a request for 1,000 files, but begins with one that scoped keys may not make.
            list(in_threads(self.delete, self.files_under(path), self.requests_at_once))

    def _upload(self, file: BinaryIO, path: str) -> None:
        def upload(filesystem: Any) -> None:
            file.seek(0)
            _unfinished.append(stream := filesystem.open_output_stream(path, compression=None))
            shutil.copyfileobj(file, stream, BUFFER)
            _unfinished.remove(stream)
            stream.close()

        try:
            self._run(upload)
        except (FileNotFoundError, TransferError) as error:
            if not any(name in f"{error} {error.__cause__}" for name in ("NO_SUCH_BUCKET", "ContainerNotFound")):
                raise
            self._run(lambda filesystem: filesystem.create_dir(path.partition("/")[0]))
            self._run(upload)

    def _run(self, request: Callable[[Any], T]) -> T:
        return self.retries.run(lambda: request(_connect(*self._root)[0]))


class _ArrowFile:
    def __init__(self, file: Any) -> None:
        self._file, self.size, self.close = file, file.size, file.close

    def read_at(self, size: int, offset: int) -> bytes:
        if offset >= self.size():
            return b""
        if not (data := self._file.read_at(min(size, self.size() - offset), offset)):
            raise ConnectionError(f"the download stops at byte {offset:,}")
        return bytes(data)


@cache
def _connect(scheme: str, authority: str, query: str) -> tuple[Any, str]:
    """The filesystem, and the path that the authority stands for. `from_uri` lacks these first kinds."""
    options = dict(parse_qsl(query))
    if scheme == "hf":
        return _hugging_face(), authority
    if scheme == "hdfs" and not authority:
        return pyarrow.fs.HadoopFileSystem("default", 0), ""
    if scheme.startswith("abfs") and ":" in authority.rpartition("@")[0]:
        return _azure_with_key(authority, is_secure=options.get("enable_tls") != "false")
    if scheme == "s3" and "anonymous" in options:
        if options.pop("anonymous").lower() in ("true", "1"):
            return _anonymous_s3(authority, options), authority
        query = urlencode(options)
    found: tuple[Any, str] = pyarrow.fs.FileSystem.from_uri(f"{scheme}://{authority}/{query and '?' + query}")
    return found


def _anonymous_s3(bucket: str, options: dict[str, str]) -> Any:
    if not options.keys() <= {"region", "endpoint_override", "scheme"}:
        raise ValueError("an unknown option")
    if endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
        options.setdefault("endpoint_override", endpoint)
    if "region" not in options:
        options["region"] = "us-east-1" if "endpoint_override" in options else pyarrow.fs.resolve_s3_region(bucket)
    return pyarrow.fs.S3FileSystem(anonymous=True, **options)


def _azure_with_key(authority: str, is_secure: bool) -> tuple[Any, str]:
    """For container:key@account.dfs.core.windows.net, account:key@container, or account:key@host:port."""
    user, _, host = authority.rpartition("@")
    name, _, key = map(unquote, user.partition(":"))
    if host.endswith(".core.windows.net"):
        return pyarrow.fs.AzureFileSystem(host.partition(".")[0], account_key=key), name
    if "." not in host and ":" not in host:
        return pyarrow.fs.AzureFileSystem(name, account_key=key), host
    server = {"authority": host, "scheme": "https" if is_secure else "http"}
    options = {f"{service}_storage_{part}": value for service in ("blob", "dfs") for part, value in server.items()}
    return pyarrow.fs.AzureFileSystem(name, account_key=key, **options), ""


def _hugging_face() -> Any:
    try:
        from huggingface_hub import HfFileSystem
    except ImportError:
        raise NgramkitError("hf://: its filesystem is not installed; run: pip install huggingface_hub") from None
    return pyarrow.fs.PyFileSystem(pyarrow.fs.FSSpecHandler(HfFileSystem()))
