"""The source of kernels, as it was when they were imported."""

import linecache
from functools import cache


@cache
def source_of(filename: str) -> str:
    """It is first called at import, since the file may be upgraded before its kernels are compiled."""
    return "".join(linecache.getlines(filename))
