"""The one error that users see."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

LONGEST_REASON = 200  # Characters of a library's message.
LONGEST_EXCERPT, MOST_NAMES = 60, 20


class NgramkitError(Exception):
    """A fault that the user can mend. Its message is one line: the file, the place and the remedy."""


class AccessError(NgramkitError):
    """The system or a server would not give or take a file."""


class TransferError(OSError):
    """A request has failed for good. It becomes an `AccessError` where the file is known."""

    may_pass = False  # Whether it was tried until the time for retries ran out.


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports of an optional dependency: say how to install it."""
    try:
        yield
    except ImportError as error:
        raise NgramkitError(f"{error.name} is not installed; run: pip install 'ngramkit[{extra}]'") from error


@contextmanager
def reporting(place: object, verb: str, remedy: str) -> Iterator[None]:
    """Turn the system's complaint about `place` into one line."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else first_line(error)
        raise AccessError(f"{place}: cannot {verb} ({reason}); {remedy}") from error


def check_top(top: int) -> None:
    if top < 1:
        raise NgramkitError(f"--top {top}: give a number from 1 up")


def first_line(error: BaseException) -> str:
    """A library's account of an error, cut to fit inside one of our messages."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:LONGEST_REASON].rstrip(".")


def quoted(text: str | bytes) -> str:
    """The start of some of the user's text, for a message."""
    return repr(text[:LONGEST_EXCERPT])


def some_of(names: Sequence[str]) -> str:
    """The first few names, for a message."""
    return ", ".join(map(quoted, names[:MOST_NAMES]))
