"""`ngramkit.evaluate`: perplexity for each smoother, and accuracy at segmenting and spelling."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model, Perplexity, as_model
from ngramkit.reading.options import Reading
from ngramkit.reading.pairs import read_pairs
from ngramkit.reading.text import read_lines
from ngramkit.segmenter import Segmenter
from ngramkit.smoothing.smoothers import NEED_STATISTICS, SMOOTHERS, choose
from ngramkit.storage.places import Location, Place, places
from ngramkit.tokens.definition import normalize

SEGMENTED_SENTENCES = 5000
IMPROPER = "stupid-backoff"


class SmootherScore(NamedTuple):
    smoothing: str
    perplexity: float
    known_perplexity: float
    unknown_rate: float
    note: str


class Accuracy(NamedTuple):
    task: str
    rows: int
    exact: float  # The share of rows that came out wholly right.
    word_f1: float | None


class Evaluation(NamedTuple):
    smoothers: list[SmootherScore]
    accuracies: list[Accuracy]


def evaluate(
    held_out: Location | Iterable[Location | Place] = (),
    model: Model | Location | None = None,
    *,
    segment_gold: Location | None = None,
    spell_gold: Location | None = None,
    format: str | None = None,
    text_field: str = "text",
    encoding: str = "utf-8",
) -> Evaluation:
    """Measure a model on text that it has not seen, and on files of an input, a tab and the right answer."""
    model, sources = as_model(model), places(held_out) if held_out else []
    if not (sources or segment_gold or spell_gold):
        raise NgramkitError("nothing to measure on; give held-out text, --segment-gold or --spell-gold")
    to_segment, to_spell = (read_pairs(path, encoding) if path else [] for path in (segment_gold, spell_gold))
    reading, smoothers, accuracies = Reading(encoding, format, text_field), [], []
    if sources:
        for name, smoothed in _each_smoother(model):
            note = "scores, not probabilities" if name == IMPROPER else ""
            smoothers.append(SmootherScore(name, *perplexity(smoothed, sources, reading)[:3], note))
        accuracies.append(unspaced_accuracy(model, sources, reading))
    if to_segment:
        accuracies.append(_segmenting("segment gold pairs", model, to_segment))
    if to_spell:
        accuracies.append(_spelling(model, to_spell))
    return Evaluation(smoothers, accuracies)


def perplexity(model: Model, sources: Sequence[Place], reading: Reading) -> Perplexity:
    return model.perplexity_of(read_lines(sources, reading), str(sources[0]))


def unspaced_accuracy(model: Model, sources: Sequence[Place], reading: Reading) -> Accuracy:
    """How well the model puts back the spaces of the text's first sentences."""
    lines = (line for batch in read_lines(sources, reading) for line in batch.to_list())
    found = islice((words for line in lines for words in model.sentences(line)), SEGMENTED_SENTENCES)
    return _segmenting("segment held-out sentences", model, [("".join(words), " ".join(words)) for words in found])


def _each_smoother(model: Model) -> Iterator[tuple[str, Model]]:
    manifest = model.stored.manifest
    if manifest.backoff:
        yield "as imported", model
        return
    for name in dict.fromkeys([*SMOOTHERS, *filter(None, [model.smoothing])]):
        if manifest.complete or name not in NEED_STATISTICS:
            yield name, replace(model, smoothing=name, smoother=choose(name, manifest, ""), is_cached=False)


def _segmenting(task: str, model: Model, rows: Sequence[Sequence[str]]) -> Accuracy:
    exact = shared = total = 0
    for words, (_, *answers) in zip(Segmenter(model).segment_many([row[0] for row in rows]), rows, strict=True):
        given, accepted = [normalize(word) for word in words], [normalize(answer).split() for answer in answers]
        exact += given in accepted
        right = given if given in accepted else accepted[0]
        shared, total = shared + len(_spans(given) & _spans(right)), total + len(given) + len(right)
    return Accuracy(task, len(rows), exact / len(rows), 2 * shared / total)


def _spans(words: list[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))


def _spelling(model: Model, rows: Sequence[Sequence[str]]) -> Accuracy:
    """A lone word is scored on its first suggestion, and anything longer on its correction."""
    from ngramkit.spelling.speller import Speller

    speller, exact = Speller(model), 0
    for typed, *answers in rows:
        given = speller.correct(typed) if " " in typed + answers[0] else speller.suggest(typed, 1)[0].word
        exact += normalize(given) in map(normalize, answers)
    return Accuracy("spell gold pairs", len(rows), exact / len(rows), None)
