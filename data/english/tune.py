"""Fit the built-in English model's weights, with `ngramkit tune`. Run it after build.py.

    python data/english/tune.py DATA [WORK_FOLDER [TASK...]]

DATA is the benchmarks' data folder, which docs/benchmarks.md describes. The manuals come from pinned packages.
"""

import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from build import misspellings, read_member
from manuals import ALL_MARKUP, INLINE_MARKUP, MANUALS, UNMARKED_MANUALS, manual_files, manuals
from xopen import xopen

from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import STEMS, copy_files, read_extra, write_extra
from ngramkit.storage.places import Place
from ngramkit.storage.stored import ENGLISH, Stored
from ngramkit.tokens.definition import pattern
from ngramkit.tuning.damage import Damager
from ngramkit.tuning.material import sampled
from ngramkit.tuning.passages import SENTENCE_END
from ngramkit.tuning.strings import CLAUSE
from ngramkit.tuning.tune import TASKS

SEGMENT_SETS = [
    f"segment/{name}" for name in ("domains", "hashtags-boun", "hashtags-stan", "identifiers", "sentences-ewt")
]
RESPACE_SETS = [f"respace/{name}" for name in ("wikipedia", "ocr", "pdftotext", "papers", "wikipedia-no-spaces")]
SPELLING_SETS = [
    *(f"context/{name}" for name in ("jfleg", "queries", "wikipedia-misspelled", "wikipedia-slips")),
    *(f"spell/{name}" for name in ("birkbeck", "toefl")),
]
# Other languages, which the English model must learn to leave alone.
FOREIGN = "wikipedia-es.txt.zst", "laws-de.txt.zst"
FOREIGN_LINES, FOREIGN_BYTES, SOURCE_BYTES = 150, 250_000, 900_000
HEADER = "typed\tright"
WEIGHTS = "segmenter", "windows", "first-look", "second-look", "weights", "company"

Files = dict[str, list[str]]
Gold = Callable[[str], list[str]]


def tuned(data: Path, work: Path, is_wanted: Callable[[str], bool] = lambda right: True, tasks=TASKS) -> Path:
    """A copy of the model with new weights. Of the labelled rows, only those whose answer `is_wanted` are used."""

    def gold(name: str) -> list[str]:
        return [row for row in lines_of(data / "gold" / f"{name}.tsv") if is_wanted(row.split("\t")[1])]

    model = without_weights(work)
    for task in tasks:
        texts, tables = {"segment": for_segment, "respace": for_respace, "correct": for_correct}[task](data, work, gold)
        arguments = []
        for name, lines in texts.items():
            (file := work / f"{name}.txt").write_text("\n".join(lines), "utf-8")
            arguments.append(file)
        for name, rows in tables.items():
            (file := work / f"{name.replace('/', '-')}.tsv").write_text("\n".join(rows), "utf-8")
            arguments += ["--pairs", file] if set(rows) - {HEADER} else []
        arguments += ["--only", task, "-m", model, "-o", model := work / task, "--format", "text", "--overwrite"]
        subprocess.run([sys.executable, "-m", "ngramkit", "tune", *arguments], check=True)
    return model


def for_segment(data: Path, work: Path, gold: Gold) -> tuple[Files, Files]:
    """The clauses have capitals, names and typos, as `respace` meets them."""
    rights = (row.split("\t")[1] for row in gold("respace/wikipedia-no-spaces"))
    clauses = [f"{clause.replace(' ', '')}\t{clause}" for right in rights for clause in pattern(CLAUSE).findall(right)]
    return prose(data, work, 2), {name: gold(name) for name in SEGMENT_SETS} | {"clauses": clauses}


def for_respace(data: Path, work: Path, gold: Gold) -> tuple[Files, Files]:
    """It must learn to leave alone the manuals' markup and code, and other languages even where they look odd."""
    rng = random.Random(0)
    foreign = [line for name in FOREIGN for line in sampled(lines_of(data / "corpora" / name), FOREIGN_BYTES, rng)]
    foreign = [sentence for line in foreign for sentence in SENTENCE_END.split(line)]
    foreign += map(Damager(foreign).damaged, foreign[::2])
    files = [text for _, text in manual_files(work, MANUALS[0] | MANUALS[1])]
    sources = [line for text in files for line in text.splitlines()]
    blocks = (block for text in files for block in text.split("\n\n") if "`" in block)
    # As in a PDF, with no marks on code.
    printed = [" ".join(re.sub(ALL_MARKUP, "", block).split()) for block in blocks]
    left_alone = {"foreign": foreign, "sources": sampled(sources, SOURCE_BYTES, rng)}
    left_alone["printed"] = sampled(printed, SOURCE_BYTES, rng)
    tables = {name: [HEADER, *gold(name)] for name in RESPACE_SETS}
    for name, lines in left_alone.items():
        tables[name] = [HEADER, *(f"{line}\t{line}" for line in lines if "\t" not in line and line.strip(",; "))]
    texts = prose(data, work, 4)
    texts["manuals"] = texts.pop("manuals-0") + texts.pop("manuals-1")
    return texts, tables


def for_correct(data: Path, work: Path, gold: Gold) -> tuple[Files, Files]:
    typos = dict(misspellings(read_member(work, "codespell", "data/dictionary.txt")))
    texts = prose(data, work, 3) | {"unmarked": manuals(work, UNMARKED_MANUALS, without=INLINE_MARKUP)}
    texts["questions"] += [line for name in FOREIGN for line in lines_of(data / "corpora" / name)[::40][:FOREIGN_LINES]]
    for name, lines in texts.items():
        if not name.startswith("wikipedia"):  # These have a few typos.
            texts[name] = [line for line in lines if not has_any(line, typos)]
    tables = {"codespell": [HEADER, *(f"{typed}\t{right}" for typed, right in typos.items())]}
    return texts, tables | {name: [HEADER, *gold(name)] for name in SPELLING_SETS}


def prose(data: Path, work: Path, parts_of_wikipedia: int) -> Files:
    folder, parts = data / "corpora", range(4 - parts_of_wikipedia, 4)
    return {
        **{f"wikipedia-{k}": lines_of(folder / "wikipedia-en" / f"part-{k}.txt.zst") for k in parts},
        **{f"manuals-{k}": manuals(work, packages) for k, packages in enumerate(MANUALS)},
        "questions": [re.sub(r" (?=[?'])", "", line) for line in lines_of(folder / "questions-en.txt")],
    }


def without_weights(work: Path) -> Path:
    """A copy of the model that starts from the neutral weights."""
    stored, learned = Stored.open(None), tuple(STEMS[kind] for kind in WEIGHTS)
    extras = {name: size for name, size in stored.manifest.extras.items() if not name.startswith(learned)}
    with drafting(Place.parse(work / "untuned"), [], overwrite=True) as draft:
        draft.publish(copy_files(stored._replace(manifest=replace(stored.manifest, extras=extras)), draft.folder))
    return work / "untuned"


def install(model: Path) -> None:
    """Put the model's weights into the built-in one, whose other files stay as they are."""
    manifest = Stored.open(None).manifest
    with drafting(Place.parse(ENGLISH), [], overwrite=True) as draft:
        for kind in WEIGHTS:
            if (table := read_extra(Stored.open(model), kind)) is not None:
                write_extra(draft.folder, manifest, kind, table)
        draft.publish(manifest)


def lines_of(path: Path) -> list[str]:
    with xopen(path, "rt", encoding="utf-8") as file:
        return file.read().removesuffix("\n").split("\n")


def has_any(line: str, words: dict[str, str]) -> bool:
    return not words.keys().isdisjoint(re.findall("[a-z']{5,}", line.lower()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        install(
            tuned(Path(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else scratch), tasks=sys.argv[3:] or TASKS)
        )
