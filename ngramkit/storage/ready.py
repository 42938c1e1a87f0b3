"""The ready models of other languages. Each is built into the cache on first use, as the lists may not be shipped."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

from ngramkit.cache.folder import cache_folder, release_of, writable_folder, writing_cache
from ngramkit.errors import NgramkitError
from ngramkit.locales.word_lists import NAMES, settings_of_list, shares_of_words
from ngramkit.storage.manifest import NAME, Manifest, read_manifest
from ngramkit.storage.places import Place

TOKENS = 1e12  # The counts are shares of so many, which is enough that rounding and discounting change nothing.


def ready_model(code: str) -> tuple[Place, Manifest]:
    from importlib.util import find_spec

    if find_spec("wordfreq") is None:
        raise NgramkitError(f"{code}: {NAMES[code]} needs an extra; run: pip install 'ngramkit[languages]'")
    name = f"{code}-{release_of('wordfreq').removesuffix('.dist-info')}"
    if found := _whole(cache_folder() / name):
        return found
    from filelock import FileLock

    folder = writable_folder() / name
    with writing_cache(), FileLock(f"{folder}.lock"):
        return _whole(folder) or _build(code, folder)


def _whole(folder: Path) -> tuple[Place, Manifest] | None:
    with suppress(NgramkitError, OSError):
        manifest = read_manifest(place := Place.parse(folder))
        if all((folder / name).stat().st_size == size for name, size in manifest.files.items()):
            return place, manifest
    return None


def _build(code: str, folder: Path) -> tuple[Place, Manifest]:
    """The manifest is written last, so the folder is no model until it is whole."""
    import numpy as np
    import pyarrow as pa

    from ngramkit.storage.tables import Rows, write_rows

    logging.getLogger("ngramkit").info("Building the %s model from wordfreq. Later runs will reuse it.", NAMES[code])
    shutil.rmtree(folder, ignore_errors=True)
    settings, place = settings_of_list(code), Place.parse(folder)
    shares = shares_of_words(settings)
    counts = np.ceil(TOKENS * np.fromiter(shares.values(), float)).astype(np.int64)
    grams = np.arange(len(counts), dtype=np.int32)[:, None]
    words = write_rows(place, Rows(pa.array([*shares], pa.large_string()), grams, {"count": counts}), 0)
    words.distinct, words.total = words.rows, int(counts.sum())
    manifest = Manifest([words], complete=False, blended=True, language=settings)
    (folder / NAME).write_bytes(manifest.to_json())
    return place, manifest
