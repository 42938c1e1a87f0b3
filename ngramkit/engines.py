"""`ngramkit.count`: check the request, run an engine, publish the model."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from ngramkit.counting.job import DEFAULT_MEMORY, TASK_MEMORY, Job, min_counts_for, publish_counts
from ngramkit.counting.local import LocalEngine
from ngramkit.counting.rounds import Engine, of_text, of_weighted
from ngramkit.errors import NgramkitError
from ngramkit.locales.settings import settings_of
from ngramkit.memory import parse_size
from ngramkit.reading.content import opened
from ngramkit.reading.files import distinct, find_files
from ngramkit.reading.formats import DIVISIBLE
from ngramkit.reading.options import Reading
from ngramkit.reading.path_lists import listed_files
from ngramkit.reading.pipes import as_file, is_pipe
from ngramkit.reading.splits import Split, named_format
from ngramkit.reading.wet import OTHER_LANGUAGES, language_names, language_tags, languages_in
from ngramkit.storage.draft import drafting
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Location, Place, places
from ngramkit.tokens.tokenizers import tokenizer_named

if TYPE_CHECKING:
    from ngramkit.language.model import Model


def count(
    inputs: Location | Iterable[Location] | None = None,
    output: Location | None = None,
    *,
    paths: Location | None = None,
    base: Location | None = None,
    order: int = 2,
    min_count: int | Sequence[int] = 1,
    dedupe: bool = False,
    min_words: int = 0,
    master: str | None = None,
    memory: int | str | None = None,
    overwrite: bool = False,
    format: str | None = None,
    text_field: str = "text",
    weight_field: str | None = None,
    tokens: str | None = None,
    language: str | None = None,
    segment_with: "Model | Location | None" = None,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    progress: bool = False,
) -> Manifest:
    """Count the n-grams of files, folders, globs or URLs into the model `output`, and return its manifest.

    `paths` is a file that lists more inputs, relative to `base`. `master` runs the job on Spark: a master's URL,
    `sc://...` for Spark Connect, or "submit" for the session that spark-submit or the program has set up. The other
    options are those of `ngramkit count`.
    """
    if output is None:
        raise TypeError("count() needs an output")
    if base is not None and paths is None:
        raise NgramkitError("--base: it is where a list's paths begin; give the list with --paths, or drop it")
    min_counts, limit = min_counts_for(order, min_count), memory_for(master, memory)
    languages = language_tags(language) if language else frozenset()
    names = language_names(language or "")
    tokenizer, cut_runs = tokenizer_named(tokens), None
    settings = settings_of(names[0] if len(names) == 1 else None).for_tokenizer(tokenizer)
    if segment_with is not None:
        from ngramkit.segmenter import run_cutter

        cut_runs = run_cutter(segment_with)
    reading = Reading(encoding, format, text_field, languages, skip_bad, limit, whole_lines=dedupe or min_words > 0)
    reading.needs_wet = len(names) > 1
    with ExitStack() as stack:
        engine = stack.enter_context(engine_for(master, progress))
        sources, lists = places(inputs), places(paths)
        if master and (pipes := [source for source in sources if is_pipe(source)]):
            raise NgramkitError(f"{pipes[0]}: Spark cannot read a pipe; name files, or drop --master")
        sources, lists = ([stack.enter_context(as_file(place)) for place in given] for given in (sources, lists))
        files = _input_files(sources, lists, None if base is None else Place.parse(base), reading)
        read = [*sources, *lists, *(file.place for file in files)]
        draft = stack.enter_context(drafting(Place.parse(output), read, overwrite))
        job = Job(draft.folder, min_counts, limit, dedupe, min_words, settings, cut_runs, tokenizer, bool(weight_field))
        first = of_weighted(files, reading, weight_field) if weight_field else of_text(files, reading)
        job, report = engine.run(job, first)
        report.skipped.update(reading.skipped)
        if report.skipped[OTHER_LANGUAGES] and not report.tokens and not job.cleans:
            with opened(files[0], reading) as content:
                tags = ", ".join(languages_in(content)) or "none"
            raise NgramkitError(f"{files[0].place}: no record is in --language {language}; its tags are {tags}")
        return publish_counts(draft, report.manifest(job), str(read[0]))


def memory_for(master: str | None, memory: int | str | None) -> int:
    return (TASK_MEMORY if master else DEFAULT_MEMORY) if memory is None else parse_size(memory)


@contextmanager
def engine_for(master: str | None, progress: bool = False) -> Iterator[Engine]:
    """Enter it before listing any files. Spark starts only once it is needed, unless the job was submitted."""
    if not master:
        yield LocalEngine(progress)
        return
    from ngramkit.spark.engine import SparkEngine
    from ngramkit.spark.session import is_submitted, session

    with ExitStack() as stack:
        spark = cache(lambda: stack.enter_context(session(master, progress)))
        if is_submitted(master):
            spark()  # YARN gives up on a driver that has no context within 100 seconds.
        yield SparkEngine(spark)


def _input_files(sources: list[Place], lists: list[Place], base: Place | None, reading: Reading) -> list[Split]:
    files = find_files(sources, reading) if sources or not lists else []
    if lists:
        files = distinct([*files, *listed_files(lists[0], base, reading)], reading)
    return [file._replace(is_divisible=_is_divisible(file, reading)) for file in files]


def _is_divisible(file: Split, reading: Reading) -> bool:
    may_be_left_out = file.is_fetched and reading.skip_bad  # A download that fails at any byte is left out whole.
    return (reading.format or named_format(file.place)) in DIVISIBLE and not may_be_left_out
