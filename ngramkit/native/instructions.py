"""What compiles to an instruction or two: the conversions that `rewriting` inserts, and the functions in `bits`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from ngramkit.native import bits

INT64 = ir.IntType(64)
FOR_READING, IN_EVERY_CACHE, AS_DATA = 0, 3, 1  # The flags of LLVM's prefetch.

Emit = Callable[[Any, Any, Any, Any], Any]


@intrinsic
def unsigned(_: Any, index: Any) -> Any:
    return types.uintp(index), _converted


@intrinsic
def widened(_: Any, value: Any) -> Any:
    """A number in 64 bits, and anything else as it is."""
    if isinstance(value, types.Integer):
        return types.int64(value), _converted
    if isinstance(value, types.Float):
        return types.float64(value), _converted
    return value(value), _converted


def _converted(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """It takes no reference to an array, as kernels count none."""
    return context.cast(builder, args[0], signature.args[0], signature.return_type)


def _instruction(function: Callable[..., Any], result: Any) -> Callable[[Emit], Emit]:
    """Have kernels that call `function`, with up to three arguments, get the LLVM that is emitted here."""

    def define(emit: Emit) -> Emit:
        type_callable(function)(lambda context: lambda first, second=None, third=None: result)
        lower_builtin(function, types.VarArg(types.Any))(emit)
        return emit

    return define


@_instruction(bits.popcount, types.int64)
def _popcount(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


@_instruction(bits.wrapped_product, types.int64)
def _wrapped_product(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.and_(builder.mul(*args), INT64(bits.LOW_63_BITS))


@_instruction(bits.prefetch, types.void)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> None:
    item = builder.bitcast(builder.gep(_array(context, builder, signature, args).data, [args[1]]), cgutils.voidptr_t)
    flags = [cgutils.int32_t(flag) for flag in (FOR_READING, IN_EVERY_CACHE, AS_DATA)]
    shape = ir.FunctionType(ir.VoidType(), [value.type for value in (item, *flags)])
    builder.call(cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0"), [item, *flags])


@_instruction(bits.load_seven, types.int64)
def _load_seven(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.and_(builder.load(_eight_bytes(context, builder, signature, args), align=1), INT64(2**56 - 1))


@_instruction(bits.store_eight, types.void)
def _store_eight(context: Any, builder: Any, signature: Any, args: Any) -> None:
    builder.store(args[2], _eight_bytes(context, builder, signature, args), align=1)


def _array(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.create_struct_proxy(signature.args[0])(context, builder, value=args[0])


def _eight_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """A pointer to the eight bytes of the first argument that start at the second."""
    data, start = _array(context, builder, signature, args), args[1]
    if config.BOUNDSCHECK:
        cgutils.do_boundscheck(context, builder, builder.add(start, INT64(7)), data.nitems)
    return builder.bitcast(builder.gep(data.data, [start]), INT64.as_pointer())
