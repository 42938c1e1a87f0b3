"""Keep Spark's Python workers quick between tasks."""

import gc
import sys
from functools import cache


def spare_collections() -> None:
    """Call it as a task starts. It puts the libraries' objects out of the garbage collector's sight.

    A worker collects after every task, and walking numba and pandas takes longer than a small task does. Whatever else
    is alive now is never collected either, so this is done again only after more modules are imported.
    """
    _freeze(len(sys.modules))


@cache
def _freeze(modules: int) -> None:
    gc.freeze()
