"""Choose the input files: each once, without what tools leave beside the data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase

from ngramkit.errors import NgramkitError, reporting
from ngramkit.reading.listing import Listing, fixed_part, is_hidden, listed
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split, is_named_compressed, named_format, suffix_of
from ngramkit.storage.places import Place, resolved

LEFT_BY_TOOLS = re.compile(r"Thumbs\.db|desktop\.ini|.*\._COPYING_")
SPARK_MARKERS = re.compile(r"_SUCCESS|_temporary|_(committed|started)_\w+")
DOCUMENT = re.compile(r"(?i)(readme|licen[cs]e|copying|notice)([-_.][\w-]+)*")
PROSE_SUFFIXES = ("", "txt", "text", "md", "markdown", "rst")
# The folders of these tables keep the files of deleted and rewritten rows.
TABLE_LOG = re.compile(r"/(?:(?P<Delta>_delta_log/)|(?P<Hudi>\.hoodie/)|(?P<Iceberg>metadata/[^/]*\.metadata\.json))")
NAMES_SHOWN = 4


def find_files(inputs: Sequence[Place], reading: Reading) -> list[Split]:
    """Each file that the files, folders and globs name, once and whole."""
    if not inputs:
        raise NgramkitError("no input was given; name at least one file")
    found: list[Split] = []
    hidden: set[str] = set()
    documents: set[str] = set()
    for source in inputs:
        if len(inputs) > 1 and SPARK_MARKERS.fullmatch(source.name):  # A shell has expanded `folder/*`.
            hidden.add(source.path)
            continue
        with reporting(source, "list it", "check the path and your access to it"):
            files = listed(source)
        if source.path not in files:
            _refuse_tables(source, files)
            files = _without_documents(_visible(source, files, hidden), hidden, documents)
        if not files:
            raise NgramkitError(f"{source}: no file is there, or only hidden ones; check the path")
        if set(files.values()) == {0}:
            raise NgramkitError(f"{source}: it is empty; give a file that holds text")
        for path, size in files.items():
            place = Place(path, source.prefix, source.store)
            if size is None:
                reading.bad(place.__str__, "a link to nothing; restore its target or delete it", "files")
            elif size:
                found.append(Split(place, size, is_fetched=place.remote))
    _refuse_parts_of_tables([file.place for file in found])
    _tally(reading.skipped, "hidden files and folders", hidden)
    _tally(reading.skipped, "notes beside the data", documents)
    return distinct(found, reading)


def distinct(files: list[Split], reading: Reading) -> list[Split]:
    """The files, each once however it was named. The largest is noted."""
    found: dict[str, Split] = {}
    for name, file in zip(resolved(file.place for file in files), files, strict=True):
        found.setdefault(name, file)
    reading.largest_file = max(files, key=lambda file: file.size).place if files else None
    return list(found.values())


def _visible(source: Place, files: Listing, hidden: set[str]) -> Listing:
    """The files with no hidden name below the source, unless a glob such as `_*.txt` asks for it."""
    is_folder = all(path.startswith(f"{source.path}/") for path in files)
    root = source.path if is_folder else fixed_part(source.path)
    asked = [part for part in source.path[len(root) :].split("/") if is_hidden(part)]
    visible = {}
    for path, size in files.items():
        names = path[len(root) :].split("/")
        for depth, name in enumerate(names, 1):
            if _is_passed_over(name, asked):
                slash = "/" if depth < len(names) else ""
                hidden.add(root + "/".join(names[:depth]) + slash)
                break
        else:
            if not path.endswith("/"):
                visible[path] = size
    return visible


def _is_passed_over(name: str, asked: list[str]) -> bool:
    if LEFT_BY_TOOLS.fullmatch(name):
        return True
    return is_hidden(name) and not any(fnmatchcase(name, part) for part in asked)


def _without_documents(files: Listing, hidden: set[str], documents: set[str]) -> Listing:
    """The files, less any README or licence that describes data of another format."""
    notes = [Place(path) for path in files if DOCUMENT.fullmatch(path.rpartition("/")[2])]
    notes = [note for note in notes if _is_prose(note)]
    if not notes:
        return files
    data = [Place(path) for path in files.keys() - {note.path for note in notes}]
    if all(map(_is_prose, data)):  # Then a README is as likely one more text, unless it is a data set's card.
        suffixes = set(map(suffix_of, data))
        cards = [note for note in notes if f"{note.path.rpartition('/')[0]}/.gitattributes" in hidden]
        notes = [card for card in cards if data and suffix_of(card) not in suffixes]
    documents.update(note.path for note in notes)
    return {path: size for path, size in files.items() if path not in documents}


def _is_prose(place: Place) -> bool:
    return suffix_of(place) in PROSE_SUFFIXES and not is_named_compressed(place)


def _refuse_tables(source: Place, paths: Iterable[str]) -> None:
    for path in paths:
        if log := TABLE_LOG.search(path):
            raise NgramkitError(
                f"{replace(source, path=path[: log.start()])}: this {log.lastgroup} table keeps its dead rows too; "
                "read the table in Spark, and count it with ngramkit.spark.count"
            )


def _refuse_parts_of_tables(files: list[Place]) -> None:
    """A glob, or a partition's folder, may have reached a table's Parquet and not its log."""
    parts = [file for file in files if named_format(file) == "parquet"]
    if len(parts) < 2:
        return
    roots = {re.sub(r"(/data)?(/[^/]*=[^/]*)*/[^/]*$", "", part.path): part for part in parts}
    for root, part in roots.items():
        for name in "_delta_log", ".hoodie", "metadata":
            with suppress(OSError):  # Keys may be good for the data alone.
                _refuse_tables(part, part.store.without_retries().files_under(f"{root}/{name}"))


def _tally(skipped: Counter[str], what: str, paths: set[str]) -> None:
    """Note how many were passed over, and name a few: folders first, and checksums last."""
    names = {re.sub(r"(?s).*/(?=.)", "", path) for path in paths}
    shown = sorted(names, key=lambda name: (not name.endswith("/"), name.endswith(".crc"), name))
    if shown:
        more = ", ..." if len(shown) > NAMES_SHOWN else ""
        skipped[f"{what} ({', '.join(shown[:NAMES_SHOWN])}{more})"] += len(paths)
