"""`ngramkit.prepare`: fill the cache ahead of time, so that no user's call waits for an index or a compiler.

Numba compiles a kernel for the types that it is given. So each feature is run once, on a few lines.
"""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from ngramkit.batches import word_tuple
from ngramkit.cache.folder import cache_folder, writable_folder
from ngramkit.engines import count
from ngramkit.errors import NgramkitError
from ngramkit.exchange.exporting import export
from ngramkit.exchange.importing import import_counts
from ngramkit.exchange.merging import merge
from ngramkit.exploration.associations import collocations
from ngramkit.exploration.predicting import next_words
from ngramkit.exploration.similarity import vectors
from ngramkit.language.model import Model, as_model, load
from ngramkit.native.jit import compiling_at_once
from ngramkit.segmenter import Segmenter
from ngramkit.spelling.speller import Speller
from ngramkit.storage.manifest import MAX_ORDER
from ngramkit.storage.places import Location
from ngramkit.strings import Strings

LINES = ["The cat sat on the mat, and the cat slept.", "Thecat sta onthe m at.", "Él xq- zé 12 ½"]


def prepare(
    model: Model | Location | None = None,
    *,
    words: Iterable[str] = (),
    forbid: Iterable[str] = (),
    queries_only: bool = False,
) -> Path:
    """Build every index of the model and compile every kernel, into the cache. Return the folder that holds them.

    `words` and `forbid` are those that a `Speller` will be given. `queries_only` leaves out the kernels that make
    and export models.
    """
    model, folder = as_model(model), cache_folder()
    if writable_folder() != folder:
        raise NgramkitError(f"{folder.parent}: cannot write to the cache; check your access, or set NGRAMKIT_CACHE")
    with compiling_at_once():
        _query(model, word_tuple(words), word_tuple(forbid))
        _explore(model)
        if not queries_only:
            with tempfile.TemporaryDirectory(prefix="ngramkit-") as work:
                _make_models(Path(work))
    return folder


def _query(model: Model, words: tuple[str, ...], forbid: tuple[str, ...]) -> None:
    segmenter, speller = Segmenter(model, words=words, forbid=forbid), Speller(model, words=words, forbid=forbid)
    for call in (
        segmenter.segment,
        segmenter.segmentations,
        segmenter.respace,
        segmenter.unwrap,
        speller.correct,
        model.score,
    ):
        for line in LINES:
            call(line)
    for batch_call in segmenter.segment_many, speller.suggest_many, model.score_many:
        batch_call(LINES)
    list(segmenter.segment_lines(Strings.of(LINES)))
    speller.suggest("cat")
    model.probability(LINES[0])


def _explore(model: Model) -> None:
    next_words(LINES[0], model)
    manifest = model.stored.manifest
    if model.order > 1 and manifest.orders[1].rows and not manifest.backoff:
        model.count("the cat")
        collocations(model=model)
        if find_spec("scipy"):
            vectors(model)


def _make_models(work: Path) -> None:
    """A table of sums is compiled for each order, and for each number of columns."""
    text, table, output = work / "text.csv", work / "counts.tsv", work / "model"
    text.write_text("text\n" + "".join(f'"{line}"\n' for line in LINES * 2), "utf-8")
    count(text, work / "pruned", order=MAX_ORDER, min_count=(1, 2), dedupe=True, min_words=1)
    merge([work / "pruned"], work / "sum")
    for order in range(1, MAX_ORDER + 1):
        count(text, output, order=order, overwrite=True)
        export(output, table, format="tsv", order=order, overwrite=True)
        import_counts(table, work / "imported", overwrite=True)
    for smoothing in "kneser-ney", "katz":  # Katz has one more column.
        smoothed = replace(load(output, smoothing=smoothing), is_cached=False)
        export(smoothed, work / "model.arpa", format="arpa", overwrite=True)
    import_counts(work / "model.arpa", work / "imported", overwrite=True)
