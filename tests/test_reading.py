import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import expected_counts, run, stored_counts, wet, zipf_text

import ngramkit
from ngramkit import NgramkitError
from ngramkit.counting import local
from ngramkit.reading import content
from ngramkit.reading.rows import split_rows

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


def tar(text):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("a.txt")
        member.size = len(text.encode())
        archive.addfile(member, io.BytesIO(text.encode()))
    return out.getvalue()


def zipped(text):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", text)
    return out.getvalue()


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
    "dclm.jsonl.zstd": pa.compress(json_lines().encode(), "zstd", asbytes=True),
    "a.json.gzip": gzip.compress(json_lines().encode()),
    "a.jl": json_lines(),
    "a.jsonl.1": json_lines(),
    "json-with-no-suffix": json_lines(),
    "json.txt": json_lines(),
    "json.csv": json_lines(),
    "spark.json": '{"meta": {}}\n{}\n' + json_lines() + '{"meta": {}}\n',
    "cases.jsonl": json_lines(records=RECORDS[:2]) + json_lines("TEXT", RECORDS[2:]),
    "array.json": json.dumps([{"id": 1}, *({"text": record} for record in RECORDS)]),
    "indented-array": json.dumps([{"text": record} for record in RECORDS], indent=1).replace("\n", "\r\n"),
    "jq.json": "\n".join(json.dumps({"id": 1, "text": record}, indent=2) for record in RECORDS),
    "csv-with-no-suffix": delimited(","),
    "tsv.txt": delimited("\t"),
    "parquet-with-no-suffix": parquet(RECORDS),
    "pandas.parquet.gzip": parquet(RECORDS, compression="gzip"),
    "wet-with-no-suffix": wet(*(("eng", record) for record in RECORDS)),
    "titled.csv": "Exported,2024\n" + delimited(","),
    "padded-title.csv": "Text,\n,\n" + delimited(","),
    "one-column.csv": "text\n" + TEXT,
    "years.csv": 'text,2019\n"Él dijo, sí; ¿no?",1\n"A second\nrecord, of two lines.",2\nthe end,3',
    "spark.csv": 'id,text\n1,"Él dijo, \\"sí\\", ¿no?"\n2,"A second\nrecord, of two \\"lines.\\""\n3,the end\n',
    "stray-quotes.tsv": 'id\ttext\tlabel\n1\t"Él dijo, sí; ¿no?\tpos\n2\tA second"\tneg\n'
    '3\t"record, of two lines.\tpos\n\n4\tthe end\tneg\n',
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


@pytest.mark.parametrize("name", ["a.txt", "cr.txt", "utf16.txt", "a.jsonl", "array", "a.csv", "tsv", "a.parquet"])
def test_large_files_split_without_loss(here, monkeypatch, name):
    records = zipf_text(3000).split(". ")
    text = "\n".join(records)
    data = {
        "a.txt": text,
        "cr.txt": text.replace("\n", "\r"),
        "utf16.txt": text.encode("utf-16"),
        "a.jsonl": json_lines(records=records),
        "array": json.dumps([{"text": record} for record in records]),
        "a.csv": delimited(",", records=records),
        "tsv": delimited("\t", records=records),
        "a.parquet": parquet(records, row_group_size=7),
    }
    monkeypatch.setattr(local, "TASK_BYTES", 333)
    monkeypatch.setattr(content, "BLOCK", 101)
    assert counted(here, name, data[name])[0] == expected_counts(text, 2)


def test_a_named_encoding(here):
    assert counted(here, "a.txt", TEXT.encode("cp1252"), encoding="cp1252")[0] == expected_counts(TEXT, 2)


def test_wet_languages(here):
    counts, manifest = counted(
        here, "a.wet.gz", wet(("spa,eng", "hola"), ("eng", "hello"), ("", "who")), language="eng"
    )
    assert counts == expected_counts("hello", 2)
    assert manifest.skipped == {"records in other languages": 2}


@pytest.mark.parametrize("language", ["eng, spa", "es,EN", "en-GB es"])
def test_languages_may_be_named_in_other_ways(here, language):
    data = wet(("spa,eng", "hola"), ("eng", "hello"), ("deu", "hallo"))
    assert counted(here, "a.wet.gz", data, language=language)[0] == expected_counts("hola\nhello", 2)


def test_a_language_that_no_record_has(here):
    with pytest.raises(NgramkitError, match="its tags are eng, spa"):
        counted(here, "a.wet.gz", wet(("spa,eng", "hola"), ("eng", "hello"), ("eng", "hi")), language="fr")
    with pytest.raises(NgramkitError, match="not a language's code"):
        counted(here, "a.wet.gz", wet(("eng", "hello")), language="english")


NESTED = [{"id": 0}, {"doc": None}, *({"doc": {"text": record}} for record in RECORDS)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.parquet"])
def test_a_nested_field(here, name):
    pq.write_table(pa.Table.from_struct_array(pa.array(NESTED)), table := io.BytesIO())
    data = {"a.jsonl": "\n".join(map(json.dumps, NESTED)), "a.json": json.dumps(NESTED), "a.parquet": table.getvalue()}
    counts, manifest = counted(here, name, data[name], text_field="Doc.Text")
    assert (counts, manifest.skipped) == (expected_counts(TEXT, 2), {"records with no text": 2})
    with pytest.raises(NgramkitError, match="no field 'text' among"):
        counted(here, name, data[name], overwrite=True)


def test_a_part_of_a_table_may_hold_only_nulls_but_not_other_fields(here):
    (here / "part-0.json").write_text('{"meta": {"id": 7}}\n')
    (here / "part-1.json").write_text(json_lines())
    assert ngramkit.count("part-*", "model").skipped == {"records with no text": 1}
    (here / "part-2.json").write_text('{"content": "lost"}\n')
    with pytest.raises(NgramkitError, match=r"part-2\.json, line 1: no field 'text' among 'content'"):
        ngramkit.count("part-*", "other")


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_long_quoted_field(here, separator):
    long = 'a "long" one,\n' * 20_000
    assert counted(here, "a.csv", delimited(separator, records=[long]))[0] == expected_counts(long, 2)


@pytest.mark.parametrize(
    "table",
    [
        "1,image,red fox\n2,text,blue dog\n3,text,old cat\n",
        "2,text,blue dog\n1,image,red fox\n3,text,old cat\n",
        "a,image,red fox\nb,text,blue dog\nc,text,old cat\n",
    ],
)
def test_a_row_is_not_taken_for_a_header(here, table):
    with pytest.raises(NgramkitError, match=r"is like a row, not a header.*--text-field"):
        counted(here, "a.csv", table)
    assert counted(here, "a.csv", table, text_field="3")[0] == expected_counts("red fox\nblue dog\nold cat", 2)


@given(
    rows=st.lists(st.lists(st.text('ab ",;\n', max_size=5), min_size=2, max_size=2), min_size=1, max_size=6),
    separator=st.sampled_from(",;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_rows_equal_the_csv_modules(rows, separator, quoting):
    csv.writer(out := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    found = split_rows(out.getvalue().encode(), separator, 2, is_last=True)
    columns = ([cell[:-1] for cell in found.column(k).to_list()] for k in range(2))
    assert ([list(row) for row in zip(*columns, strict=True)], found.faults) == (rows, [])


@given(rows=st.lists(st.lists(st.text('a "', max_size=3), min_size=3, max_size=3), min_size=1, max_size=30))
def test_no_quote_joins_the_lines_of_unquoted_tsv(rows):
    found = split_rows("".join("\t".join(row) + "\n" for row in rows).encode(), "\t", 3, is_last=True)
    assert [cell[:-1].replace('"', "") for cell in found.column(1).to_list()] == [
        row[1].replace('"', "") for row in rows
    ]


NOT_PROSE = {
    "page.html": ("Hello <b>there</b>", "HTML"),
    "page.txt": ("\n<!DOCTYPE html>\n<p>Hello", "HTML"),
    "wiki_00": ('<doc id="12" title="Anarchism">\nAnarchism is\n</doc>\n', "HTML or XML"),
    "wet.paths": ("crawl-data/CC-1/wet/a-0.warc.wet.gz\ncrawl-data/CC-1/wet/a-1.warc.wet.gz\n", "list of paths"),
    "norvig.txt": ("the\t120\nof the\t80\nand\t7\n", "ngramkit import"),
    "counts.csv": ("word,count\nthe,120\nof,80\nand,7\n", "ngramkit import"),
    "symspell.txt": ("the 120\nof 80\nand 7\n", "ngramkit import"),
    "uniq.txt": ("    120 the\n     80 of\n      7 and\n", "ngramkit import"),
    "jieba.txt": ("的 120 uj\n了 80 ul\n是 7 v\n", "ngramkit import"),
    "books": ("the\t1990\t10\t3\nthe\t1991\t20\t3\n", "ngramkit import"),
    "lm": ("\\data\\\nngram 1=1\n\n\\1-grams:\n-1 a\n\\end\\\n", "ngramkit import"),
    "sentences.txt": ("1\tWe the people of the United States.\n2\tIn order to form a union.\n", "--text-field"),
    "other-field": ("id,body\n1,we the people\n2,of the states\n", "among 'id', 'body'"),
    "json-then-prose.txt": ('{"text": "a record"}\nand then prose\n', "line 2: not a JSON object"),
}


@pytest.mark.parametrize("name", NOT_PROSE)
def test_what_is_not_prose_is_refused_unless_it_is_said_to_be(here, name):
    text, message = NOT_PROSE[name]
    with pytest.raises(NgramkitError, match=f"{name}.*{message}.*--format text"):
        counted(here, name, text)
    assert counted(here, name, text, format="text")[0] == expected_counts(text, 2)


@pytest.mark.parametrize(
    "text",
    [
        "{curly} words\n",
        "[Verse 1]\nLa la\n",
        "<unk> said <unk>\n",
        "<alice> hi\n<bob> hello\n",
        "1\n2\n3\n",
        "Chapter 1\nChapter 2\nChapter 3\n",
        "1. Preheat it\n2. Bake it\n3. Eat it\n",
        "Hello, text, and more\nYes, this, and that\n",
        "text\nis one word\n",
        "BZh is how it starts\n",
        "PAR1 is a gene\n",
        "and/or\nhe/she\n",
        "\tIndented, in 1990\n\tAnd again, at 12\n",
    ],
)
def test_prose_that_resembles_another_format_is_prose(here, text):
    assert counted(here, "a.txt", text)[0] == expected_counts(text, 2)


@pytest.mark.parametrize("name", ["a.txt.GZ", "a.jsonl", "a.csv"])
def test_standard_input(here, name):
    assert run("count", "-o", "model", stdin=SAME_TEXT[name]).returncode == 0
    assert stored_counts("model") == expected_counts(TEXT, 2)


BAD_RECORDS = {
    "a.txt": (b"good\r\ncaf\xe9\r\nend\n", "line 2.*--encoding.*--skip-bad"),
    "nul.txt": (b"good\n\0\1\2\nend\n", "line 2: binary"),
    "a.jsonl": ('{"text": "good"}\n{"text": \n{"text": "end"}', "line 2: not a JSON object.*--skip-bad"),
    "number.jsonl": ('{"text": "good"}\n{"text": 7}\n{"text": "end"}', "line 2: the field 'text' is not text"),
    "array.json": ('[{"text": "good"},\n7,\n{"text": "end"}]', "line 2: not a JSON object"),
    "stray.csv": ('id,text\n1,good\n2,"stray\n3,"end"\n', "line 3: the row"),
    "a.csv": ("id,text\n1,good\n2,too,many\n3,end\n", "line 3: the row does not have the table's 2 columns"),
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
    "cut.json": ('[{"text": "a"},', "never closes"),
    "broken.json": ('[\n{"text": "a"},\n{"text" "b"}]', "line 3: not JSON"),
    "field.jsonl": ('{"body": "x", "doc": {"url": 1}}', "line 1: no field 'text' among 'body', 'doc.url'"),
    "a.tar.gz": (tar(TEXT), "unpack it first$"),
    "a.zip": (zipped(TEXT), "unpack it first$"),
    "twice.gz": (gzip.compress(gzip.compress(LONG)), "unpack it first$"),
    "a.pdf": (b"%PDF-1.7\n", "extract its text"),
    "lfs.txt": ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
    "numbers.parquet": (parquet([1, 2]), "not text"),
    "field.csv": ("id;body\n1;x\n", "among 'id', 'body'"),
    "quote.csv": ('id,text\n1,"open\n2,x\n', "line 2: .*a quote is never closed"),
    "utf16-unmarked.txt": (TEXT.encode("utf-16-le"), "--encoding"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named(here, name):
    with pytest.raises(NgramkitError, match=f"{name}.*{BAD_FILES[name][1]}") as caught:
        counted(here, name, BAD_FILES[name][0])
    assert "\n" not in str(caught.value)


def test_a_binary_file_is_passed_over_whole(here):
    (here / "a.txt").write_text("good")
    (here / "b.bin").write_bytes(b"\0\2\nnot text\n" * 20)
    assert ngramkit.count(["a.txt", "b.bin"], "model", skip_bad=True).skipped == {"bad files": 1}
    assert stored_counts("model") == expected_counts("good", 2)


def test_a_record_past_the_limit_is_refused_but_a_long_line_is_not(here):
    long = "word+" * 2_000_000
    for name, data in ("a.jsonl", json_lines(records=[long])), ("word.txt", "a" * len(long)):
        with pytest.raises(NgramkitError, match=r"line 1: .* over the limit of . MB; raise --memory"):
            counted(here, name, data, memory="32M")
    assert counted(here, "a.txt", long, memory="32M")[0]["word", "word"] == 1_999_999
    assert counted(here, "a.jsonl", json_lines(records=[long]), overwrite=True)[0]["word", "word"] == 1_999_999
