"""The segmenter's accuracy with the default settings, on the labelled sets."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from pathlib import Path

from corpora import Data
from harness import report

import ngramkit
from ngramkit.tokens.definition import pattern


def percent(hits) -> str:
    hits = list(hits)
    return f"{100 * sum(hits) / len(hits):.2f}"


def accuracy(data: Data) -> None:
    model = ngramkit.load()
    segmenter = ngramkit.Segmenter(model)
    for name in "domains", "hashtags-boun", "hashtags-stan", "identifiers", "sentences-ewt":
        report(name, segmented(data, name, segmenter))
    for name in "papers", "wikipedia-no-spaces":
        report(name, exact(data.gold(f"respace/{name}"), segmenter.respace_many))

    clean = data.sentences(20_000)
    report(
        "Clean sentences that `respace` leaves alone",
        exact(list(zip(clean, clean, strict=True)), segmenter.respace_many),
    )

    manifest = replace(model.stored.manifest, orders=model.stored.manifest.orders[:2])
    bigrams = replace(model, stored=model.stored._replace(manifest=manifest), is_cached=False)
    report("Without trigrams: sentences-ewt", segmented(data, "sentences-ewt", ngramkit.Segmenter(bigrams)))

    for language in "th", "zh":
        other_script(data, f"segmented-{language}.txt")


def exact(rows: list, answer) -> str:
    return percent(given in row[1:] for given, row in zip(answer([row[0] for row in rows]), rows, strict=True))


def segmented(data: Data, name: str, segmenter) -> str:
    rows = data.gold(f"segment/{name}")
    return exact(rows, lambda texts: (" ".join(words).lower() for words in segmenter.segment_many(texts)))


def in_context(rows: list, answers: list[str]) -> tuple[str, str]:
    """The shares of wrong words fixed, and of right words broken."""
    fixed, broken = [], []
    for (noisy, clean), answer in zip(rows, answers, strict=True):
        typed, meant, given = (text.lower().split() for text in (noisy, clean, answer))
        blocks = SequenceMatcher(None, meant, given, autojunk=False).get_matching_blocks()
        right = {start + k for start, _, size in blocks for k in range(size)}
        for k, (a, b) in enumerate(zip(typed, meant, strict=False)):
            broken.append(k not in right) if a == b else fixed.append(k in right)
    return percent(fixed), percent(broken)


def changed(corrected: list) -> str:
    changes = sum(len(text.changes) for text in corrected)
    return f"{100 * changes / sum(len(text.split()) for text in corrected):.3f}"


def held_out(data: Data, name: str) -> tuple[Path, list[str]]:
    """A model counted from nine lines in ten, and the rest."""
    lines = data.text(name).splitlines()
    (data.work / "training.txt").write_text("\n".join(line for k, line in enumerate(lines) if k % 10), "utf-8")
    ngramkit.count(data.work / "training.txt", data.work / "out", overwrite=True)
    return data.work / "out", lines[::10]


def other_script(data: Data, name: str) -> None:
    """Word F1. Punctuation is given to both as a boundary."""
    model, lines = held_out(data, name)
    segmenter = ngramkit.Segmenter(model)
    vocabulary = set(segmenter.model.spellings.to_list())

    def longest_match(text: str) -> list[str]:
        words = []
        while text:
            words.append(next((text[:k] for k in range(min(len(text), 30), 1, -1) if text[:k] in vocabulary), text[0]))
            text = text[len(words[-1]) :]
        return words

    def spans(words: list[str]) -> set[tuple[int, int]]:
        return set(pairwise(accumulate(map(len, words), initial=0)))

    def f1(segment) -> str:
        runs = [run.split() for line in lines for run in pattern(r"[\p{L}\p{M}\p{Nd} ]+").findall(line.lower())]
        pairs = [(spans(segment("".join(words))), spans(words)) for words in runs]
        return f"{200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs):.1f}"

    report(f"{name}, word F1", f1(segmenter.segment), "longest match", f1(longest_match))
