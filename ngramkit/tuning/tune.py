"""`ngramkit.tune`."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model, load
from ngramkit.reading.options import Reading
from ngramkit.reading.pairs import read_pairs
from ngramkit.reading.text import read_lines
from ngramkit.spelling.knowledge import knowledge_of
from ngramkit.spelling.network import Network
from ngramkit.spelling.proofreader import Proofreader
from ngramkit.spelling.proofreading import CHANGES
from ngramkit.spelling.speller import THRESHOLD
from ngramkit.spelling.weights import as_table
from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import copy_files, write_extra
from ngramkit.storage.places import Location, Place, places
from ngramkit.strings import Strings
from ngramkit.tokens.definition import normalize, sentences
from ngramkit.tokens.vocabulary import UNKNOWN
from ngramkit.tuning.examples import Pair, examples_of, meant_by_start
from ngramkit.tuning.fitting import fit, loss
from ngramkit.tuning.material import MOST_BYTES, SURVEYED_LINES, fold_of, sampled, training_pairs

FEWEST_WORDS = 20_000
LEAST_KNOWN, COMMON_WORDS = 0.5, 50_000  # Of the text's words. A model's rarer ones are in many languages.
PARTS = 10  # One is held out.
ALREADY_COUNTED = 0.97  # Of a text's pairs of words. No model knows so many of fresh text's.


class Measure(NamedTuple):
    """How a speller does on the text that was held out."""

    weights: str
    fixed: float  # The share of the wrong words that it mends,
    broken: float  # and of the right ones that it changes.
    loss: float  # The mean of -ln p(what is right), over the words that it doubts.


class Tuning(NamedTuple):
    before: Measure
    after: Measure


def tune(
    texts: Location | Iterable[Location],
    output: Location,
    *,
    model: Location | None = None,
    pairs: Location | Iterable[Location] = (),
    format: str | None = None,
    text_field: str = "text",
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> Tuning:
    """Copy `model` to `output`, with the speller's weights learned from clean text and from any files of `pairs`.

    Each of `texts` has an equal share. Weights that do no better on the held-out part are not kept.
    """
    loaded, sources, pair_files = load(model), places(texts), places(pairs)
    if not sources:
        raise NgramkitError("no text was given; name at least one file")
    given = [[(row[0], row[1]) for row in read_pairs(file, encoding)] for file in pair_files]
    reading, rng = Reading(encoding, format, text_field), random.Random(0)
    lines = []
    for source in sources:
        own = sampled(
            (line for batch in read_lines([source], reading) for line in batch.to_list()),
            MOST_BYTES // len(sources),
            rng,
        )
        lines += own
    _check_text(loaded, lines, sources[0])
    with drafting(Place.parse(output), [loaded.stored.folder, *sources, *pair_files], overwrite) as draft:
        network, tuning = tuned(as_for_fresh_text(loaded, lines), lines, given)
        manifest = copy_files(loaded.stored, draft.folder)
        write_extra(draft.folder, manifest, "weights", as_table(network))
        draft.publish(manifest)
    return tuning


def tuned(model: Model, lines: Sequence[str], given: Sequence[Sequence[Pair]]) -> tuple[Network, Tuning]:
    def part(is_held_out: bool) -> list[Pair]:
        def belongs(text: str) -> bool:
            return (fold_of(text, PARTS) == 0) == is_held_out

        own = [[pair for pair in pairs if belongs(pair[1])] for pairs in given]
        return training_pairs(model, [*filter(belongs, lines)], own)

    old = Proofreader(knowledge_of(model))
    network = fit(examples_of(part(is_held_out=False), old), old.knowledge.network)
    new = Proofreader(old.knowledge.with_network(network))
    held_out = part(is_held_out=True)
    examples = examples_of(held_out, old)
    before = Measure("before", *fixed_and_broken(old, held_out), loss(old.knowledge.network, examples))
    after = Measure("after", *fixed_and_broken(new, held_out), loss(network, examples))
    if after.loss >= before.loss:
        return old.knowledge.network, Tuning(before, before._replace(weights="unchanged"))
    return network, Tuning(before, after)


def fixed_and_broken(proofreader: Proofreader, pairs: Sequence[Pair]) -> tuple[float, float]:
    rows, spellings, _ = proofreader.many(Strings.of(typed for typed, _ in pairs), CHANGES)
    changes = {
        (number, start): (end, spelling)
        for (probability, number, start, end, *_), spelling in zip(rows.tolist(), spellings.to_list(), strict=True)
        if probability >= THRESHOLD
    }
    fixed, broken = [], []
    for number, (typed, right) in enumerate(pairs):
        for start, (end, wanted) in meant_by_start(typed, right).items():
            stop, spelling = changes.get((number, start), (start, ""))
            if normalize(typed[start:end]) == wanted:
                broken.append(bool(spelling))
            else:
                fixed.append(spelling + normalize(typed[stop:end]) == wanted)
    return sum(fixed) / max(len(fixed), 1), sum(broken) / max(len(broken), 1)


def as_for_fresh_text(model: Model, lines: Sequence[str]) -> Model:
    """The model; or if it was counted from this text, the model without what it saw only once.

    Otherwise every right word would be known to it, and it would learn that every new one is a slip.
    """
    manifest, surveyed = model.stored.manifest, _surveyed(lines)
    if not manifest.complete:
        return model
    grams = [gram for words in surveyed for gram in (pairwise(words) if model.order > 1 else zip(words))]
    counts = model.count_many(grams)
    if sum(map(bool, counts)) < ALREADY_COUNTED * len(counts):
        return model
    return replace(model, min_count=2, is_cached=False)


def _surveyed(lines: Sequence[str]) -> list[list[str]]:
    return [words for line in lines[:: len(lines) // SURVEYED_LINES + 1] for words in sentences(line)]


def _check_text(model: Model, lines: Sequence[str], source: Place) -> None:
    size = sum(len(line.split()) for line in lines)
    words = [word for sentence in _surveyed(lines) for word in sentence if not word[0].isdecimal()]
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
