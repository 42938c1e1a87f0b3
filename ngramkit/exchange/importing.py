"""`ngramkit.import_counts`: other tools' tables to a model."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.errors import NgramkitError
from ngramkit.exchange.arpa import is_arpa, read_arpa
from ngramkit.exchange.count_files import FORMATS, counted_rows
from ngramkit.exchange.counts import Counts, write_tables
from ngramkit.native.jit import Array
from ngramkit.native.strings import Strings
from ngramkit.reading.content import Content, opened
from ngramkit.reading.files import find_files
from ngramkit.reading.options import Reading
from ngramkit.reading.recognizing import UNREADABLE, kind_by_signature
from ngramkit.reading.splits import Split
from ngramkit.storage.draft import drafting
from ngramkit.storage.manifest import MAX_ORDER, Manifest
from ngramkit.storage.places import Location, Place, places
from ngramkit.tokens.definition import END, START
from ngramkit.tokens.scan import are_tokens
from ngramkit.tokens.vocabulary import normalized

# Web 1T and Google Books keep indexes and totals beside their tables.
NOT_TABLES = re.compile(r"\dgm\.idx|total|.*totalcounts.*")


def import_counts(
    inputs: Location | Iterable[Location],
    output: Location,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> Manifest:
    """Make a model of count tables, word lists or one ARPA file, and return its manifest."""
    if format not in (None, *FORMATS):
        raise NgramkitError(f"--format {format}: choose one of {', '.join(FORMATS)}, or leave it out")
    sources, reading = places(inputs), Reading(encoding)
    files = _tables(find_files(sources, reading), sources, reading.skipped)
    with drafting(Place.parse(output), [*sources, *(file.place for file in files)], overwrite) as draft:
        manifest, counts = None, Counts()
        for file in files:
            with opened(file, reading) as content:
                _check_readable(content)
                if format or not is_arpa(content):
                    for keys, numbers in counted_rows(content, format):
                        add_keys(counts, keys, numbers, reading.skipped)
                elif len(files) == 1:
                    manifest = read_arpa(content, draft.folder)
                else:
                    raise NgramkitError(f"{file.place}: ARPA holds probabilities, which do not add up; import it alone")
        if manifest is None:
            if not (tables := counts.tables()):
                raise NgramkitError(f"{sources[0]}: no words found; give a table of words and counts")
            manifest = write_tables(draft.folder, counts.vocabulary, tables)
        manifest.skipped = dict(+reading.skipped)
        draft.publish(manifest)
    return manifest


def add_keys(counts: Counts, keys: pa.Array, numbers: Array, skipped: Counter[str]) -> None:
    """Add n-grams written with spaces. One that holds a non-word, such as "," or run_VERB, can match no text."""
    split = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(keys))
    encoded = pc.dictionary_encode(split.flatten().cast(pa.large_string()))
    words, indices = normalized(encoded.dictionary), np.asarray(encoded.indices)
    opens, closes = (np.asarray(pc.is_in(words, pa.array(names))) for names in ([START, "_start_"], [END, "_end_"]))
    is_word = are_tokens(Strings.from_arrow(words))
    words = pc.if_else(opens | closes, "", words)
    starts, lengths = np.asarray(split.offsets)[:-1], np.asarray(split.value_lengths())
    used = 0
    for order in range(1, MAX_ORDER + 1):
        rows = np.flatnonzero((lengths == order) & (numbers > 0))
        grams = indices[starts[rows, None] + np.arange(order)]
        fits = is_word[grams]
        fits[:, 0] |= opens[grams[:, 0]] & (order > 1)
        fits[:, -1] |= closes[grams[:, -1]]
        kept = fits.all(axis=1) & ((order == 1) | is_word[grams].any(axis=1))
        counts.add(words, grams[kept], numbers[rows[kept]])
        used += int(kept.sum()) + (order == 1) * int(opens[grams].sum())  # <s> alone only repeats </s>.
    skipped["rows that are not words"] += len(keys) - used


def _check_readable(content: Content) -> None:
    if (kind := kind_by_signature(content)) in UNREADABLE:
        raise NgramkitError(f"{content.place}: it is {UNREADABLE[kind]}")
    if kind in ("parquet", "wet"):
        raise NgramkitError(f"{content.place}: it is {kind}, not a text table; count it, or save its counts as CSV")


def _tables(files: list[Split], named: list[Place], skipped: Counter[str]) -> list[Split]:
    """The files without those that hold no table, or Web 1T's second copy of its unigrams."""
    paths = {file.place.path for file in files}

    def is_table(place: Place) -> bool:
        is_copy = place.name.startswith("vocab_cs") and "vocab".join(place.path.rsplit("vocab_cs", 1)) in paths
        return not is_copy and (place in named or not NOT_TABLES.fullmatch(place.name))

    tables = [file for file in files if is_table(file.place)]
    skipped["index files and copies"] += len(files) - len(tables)
    return tables
