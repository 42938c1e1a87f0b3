"""The processor instructions that kernels use. `instructions` holds their compiled forms."""

from typing import Any, TypeVar

from ngramkit.arrays import Array

Whole = TypeVar("Whole", int, Array)  # One number, in a kernel; or outside one, an array of them too.

LOW_63_BITS = 2**63 - 1
LOOKAHEAD = 16  # Items between a prefetch and its use: enough to cover a trip to main memory.


def prefetch(array: Any, index: int) -> None:
    """Hint that `array[index]` is needed soon. Any index is safe."""


def popcount(bits: int) -> int:
    """The number of ones in `bits`, which is not negative."""
    return bits.bit_count()


def wrapped_product(a: Whole, b: int) -> Whole:
    """The low 63 bits of the product. Numba's own `*` is undefined on overflow."""
    product: Whole = a * b & LOW_63_BITS
    return product


def load_seven(data: Any, start: int) -> int:
    """The seven bytes from `start` as a little-endian number. Eight must be readable."""
    return int.from_bytes(data[start : start + 7], "little")


def store_eight(data: Any, start: int, value: int) -> None:
    """Write `value` as the eight bytes from `start`, lowest first."""
    data[start : start + 8] = value.to_bytes(8, "little")
