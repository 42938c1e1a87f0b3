"""Hashing that gives the same number in a kernel, in Python and in numpy."""

from ngramkit.native.bits import Whole, wrapped_product
from ngramkit.native.jit import helper

MULTIPLIER = 0x5851F42D4C957F2D  # Knuth's, from MMIX's generator.


@helper
def mix(state: Whole, value: Whole) -> Whole:
    """A 63-bit hash of `value` on top of `state`, best in its high bits."""
    mixed: Whole = wrapped_product(state ^ (state >> 29) ^ value, MULTIPLIER)
    return mixed


@helper
def scale(hashed: Whole, size: int) -> Whole:
    """The hash's place among `size` (up to 2**32) slots."""
    high_31_bits = hashed >> 32
    place: Whole = (high_31_bits * size) >> 31
    return place
