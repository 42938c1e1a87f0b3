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
