"""Train on one part of a corpus and measure on the rest: once, or for a learning curve."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramkit.engines import count
from ngramkit.errors import NgramkitError, reporting
from ngramkit.evaluation.measures import Evaluation, evaluate, perplexity, unspaced_accuracy
from ngramkit.exploration.statistics import stats
from ngramkit.language.model import Model, load
from ngramkit.reading.options import Reading
from ngramkit.reading.text import read_lines
from ngramkit.storage.files import replacing
from ngramkit.storage.places import Location, Place, places

HASHES = 2.0**64
SHARES = [1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0]  # Of the training text.


class CurvePoint(NamedTuple):
    share: float
    tokens: int
    perplexity: float
    unknown_rate: float
    exact_sentences: float
    word_f1: float | None


class _Parts(NamedTuple):
    held_out: Place
    training: list[Path]  # The first `k + 1` of them make up SHARES[k].


def evaluate_split(
    corpus: Location | Iterable[Location],
    *,
    split: float = 0.05,
    seed: int = 0,
    order: int = 2,
    format: str | None = None,
    text_field: str = "text",
    encoding: str = "utf-8",
    segment_gold: Location | None = None,
    spell_gold: Location | None = None,
) -> Evaluation:
    """`evaluate`, for a model counted from all of the corpus but a random `split` of its lines."""
    with _divided(places(corpus), split, seed, Reading(encoding, format, text_field)) as parts:
        model = _counted(parts.training, order)
        return evaluate([parts.held_out], model, format="text", segment_gold=segment_gold, spell_gold=spell_gold)


def learning_curve(
    corpus: Location | Iterable[Location],
    plot: Location | None = None,
    *,
    split: float = 0.05,
    seed: int = 0,
    order: int = 2,
    format: str | None = None,
    text_field: str = "text",
    encoding: str = "utf-8",
) -> list[CurvePoint]:
    """The measures for models counted from growing shares of the corpus.

    `plot` names an image of them; the table is written beside it, with `.tsv` added to the name.
    """
    if plot:
        from ngramkit.storage.figures import image_format

        image_format(plot)  # Before the long part.
    points = []
    with _divided(places(corpus), split, seed, Reading(encoding, format, text_field)) as parts:
        for k, share in enumerate(SHARES):
            if any(path.stat().st_size for path in parts.training[: k + 1]):
                model = _counted(parts.training[: k + 1], order)
                surprise = perplexity(model, [parts.held_out], Reading(format="text"))
                accuracy = unspaced_accuracy(model, [parts.held_out], Reading(format="text"))
                tokens = stats(model, top=1).tokens
                points.append(
                    CurvePoint(
                        share, tokens, surprise.perplexity, surprise.unknown_rate, accuracy.exact, accuracy.word_f1
                    )
                )
    if plot:
        _plot(points, order, plot)
        _write_table(points, Place.parse(plot))
    return points


@contextmanager
def _divided(sources: list[Place], split: float, seed: int, reading: Reading) -> Iterator[_Parts]:
    """A line's part follows from a seeded hash of it, so its copies all fall on one side."""
    if not 0 < split < 1:
        raise NgramkitError(f"--split {split}: give the share to hold out, between 0 and 1")
    bounds = HASHES * np.array([split, *(split + (1 - split) * share for share in SHARES[:-1])])
    with tempfile.TemporaryDirectory(prefix="ngramkit-") as folder:
        paths = [Path(folder, f"{k}.txt") for k in range(len(SHARES) + 1)]
        with reporting(folder, "hold the split", "free some space or set TMPDIR"), ExitStack() as stack:
            files = [stack.enter_context(path.open("wb")) for path in paths]
            for batch in read_lines(sources, reading):
                lines = [f"{line}\n".encode() for line in batch.to_list() if any(map(str.isalnum, line))]
                draws = b"".join(blake2b(line, digest_size=8, key=b"%d" % seed).digest() for line in lines)
                parts = np.searchsorted(bounds, np.frombuffer(draws, "<u8")).tolist()
                for line, part in zip(lines, parts, strict=True):
                    files[part].write(line)
        if not (paths[0].stat().st_size and any(path.stat().st_size for path in paths[1:])):
            raise NgramkitError(f"{sources[0]}: too few lines to split; give more text, or a --split nearer 0.5")
        yield _Parts(Place.parse(paths[0]), paths[1:])


def _counted(training: list[Path], order: int) -> Model:
    output = training[0].with_name("model")
    count([path for path in training if path.stat().st_size], output, order=order, format="text", overwrite=True)
    return replace(load(output), is_cached=False)


def _write_table(points: list[CurvePoint], image: Place) -> None:
    with replacing(replace(image, path=f"{image.path}.tsv"), overwrite=True) as file:
        file.write("".join("\t".join(map(str, row)) + "\n" for row in [CurvePoint._fields, *points]).encode())


def _plot(points: list[CurvePoint], order: int, path: Location) -> None:
    from ngramkit.storage.figures import figure

    panels = {
        "Perplexity": [point.perplexity for point in points],
        "Unknown words (%)": [100 * point.unknown_rate for point in points],
        "Sentences segmented exactly (%)": [100 * point.exact_sentences for point in points],
    }
    with figure(path, f"Learning curve of a {order}-gram model, on held-out text", width=12, height=3.8) as drawing:
        for axes, (name, values) in zip(drawing.subplots(1, 3), panels.items(), strict=True):
            axes.semilogx([point.tokens for point in points], values, "o-")
            axes.set(xlabel="Tokens counted", ylabel=name)
            axes.tick_params("x", which="minor", labelbottom=False)
