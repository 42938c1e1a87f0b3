"""`ngramkit.import_counts`: other tools' tables to a model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.arrays import Array
from ngramkit.counting.job import Job, Report
from ngramkit.counting.pieces import Piece
from ngramkit.counting.rounds import of_tables
from ngramkit.engines import engine_for, memory_for
from ngramkit.errors import NgramkitError
from ngramkit.exchange.arpa import is_arpa, read_arpa
from ngramkit.exchange.count_files import TABLE_FORMATS, counted_rows
from ngramkit.locales.settings import Settings, settings_of
from ngramkit.reading.content import Content, opened
from ngramkit.reading.files import find_files
from ngramkit.reading.formats import FORMATS
from ngramkit.reading.options import Reading
from ngramkit.reading.recognizing import UNREADABLE, kind_by_signature
from ngramkit.reading.splits import Split
from ngramkit.storage.draft import drafting
from ngramkit.storage.manifest import MAX_ORDER, Manifest
from ngramkit.storage.places import Location, Place, places
from ngramkit.tokens.definition import END, START
from ngramkit.tokens.tokenizers import Tokenizer, tokenizer_named

# Web 1T and Google Books keep indexes and totals beside their tables.
NOT_TABLES = re.compile(r"\dgm\.idx|total|.*totalcounts.*")


def import_counts(
    inputs: Location | Iterable[Location],
    output: Location,
    *,
    format: str | None = None,
    tokens: str | None = None,
    language: str | None = None,
    master: str | None = None,
    memory: int | str | None = None,
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> Manifest:
    """Make a model of count tables, word lists or one ARPA file, and return its manifest."""
    if format not in (None, *TABLE_FORMATS):
        raise NgramkitError(f"--format {format}: choose one of {', '.join(TABLE_FORMATS)}, or leave it out")
    sources, reading = places(inputs), Reading(encoding, format, memory=memory_for(master, memory))
    tokenizer = tokenizer_named(tokens)
    settings = settings_of(language).for_tokenizer(tokenizer)
    with engine_for(master) as engine:
        files = _tables(find_files(sources, reading), sources, reading.skipped)
        with drafting(Place.parse(output), [*sources, *(file.place for file in files)], overwrite) as draft:
            manifest = _as_arpa(files[0], reading, draft.folder, tokens) if len(files) == 1 else None
            if manifest is None:
                job = Job(
                    draft.folder,
                    (1,) * MAX_ORDER,
                    reading.memory,
                    language=settings,
                    tokenizer=tokenizer,
                    from_tables=True,
                )
                job, report = engine.run(job, of_tables(files, partial(_read_tables, reading.afresh(), job)))
                if not report.top_order:
                    raise NgramkitError(f"{sources[0]}: no words found; give a table of words and counts")
                manifest = report.manifest(job)
            manifest.language = settings.for_tokenizer(manifest.tokenizing)
            manifest.skipped |= +reading.skipped
            draft.publish(manifest)
    return manifest


def _as_arpa(file: Split, reading: Reading, folder: Place, tokens: str | None) -> Manifest | None:
    with opened(file, reading) as content:
        return read_arpa(content, folder, tokens) if not reading.format and is_arpa(content) else None


def _read_tables(reading: Reading, job: Job, splits: Iterable[Split], report: Report) -> Iterator[Piece]:
    for split in splits:
        with opened(split, reading) as content:
            _check_is_table(content)
            for keys, numbers in counted_rows(content):
                if job.language.changes_tokens:
                    keys, numbers = _in_own_tokens(keys, numbers, job.language)
                yield from _pieces(keys, numbers, job.tokenizer, report.skipped)


def _in_own_tokens(keys: pa.Array, numbers: Array, settings: Settings) -> tuple[pa.Array, Array]:
    """The rows that counting would give. One with an elision becomes each n-gram that ends within its last word."""
    grams, rows = [], []
    for row, key in enumerate(keys.fill_null("").to_pylist()):
        parted = [settings.with_elisions_apart(word, " ").split() for word in settings.with_own_letters(key).split()]
        words, order = [word for pieces in parted for word in pieces], len(parted)
        for later in range(len(parted[-1]) if parted else 1):
            grams.append(" ".join(words[len(words) - later - order : len(words) - later]))
            rows.append(row)
    return pa.array(grams, keys.type), numbers[rows]


def _pieces(keys: pa.Array, numbers: Array, tokenizer: Tokenizer, skipped: Counter[str]) -> Iterator[Piece]:
    """N-grams written with spaces, by order. One that holds a non-word, such as "," or run_VERB, can match no text."""
    at_spaces = pc.ascii_split_whitespace if tokenizer.as_given else pc.utf8_split_whitespace
    split = at_spaces(pc.utf8_trim_whitespace(keys))
    encoded = pc.dictionary_encode(split.flatten().cast(pa.large_string()))
    (words, is_word), indices = tokenizer.of_table(encoded.dictionary), np.asarray(encoded.indices)
    opens, closes = (np.asarray(pc.is_in(words, pa.array(names))) for names in ([START, "_start_"], [END, "_end_"]))
    is_word &= ~(opens | closes)
    words = pc.if_else(is_word, words, "")  # A sentence's start and end are the empty word.
    starts, lengths = np.asarray(split.offsets)[:-1], np.asarray(split.value_lengths())
    used = 0
    for order in range(1, min(lengths.max(initial=0), MAX_ORDER) + 1):
        rows = np.flatnonzero((lengths == order) & (numbers > 0))
        columns = [indices[starts[rows] + k] for k in range(order)]
        fits = [is_word[column] for column in columns]
        has_word = reduce(np.logical_or, fits) | (order == 1)
        fits[0] |= opens[columns[0]] & (order > 1)
        fits[-1] |= closes[columns[-1]]
        kept = reduce(np.logical_and, fits) & has_word
        if kept.any():
            yield Piece(words, np.stack([column[kept] for column in columns], axis=1), numbers[rows[kept], None])
        used += int(kept.sum())
        if order == 1:
            used += int(opens[columns[0]].sum())  # <s> alone only repeats </s>.
    skipped["rows that are not words"] += len(keys) - used


def _check_is_table(content: Content) -> None:
    if (kind := kind_by_signature(content)) in UNREADABLE:
        raise NgramkitError(f"{content.place}: it is {UNREADABLE[kind]}")
    if kind in FORMATS:
        raise NgramkitError(f"{content.place}: it is {kind}, not a text table; count it, or save its counts as CSV")
    if not content.reading.format and is_arpa(content):
        raise NgramkitError(f"{content.place}: ARPA holds probabilities, which do not add up; import it alone")


def _tables(files: list[Split], named: list[Place], skipped: Counter[str]) -> list[Split]:
    """The files without those that hold no table, or Web 1T's second copy of its unigrams."""
    paths = {file.place.path for file in files}

    def is_table(place: Place) -> bool:
        is_copy = place.name.startswith("vocab_cs") and "vocab".join(place.path.rsplit("vocab_cs", 1)) in paths
        return not is_copy and (place in named or not NOT_TABLES.fullmatch(place.name))

    tables = [file for file in files if is_table(file.place)]
    skipped["index files and copies"] += len(files) - len(tables)
    return tables
