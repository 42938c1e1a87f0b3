"""Bundles, which are nested named tuples of arrays and numbers, to and from named arrays."""

from typing import Any, TypeVar, cast

import numpy as np

from ngramkit.cache.array_files import Arrays, as_mapped

T = TypeVar("T")


def flattened(bundle: Any, prefix: str = "") -> Arrays:
    """The bundle's arrays and numbers, by dotted name."""
    if not hasattr(bundle, "_asdict"):
        return {prefix: np.asarray(bundle)}
    parts = (flattened(value, f"{prefix}.{name}") for name, value in bundle._asdict().items())
    return {name: array for part in parts for name, array in part.items()}


def unflattened(kind: type[T], arrays: Arrays, prefix: str = "") -> T:
    """The bundle that `flattened` took apart."""
    value: Any = arrays.get(prefix)
    if value is None:
        return kind(*(unflattened(field, arrays, f"{prefix}.{name}") for name, field in kind.__annotations__.items()))
    return cast(T, value if value.ndim else value.item())


def frozen(bundle: T) -> T:
    """The bundle as it would come back from the cache."""
    return unflattened(type(bundle), {name: as_mapped(array) for name, array in flattened(bundle).items()})
