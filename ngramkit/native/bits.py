"""Hashing, and the processor instructions that kernels use. `compiler` holds their compiled forms."""

from typing import Any

from ngramkit.native.jit import helper

MASK = 2**63 - 1
LOOKAHEAD = 16  # Items between a prefetch and its use: enough to cover a trip to main memory.


def prefetch(array: Any, index: int) -> None:
    """Hint that `array[index]` is needed soon. Any index is safe."""


def popcount(bits: int) -> int:
    """The number of ones in `bits`, which is not negative."""
    return bits.bit_count()


def wrapped_product(a: int, b: int) -> int:
    """The low 63 bits of the product. Numba's own `*` is undefined on overflow."""
    return a * b & MASK


def load_seven(data: Any, start: int) -> int:
    """The seven bytes from `start` as a little-endian number. Eight must be readable."""
    return int.from_bytes(data[start : start + 7], "little")


def store_eight(data: Any, start: int, value: int) -> None:
    """Write `value` as the eight bytes from `start`, lowest first."""
    data[start : start + 8] = value.to_bytes(8, "little")


@helper
def mix(state: int, value: int) -> int:
    """A 63-bit hash of `value` on top of `state`, best in its high bits."""
    return wrapped_product(state ^ (state >> 29) ^ value, 0x5851F42D4C957F2D)


@helper
def scale(hashed: int, size: int) -> int:
    """The hash's place among `size` (up to 2**32) slots."""
    return ((hashed >> 32) * size) >> 31
