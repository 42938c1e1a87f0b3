"""`ngramkit.count`: check the request, run an engine, publish the model."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from ngramkit.counting.job import DEFAULT_MEMORY, TASK_MEMORY, min_counts_for, publish_counts
from ngramkit.counting.local import Engine
from ngramkit.errors import NgramkitError, reporting
from ngramkit.native.scratch import parse_size
from ngramkit.reading.content import opened
from ngramkit.reading.files import find_files
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import named_format
from ngramkit.reading.wet import OTHER_LANGUAGES, language_tags, languages_in
from ngramkit.storage.draft import drafting
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import STANDARD_INPUT, Location, Place, places


def count(
    inputs: Location | Iterable[Location],
    output: Location,
    *,
    order: int = 2,
    min_count: int | Sequence[int] = 1,
    master: str | None = None,
    memory: int | str | None = None,
    overwrite: bool = False,
    format: str | None = None,
    text_field: str = "text",
    language: str | None = None,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    progress: bool = False,
) -> Manifest:
    """Count the n-grams of files, folders, globs or URLs into the model `output`, and return its manifest.

    `master` runs the job on Spark: a master's URL, `sc://...` for Spark Connect, or "submit" for the
    session that spark-submit or the program has set up. The other options are those of `ngramkit count`.
    """
    min_counts = min_counts_for(order, min_count)
    limit = (TASK_MEMORY if master else DEFAULT_MEMORY) if memory is None else parse_size(memory)
    reading = Reading(
        encoding, format, text_field, language_tags(language) if language else frozenset(), skip_bad, limit
    )
    with ExitStack() as stack:
        sources = places(inputs)
        pipes = [s for s in sources if s == STANDARD_INPUT or (not s.remote and Path(s.path).is_fifo())]
        if pipes and master:
            raise NgramkitError(f"{pipes[0]}: Spark cannot read a pipe; name files, or drop --master")
        sources = [stack.enter_context(_spooled(source)) if source in pipes else source for source in sources]
        files = find_files(sources, reading)
        draft = stack.enter_context(drafting(Place.parse(output), [*sources, *(f.place for f in files)], overwrite))
        text_bytes = sum(file.text_bytes for file in files)
        if master:
            from ngramkit.spark.engine import count_files

            job, report = count_files(master, files, reading, draft.folder, min_counts, limit, progress)
        else:
            engine = Engine(draft.folder, min_counts, limit, text_bytes)
            exact = all(named_format(file.place) == "text" and file.text_bytes == file.size for file in files)
            with _progress_bar(text_bytes if exact else None, progress) as advance:
                job, report = engine.job, engine.count(files, reading, advance)
        report.skipped.update(reading.skipped)
        manifest = report.manifest(job)
        if report.skipped[OTHER_LANGUAGES] and not manifest.orders[0].total:
            with opened(files[0], reading) as content:
                tags = ", ".join(languages_in(content)) or "none"
            raise NgramkitError(f"{files[0].place}: no record is in --language {language}; its tags are {tags}")
        return publish_counts(draft, manifest, str(sources[0]))


@contextmanager
def _spooled(pipe: Place) -> Iterator[Place]:
    """Standard input or a named pipe as a file, whose size then sets the number of buckets."""
    name = "standard input" if pipe == STANDARD_INPUT else str(pipe)
    with tempfile.TemporaryDirectory(prefix="ngramkit-") as folder:
        path = Path(folder, "piped")
        with (
            reporting(folder, f"hold {name}", "free some space or set TMPDIR"),
            nullcontext(sys.stdin.buffer) if pipe == STANDARD_INPUT else pipe.open() as stream,
            path.open("wb") as file,
        ):
            shutil.copyfileobj(stream, file)
        try:
            yield Place.parse(path)
        except NgramkitError as error:
            raise NgramkitError(str(error).replace(path.as_posix(), name)) from error


@contextmanager
def _progress_bar(total: int | None, shown: bool) -> Iterator[Callable[[int], object]]:
    if not shown:
        yield int
        return
    from tqdm import tqdm

    with tqdm(desc="Counting", total=total, unit="B", unit_scale=True, leave=False) as bar:
        yield bar.update
