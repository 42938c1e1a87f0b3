"""Files on a web server."""

import errno
import hashlib
import os
import threading
from contextlib import closing
from http import HTTPStatus
from urllib.parse import quote

import requests

from ngramkit.errors import TransferError
from ngramkit.storage.remote import RemoteStore

TIMEOUT = 60
READ_BYTES = 1 << 18  # At most this much is fetched again after a dropped connection.
UNTOLD_SIZE = 1 << 24  # A guess, for planning.

_own = threading.local()


class WebStore(RemoteStore):
    requests_at_once = 8

    def __init__(self, origin: str, query: str) -> None:
        """The origin may hold a password, and the query a signature, so neither is ever printed."""
        super().__init__(hashlib.sha256(f"{origin.rpartition('@')[2]}?{query}".encode()).hexdigest())
        self._origin, self._query = origin, query

    def remote_file(self, path: str) -> "Download":
        return Download(self._origin + quote(path, "/:@=+,;$&!*'()") + (self._query and f"?{self._query}"))

    def size(self, path: str) -> int | None:
        try:
            with closing(self.remote_file(path)) as file:
                size = self.retries.run(file.size)
        except FileNotFoundError:
            return None
        return UNTOLD_SIZE if size is None else size


class Download:
    """One response for as long as reads follow each other, and a request for a range after a jump or a fault."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._response: requests.Response | None = None
        self._position = 0
        self._size: int | None = None
        self._version: str | None = None

    def size(self) -> int | None:
        if self._size is None:
            self._request(0)
        return self._size

    def read_at(self, size: int, offset: int) -> bytes:
        if self._size is not None and offset >= self._size:
            return b""
        if self._response is None or offset != self._position:
            self._request(offset)
        while self._position < offset:  # The server has ignored the range.
            if not self._read(offset - self._position):
                return b""
        return self._read(size)

    def close(self) -> None:
        if self._response is not None:
            self._response.close()
        self._response = None

    def _read(self, size: int) -> bytes:
        if self._response is None:
            return b""
        try:
            data: bytes = self._response.raw.read(min(size, READ_BYTES))
            if not data and self._position < (self._size or 0):
                raise EOFError
        except Exception as error:
            self.close()
            raise ConnectionError(f"the download stops at byte {self._position:,}") from error
        self._position += len(data)
        return data

    def _request(self, offset: int) -> None:
        self.close()
        response = _get(self._url, {"Accept-Encoding": "identity", **({"Range": f"bytes={offset}-"} if offset else {})})
        status, headers = response.status_code, response.headers
        is_partial = status == HTTPStatus.PARTIAL_CONTENT
        is_past_the_end = status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        self._position = offset if is_partial or is_past_the_end else 0
        if status != HTTPStatus.OK and not is_partial:
            response.close()
            if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
            if is_past_the_end:
                return
            raise ConnectionError(f"HTTP {status} {response.reason}")
        told = headers.get("Content-Range", "").rpartition("/")[2] if is_partial else headers.get("Content-Length")
        size = int(told) if told and told.isdecimal() else self._size
        version = headers.get("ETag", self._version)
        if self._size not in (None, size) or self._version not in (None, version):
            raise TransferError("it changed while it was being read")
        self._response, self._size, self._version = response, size, version


def _get(url: str, headers: dict[str, str]) -> requests.Response:
    if not hasattr(_own, "session"):
        _own.session = requests.Session()
    session: requests.Session = _own.session
    try:
        return session.get(url, headers=headers, stream=True, timeout=TIMEOUT)
    except requests.RequestException as error:
        cause: BaseException = error  # The outer messages quote the URL.
        while inner := cause.__cause__ or cause.__context__:
            cause = inner
        reason = str(cause) if isinstance(cause, OSError) and cause is not error else type(cause).__name__
        raise ConnectionError(reason) from None
