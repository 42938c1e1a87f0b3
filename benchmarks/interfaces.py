"""Every text feature through every interface, at three sizes, in English and Russian: the time for each line."""

import random
from functools import partial

import pyarrow as pa
from corpora import Data
from harness import cli, duration, each, medians, report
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
    for name, model, lines in (
        ("English", None, data.sentences(SIZES[-1])),
        ("Russian", data.work / "ru", russian[: SIZES[1]]),
    ):
        segmenter, speller = ngramkit.Segmenter(model), ngramkit.Speller(model)
        owners = {
            "segment": segmenter,
            "respace": segmenter,
            "correct": speller,
            "suggest": speller,
            "score": segmenter.model,
        }
        for feature, texts in inputs_from(lines).items():
            single, many = getattr(owners[feature], feature), getattr(owners[feature], f"{feature}_many")
            many(texts[:5000]), each(single, texts[-500:])()  # Compile first.
            for size in SIZES if model is None else SIZES[1:2]:
                part = texts[:size]
                (data.work / "lines.txt").write_text("".join(f"{text}\n" for text in part), "utf-8")
                run = cli(feature, *(["-m", model] if model else []), stdin=data.work / "lines.txt")
                one, listed, arrow = medians(
                    each(single, part[:SINGLE_CALLS]),
                    partial(many, part),
                    partial(many, pa.array(part)),
                    rounds=1,
                    warm=False,
                )
                on_spark = "-"
                if hasattr(ngramkit.spark, feature) and size > SIZES[0]:
                    frame = column_of(data, part)
                    on_spark = duration(
                        medians(
                            partial(consume, frame, getattr(ngramkit.spark, feature)("text", model)),
                            rounds=1,
                            warm=size == SIZES[1],
                        )[0]
                        / size
                    )
                cells = (
                    duration(one / min(size, SINGLE_CALLS)),
                    duration(listed / size),
                    duration(arrow / size),
                    on_spark,
                )
                report(
                    f"`{feature}`, {name}", f"{size:,}", duration(run.seconds / size), f"{run.megabytes:.0f} MB", *cells
                )
