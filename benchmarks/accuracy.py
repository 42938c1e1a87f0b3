"""What the measures of accuracy share."""

from difflib import SequenceMatcher
from pathlib import Path

from corpora import Data

import ngramkit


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
