"""Every feature that makes or reads a whole model, at three sizes and in Spanish: its time and peak memory."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from corpora import Data, size
from harness import cli, duration, once, report
from on_spark import session

import ngramkit


def commands(corpus: Path, work: Path, word: str) -> Iterator[tuple[str, list]]:
    """In an order such that each finds what it needs."""
    model, other, table = work / "sized", ["-o", work / "other", "--overwrite"], work / "sized.table"
    (work / "word.txt").write_text(word)
    yield "`count`", ["count", corpus, "-o", model, "--overwrite"]
    yield "The first `score`, which builds the index", ["score", "-m", model, work / "word.txt"]
    yield "The first `segment`", ["segment", "-m", model, word]
    yield "The first `correct`", ["correct", "-m", model, word]
    yield "`export` to ARPA", ["export", model, "-o", table, "--format", "arpa", "--overwrite"]
    yield "`import` of it", ["import", table, *other]
    yield "`export` to TSV", ["export", model, "-o", table, "--format", "tsv", "--order", "2", "--overwrite"]
    yield "`import` of that", ["import", table, *other]
    yield "`merge` with itself", ["merge", model, model, *other]
    yield "`merge --weights` with English", ["merge", "english", model, "--weights", "9,1", *other]
    yield "`stats`", ["stats", "-m", model]
    yield "`collocations`", ["collocations", "-m", model]
    yield "The first `next`", ["next", "-m", model, word]
    yield "The first `similar`", ["similar", "-m", model, word]
    yield "`evaluate --split`", ["evaluate", corpus, "--split", "0.05"]


def models(data: Data) -> None:
    corpora = [(data.opening(2_500_000), "city"), (data.opening(25_000_000), "city"), (data.english(), "city")]
    corpora.append((data.plain("wikipedia-es.txt.zst"), "ciudad"))
    for _, arguments in commands(corpora[0][0], data.work, "city"):  # Compile first.
        cli(*arguments)
    rows = defaultdict(list)
    for corpus, word in corpora:
        for name, arguments in commands(corpus, data.work, word):
            run = cli(*arguments)
            rows[name].append(f"{duration(run.seconds)}, {run.megabytes:,.0f} MB")
    session()
    for name, master in ("`ngramkit.count`", None), ("The same on Spark", "submit"):
        count = partial(ngramkit.count, output=data.work / "sized", master=master, overwrite=True)
        count(corpora[1][0])
        rows[name] = [duration(once(partial(count, corpus))) for corpus, _ in corpora]
    report("feature", *(f"{corpus.name}, {size(corpus) / 1e6:.3g} MB" for corpus, _ in corpora))
    for name, cells in rows.items():
        report(name, *cells)
