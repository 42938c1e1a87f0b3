"""Inputs from a list of paths, such as Common Crawl's `wet.paths.gz`."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median_high

from ngramkit.errors import AccessError, NgramkitError, reporting
from ngramkit.reading.files import distinct, find_files
from ngramkit.reading.listing import listed
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split
from ngramkit.reading.text import read_lines
from ngramkit.storage.places import SCHEME, Place
from ngramkit.threads import in_threads

ASKED = 24  # A crawl lists 100,000 files of about one size, and its server throttles. So few are asked for their size.
AT_ONCE = 8


def listed_files(paths: Place, base: Place | None, reading: Reading) -> list[Split]:
    """The files that the list names, one a line. A remote one that is missing may be found out only as it is read."""
    places = list(dict.fromkeys(_places(paths, base, reading)))
    remote = [place for _, place in places if place.remote]
    asked = remote[:: len(remote) // ASKED + 1]
    sizes = dict(zip(map(id, asked), in_threads(_size, asked, AT_ONCE), strict=True))
    usual = median_high([size for size in sizes.values() if isinstance(size, int)] or [1])
    files, faults = [], []
    for _, place in places:
        size = sizes.get(id(place), usual) if place.remote else _size(place)
        if isinstance(size, str) and not place.remote and any(listed(place).values()):  # A folder or a glob.
            files += find_files([place], reading)
        elif isinstance(size, str):
            faults.append(f"{place}: {size}")
            reading.bad(place.__str__, size, "files")
        elif size:
            files.append(Split(place, size, is_fetched=True))
    if not files:
        if_empty = f"{paths}: it lists no file that holds text; list one on each line"
        raise NgramkitError(faults[0] if faults else if_empty)
    return distinct(files, reading)


def _places(paths: Place, base: Place | None, reading: Reading) -> Iterator[tuple[str, Place]]:
    """Each path's place, with its line, since URLs that differ only in their queries have equal places."""
    for lines in read_lines([paths], replace(reading.afresh(), format="text", skip_bad=None, languages=frozenset())):
        for line in filter(None, map(str.strip, lines.to_list())):
            if base and not SCHEME.match(line):
                yield line, base / line.removeprefix("./").lstrip("/")
            else:
                yield line, Place.parse(line)


def _size(place: Place) -> int | str:
    """The file's size, or else what is wrong."""
    try:
        with reporting(place, "read it", "check the server and your access"):
            size = place.store.size(place.path)
    except AccessError as error:
        return str(error).removeprefix(f"{place}: ")
    return "listed, but no such file is there; check the list and --base" if size is None else size
