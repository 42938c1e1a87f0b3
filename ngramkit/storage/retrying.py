"""Requests to a server that may throttle them, drop them or be down for a while."""

import io
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import tenacity

from ngramkit.errors import LONGEST_REASON, NgramkitError, TransferError

T = TypeVar("T")

SECONDS = 180.0  # Common Crawl throttles for minutes at a time.
UNREACHED_SECONDS = 8.0  # A server that has never answered is more likely misspelled than down.
FIRST_WAIT, LONGEST_WAIT = 0.05, 15.0
BUFFER = 1 << 23  # Each read of an object store is a request.
# Arrow gives a store's answer only as text. Whatever is not known to be final is tried again.
FINAL = re.compile(
    r"(?i)denied|forbidden|unauthori[sz]ed|authenticat|authorization|signature|invalid_?access|certificate"
    r"|no_?such|not.?found|does not exist|not a regular file|not implemented|bucket creation"
    r"|(?:status|HTTP|Error:) ?(?:30\d|4(?!08|29)\d\d)\b"
)
UNREACHED = re.compile(r"(?i)refused|resolv|name or service|could ?n.?.?t connect|failed to connect")


def _seconds() -> float:
    text = os.environ.get("NGRAMKIT_RETRY_SECONDS", str(SECONDS))
    if not re.fullmatch(r"\d+(\.\d+)?", text):
        raise NgramkitError(f"NGRAMKIT_RETRY_SECONDS={text}: give a number of seconds")
    return float(text)


@dataclass
class Retries:
    """How long one request is tried for. It travels to the executors with its store."""

    seconds: float = field(default_factory=_seconds)
    has_answered: bool = False

    def run(self, request: Callable[[], T]) -> T:
        """The request's result, tried with random, doubling waits."""
        attempts = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            wait=tenacity.wait_random_exponential(FIRST_WAIT, min(LONGEST_WAIT, self.seconds / 4)),
            stop=self._is_over,
            reraise=True,
        )
        try:
            result = attempts(request)
        except (FileNotFoundError, NgramkitError, MemoryError):
            raise
        except Exception as error:  # Each client has error classes of its own.
            tries = f", in {attempts.statistics['attempt_number']} attempts" if _may_pass(error) else ""
            failure = TransferError(_reason(error) + tries)
            failure.may_pass = _may_pass(error)
            raise failure from error
        self.has_answered = True
        return result

    def _is_over(self, state: tenacity.RetryCallState) -> bool:
        is_unreached = state.outcome and not self.has_answered and UNREACHED.search(str(state.outcome.exception()))
        limit = min(self.seconds, UNREACHED_SECONDS) if is_unreached else self.seconds
        return (state.seconds_since_start or 0) >= limit


def _may_pass(error: BaseException) -> bool:
    is_final = isinstance(error, FileNotFoundError | TransferError | NgramkitError | MemoryError | ValueError)
    return isinstance(error, Exception) and not is_final and not FINAL.search(_unquoted(error))


def _unquoted(error: BaseException) -> str:
    """The message without what it quotes. A file's name may hold any word, and a URL a signature."""
    return re.sub(r"^When .*': |'[^']*'|https?://\S+", "", str(error))


def _reason(error: BaseException) -> str:
    return " ".join(_unquoted(error).split())[:LONGEST_REASON] or type(error).__name__


class RemoteFile(Protocol):
    def size(self) -> int | None: ...

    def read_at(self, size: int, offset: int) -> bytes:
        """At least one byte, unless the file ends before the offset."""

    def close(self) -> None: ...


class Resuming(io.RawIOBase):
    """A remote file whose every read is retried from the same byte, so that nothing is lost or read twice."""

    def __init__(self, file: RemoteFile, retries: Retries) -> None:
        self._file, self._retries, self._position = file, retries, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin: int | None = self._position if whence == os.SEEK_CUR else 0
        if whence == os.SEEK_END:
            origin = self._retries.run(self._file.size)
        if origin is None:
            raise TransferError("the server does not tell its size")
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        room, start = memoryview(buffer).cast("B"), self._position
        while room and (data := self._read(len(room))):
            room[: len(data)] = data
            room, self._position = room[len(data) :], self._position + len(data)
        return self._position - start

    def _read(self, size: int) -> bytes:
        return self._retries.run(lambda: self._file.read_at(size, self._position))

    def close(self) -> None:
        self._file.close()
        super().close()
