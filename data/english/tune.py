"""Fit the built-in English model's spelling weights, with `ngramkit tune`. Run it after build.py.

    python data/english/tune.py DATA [WORK_FOLDER]

DATA is the benchmarks' data folder, which docs/benchmarks.md describes. The manuals come from pinned packages.
"""

import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from build import misspellings, read_member
from xopen import xopen

from ngramkit.linting import markup
from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import copy_files, read_extra, write_extra
from ngramkit.storage.places import Place
from ngramkit.storage.stored import ENGLISH, Stored

MANUALS = [
    {"django": "5.2.7", "pytest": "8.4.1", "pydantic": "2.11.7", "mkdocs": "1.6.1"},
    {"sphinx": "8.2.3", "scrapy": "2.13.3", "celery": "5.5.3", "tox": "4.30.2", "aiohttp": "3.12.15", "pip": "25.2"},
]
PAIRS = [
    *(f"context/{name}" for name in ("jfleg", "queries", "wikipedia-misspelled", "wikipedia-slips")),
    *(f"spell/{name}" for name in ("birkbeck", "toefl")),
]
# Lines in other languages, which the English model must learn to leave alone.
FOREIGN = {"wikipedia-es.txt.zst": 150, "laws-de.txt.zst": 150}


def tuned(data: Path, work: Path, is_wanted: Callable[[str], bool] = lambda right: True) -> Path:
    """A copy of the model with new weights. Of the labelled pairs, only those whose answer `is_wanted` are used."""
    typos = dict(misspellings(read_member(work, "codespell", "data/dictionary.txt")))
    corpora = data / "corpora"
    questions = (re.sub(r" (?=[?'])", "", line) for line in lines_of(corpora / "questions-en.txt"))
    foreign = [line for name, count in FOREIGN.items() for line in lines_of(corpora / name)[::40][:count]]
    texts = {
        "wikipedia-2": lines_of(corpora / "wikipedia-en" / "part-2.txt.zst"),
        "wikipedia-3": lines_of(corpora / "wikipedia-en" / "part-3.txt.zst"),
        **{f"manuals-{k}": manuals(work, packages) for k, packages in enumerate(MANUALS)},
        "questions": [*questions, *foreign],
    }
    for name, lines in texts.items():
        is_edited = name.startswith("wikipedia")  # The others have a few typos.
        clean = (line for line in lines if is_edited or not has_any(line, typos))
        (work / f"{name}.txt").write_text("\n".join(clean), "utf-8")

    tables = {"codespell": [f"{typed}\t{right}" for typed, right in typos.items()]}
    for name in PAIRS:
        rows = lines_of(data / "gold" / f"{name}.tsv")
        tables[name.replace("/", "-")] = [row for row in rows if is_wanted(row.split("\t")[1])]
    tables = {name: rows for name, rows in tables.items() if rows}
    for name, rows in tables.items():
        (work / f"{name}.tsv").write_text("\n".join(["typed\tright", *rows]), "utf-8")

    inputs = [work / f"{name}.txt" for name in texts]
    pairs = [option for name in tables for option in ("--pairs", work / f"{name}.tsv")]
    options = ["-m", without_weights(work), "-o", work / "tuned", "--format", "text", "--overwrite"]
    subprocess.run([sys.executable, "-m", "ngramkit", "tune", *inputs, *pairs, *options], check=True)
    return work / "tuned"


def without_weights(work: Path) -> Path:
    """A copy of the model that starts from the neutral weights."""
    stored = Stored.open(None)
    extras = {name: size for name, size in stored.manifest.extras.items() if "/weights-" not in name}
    if not (work / "untuned").exists():
        with drafting(Place.parse(work / "untuned"), [], overwrite=True) as draft:
            draft.publish(copy_files(stored._replace(manifest=replace(stored.manifest, extras=extras)), draft.folder))
    return work / "untuned"


def install(model: Path) -> None:
    """Put the model's weights into the built-in one, whose other files stay as they are."""
    manifest = Stored.open(None).manifest
    with drafting(Place.parse(ENGLISH), [], overwrite=True) as draft:
        write_extra(draft.folder, manifest, "weights", read_extra(Stored.open(model), "weights"))
        draft.publish(manifest)


def lines_of(path: Path) -> list[str]:
    with xopen(path, "rt", encoding="utf-8") as file:
        return file.read().removesuffix("\n").split("\n")


def has_any(line: str, words: dict[str, str]) -> bool:
    return not words.keys().isdisjoint(re.findall("[a-z']{5,}", line.lower()))


def manuals(work: Path, packages: dict[str, str]) -> list[str]:
    return [paragraph for package, version in packages.items() for paragraph in manual(work, package, version)]


def manual(work: Path, package: str, version: str) -> Iterator[str]:
    """The paragraphs of the package's documentation."""
    archive = work / f"{package}-{version}.tar.gz"
    if not archive.exists():
        wanted = ["--no-deps", "--no-binary", package, "-d", work, f"{package}=={version}"]
        subprocess.run([sys.executable, "-m", "pip", "download", *wanted], check=True)
    with tarfile.open(archive) as files:
        for member in sorted(files, key=lambda member: member.name):
            if re.search(r"/docs?/.*\.(md|rst|txt)$", member.name) and not re.search(
                "release|change|announce", member.name
            ):
                parse = markup.markdown if member.name.endswith(".md") else markup.restructured_text
                yield from (" ".join(text.split()) for text in parse(files.extractfile(member).read().decode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        install(tuned(Path(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else scratch)))
