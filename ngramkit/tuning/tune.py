"""`ngramkit.tune`."""

import random
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ngramkit.batches import word_tuple
from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model, load
from ngramkit.locales.settings import settings_of
from ngramkit.reading.options import Reading
from ngramkit.reading.pairs import read_pairs
from ngramkit.reading.text import read_lines
from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import copy_files, write_extra
from ngramkit.storage.places import Location, Place, places
from ngramkit.tokens.definition import pattern
from ngramkit.tokens.vocabulary import UNKNOWN
from ngramkit.tuning.material import MOST_BYTES, sampled, surveyed
from ngramkit.tuning.tasks import Material, Measure, Rows, Tuner

FEWEST_WORDS = 20_000
LEAST_KNOWN, COMMON_WORDS = 0.5, 50_000  # Of the text's words. A model's rarer ones are in many languages.
TASKS = "segment", "respace", "correct"
MOST_ROWS = 0.9


def tune(
    texts: Location | Iterable[Location],
    output: Location,
    *,
    model: Location | None = None,
    pairs: Location | Iterable[Location] = (),
    only: str | Iterable[str] = (),
    language: str | None = None,
    format: str | None = None,
    text_field: str = "text",
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> list[Measure]:
    """Copy `model` to `output`, with weights learned from clean text and from any files of `pairs`.

    Each of `texts` has an equal share. Weights that do no better on the held-out part are not kept. `only`
    names some of TASKS, and the rest stay as they are. With `language`, the copy has that language's settings.
    """
    loaded, sources, pair_files = load(model), places(texts), places(pairs)
    if language:
        manifest = replace(loaded.stored.manifest, language=settings_of(language))
        loaded = replace(loaded, stored=loaded.stored._replace(manifest=manifest), is_cached=False)
    if not sources:
        raise NgramkitError("no text was given; name at least one file")
    given = _pairs_by_task(pair_files, word_tuple(only) or TASKS, encoding)
    lines = _sample_of(sources, Reading(encoding, format, text_field))
    _check_text(loaded, lines, sources[0])
    with (
        drafting(Place.parse(output), [loaded.stored.folder, *sources, *pair_files], overwrite) as draft,
        tempfile.TemporaryDirectory(prefix="ngramkit-") as work,
    ):
        tuner = Tuner(loaded, lines, Path(work))
        for task, lists in given.items():
            getattr(tuner, task)(Material(lines, lists))
        manifest = copy_files(loaded.stored, draft.folder)
        for kind, table in tuner.tables.items():
            write_extra(draft.folder, manifest, kind, table)
        draft.publish(manifest)
    return tuner.measures


def _pairs_by_task(pair_files: list[Place], wanted: Sequence[str], encoding: str) -> dict[str, list[Rows]]:
    if unknown := [task for task in wanted if task not in TASKS]:
        raise NgramkitError(f"--only {unknown[0]}: choose from {', '.join(TASKS)}")
    given: dict[str, list[Rows]] = {task: [] for task in TASKS if task in wanted}
    for file in pair_files:
        rows = read_pairs(file, encoding)
        if (task := task_of(rows)) not in given:
            raise NgramkitError(f"{file}: its pairs are for `{task}`; add --only {task}, or leave the file out")
        given[task].append(rows)
    return given


def _sample_of(sources: list[Place], reading: Reading) -> list[str]:
    rng, lines = random.Random(0), []
    for source in sources:
        own = (line for batch in read_lines([source], reading) for line in batch.to_list())
        lines += sampled(own, MOST_BYTES // len(sources), rng)
    return lines


def task_of(rows: Rows) -> str:
    """What a list of pairs teaches, by how its two sides differ."""
    differing = [(row[0], row[1]) for row in rows if row[0] != row[1]]

    def most(holds: Callable[[str, str], bool]) -> bool:
        return sum(holds(*pair) for pair in differing) >= MOST_ROWS * len(differing)

    if not most(lambda typed, right: _letters(typed) == _letters(right)):
        return "correct"
    are_strings = most(lambda typed, right: " " not in typed and not pattern(r"[.,;:!?)]$|[.,;:] ").search(right))
    if differing and are_strings:
        return "segment"
    return "respace" if most(lambda typed, right: typed.replace(" ", "") == right.replace(" ", "")) else "correct"


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _check_text(model: Model, lines: Sequence[str], source: Place) -> None:
    size = sum(len(line.split()) for line in lines)
    words = [word for sentence in surveyed(model, lines) for word in sentence if not word[0].isdecimal()]
    ids = model.ids(words)
    known = float(((ids != UNKNOWN) & (ids < COMMON_WORDS)).mean()) if words else 0.0
    if size >= FEWEST_WORDS and known >= LEAST_KNOWN:
        return
    if words and known < LEAST_KNOWN:
        raise NgramkitError(
            f"{source}: only {known:.0%} of its words are common in the model, so it is in another script or language; "
            "give the model for that one with -m"
        )
    raise NgramkitError(
        f"{source}: {size:,} words in distinct lines are too few to learn from; give {FEWEST_WORDS:,} or more"
    )
