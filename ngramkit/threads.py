"""Work spread over the cores. Kernels and Arrow release the GIL, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from itertools import chain, islice, repeat, takewhile
from threading import Event, local
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_alone = ContextVar("alone", default=False)


class PerThread(local, Generic[R]):
    """What `make` gives, made afresh in each thread."""

    def __init__(self, make: Callable[[], R]) -> None:
        self.own = make()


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
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def read_ahead(items: Iterator[T], count: int) -> Iterator[T]:
    """The items, with up to `count` made in advance by another thread."""

    def next_or_nothing(_: None) -> list[T]:
        return list(islice(items, 1))

    made = in_threads(next_or_nothing, repeat(None), threads=1, ahead=count)
    with closing(made):
        yield from chain.from_iterable(takewhile(bool, made))


def in_threads(
    work: Callable[[T], R], items: Iterable[T], threads: int | None = None, stopped: Event | None = None, ahead: int = 2
) -> Generator[R, None, None]:
    """`work` of each item, in order. Unlike `Executor.map`, it reads only `ahead` items ahead for each thread.

    Long work should watch `stopped`, which is set once its result is no longer wanted.
    """
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = threads or cores()
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        if stopped:
            stopped.set()
        pool.shutdown(cancel_futures=True)
