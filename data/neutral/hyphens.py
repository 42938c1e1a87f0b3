"""Fit how `unwrap` decides a hyphen, on text that a hyphenation library has broken."""

import json
import random
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyphen
from lessons import CORPORA, word_list
from xopen import xopen

import ngramkit
from ngramkit.respacing.hyphens import WEIGHTS, Break, features_of
from ngramkit.tokens.definition import pattern
from ngramkit.tuning.material import sampled

DICTIONARIES = {"en": "en_US", "es": "es", "de": "de_DE", "ru": "ru_RU"}
CHARACTERS, NEWTON_STEPS = 1_500_000, 12
WORD = r"\p{L}+(?:-\p{L}+)*"


def fit_hyphens(data: Path, work: Path) -> None:
    rng, parts = random.Random(0), []
    for language, name in CORPORA.items():
        with xopen(data / "corpora" / name, "rt", encoding="utf-8") as file:
            lines = list(dict.fromkeys(file.read().splitlines()))
        cut = len(lines) * 7 // 10
        (work / "text.txt").write_text("\n".join(lines[:cut]), "utf-8")
        ngramkit.count(work / "text.txt", counted := work / f"{language}-hyphens", format="text")
        models = [ngramkit.load(counted), word_list(language, work), *[ngramkit.load()] * 4 * (language == "en")]
        for model in models:
            breaks, only_break = zip(*breaks_in(sampled(lines[cut:], CHARACTERS, rng), language), strict=True)
            parts.append((features := features_of(model, breaks), only_break))
    inputs = np.vstack([np.column_stack([*own.values()]) for own, _ in parts])
    labels, weights = np.concatenate([labels for _, labels in parts]), np.zeros(len(features))
    for _ in range(NEWTON_STEPS):
        shares = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * shares * (1 - shares)) @ inputs + np.eye(len(weights))
        weights += np.linalg.solve(curvature, inputs.T @ (labels - shares) - weights)
    WEIGHTS.write_text(json.dumps(dict(zip(features, weights.round(3).tolist(), strict=True)), indent=2) + "\n")


def breaks_in(lines: list[str], language: str) -> Iterator[tuple[Break, bool]]:
    """Every place where a line may end inside a word, and whether its hyphen is only for that."""
    hyphenator = pyphen.Pyphen(lang=DICTIONARIES[language])
    for word in pattern(WORD).findall(" ".join(lines)):
        parts = word.split("-")
        places = [(Break(a, b, len(parts) > 2), False) for a, b in pairwise(parts)]
        places += [(Break(a, b, len(parts) > 1), True) for part in parts for a, b in hyphenator.iterate(part)]
        yield from (place for place in places if min(map(len, place[0][:2])) > 1 and place[0].right[0].islower())
