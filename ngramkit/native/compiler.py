"""Compile kernels with numba. It is imported only when a kernel has earned it."""

import os
import shutil
import threading
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numba

from ngramkit.cache.folder import cache_folder, in_one_step, short_hash, writable_folder, writing_cache
from ngramkit.native import inlining, packing
from ngramkit.native.rewriting import rewritten
from ngramkit.native.sources import source_of

# Numba does not document `_nrt`, so a test watches it and pyproject.toml caps numba's version. Kernels allocate
# nothing, and need no reference counts. With them, counting takes 1.6 times as long and `segment_many` 1.1 times.
# Nor does it document `no_cfunc_wrapper`, which is one of the savings that `inlining` describes.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_lock = threading.Lock()
_registered: set[Callable[..., Any]] = set()


def compile_kernel(function: Callable[..., Any], helpers: Iterable[Callable[..., Any]] = ()) -> Any:
    """`function` compiled on first use, free of the GIL, and cached on disk; or None if numba is switched off."""
    if numba.config.DISABLE_JIT:
        return None
    with _lock, writing_cache():
        for helper in set(helpers) - _registered:
            inlining.register(helper, OPTIONS)
            _registered.add(helper)
        function = rewritten(function)
        function.__code__ = function.__code__.replace(co_filename=str(_cached_source(function.__code__.co_filename)))
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, ""  # With none, numba saves beside the source.
        try:
            return numba.njit(function, nogil=True, cache=True, **OPTIONS)
        finally:
            numba.config.CACHE_DIR = usual


def bind(compiled: Any, bundle: tuple[Any, ...]) -> tuple[Callable[[bytes, bytes], Any], bytes]:
    """The kernel as it is compiled for bytes and this bundle, and the bundle as bytes to pass it."""
    with writing_cache():
        run = compiled.compile((numba.typeof(b""), packing.PackedType(numba.typeof(bundle))))
        return run, _to_bytes()(bundle)


@cache
def _to_bytes() -> Any:
    return compile_kernel(packing.to_bytes)


def _cached_source(filename: str) -> Path:
    """A copy of a source file in the cache, for its kernels to be filed under.

    Numba files them by their source's path, and Spark unpacks the package at a new path for each job.
    """
    source, folder = source_of(filename).encode(), _kernel_folder(cache_folder(), writable_folder())
    path = folder / f"{Path(filename).stem}-{short_hash(source)}.py"
    if not path.exists():
        folder.mkdir(exist_ok=True)
        with in_one_step(path) as draft:
            draft.write_bytes(source)
            os.utime(draft, (0, 0))  # Older releases of numba check this time, which an image's layer rounds.
    return path


@cache
def _kernel_folder(cached: Path, writable: Path) -> Path:
    """Numba reads only from a folder that it can write, so a read-only cache's kernels are copied."""
    name = "kernels-with-bounds-checks" if numba.config.BOUNDSCHECK else "kernels"
    if cached != writable and (cached / name).is_dir():
        shutil.copytree(cached / name, writable / name)
        for path in writable / name, *(writable / name).rglob("*"):
            path.chmod(0o700)
    return writable / name
