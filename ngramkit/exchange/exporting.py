"""`ngramkit.export`: a model as a file that KenLM, wordsegment or SymSpell loads."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError
from ngramkit.exchange.arpa_lines import arpa_lines
from ngramkit.language.model import Model, as_model
from ngramkit.smoothing.words import choose_words, chunks
from ngramkit.storage.files import replacing
from ngramkit.storage.places import Location, Place, resolved
from ngramkit.strings import Strings
from ngramkit.threads import in_threads
from ngramkit.tokens.definition import START
from ngramkit.tokens.vocabulary import BOUNDARY, FIRST_WORD

SEPARATOR_OF = {"tsv": "\t", "symspell": " "}
BLOCKS_AHEAD = 16  # Are made while one is written.
EXPORT_FORMATS = ("arpa", *SEPARATOR_OF)


def export(
    model: Model | Location | None, output: Location, *, format: str, order: int | None = None, overwrite: bool = False
) -> None:
    """Write the smoothed model as "arpa", or the counts of one `order` (by default 1) as "tsv" or "symspell"."""
    model, place = as_model(model), Place.parse(output)
    if format not in EXPORT_FORMATS:
        raise NgramkitError(f"--format {format}: choose one of {', '.join(EXPORT_FORMATS)}")
    if format == "arpa" and order not in (None, model.order):
        raise NgramkitError(f"--order {order}: ARPA holds all of a model's orders; leave it out")
    if format != "arpa" and model.stored.manifest.backoff:
        raise NgramkitError(f"{model.stored.folder}: it came from ARPA and has no counts; export it as arpa")
    order = 1 if order is None else order
    if not 1 <= order <= model.order:
        raise NgramkitError(f"--order {order}: {model.stored.folder} has orders 1 to {model.order}")
    target, folder = resolved([place, model.stored.folder])
    if target.startswith(folder):
        raise NgramkitError(f"{place}: it lies inside the model; write somewhere else")
    with replacing(place, overwrite) as file:
        blocks = arpa_lines(model) if format == "arpa" else _count_lines(model, order, format)
        list(in_threads(file.write, (block.data for block in blocks), threads=1, ahead=BLOCKS_AHEAD))


def _count_lines(model: Model, order: int, format: str) -> Iterator[Array]:
    """Norvig's tables mark the start of a sentence but not its end; SymSpell's mark neither."""
    words = choose_words(model.stored, model.min_count, model.max_words)
    spelled = words.vocabulary.words.to_arrow().cast(pa.string())
    spelled = pc.if_else(pc.equal(spelled, ""), START, spelled)
    unigrams = [(np.arange(len(spelled))[:, None], words.columns)]
    table = unigrams if order == 1 else chunks(model.stored, order, words.vocabulary.table)
    for grams, columns in table:
        fits = grams >= FIRST_WORD
        fits[:, 0] |= (grams[:, 0] == BOUNDARY) & (format == "tsv" and order > 1)
        kept = fits.all(axis=1) & (columns["count"] >= model.min_count)
        keys = pc.binary_join_element_wise(*(spelled.take(column) for column in grams[kept].T), " ")
        counts = pa.array(columns["count"][kept]).cast(pa.string())
        lines = Strings.from_arrow(pc.binary_join_element_wise(keys, SEPARATOR_OF[format], counts, "\n", ""))
        yield lines.part(0, lines.size).data
