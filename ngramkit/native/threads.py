"""Work spread over the cores. Kernels and Arrow release the GIL, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_alone = ContextVar("alone", default=False)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep work to one core, where something else is in charge of the others."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def cores() -> int:
    """The cores that this process may use."""
    if _alone.get():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    work: Callable[[T], R], items: Iterable[T], threads: int | None = None, stopped: Event | None = None
) -> Iterator[R]:
    """`work` of each item, in order. Unlike `Executor.map`, it reads only a few items ahead.

    Long work should watch `stopped`, which is set once its result is no longer wanted.
    """
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = threads or cores()
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        if stopped:
            stopped.set()
        pool.shutdown(cancel_futures=True)
