"""Kernels: plain loops that run as Python until the work pays for compiling them.

Loading numba costs half a second, so a one-off command never does. The same source must therefore
give the same answer both ways, which sets three rules. A kernel allocates nothing: its caller
passes every array. It takes no slices and no negative indices. And no number in it passes 63 bits (see `bits.mix`).
"""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

HELPERS: set[Callable[..., Any]] = set()


def helper(function: F) -> F:
    """Let kernels call `function`, inlined. It stays an ordinary function for everyone else."""
    HELPERS.add(function)
    return function


class Kernel(Generic[P, R]):
    """A loop that is compiled once its first arguments add up to `patience` items."""

    def __init__(self, function: Callable[P, R], patience: int) -> None:
        self.function = function
        self.patience = patience
        self.compiled: Any = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        run: Callable[..., R] = self.function
        if self.compiled is None and not self._pays(args[0]):
            return run(*map(interpretable, args))
        compiled: Callable[..., R] = self.compiled
        try:
            return compiled(*args)
        except OSError:  # A kernel touches no file, but numba saves what it has just compiled.
            from ngramkit.native.cache import writing_cache

            with writing_cache():
                raise

    def _pays(self, work: Any) -> bool:
        self.patience -= len(work) + 1
        policy = os.environ.get("NGRAMKIT_JIT")
        if policy == "always" or (self.patience < 0 and policy != "never"):
            from ngramkit.native.compiler import compile_kernel

            self.compiled = compile_kernel(self.function)
        return self.compiled is not None


def kernel(patience: int) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Make a kernel. `patience` is about as many items as Python gets through in 0.1 s."""
    return lambda function: Kernel(function, patience)


class Bound:
    """A kernel of (bytes, bundle) tied to one bundle, for calls that must cost under a microsecond.

    Call it as `bound.run(data, bound.handle)`. Numba would unpack every array of the bundle on
    every call; once compiled, the handle is just the address of a copy that is already unpacked.
    """

    def __init__(self, kernel: Kernel[..., Any], bundle: tuple[Any, ...]) -> None:
        self._kernel = kernel
        self._bundle = bundle
        self.handle: Any = None
        self.run: Callable[[bytes, Any], Any] = self._warm_up

    def _warm_up(self, data: bytes, _: Any) -> Any:
        if self._kernel.compiled is None and not self._kernel._pays(data):
            return self._kernel.function(data, interpretable(self._bundle))
        from ngramkit.native.compiler import pin

        self.run, self._pinned = pin(self._kernel.compiled, self._bundle)
        self.handle = self._pinned.ctypes.data
        return self.run(data, self.handle)


class PerThread(threading.local, Generic[R]):
    """What `make` gives, made afresh in each thread: scratch space, and the kernel that is tied to it."""

    def __init__(self, make: Callable[[], R]) -> None:
        self.own = make()


def interpretable(value: Any) -> Any:
    """`value` with its arrays viewed so as to yield Python numbers, which are quick and never wrap."""
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(map(interpretable, value))
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.names:
        return (_record_type(value.dtype) * len(value)).from_address(value.ctypes.data)
    return value.data


@cache
def _record_type(dtype: np.dtype[Any]) -> Any:
    return np.ctypeslib.as_ctypes_type(dtype)


def records(**fields: Any) -> np.dtype[Any]:
    """A record type whose fields a kernel reads as attributes."""
    return np.dtype(list(fields.items()), align=True)
