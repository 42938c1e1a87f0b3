"""Everything that touches numba. It is imported only when a kernel has earned it."""

import hashlib
import marshal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    NativeValue,
    intrinsic,
    models,
    overload,
    register_jitable,
    register_model,
    unbox,
)

from ngramkit.native import bits
from ngramkit.native.cache import cache_folder
from ngramkit.native.jit import HELPERS, Array

# Kernels allocate nothing, so they can drop reference counting: an atomic step per array per call.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
INLINED = {**OPTIONS, "forceinline": True}

_lock = threading.Lock()
_registered: set[Callable[..., Any]] = set()


def compile_kernel(function: Callable[..., Any]) -> Any:
    """`function` compiled on first use, free of the GIL, and cached on disk."""
    reached: dict[Callable[..., Any], str] = {}
    _trace(function, reached)
    # Numba notices edits to a kernel's own file only, so the folder is named for all that it uses.
    source = repr((*reached.values(), numba.config.BOUNDSCHECK)).encode() + Path(__file__).read_bytes()
    folder = cache_folder() / "kernels" / hashlib.sha256(source).hexdigest()[:16]
    with _lock:
        for inlined in (reached.keys() & HELPERS) - _registered:
            register_jitable(**INLINED)(inlined)
            _registered.add(inlined)
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return numba.njit(function, nogil=True, cache=True, **OPTIONS)
        finally:
            numba.config.CACHE_DIR = usual


def _trace(function: Callable[..., Any], reached: dict[Callable[..., Any], str]) -> None:
    """Note the code and constants of `function`, and of each helper that it leads to."""
    code = function.__code__
    used = [function.__globals__.get(name) for name in code.co_names]
    constants = [value for value in used if isinstance(value, int | float)]
    reached[function] = repr((marshal.dumps(code, 2), constants))
    for value in used:
        if callable(value) and value in HELPERS and value not in reached:
            _trace(value, reached)


class Pinned(types.NamedTuple):  # type: ignore[misc]
    """A bundle that Python passes as the address of its unpacked form."""

    def __init__(self, bundle: Any) -> None:
        super().__init__(bundle.types, bundle.instance_class)
        self.name = f"Pinned({bundle})"


register_model(Pinned)(models.TupleModel)


@unbox(Pinned)  # type: ignore[untyped-decorator]
def _read_pinned(bundle: Any, address: Any, c: Any) -> Any:
    pointer = c.context.get_value_type(bundle).as_pointer()
    return NativeValue(c.builder.load(c.builder.bitcast(c.pyapi.long_as_voidptr(address), pointer)))


def pin(compiled: Any, bundle: tuple[Any, ...]) -> tuple[Callable[[bytes, int], int], Array]:
    """The kernel's bare entry point, and the memory whose address stands for `bundle`."""
    memory = np.zeros(1024, np.int64)  # An array takes 7 words; no bundle has a hundred of them.
    compile_kernel(_write_pinned)(memory.ctypes.data, bundle)
    signature = (numba.typeof(b""), Pinned(numba.typeof(bundle)))
    compiled.compile(signature)
    return compiled.get_overload(signature), memory


def _write_pinned(address: int, bundle: Any) -> None:
    _store(address, bundle)


def _instruction(result: Any, generate: Callable[..., Any]) -> Any:
    """A function of two values for kernels, which `generate` writes in LLVM."""
    return intrinsic(lambda typer, first, second: (result(first, second), generate))


def _element(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [context.cast(builder, args[1], signature.args[1], types.intp)])


def _emit_store(context: Any, builder: Any, signature: Any, args: Any) -> None:
    builder.store(args[1], builder.inttoptr(args[0], args[1].type.as_pointer()))


def _emit_prefetch(context: Any, builder: Any, signature: Any, args: Any) -> None:
    flag, pointer = cgutils.int32_t, cgutils.voidptr_t
    shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
    fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    element = builder.bitcast(_element(context, builder, signature, args), pointer)
    builder.call(fetch, [element, flag(0), flag(3), flag(1)])  # To read, keep close, as data.


def _emit_load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    element = _element(context, builder, signature, args)
    return builder.load(builder.bitcast(element, ir.IntType(64).as_pointer()), align=1)


_store = _instruction(types.void, _emit_store)
_prefetch = _instruction(types.void, _emit_prefetch)
_load = _instruction(types.int64, _emit_load)
_times = intrinsic(
    lambda typer, a, b: (types.int64(types.int64, types.int64), lambda _, llvm, __, args: llvm.mul(*args))
)
_ones = intrinsic(lambda typer, n: (types.int64(types.int64), lambda _, llvm, __, args: llvm.ctpop(args[0])))

overload(bits.prefetch, jit_options=INLINED, strict=False)(lambda a, i: lambda a, i: _prefetch(a, i))
overload(bits.popcount, jit_options=INLINED, strict=False)(lambda n: lambda n: _ones(n))
overload(bits.wrapped_product, jit_options=INLINED, strict=False)(lambda a, b: lambda a, b: _times(a, b) & bits.MASK)
overload(bits.load_seven, jit_options=INLINED, strict=False)(
    lambda a, i: lambda a, i: _load(a, i) & 0xFFFFFFFFFFFFFF
)
