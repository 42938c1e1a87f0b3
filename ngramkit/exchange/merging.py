"""`ngramkit.merge`: the sum of models, or a blend of them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.counting.job import Job, Parcel, Report
from ngramkit.counting.local import Engine
from ngramkit.counting.pieces import Piece
from ngramkit.errors import NgramkitError
from ngramkit.exchange.blending import blend
from ngramkit.exchange.counts import Counts, write_tables
from ngramkit.language.model import load
from ngramkit.native.scratch import parse_size
from ngramkit.spelling.index import clean_words, rules_of
from ngramkit.spelling.training import write_spelling
from ngramkit.storage.draft import drafting
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Location, Place
from ngramkit.storage.stored import Stored
from ngramkit.tokens.vocabulary import Vocabulary

BYTES_PER_ROW = 18  # Of text, to size the job as if it were counting.


def merge(
    models: Iterable[Location | None],
    output: Location,
    *,
    weights: Sequence[float] | None = None,
    memory: int | str | None = None,
    overwrite: bool = False,
) -> Manifest:
    """Add models' counts together; or with `weights`, blend them in those shares whatever their sizes.

    None or "english" is the built-in model.
    """
    parts = [Stored.open(model) for model in models]
    if not parts:
        raise NgramkitError("no model was given; name at least one")
    if weights is not None and (len(weights) != len(parts) or not all(0 < w < math.inf for w in weights)):
        raise NgramkitError(f"--weights: give {len(parts)} positive numbers, one for each model")
    if weights is None and len(parts) > 1 and (blends := [part for part in parts if part.manifest.blended]):
        raise NgramkitError(f"{blends[0].folder}: it is a blend, whose counts would drown the rest; give --weights")
    with drafting(Place.parse(output), [part.folder for part in parts], overwrite) as draft:
        if weights is not None:
            vocabulary = Vocabulary()
            tables = blend([Counts(vocabulary).add_model(part).tables() for part in parts], weights)
            manifest = write_tables(draft.folder, vocabulary, tables)
            manifest.blended = True
        elif _are_whole(parts):
            manifest = _recount(parts, draft.folder, None if memory is None else parse_size(memory))
        else:
            counts = Counts()
            for part in parts:
                counts.add_model(part)
            manifest = write_tables(draft.folder, counts.vocabulary, counts.tables())
        manifest.input_bytes = sum(part.manifest.input_bytes for part in parts)
        if any(part.manifest.extras for part in parts):
            _merge_spelling(parts, draft.folder, manifest)
        draft.publish(manifest)
    return manifest


def _merge_spelling(parts: list[Stored], folder: Place, manifest: Manifest) -> None:
    """Keep each learned edit at its likeliest, and every word that any part takes to be rightly spelled."""
    rules = dict(sorted((rule for part in parts for rule in rules_of(part).items()), key=lambda rule: rule[1]))
    clean, regional = zip(*(clean_words(load(part.folder)) for part in parts), strict=True)
    write_spelling(folder, manifest, rules, set().union(*clean), set().union(*regional))


def _are_whole(parts: list[Stored]) -> bool:
    """Whether the sum can have every statistic that counting the corpora together would give."""
    unpruned = all(p.manifest.complete and p.manifest.orders[-1].min_count == 1 for p in parts)
    return unpruned and len({len(part.manifest.orders) for part in parts}) == 1


def _recount(parts: list[Stored], folder: Place, memory: int | None) -> Manifest:
    """Feed the models to the second half of the counting engine, as if they were its first half's output."""
    rows = sum(part.manifest.orders[-1].rows for part in parts)
    engine = Engine(folder, (1,) * len(parts[0].manifest.orders), memory, rows * BYTES_PER_ROW)
    return engine.run([partial(_parcels, part, engine.job) for part in parts]).manifest(engine.job)


def _parcels(part: Stored, job: Job, _: Report) -> Iterator[Parcel]:
    """The top order, with the shorter n-grams that open a sentence padded to its length."""
    top = len(part.manifest.orders)
    for order in range(min(2, top), top + 1):
        for words, grams, columns in part.rows(order):
            counts = columns["count"]
            if order < top:
                opens = np.asarray(pc.equal(words, pa.scalar("", words.type)))[grams[:, 0]]
                grams, counts = np.pad(grams[opens], ((0, 0), (top - order, 0)), "edge"), counts[opens]
            yield from job.send(Piece(words, grams, counts[:, None].copy()))
