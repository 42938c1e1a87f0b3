"""Every text feature through every interface, at three sizes, in English and Russian: the time for each line."""

import random
from functools import partial
from pathlib import Path

import pyarrow as pa
from corpora import Data
from harness import cli, duration, each, medians, once, report
from on_spark import column_of, consume

import ngramkit
import ngramkit.spark

SIZES = 100, 20_000, 200_000
SINGLE_CALLS = 2000


def mistyped(word: str, rng: random.Random) -> str:
    at = rng.randrange(len(word))
    return word[:at] + rng.choice(word) + word[at + rng.randrange(2) :]


def inputs_from(lines: list[str]) -> dict[str, list[str]]:
    rng = random.Random(0)
    words = [word for line in lines for word in line.lower().split() if word.isalpha() and len(word) > 4]
    typos = [" ".join(mistyped(word, rng) if rng.random() < 0.05 else word for word in line.split()) for line in lines]
    squashed = [line.replace(" ", "") for line in lines]
    misspelled = list(dict.fromkeys(mistyped(word, rng) for word in words[: 5 * len(lines)]))
    return {"segment": squashed, "respace": squashed, "correct": typos, "suggest": misspelled, "score": lines}


def interfaces(data: Data) -> None:
    russian = list(dict.fromkeys(data.text("sentences-ru.txt.zst").splitlines()))
    (data.work / "ru.txt").write_text("\n".join(russian[SIZES[1] :]), "utf-8")
    ngramkit.count(data.work / "ru.txt", data.work / "ru", overwrite=True)
    report("feature", "lines", "CLI", "its peak", "single call", "list", "Arrow", "Spark")
    text_features(data, "English", None, data.sentences(SIZES[-1]), SIZES)
    text_features(data, "Russian", data.work / "ru", russian[: SIZES[1]], SIZES[1:2])


def text_features(data: Data, language: str, model: Path | None, lines: list[str], sizes: tuple[int, ...]) -> None:
    segmenter, speller = ngramkit.Segmenter(model), ngramkit.Speller(model)
    for feature, texts in inputs_from(lines).items():
        owner = next(owner for owner in (segmenter, speller, segmenter.model) if hasattr(owner, feature))
        single, many = getattr(owner, feature), getattr(owner, f"{feature}_many")
        many(texts[:5000]), each(single, texts[-500:])()  # Compile first.
        for part in (texts[:size] for size in sizes):
            (data.work / "lines.txt").write_text("".join(f"{text}\n" for text in part), "utf-8")
            run = cli(feature, *(["-m", model] if model else []), stdin=data.work / "lines.txt")
            singly = part[:SINGLE_CALLS]
            one, listed, arrow = map(once, [each(single, singly), partial(many, part), partial(many, pa.array(part))])
            cells = [duration(run.seconds / len(part)), f"{run.megabytes:.0f} MB", duration(one / len(singly))]
            cells += duration(listed / len(part)), duration(arrow / len(part)), on_spark(data, feature, model, part)
            report(f"`{feature}`, {language}", f"{len(part):,}", *cells)


def on_spark(data: Data, feature: str, model: Path | None, texts: list[str]) -> str:
    if not hasattr(ngramkit.spark, feature) or len(texts) == SIZES[0]:
        return "-"
    job = partial(consume, column_of(data, texts), getattr(ngramkit.spark, feature)("text", model))
    return duration(medians(job, rounds=1, warm=len(texts) == SIZES[1])[0] / len(texts))
