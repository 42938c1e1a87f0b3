"""Kernels: plain loops that run as Python until the work pays for compiling them.

Loading numba costs half a second, so a one-off command never does. The same source must therefore
give the same answer both ways, which sets three rules. A kernel allocates nothing: its caller
passes every array. It takes no slices and no negative indices. And no number in it passes 63 bits
(see `hashing.mix`).
"""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

import numpy as np

from ngramkit.cache.folder import writing_cache
from ngramkit.native.sources import source_of

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

PATIENCE_MICROSECONDS = 100_000  # How long each kernel may run as Python.
HELPERS: list[Callable[..., Any]] = []
KERNELS: list["Kernel[..., Any]"] = []

_compile_at_once = threading.Event()


@contextmanager
def compiling_at_once() -> Iterator[None]:
    _compile_at_once.set()
    try:
        yield
    finally:
        _compile_at_once.clear()


def helper(function: F) -> F:
    """Let kernels call `function`, inlined. It stays an ordinary function for everyone else."""
    source_of(function.__code__.co_filename)
    HELPERS.append(function)
    return function


class Work(NamedTuple):
    """How much work a call is. As Python, it takes about so many microseconds for each item of one argument."""

    microseconds: float
    per_item_of: str
    times: str | None = None  # An argument that multiplies the work, such as how many answers are wanted.


def kernel(
    microseconds: float, per_item_of: str, times: str | None = None
) -> Callable[[Callable[P, R]], "Kernel[P, R]"]:
    """Make a kernel, given the fields of its `Work`."""
    return lambda function: Kernel(function, Work(microseconds, per_item_of, times))


class Kernel(Generic[P, R]):
    def __init__(self, function: Callable[P, R], work: Work) -> None:
        self.function = function
        self.work = work
        self.microseconds = 0.0  # Of all its calls so far, by the estimate.
        self.compiled: Any = None
        source_of(function.__code__.co_filename)
        KERNELS.append(self)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        interpreted: Callable[..., R] = self.function
        if self.compiled is None and not self.compile_if_it_pays(args):
            return interpreted(*map(interpretable, args))
        compiled: Callable[..., R] = self.compiled
        try:
            return compiled(*args)
        except OSError:  # A kernel touches no file, but numba saves what it has just compiled.
            with writing_cache():
                raise

    def compile_if_it_pays(self, args: tuple[Any, ...]) -> bool:
        """Add a call to the work so far, and return whether the kernel is now compiled."""
        named = dict(zip(self.function.__code__.co_varnames, args, strict=False))
        items = len(named[self.work.per_item_of]) + 1
        self.microseconds += self.work.microseconds * items * (named[self.work.times] if self.work.times else 1)
        policy = "always" if _compile_at_once.is_set() else os.environ.get("NGRAMKIT_JIT")
        if policy == "always" or (policy != "never" and self.microseconds > PATIENCE_MICROSECONDS):
            from ngramkit.native.compiler import compile_kernel

            self.compiled = compile_kernel(self.function, HELPERS)
        return self.compiled is not None


class Packed(NamedTuple, Generic[T]):
    """The second argument of a kernel that is `Bound`."""

    bundle: T


class Bound:
    """A kernel of (bytes, a packed bundle) tied to one bundle, for calls that must cost under a microsecond.

    Call it as `bound.run(data, bound.packed)`. Numba would convert every array of the bundle on
    every call; once the kernel is compiled, `packed` holds them as they were converted once.
    """

    def __init__(self, kernel: Kernel[..., Any], bundle: tuple[Any, ...]) -> None:
        self._kernel = kernel
        self._bundle = bundle  # It keeps the arrays alive.
        self.packed: Any = Packed(interpretable(bundle))
        self.run: Callable[[bytes, Any], Any] = self._run_until_compiled

    def _run_until_compiled(self, data: bytes, packed: Any) -> Any:
        if self._kernel.compiled is None and not self._kernel.compile_if_it_pays((data, packed)):
            return self._kernel.function(data, packed)
        from ngramkit.native.compiler import bind

        self.run, self.packed = bind(self._kernel.compiled, self._bundle)
        return self.run(data, self.packed)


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
    """numpy can make this too, but in a way that Python has deprecated."""
    fields, size = [], 0
    for name, (own, offset, *_) in (dtype.fields or {}).items():
        fields += [("", ctypes.c_char * (offset - size)), (name, np.ctypeslib.as_ctypes_type(own))]
        size = offset + own.itemsize
    fields.append(("", ctypes.c_char * (dtype.itemsize - size)))
    return type("Record", (ctypes.Structure,), {"_fields_": fields, "_pack_": 1, "_layout_": "ms"})
