"""The compiled form of `jit.Packed`: a bundle in numba's own layout, which Python holds as bytes."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, box, intrinsic, make_attribute_wrapper, models, register_model, unbox


class PackedType(types.Type):
    def __init__(self, bundle: Any) -> None:
        self.bundle = bundle
        super().__init__(f"Packed({bundle})")


@register_model(PackedType)
class _PackedModel(models.StructModel):
    def __init__(self, manager: Any, packed: PackedType) -> None:
        super().__init__(manager, packed, [("bundle", packed.bundle)])


make_attribute_wrapper(PackedType, "bundle", "bundle")


def to_bytes(bundle: Any) -> Any:
    """To be compiled. The bytes point into the bundle's arrays, and are good for as long as those live."""
    return _packed(bundle)


@intrinsic
def _packed(_: Any, bundle: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.insert_value(context.get_value_type(signature.return_type)(None), args[0], 0)

    return PackedType(bundle)(bundle), emit


@box(PackedType)
def _to_python(packed: PackedType, value: Any, c: Any) -> Any:
    start = c.builder.bitcast(cgutils.alloca_once_value(c.builder, value), cgutils.voidptr_t)
    return c.pyapi.bytes_from_string_and_size(start, cgutils.intp_t(c.context.get_abi_sizeof(value.type)))


@unbox(PackedType)
def _from_python(packed: PackedType, data: Any, c: Any) -> Any:
    start = c.builder.bitcast(c.pyapi.bytes_as_string(data), c.context.get_value_type(packed).as_pointer())
    return NativeValue(c.builder.load(start))
