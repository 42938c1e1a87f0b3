"""`ngramkit.merge`: the sum of models, or a blend of them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.counting.job import Job, Report
from ngramkit.counting.pieces import Piece
from ngramkit.counting.rounds import Engine, of_tables
from ngramkit.counting.sums import rows_that_fit
from ngramkit.engines import engine_for, memory_for
from ngramkit.errors import NgramkitError
from ngramkit.exchange.blending import blend
from ngramkit.exchange.counts import tables_of, write_tables
from ngramkit.exchange.interpolating import interpolate
from ngramkit.language.model import default_model
from ngramkit.locales.settings import settings_of
from ngramkit.reading.splits import Split
from ngramkit.spelling.entries import rules_of
from ngramkit.spelling.lexicon import clean_words
from ngramkit.spelling.training import write_spelling
from ngramkit.storage.draft import drafting, is_draft_of
from ngramkit.storage.extras import STEMS, has_extra, read_extra, write_extra
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Location, Place
from ngramkit.storage.stored import Stored
from ngramkit.storage.tables import read_rows
from ngramkit.tokens.vocabulary import Vocabulary

BATCHES_IN_MEMORY = 16


def merge(
    models: Iterable[Location | None],
    output: Location,
    *,
    weights: Sequence[float] | None = None,
    language: str | None = None,
    master: str | None = None,
    memory: int | str | None = None,
    overwrite: bool = False,
) -> Manifest:
    """Add models' counts together; or with `weights`, blend them in those shares whatever their sizes.

    If any came from ARPA, they are interpolated, and the result is like one that did.
    None or "english" is the built-in model. The result has the settings of `language`, or else of the first model.
    """
    parts = [Stored.open(model) for model in models]
    if not parts:
        raise NgramkitError("no model was given; name at least one")
    arpa = [part for part in parts if part.manifest.backoff and not is_draft_of(Place.parse(output), part.folder)]
    if arpa and weights is None:
        raise NgramkitError(f"{arpa[0].folder}: it came from ARPA and has no counts to add; give --weights")
    _check_parts(parts, weights)
    tokenizer = parts[0].manifest.tokenizing
    if weights is not None and master:
        raise NgramkitError("--weights: a blend is made in memory, on one machine; drop --master")
    settings = settings_of(language).for_tokenizer(tokenizer) if language else parts[0].manifest.language
    target, limit = Place.parse(output), memory_for(master, memory)
    if len(parts) == 1 and is_draft_of(target, parts[0].folder):
        with drafting(target, [], overwrite, finished=parts[0].folder) as draft:
            draft.publish(parts[0].manifest)
        return parts[0].manifest
    with engine_for(master) as engine, drafting(target, [part.folder for part in parts], overwrite) as draft:
        if weights is not None and arpa:
            manifest = interpolate([default_model(part) for part in parts], weights, draft.folder)
        elif weights is not None:
            vocabulary = Vocabulary()
            tables = blend([tables_of(part, vocabulary) for part in parts], weights)
            manifest = write_tables(draft.folder, vocabulary, tables)
        else:
            manifest = _sum(parts, engine, draft.folder, limit)
        manifest.blended = weights is not None or parts[0].manifest.blended
        manifest.weighted = all(part.manifest.weighted for part in parts)
        manifest.input_bytes = sum(part.manifest.input_bytes for part in parts)
        manifest.language, manifest.tokenizer = settings, tokenizer.stored
        _keep_learned(parts, draft.folder, manifest)
        draft.publish(manifest)
    return manifest


def _check_parts(parts: list[Stored], weights: Sequence[float] | None) -> None:
    tokenizer = parts[0].manifest.tokenizing
    if others := [part for part in parts if part.manifest.tokenizing is not tokenizer]:
        raise NgramkitError(
            f"{others[0].folder}: its tokens are not those of {parts[0].folder}; "
            f"count or import it again with --tokens {tokenizer.name}"
        )
    if weights is not None and (len(weights) != len(parts) or not all(0 < w < math.inf for w in weights)):
        raise NgramkitError(f"--weights: give {len(parts)} positive numbers, one for each model")
    if weights is None and len(parts) > 1 and (blends := [part for part in parts if part.manifest.blended]):
        raise NgramkitError(f"{blends[0].folder}: it is a blend, whose counts would drown the rest; give --weights")


def _keep_learned(parts: list[Stored], folder: Place, manifest: Manifest) -> None:
    """What was learned for one language does not suit another."""
    code = manifest.language.code
    teachers = [part for part in parts if not code or part.manifest.language.code in ("", code)]
    if any(has_extra(part, "edits") or has_extra(part, "lexicon") for part in parts):
        _merge_spelling(parts, teachers, folder, manifest)
    for kind in sorted(STEMS.keys() - {"edits", "lexicon"}):
        if owners := [part for part in teachers if has_extra(part, kind)]:
            write_extra(folder, manifest, kind, read_extra(owners[0], kind))


def _merge_spelling(parts: list[Stored], teachers: list[Stored], folder: Place, manifest: Manifest) -> None:
    """Keep each learned edit at its likeliest, and every word that any part takes to be rightly spelled."""
    rules = dict(sorted((rule for part in teachers for rule in rules_of(part).items()), key=lambda rule: rule[1]))
    clean, regional = zip(*(clean_words(default_model(part)) for part in parts), strict=True)
    write_spelling(folder, manifest, rules, set().union(*clean), set().union(*regional))


def _are_whole(parts: list[Stored]) -> bool:
    """Whether the sum can have every statistic that counting the corpora together would give."""
    unpruned = all(p.manifest.complete and p.manifest.orders[-1].min_count == 1 for p in parts)
    return unpruned and len({len(part.manifest.orders) for part in parts}) == 1


def _sum(parts: list[Stored], engine: Engine, folder: Place, memory: int) -> Manifest:
    """Feed the models' rows to the counting engine's rounds, as if its first stage had made them."""
    top = max(len(part.manifest.orders) for part in parts)
    job = Job(folder, (1,) * top, memory, from_tables=not _are_whole(parts))
    # The rest of a whole model follows from its top order, and from the n-grams that open a sentence.
    lowest = 1 if job.from_tables or top == 1 else 2
    tables = [(part, table) for part in parts for table in part.manifest.orders[lowest - 1 :]]
    files = [
        Split(part.folder / name, size, is_divisible=False)
        for part, table in tables
        for name, size in table.files.items()
    ]
    most = rows_that_fit(memory // BATCHES_IN_MEMORY, top)
    padded = None if job.from_tables else top
    job, report = engine.run(job, of_tables(files, partial(_read_models, padded, most)))
    if report.rows != sum(table.rows for _, table in tables):
        raise NgramkitError(f"{parts[0].folder} or another model: its rows are not those listed; restore it")
    return report.manifest(job)


def _read_models(padded: int | None, most: int, files: Iterable[Split], report: Report) -> Iterator[Piece]:
    """The files' rows. With `padded`, shorter ones are kept only if they open a sentence, and get that length."""
    for file in files:
        order = int(file.place.path.rpartition("grams/")[0][-1])
        for words, grams, columns in read_rows(file.place, file.size, order, most):
            report.rows += len(grams)
            counts = columns["count"]
            if padded and order < padded:
                opens = np.asarray(pc.equal(words, pa.scalar("", words.type)))[grams[:, 0]]
                grams, counts = np.pad(grams[opens], ((0, 0), (padded - order, 0)), "edge"), counts[opens]
            if len(grams):
                yield Piece(words, grams, counts[:, None].copy())
