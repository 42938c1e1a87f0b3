"""Accuracy with the default settings, on the labelled sets."""

from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from corpora import Data
from harness import report

import ngramkit
from ngramkit.tokens.definition import pattern


def percent(hits) -> str:
    hits = list(hits)
    return f"{100 * sum(hits) / len(hits):.2f}"


def accuracy(data: Data) -> None:
    segmenter, speller = ngramkit.Segmenter(), ngramkit.Speller()

    def exact(name: str, answer) -> None:
        rows = data.gold(name)
        report(
            name, percent(given in row[1:] for given, row in zip(answer([row[0] for row in rows]), rows, strict=True))
        )

    for name in "domains", "hashtags-boun", "hashtags-stan", "identifiers", "sentences-ewt":
        exact(f"segment/{name}", lambda texts: (" ".join(words).lower() for words in segmenter.segment_many(texts)))
    for name in "papers", "wikipedia-no-spaces":
        exact(f"respace/{name}", segmenter.respace_many)
    for name in "norvig", "toefl", "birkbeck":
        exact(f"spell/{name}", lambda texts: (found[0].word.lower() for found in speller.suggest_many(texts)))

    fixed, broken = [], []
    for noisy, clean in data.gold("context/jfleg"):
        typed, meant, given = (text.lower().split() for text in (noisy, clean, speller.correct(noisy)))
        blocks = SequenceMatcher(None, meant, given, autojunk=False).get_matching_blocks()
        right = {start + k for start, _, size in blocks for k in range(size)}
        for k, (a, b) in enumerate(zip(typed, meant, strict=False)):
            broken.append(k not in right) if a == b else fixed.append(k in right)
    report("jfleg, wrong words fixed and right words broken", percent(fixed), percent(broken))

    clean = data.sentences(20_000)
    report(
        "Clean sentences that `respace` leaves alone", percent(map(str.__eq__, clean, segmenter.respace_many(clean)))
    )
    changes = sum(len(text.changes) for text in speller.correct_many(clean))
    report("Clean words that `correct` changes", f"{100 * changes / sum(len(text.split()) for text in clean):.3f}")
    for language in "th", "zh":
        other_script(data, f"segmented-{language}.txt")


def other_script(data: Data, name: str) -> None:
    """Word F1 on every tenth line, after counting the rest. Punctuation is given to both as a boundary."""
    lines = data.text(name).splitlines()
    (data.work / name).write_text("\n".join(line for k, line in enumerate(lines) if k % 10), "utf-8")
    ngramkit.count(data.work / name, data.work / "out", overwrite=True)
    segmenter = ngramkit.Segmenter(data.work / "out")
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
        runs = [run.split() for line in lines[::10] for run in pattern(r"[\p{L}\p{M}\p{Nd} ]+").findall(line.lower())]
        pairs = [(spans(segment("".join(words))), spans(words)) for words in runs]
        return f"{200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs):.1f}"

    report(f"{name}, word F1", f1(segmenter.segment), "longest match", f1(longest_match))
