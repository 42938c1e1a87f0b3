"""The speller's accuracy. Each row is answered by weights that were fitted without it, or any near copy of it."""

import random
import re
import string
import sys
import textwrap
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from accuracy import changed, held_out, in_context, percent
from corpora import Data
from harness import report

import ngramkit
from ngramkit.linting.documents import Document, document_names
from ngramkit.linting.locating import Locator
from ngramkit.locales.settings import NEUTRAL
from ngramkit.spelling.changes import Change, Corrected
from ngramkit.storage.extras import read_extra
from ngramkit.storage.stored import Stored
from ngramkit.tuning.examples import meant_by_start
from ngramkit.tuning.material import fold_of
from ngramkit.tuning.typist import Typist

sys.path.append(str(Path(__file__).parent.parent / "data" / "english"))
from build import misspellings, read_member
from tune import tuned

FOLDS = 3
WORDS_PER_PLANTED_TYPO = 60


class CrossValidated:
    """A speller for each fold."""

    def __init__(self, models: list[Path]) -> None:
        self._spellers = [ngramkit.Speller(model) for model in models]

    def corrected(self, rows: list) -> list:
        return [self._for(row).correct(row[0]) for row in rows]

    def suggested(self, rows: list) -> list[str]:
        return [self._for(row).suggest(row[0], 1)[0].word.lower() for row in rows]

    def _for(self, row: list) -> ngramkit.Speller:
        return self._spellers[fold_of(row[-1], len(self._spellers))]


def spelling_accuracy(data: Data) -> None:
    def fitted(name: str, is_wanted) -> Path:
        (work := data.work / f"spelling-{name}").mkdir(exist_ok=True)
        return tuned(data.root, work, is_wanted, ["correct"])

    with ThreadPoolExecutor(2) as pool:
        folds = [pool.submit(fitted, str(k), lambda right, k=k: fold_of(right, FOLDS) != k) for k in range(FOLDS)]
        unlabelled = pool.submit(fitted, "no-sets", lambda right: False)
    for title, models in ("cross-validated", folds), ("fitted on none of these sets", [unlabelled]):
        report(title)
        on_the_sets(data, CrossValidated([model.result() for model in models]))
    on_manuals(data)
    on_spanish(data)


def on_the_sets(data: Data, spellers: CrossValidated) -> None:
    for name in "norvig", "toefl", "birkbeck":
        rows = data.gold(f"spell/{name}")
        report(name, percent(given == row[1] for given, row in zip(spellers.suggested(rows), rows, strict=True)))
    listed = set(read_extra(Stored.open(None), "misspellings")["typed"].to_pylist())
    rows = [row for row in data.gold("spell/norvig") if row[0] not in listed]
    given = zip(spellers.suggested(rows), rows, strict=True)
    report(f"norvig's {len(rows)} that the model does not list", percent(word == row[1] for word, row in given))
    changes = []
    for name in "jfleg", "queries", "wikipedia-misspelled", "wikipedia-slips":
        rows = data.gold(f"context/{name}")
        given = spellers.corrected(rows)
        report(f"{name}, wrong words fixed and right words broken", *in_context(rows, given))
        changes += [outcome for row, text in zip(rows, given, strict=True) for outcome in outcomes(*row, text)]
    confidences, are_right = np.array(changes).T
    for low, high in (0.3, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1.0):
        own = (confidences > low) & (confidences <= high)
        report(
            f"Changes made at {low} to {high}",
            own.sum(),
            f"{confidences[own].mean():.2f}",
            f"{are_right[own].mean():.2f}",
        )
    for name in "wikipedia", "queries", "manuals":
        report(f"Clean words changed: {name}", changed(spellers.corrected(data.gold(f"clean/{name}"))))
    wrapped = [[part, line] for (line,) in data.gold("clean/wikipedia") for part in textwrap.wrap(line, 72)]
    report("Clean words changed: wikipedia, wrapped at 72 columns", changed(spellers.corrected(wrapped)))


def outcomes(typed: str, right: str, given: Corrected) -> list[tuple[float, bool]]:
    meant = meant_by_start(typed, right, NEUTRAL)
    return [
        (
            change.confidence,
            meant[change.start].words == (change.replacement + typed[change.end : meant[change.start].end]).lower(),
        )
        for change in given.changes
        if change.start in meant
    ]


def on_manuals(data: Data) -> None:
    """The built-in weights have seen neither manual. Half of the planted typos are listed ones, and half are slips."""
    folder = data.root / "gold" / "manuals"
    report("`--check` on the manuals", *(f"{found.typed} -> {found.replacement}" for found in ngramkit.check(folder)))
    listed, planted, rng = defaultdict(list), set(), random.Random(0)
    for typo, word in misspellings(read_member(data.work, "codespell", "data/dictionary.txt")):
        listed[word].append(typo)
    typist = Typist(Counter(string.ascii_lowercase))
    for number, name in enumerate(document_names([folder])):
        document = Document.read(name, "utf-8")
        locator = Locator(document.source, document.parser)
        words = list(re.finditer(r"(?<= )[a-z]{4,}(?=[ ,.])", locator.prose))
        changes = []
        for word in rng.sample(words, len(words) // WORDS_PER_PLANTED_TYPO):
            typo = rng.choice(listed[word[0]]) if listed[word[0]] and rng.random() < 0.5 else typist.slipped(word[0])
            if typo != word[0] and (change := locator.in_source(Change(*word.span(), word[0], typo, 1))):
                changes.append(change)
        copy = data.work / "planted" / f"{number}{Path(name).suffix}"
        copy.parent.mkdir(exist_ok=True)
        copy.write_text(Corrected.of(document.source, sorted(changes)), "utf-8")
        planted |= {
            (str(copy), document.source.count("\n", 0, change.start) + 1, change.replacement) for change in changes
        }
    found = {(finding.file, finding.line, finding.typed) for finding in ngramkit.check(data.work / "planted")}
    report(f"Of {len(planted)} typos planted in them, found", percent(typo in found for typo in planted))


def on_spanish(data: Data) -> None:
    """A model of nine lines in ten, with the neutral weights, and then tuned on its own corpus."""
    model, lines = held_out(data, "wikipedia-es.txt.zst")
    ngramkit.tune(data.work / "training.txt", data.work / "es-tuned", model=model, only="correct", overwrite=True)
    rows = [(line.translate(str.maketrans("áéíóú", "aeiou")), line) for line in lines]
    for name, speller in ("neutral", ngramkit.Speller(model)), ("tuned", ngramkit.Speller(data.work / "es-tuned")):
        report(f"Spanish, {name}: clean words changed", changed(speller.correct_many(lines)))
        report("Without accents, fixed and broken", *in_context(rows, speller.correct_many([row[0] for row in rows])))
