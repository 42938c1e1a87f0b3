import bz2
import csv
import gzip
import io
import json
import lzma

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import expected_counts, run, stored_counts, zipf_text

import ngramkit
from ngramkit import NgramkitError
from ngramkit.counting import local
from ngramkit.reading import lines

RECORDS = ['Él dijo, "sí"; ¿no?', "A second\nrecord, of two lines.", "", "the end"]
TEXT = "\n".join(RECORDS) + "\n"


def delimited(separator, header="text", records=RECORDS):
    csv.writer(out := io.StringIO(), delimiter=separator).writerows([["id", header], *enumerate(records)])
    return out.getvalue()


def json_lines(field="text", records=RECORDS):
    return "".join(json.dumps({"meta": {"id": 1}, field: record}) + "\n" for record in records)


def parquet(column, **options):
    pq.write_table(pa.table({"id": range(len(column)), "text": column}), out := io.BytesIO(), **options)
    return out.getvalue()


def wet(*records):
    def member(kind, language, text):
        head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Identified-Content-Language: {language}\r\n"
        return gzip.compress(f"{head}Content-Length: {len(text.encode())}\r\n\r\n{text}\r\n\r\n".encode())

    return member("warcinfo", "", "made: here") + b"".join(member("conversion", *record) for record in records)


def counted(here, name, data, **options):
    (here / name).write_bytes(data.encode() if isinstance(data, str) else data)
    manifest = ngramkit.count(name, "model", **options)
    return stored_counts("model"), manifest


SAME_TEXT = {
    "bom.txt": "\ufeff" + TEXT,
    "crlf.txt": TEXT.replace("\n", "\r\n"),
    "cr.txt": TEXT.replace("\n", "\r"),
    "my [1] file.TXT": TEXT.strip(),
    "utf16.txt": TEXT.encode("utf-16"),
    "utf16be.txt.gz": gzip.compress(("\ufeff" + TEXT).encode("utf-16-be")),
    "a.txt.GZ": gzip.compress(TEXT[:9].encode()) + gzip.compress(TEXT[9:].encode()),
    "gzip-with-no-suffix": gzip.compress(TEXT.encode()),
    "a.bz2": bz2.compress(TEXT.encode()),
    "a.xz": lzma.compress(TEXT.encode()),
    "a.zst": pa.compress(TEXT.encode(), "zstd", asbytes=True),
    "a.jsonl": json_lines(),
    "c4.JSON.gz": gzip.compress(json_lines().encode()),
    "saved.jsonl": "\ufeff" + json_lines("Text", [*RECORDS, None]).replace("\n", "\r\n\r\n"),
    "a.csv": delimited(","),
    "a.tsv": delimited("\t"),
    "excel.CSV": ("My export\r\n\r\n" + delimited(";", " Text") + ";\r\n\r\n").encode("utf-16"),
    "unquoted.tsv": 'text\tid\n"Él dijo," sí; ¿no?\t1\nA second\t2\n"record, of two lines.\t3\nthe end\t4\n',
    "a.parquet": parquet([*RECORDS, None], row_group_size=2),
    "categories.parquet": parquet(pa.array(RECORDS).dictionary_encode()),
    "a.warc.wet.gz": wet(*(("eng", record) for record in RECORDS)),
}


@pytest.mark.parametrize("name", SAME_TEXT)
def test_the_same_text_gives_the_same_counts(here, name):
    assert counted(here, name, SAME_TEXT[name])[0] == expected_counts(TEXT, 2)


@pytest.mark.parametrize("name", ["a.txt", "cr.txt", "utf16.txt", "a.jsonl", "a.csv", "a.parquet"])
def test_large_files_split_without_loss(here, monkeypatch, name):
    records = zipf_text(3000).split(". ")
    text = "\n".join(records)
    data = {
        "a.txt": text,
        "cr.txt": text.replace("\n", "\r"),
        "utf16.txt": text.encode("utf-16"),
        "a.jsonl": json_lines(records=records),
        "a.csv": delimited(",", records=records),
        "a.parquet": parquet(records, row_group_size=7),
    }
    monkeypatch.setattr(local, "TASK_BYTES", 333)
    monkeypatch.setattr(lines, "BLOCK", 101)
    assert counted(here, name, data[name])[0] == expected_counts(text, 2)


def test_a_named_encoding(here):
    assert counted(here, "a.txt", TEXT.encode("cp1252"), encoding="cp1252")[0] == expected_counts(TEXT, 2)


def test_wet_languages(here):
    counts, manifest = counted(
        here, "a.wet.gz", wet(("spa,eng", "hola"), ("eng", "hello"), ("", "who")), language="eng"
    )
    assert counts == expected_counts("hello", 2)
    assert manifest.skipped == {"records in other languages": 2}


def test_folders_and_globs_count_each_file_once(here):
    for name, text in {
        "a/x.txt": "one",
        "a/b/_y.txt": "two",
        "a/.z": "three",
        "a/_SUCCESS": "",
        "c[1].txt": "four",
    }.items():
        (here / name).parent.mkdir(exist_ok=True)
        (here / name).write_text(text)
    assert ngramkit.count(["a", "a/*.txt", "c[1].*"], "model").skipped == {"system files": 1}
    assert stored_counts("model") == expected_counts("one\ntwo\nthree\nfour", 2)


def test_a_linked_file_is_counted_once(here):
    (here / "a.txt").write_text("one")
    (here / "link.txt").symlink_to("a.txt")
    ngramkit.count(["a.txt", "link.txt"], "model")
    assert stored_counts("model") == expected_counts("one", 2)


def test_standard_input(here):
    assert run("count", "-o", "model", stdin=gzip.compress(TEXT.encode())).returncode == 0
    assert stored_counts("model") == expected_counts(TEXT, 2)


BAD_RECORDS = {
    "a.txt": (b"good\r\ncaf\xe9\r\nend\n", "line 2.*--encoding.*--skip-bad"),
    "nul.txt": (b"good\n\0\1\2\nend\n", "line 2: binary"),
    "a.jsonl": ('{"text": "good"}\n{"text": \n{"text": "end"}', "line 2: not a JSON object.*--skip-bad"),
    "field.jsonl": (
        '{"text": "good"}\n{"body": "x", "url": 1}\n{"text": "end"}',
        "line 2: no field 'text' among 'body', 'url'",
    ),
    "a.csv": ("id,text\n1,good\n2,too,many\n3,end\n", "line 3: the row does not have the header's 2 columns"),
    "a.parquet": (parquet([b"good", b"caf\xe9", b"end"]), "not UTF-8"),
}


@pytest.mark.parametrize("name", BAD_RECORDS)
def test_a_bad_record_stops_the_job_or_is_totalled(here, name):
    data, message = BAD_RECORDS[name]
    with pytest.raises(NgramkitError, match=f"{name}.*{message}"):
        counted(here, name, data)
    assert not (here / "model").exists()
    counts, _ = counted(here, name, data, skip_bad=True)
    assert counts == expected_counts("good\nend", 2)
    assert ngramkit.load("model").stored.manifest.skipped == {"bad records": 1}


LONG = zipf_text(20_000).encode()
BAD_FILES = {
    "empty.txt": (b"", "empty"),
    "signs.txt": (b"... ---\n", "no words"),
    "cut.gz": (gzip.compress(LONG)[:-99], "truncated"),
    "cut.bz2": (bz2.compress(LONG)[:-99], "truncated"),
    "cut.xz": (lzma.compress(LONG)[:-99], "truncated"),
    "cut.zst": (pa.compress(LONG, "zstd", asbytes=True)[:-99], "truncated"),
    "cut.wet.gz": (wet(("eng", "first"), ("eng", LONG.decode()))[:-99], "truncated"),
    "cut.wet": (gzip.decompress(wet(("eng", "first"), ("eng", LONG.decode())))[:-99], "truncated"),
    "cut.parquet": (parquet(RECORDS)[:-9], "not whole Parquet"),
    "numbers.parquet": (parquet([1, 2]), "not text"),
    "field.csv": ("id;body\n1;x\n", "among 'id', 'body'"),
    "quote.csv": ('id,text\n1,"open\n2,x\n', "line 2: a quote is never closed"),
    "utf16-unmarked.txt": (TEXT.encode("utf-16-le"), "--encoding"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named(here, name):
    with pytest.raises(NgramkitError, match=f"{name}.*{BAD_FILES[name][1]}") as caught:
        counted(here, name, BAD_FILES[name][0])
    assert "\n" not in str(caught.value)


def test_a_missing_file(here):
    with pytest.raises(NgramkitError, match=r"nothing\.txt: no file"):
        ngramkit.count("nothing.txt", "model")


def test_a_record_past_the_limit_is_refused_but_a_long_line_is_not(here, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", 64)
    monkeypatch.setattr(lines, "MAX_RECORD", 500)
    with pytest.raises(NgramkitError, match="line 1: a record is over the limit"):
        counted(here, "a.jsonl", json_lines(records=["word " * 200]))
    assert counted(here, "a.txt", "word " * 200)[0] == expected_counts("word " * 200, 2)
