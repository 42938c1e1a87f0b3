"""Which files a folder or a glob stands for."""

import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import expected_counts, run, stored_counts

import ngramkit
from ngramkit import NgramkitError


def make(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".parquet"):
            with Path(name).open("wb") as file:
                pq.write_table(pa.table({"text": [text]}), file)
        else:
            Path(name).write_text(text)


def words(*inputs, **options):
    ngramkit.count(inputs, "model", order=1, overwrite=True, **options)
    return {word: count for (word,), count in stored_counts("model").items() if word not in ("<s>", "</s>")}


def test_folders_and_globs_count_each_file_once(here):
    make({"a/x.txt": "one", "a/b/y.txt": "two", "a/_day=1/z": "three", "c[1].txt": "four"})
    Path("a/link.txt").symlink_to("x.txt")
    Path("a/b/loop").symlink_to("..")
    ngramkit.count(["a", "a/*.txt", "c[1].*"], "model")
    assert stored_counts("model") == expected_counts("one\ntwo\nthree\nfour", 2)


@pytest.mark.parametrize("inputs", [["out"], ["out/*"], ["out/**"], ["out/part-0", "out/_SUCCESS", "out/_temporary"]])
def test_a_spark_folders_leftovers_are_passed_over(here, inputs):
    make({"out/part-0": "one", "out/_temporary/0/part-0": "one", "out/_SUCCESS": "", "out/.part-0.crc": "crc"})
    assert words(*inputs) == {"one": 1}


def test_a_hidden_name_that_is_asked_for_is_read(here):
    make({".cache/_data/a.txt": "one", "notes/_draft.txt": "two"})
    assert (
        words(".cache/_data", "notes/_*.txt") == words(".cache/_data/a.txt", "notes/_draft.txt") == {"one": 1, "two": 1}
    )


@pytest.mark.parametrize("data", ["data/train.parquet", "train.txt"])
def test_a_download_is_counted_without_its_notes_and_says_so(here, data):
    make({f"set/{data}": "one", "set/README.md": "card", "set/.gitattributes": "lfs", "set/.cache/a.lock": "x"})
    summary = run("count", "set", "-o", "model", "--order", 1).stderr
    assert stored_counts("model") == expected_counts("one", 1)
    assert "(.cache/, .gitattributes): 2" in summary
    assert "(README.md): 1" in summary


def test_a_readme_among_other_prose_is_counted(here):
    make({"docs/guide.md": "one", "docs/README.md": "two"})
    assert words("docs") == {"one": 1, "two": 1}


@pytest.mark.parametrize("log", ["_delta_log/0.json", "metadata/v1.metadata.json", ".hoodie/hoodie.properties"])
@pytest.mark.parametrize("source", ["lake", "lake/table", "lake/table/data/day=1", "lake/table/**/*.parquet"])
def test_a_table_with_dead_rows_is_refused(here, log, source):
    make({f"lake/table/{log}": "{}", **{f"lake/table/data/day=1/{k}.parquet": "one" for k in range(2)}})
    with pytest.raises(NgramkitError, match=r"lake/table: .*dead rows.*ngramkit\.spark\.count"):
        words(source)


@pytest.mark.parametrize("source", ["a", "a/*.txt"])
def test_a_dead_link_is_named_or_totalled(here, source):
    make({"a/x.txt": "one"})
    Path("a/gone.txt").symlink_to("nothing")
    with pytest.raises(NgramkitError, match=r"gone\.txt: a link to nothing"):
        words(source)
    assert ngramkit.count(source, "model", skip_bad=True).skipped == {"bad files": 1}


def test_a_name_may_be_in_any_encoding(here):
    name = os.fsdecode(b"caf\xe9")
    make({f"a/{name}/{name}.txt": "one", f"a/{name}.parquet": "two"})
    assert words("a") == words(f"a/{name}", "a/*.parquet") == {"one": 1, "two": 1}
    ngramkit.count("a", name)
    assert ngramkit.load(name).count("two") == 1


def test_a_missing_file(here):
    with pytest.raises(NgramkitError, match=r"nothing\.txt: no file"):
        words("nothing.txt")
