"""The embedded engine, beside DuckDB."""

from functools import partial
from pathlib import Path

from corpora import Data, size
from harness import cli, compare, medians, report, script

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


def tenfold(data: Data) -> None:
    small, large = (counter(data, corpus, "--memory", "1G") for corpus in (data.english(), data.tenfold()))
    (once,), run = medians(small), large()
    report(
        "`count --memory 1G`, tenfold",
        f"{run.seconds:.1f} s",
        f"{run.seconds / once:.1f} times as long",
        f"{run.megabytes:,.0f} MB",
    )
    run = counter(data, data.english(), "--memory", "1G", "--order", "5")()
    report("`count --memory 1G --order 5`", f"{run.seconds:.1f} s", f"{run.megabytes:,.0f} MB")
