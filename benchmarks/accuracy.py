"""What the measures of accuracy share."""

import math
from collections import Counter
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from pathlib import Path

from corpora import Data

import ngramkit

LONGEST_WORD = 24


def percent(hits) -> str:
    hits = list(hits)
    return f"{100 * sum(hits) / len(hits):.2f}"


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


def plain_viterbi(counts: Counter):
    """Norvig's: a word that was not counted costs a factor of ten for each letter."""
    total = math.log10(counts.total())

    def log_prob(word: str) -> float:
        return math.log10(counts[word]) - total if word in counts else 1 - total - len(word)

    def segment(text: str) -> tuple[str, ...]:
        best = [(0.0, ())]
        for end in range(1, len(text) + 1):
            starts = range(max(end - LONGEST_WORD, 0), end)
            best.append(max((best[k][0] + log_prob(text[k:end]), (*best[k][1], text[k:end])) for k in starts))
        return best[-1][1]

    return segment


def word_f1(segment, runs: list[list[str]]) -> str:
    def spans(words: list[str]) -> set[tuple[int, int]]:
        return set(pairwise(accumulate(map(len, words), initial=0)))

    pairs = [(spans(segment("".join(words))), spans(words)) for words in runs]
    return f"{200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs):.1f}"
