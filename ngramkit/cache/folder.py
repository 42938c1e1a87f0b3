"""Where the cache is. Each version of the code has a folder of its own, so nothing in one can be stale.

A version is a hash of all the source, and of the releases of Python and of the libraries that shape what is cached.
"""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from ngramkit.errors import reporting

PACKAGE = Path(__file__).resolve().parent.parent
SOURCES = ("*.py", "*/*.py", "*/*.toml", "*/*.json", "*/*.parquet")
LIBRARIES = ("llvmlite", "numba", "numpy", "pyarrow", "regex")
HASH_DIGITS = 16
ANY_HASH = "[0-9a-f]" * HASH_DIGITS  # As a glob.
MADE_BY = "made-by"  # A file in each version's folder, with the path of the package that made it.


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:HASH_DIGITS]


def release_of(library: str) -> str:
    """The name of the library's installed metadata. `importlib.metadata` would add a sixth to a one-off command."""
    spec = find_spec(library)
    if spec is None or spec.origin is None:
        return ""
    site = Path(spec.origin).parent.parent
    return " ".join(sorted(name for name in _names_in(site) if name.startswith(f"{library}-")))


@cache
def _names_in(folder: Path) -> list[str]:
    return os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208


def _version() -> str:
    zip_file = PACKAGE.parent
    sources = sorted(path for pattern in SOURCES for path in PACKAGE.glob(pattern)) or [zip_file]
    releases = sys.implementation.cache_tag, unicodedata.unidata_version, *map(release_of, LIBRARIES)
    return short_hash(b"\0".join([repr(releases).encode(), *map(Path.read_bytes, sources)]))


VERSION = _version()  # At import, so that it describes the code that runs even if the package is then upgraded.


def cache_folder() -> Path:
    """This version's folder. It may be missing, or read-only as in a container's image."""
    root = os.environ.get("NGRAMKIT_CACHE") or user_cache_path("ngramkit", appauthor=False)
    return Path(root, f"version-{VERSION}")


def writable_folder() -> Path:
    """The same, or where that cannot be written, a temporary folder that is this process's own."""
    folder = cache_folder()
    try:
        if not (folder / MADE_BY).exists():
            _create(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return _temporary_folder(folder)
    return folder


def writing_cache() -> AbstractContextManager[None]:
    return reporting(cache_folder().parent, "write to the cache", "free some space or set NGRAMKIT_CACHE")


@contextmanager
def in_one_step(path: Path, draft_suffix: str | None = None) -> Iterator[Path]:
    """A draft to write, which then takes the path's place. Unless its suffix is given, no other process shares it."""
    draft = path.with_suffix(draft_suffix or f".draft-{os.urandom(4).hex()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _create(folder: Path) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    (folder / MADE_BY).write_bytes(bytes(PACKAGE))
    _drop_other_versions(folder)


def _drop_other_versions(own: Path) -> None:
    """Delete what was made by a package that this one has replaced, or that is gone. Other environments keep theirs."""
    root = own.parent
    for folder in set(root.glob(f"version-{ANY_HASH}")) - {own}:
        with suppress(OSError):
            maker = Path(os.fsdecode((folder / MADE_BY).read_bytes()))
            if (maker == PACKAGE or not maker.exists()) and not _is_building(folder):
                shutil.rmtree(folder)
    with suppress(OSError):  # Release 0.1.0 kept its files at the top.
        for seal in root.glob(f"*-{ANY_HASH}.seal"):
            for path in root.glob(f"{seal.stem}*"):
                path.unlink()
        for folder in root.glob(f"kernels/{ANY_HASH}"):
            shutil.rmtree(folder)


def _is_building(folder: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        for lock in folder.glob("*.lock"):
            with FileLock(lock, timeout=0):
                pass
    except Timeout:
        return True
    return False


@cache
def _temporary_folder(in_place_of: Path) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="ngramkit-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
