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
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import NativeValue, intrinsic, lower_builtin, models, register_jitable, register_model, unbox

from ngramkit.native import bits
from ngramkit.native.cache import cache_folder, writing_cache
from ngramkit.native.jit import HELPERS, Array
from ngramkit.native.unsigned import Pipeline

# Kernels allocate nothing, so they can drop reference counting: an atomic step per array per call.
OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy", "pipeline_class": Pipeline}
INLINED = {**OPTIONS, "forceinline": True}
WORD = ir.IntType(64)

_lock = threading.Lock()
_registered: set[Callable[..., Any]] = set()


def compile_kernel(function: Callable[..., Any]) -> Any:
    """`function` compiled on first use, free of the GIL, and cached on disk."""
    reached: dict[Callable[..., Any], str] = {}
    _trace(function, reached)
    # Numba notices edits to a kernel's own file only, so the folder is named for all that it uses.
    source = repr((*reached.values(), numba.config.BOUNDSCHECK)).encode() + Path(__file__).read_bytes()
    folder = cache_folder() / "kernels" / hashlib.sha256(source).hexdigest()[:16]
    with _lock, writing_cache():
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


class Pinned(types.Tuple):  # type: ignore[misc]
    """A tuple of bundles that Python passes as the address of its unpacked form."""

    def __new__(cls, *_: Any) -> "Pinned":
        return object.__new__(cls)

    def __init__(self, bundle: Any) -> None:
        super().__init__(bundle.types)
        self.name = f"Pinned({bundle})"


register_model(Pinned)(models.TupleModel)


@unbox(Pinned)  # type: ignore[untyped-decorator]
def _read_pinned(bundle: Any, address: Any, c: Any) -> Any:
    pointer = c.context.get_value_type(bundle).as_pointer()
    return NativeValue(c.builder.load(c.builder.bitcast(c.pyapi.long_as_voidptr(address), pointer)))


def pin(compiled: Any, bundle: tuple[Any, ...]) -> tuple[Callable[[bytes, int], int], Array]:
    """The kernel's bare entry point, and the memory whose address stands for `bundle`."""
    memory = np.zeros(1024, np.int64)  # An array takes 7 words; no bundle has a hundred of them.
    signature = (numba.typeof(b""), Pinned(numba.typeof(bundle)))
    with writing_cache():
        compile_kernel(_write_pinned)(memory.ctypes.data, bundle)
        compiled.compile(signature)
    return compiled.get_overload(signature), memory


def _write_pinned(address: int, bundle: Any) -> None:
    _store(address, bundle)


def _element(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    """The address of `args[0][args[1]]`, as a pointer to `kind`."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [index]), kind.as_pointer())


def _emit_store(context: Any, builder: Any, signature: Any, args: Any) -> None:
    builder.store(args[1], builder.inttoptr(args[0], args[1].type.as_pointer()))


def _emit_prefetch(context: Any, builder: Any, signature: Any, args: Any) -> None:
    flag, element = cgutils.int32_t, _element(context, builder, signature, args, cgutils.int8_t)
    shape = ir.FunctionType(ir.VoidType(), [element.type, flag, flag, flag])
    fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(fetch, [element, flag(0), flag(3), flag(1)])  # To read, keep close, as data.


def _emit_popcount(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


def _emit_product(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.and_(builder.mul(*args), WORD(bits.MASK))


def _emit_load_seven(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.and_(builder.load(_element(context, builder, signature, args, WORD), align=1), WORD(2**56 - 1))


def _emit_store_eight(context: Any, builder: Any, signature: Any, args: Any) -> None:
    builder.store(args[2], _element(context, builder, signature, args, WORD), align=1)


def _instruction(function: Callable[..., Any], result: Any, emit: Callable[..., Any]) -> None:
    """Have kernels that call `function` get the LLVM that `emit` writes, with whole numbers as 64 bits."""

    def widened(kind: Any) -> Any:
        return types.int64 if isinstance(kind, types.Integer) else kind

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: Any, _: Any) -> Any:
            return result(*map(widened, args))

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(emit)


_store = intrinsic(lambda _, address, bundle: (types.void(address, bundle), _emit_store))
_instruction(bits.prefetch, types.void, _emit_prefetch)
_instruction(bits.popcount, types.int64, _emit_popcount)
_instruction(bits.wrapped_product, types.int64, _emit_product)
_instruction(bits.load_seven, types.int64, _emit_load_seven)
_instruction(bits.store_eight, types.void, _emit_store_eight)
