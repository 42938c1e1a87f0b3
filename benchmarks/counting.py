"""The embedded engine, beside DuckDB."""

from functools import partial
from pathlib import Path

from corpora import Data, size
from harness import cli, compare, duration, medians, report, script

import ngramkit

DUCKDB = r"""
import sys, duckdb
source, out = sys.argv[1:]
duckdb.sql(f'''
    set preserve_insertion_order = false;
    create temp table lines as
    select regexp_extract_all(lower(text), '\\pL[\\pL\\pM]*(?:''\\pL+)*|\\p{{Nd}}+') words from {source};
    copy (select w1, count(*) count from (select unnest(words) w1 from lines) group by all) to '{out}1.parquet';
    copy (select w1, w2, count(*) count
    from (select unnest(words[:-2]) w1, unnest(words[2:]) w2 from lines) group by all)
    to '{out}2.parquet'
''')
"""
SOURCES = {
    "txt": "read_csv('{}/*', columns={{'text': 'varchar'}}, delim='\x01', quote='', header=false, auto_detect=false)",
    "json.gz": "read_json('{}/*', format='newline_delimited')",
    "parquet": "read_parquet('{}/*')",
    "csv": "read_csv('{}/*')",
}


def counter(data: Data, corpus: Path, *options: str):
    return partial(cli, "count", corpus, "-o", data.work / "out", "--overwrite", *options)


def counting(data: Data) -> None:
    for suffix, source in SOURCES.items():
        corpus = data.english() if suffix == "txt" else data.converted(suffix)
        ours, theirs = medians(
            counter(data, corpus), partial(script, DUCKDB, source.format(corpus), data.work / "duck")
        )
        compare(f"`count`, {suffix}", ours, "DuckDB", theirs)
    report("`count`, peak memory", f"{counter(data, data.english())().megabytes:,.0f} MB")

    others = {
        "Spanish": data.grown("wikipedia-es.txt.zst", "abcdefghijklmnopqrstuvwxyz"),
        "Russian": data.grown("sentences-ru.txt.zst", "абвгдежзийклмнопрстуфхцчшщъыьэюя"),
        "20,000 files": data.small_files(20_000),
    }
    english, *times = medians(*(counter(data, corpus) for corpus in (data.english(), *others.values())), rounds=7)
    for (name, corpus), seconds in zip(others.items(), times, strict=True):
        compare(
            f"`count`, {name}, per 251 MB",
            seconds * size(data.english()) / size(corpus),
            "English in four files",
            english,
        )
    as_they_are(data)


def as_they_are(data: Data) -> None:
    """The small Spanish and Russian corpora, in one process, beside as many bytes of English."""
    count = partial(ngramkit.count, output=data.work / "out", overwrite=True)
    for name, file in ("Spanish", "wikipedia-es.txt.zst"), ("Russian", "sentences-ru.txt.zst"):
        corpus = data.plain(file)
        ours, english = medians(partial(count, corpus), partial(count, data.opening(size(corpus))), rounds=15)
        compare(f"`ngramkit.count`, {size(corpus) / 1e6:.0f} MB of {name}", ours, "as much English", english)


def tenfold(data: Data) -> None:
    small, large = (counter(data, corpus, "--memory", "1G") for corpus in (data.english(), data.tenfold()))
    peaks = []
    once, tenfold = medians(small, lambda: peaks.append(large().megabytes), warm=False)
    report(
        "`count --memory 1G`, tenfold",
        duration(tenfold),
        f"{tenfold / once:.1f} times as long",
        f"{max(peaks):,.0f} MB",
    )
    run = counter(data, data.english(), "--memory", "1G", "--order", "5")()
    report("`count --memory 1G --order 5`", f"{run.seconds:.1f} s", f"{run.megabytes:,.0f} MB")


def cleaning(data: Data) -> None:
    distinct = f"(select distinct text from {SOURCES['txt'].format(data.english())})"
    plain, once, long, theirs = medians(
        counter(data, data.english()),
        counter(data, data.english(), "--dedupe"),
        counter(data, data.english(), "--min-words", "5"),
        partial(script, DUCKDB, distinct, data.work / "duck"),
        rounds=5,
    )
    compare("`count --dedupe`", once, "DuckDB's `distinct`, then its count", theirs)
    report("against a plain count", f"`--dedupe` {once / plain:.2f}", f"`--min-words 5` {long / plain:.2f}")


def summing(data: Data) -> None:
    table = data.made("bigrams.tsv", lambda path: ngramkit.export(data.model(), path, format="tsv", order=2))
    for memory in "300M", "2G":
        runs = sorted(
            cli("import", table, "-o", data.work / "out", "--overwrite", "--memory", memory) for _ in range(5)
        )
        peak = max(run.megabytes for run in runs)
        report(f"`import --memory {memory}` of 8 million bigrams", duration(runs[2].seconds), f"{peak:,.0f} MB")
    for name, least in ("whole", 1), ("pruned", 2):
        model = data.made(
            f"tenfold-{name}", lambda path, least=least: ngramkit.count(data.tenfold(), path, min_count=least)
        )
        run = cli("merge", model, model, "-o", data.work / "out", "--overwrite", "--memory", "1G")
        report(f"`merge --memory 1G` of two tenfold models, {name}", duration(run.seconds), f"{run.megabytes:,.0f} MB")
