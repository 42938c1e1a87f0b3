"""Nothing is lost, and nothing damaged is believed."""

import json
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, SAMPLE, expected_counts, run, stored_counts, wait_for, zipf_text

import ngramkit
from ngramkit import NgramkitError, engines

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture
def old(here):
    (here / "old.txt").write_text("the old model")
    (here / "new.txt").write_text("a new one")
    ngramkit.count("old.txt", "model")
    return here / "model"


def test_an_output_is_replaced_only_when_asked(old):
    with pytest.raises(NgramkitError, match="--overwrite"):
        ngramkit.count("new.txt", old)
    assert ngramkit.load(old).count("old") == 1
    ngramkit.count("new.txt", old, overwrite=True, order=1)
    assert stored_counts(old) == expected_counts("a new one", 1)
    assert ngramkit.load(old).count("old") == 0
    assert sorted(path.name for path in old.iterdir() if path.is_dir()) == ["1grams"]


@pytest.mark.parametrize("foreign", ["notes.txt", "1grams/mine.parquet"])
def test_other_files_are_never_overwritten(old, foreign):
    (old / foreign).write_text("precious")
    with pytest.raises(NgramkitError, match="no part of a model"):
        ngramkit.count("new.txt", old, overwrite=True)
    assert (old / foreign).read_text() == "precious"


@pytest.mark.parametrize("output", ["corpus", "corpus/inside", ".", "link", "corpus/a.txt"])
def test_an_output_may_not_overlap_an_input(here, output):
    (here / "corpus").mkdir()
    (here / "corpus" / "a.txt").write_text("text")
    (here / "link").symlink_to("corpus")
    with pytest.raises(NgramkitError, match="overlaps"):
        ngramkit.count("corpus", output, overwrite=True)


def test_a_vanished_input_leaves_the_old_model(old, monkeypatch):
    find = engines.find_files
    monkeypatch.setattr(engines, "find_files", lambda *given: (find(*given), Path("new.txt").unlink())[0])
    with pytest.raises(NgramkitError, match=r"new\.txt: cannot read"):
        ngramkit.count("new.txt", old, overwrite=True)
    assert stored_counts(old) == expected_counts("the old model", 2)


def test_of_two_jobs_the_later_is_refused(old, monkeypatch):
    publish = engines.publish_counts

    def overtaken(*given):
        monkeypatch.undo()
        ngramkit.count(old.parent / "new.txt", old, overwrite=True)
        return publish(*given)

    monkeypatch.setattr(engines, "publish_counts", overtaken)
    with pytest.raises(NgramkitError, match="another job"):
        ngramkit.count(SAMPLE, old, overwrite=True)
    assert stored_counts(old) == expected_counts("a new one", 2)


KILLED_AT_A_MOVE = """
import os, sys, ngramkit
from ngramkit.storage.stores import LOCAL

transfer, moves = LOCAL.transfer, iter(range(int(sys.argv[1]) - 1, -1, -1))
LOCAL.transfer = lambda *paths: (transfer(*paths), next(moves) or os._exit(9))
ngramkit.count("new.txt", "model", overwrite=True)
"""


@pytest.mark.parametrize(("moves", "survivor"), [(1, "old"), (2, "old"), (3, "new")])
def test_a_kill_while_publishing_leaves_one_whole_model(old, moves, survivor):
    assert subprocess.run([sys.executable, "-c", KILLED_AT_A_MOVE, str(moves)]).returncode == 9
    assert ngramkit.load(old).count_many(["old model", "new one"]) == [survivor == "old", survivor == "new"]
    ngramkit.count("new.txt", old, overwrite=True)
    assert stored_counts(old) == expected_counts("a new one", 2)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_the_old_model(old, name):
    Path("big.txt").write_text(zipf_text(200_000) * 30, "utf-8")
    job = subprocess.Popen(
        [*COMMAND, "count", "big.txt", "-o", old, "--overwrite", "--order", "5"], stderr=subprocess.PIPE
    )
    wait_for(lambda: any(old.glob("_draft-*/_started")))
    job.send_signal(getattr(signal, name))
    assert b"Traceback" not in job.communicate()[1]
    assert job.returncode
    assert stored_counts(old) == expected_counts("the old model", 2)


@posix
def test_a_full_disk_leaves_the_old_model(old):
    import resource

    done = run(
        "count",
        SAMPLE,
        "-o",
        old,
        "--overwrite",
        env=os.environ | {"NGRAMKIT_JIT": "never"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert done.returncode
    assert len(done.stderr.splitlines()) == 1
    assert "free space" in done.stderr
    assert stored_counts(old) == expected_counts("the old model", 2)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("pattern", ["ngramkit.json", "1grams/*", "2grams/*"])
def test_damage_gives_an_error_or_the_right_answer(count_text, pattern, seed):
    folder, rng, text = count_text("the cat sat. the dog sat. a cat ran"), random.Random(seed), "the cat ran. a dog"
    right, path = ngramkit.load(folder).score(text), next(folder.glob(pattern))
    data = bytearray(path.read_bytes())
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    path.write_bytes(data[:-20] if seed == 0 else data)
    try:
        assert ngramkit.load(folder).score(text) == right
    except NgramkitError as error:
        assert str(folder) in str(error)


def test_a_damaged_column_name_is_noticed(old):
    path = next(old.glob("1grams/*"))
    path.write_bytes(path.read_bytes().replace(b"preceders", b"precedErs"))
    with pytest.raises(NgramkitError, match="damaged"):
        ngramkit.load(old).score("the old model")


@pytest.mark.parametrize("change", [{"format": 99}, {"tokenizer": {"version": 7}}])
def test_a_model_from_elsewhere_is_refused(old, change):
    (old / "ngramkit.json").write_text(json.dumps(json.loads((old / "ngramkit.json").read_text()) | change))
    with pytest.raises(NgramkitError, match=r"newer format|tokenizer settings"):
        ngramkit.merge([old], "merged")


def test_a_folder_that_is_not_a_model(here):
    with pytest.raises(NgramkitError, match="not a model"):
        ngramkit.load(here)


def test_format_1_always_opens(here):
    """The stored model is `the cat sat. the cat ran. a dog sat`, counted to order 3."""
    model = ngramkit.load(shutil.copytree(Path(__file__).parent / "format-1", "model"))
    assert model.count_many(["the", "the cat", "a dog sat", "<s> the cat"]) == [2, 2, 1, 2]
    assert ngramkit.Segmenter(model).segment("thedogran") == ["the", "dog", "ran"]
    assert model.score("the cat sat") == pytest.approx(-1.1807, abs=1e-4)


@pytest.mark.parametrize("form", ["file:{}", "file://{}", "file://localhost{}", "FILE:{}"])
def test_a_file_url_is_a_local_path(old, form):
    ngramkit.count(form.format(old.parent / "new.txt"), form.format(old.parent / "my%20model"))
    assert stored_counts("my model") == expected_counts("a new one", 2)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("dbfs:/mnt/m", "use /dbfs/mnt/m"),
        ("s3:/bucket/m", "not a URL"),
        (Path("s3://bucket/m"), "not a URL"),
        ("file:m", "not a URL"),
        ("file://elsewhere/m", "not a URL"),
        ("no-such.store://bucket/m", "not a URL"),
    ],
)
def test_a_location_with_a_scheme_is_never_a_local_folder(old, output, message):
    before = set(Path().iterdir())
    with pytest.raises(NgramkitError, match=message):
        ngramkit.count("new.txt", output)
    assert set(Path().iterdir()) == before


def test_a_colon_alone_makes_no_scheme(old):
    ngramkit.count("new.txt", "run:12")
    assert stored_counts(Path("run:12").absolute()) == expected_counts("a new one", 2)


def test_a_loaded_model_answers_for_itself_or_says_that_it_was_replaced(old):
    used, unused = ngramkit.load(old), ngramkit.load(old, smoothing="katz")
    assert used.count("old") == 1
    ngramkit.count("new.txt", old, overwrite=True)
    assert ngramkit.load(old).count_many(["old", "new one"]) == [0, 1]
    assert used.count("old") == 1
    for call in lambda: used.count("old model"), lambda: unused.score("old"), lambda: ngramkit.stats(used):
        with pytest.raises(NgramkitError, match="was replaced"):
            call()


def test_a_worker_never_gets_another_model_than_its_parent(old):
    model = ngramkit.load(old)
    calls = [model.score, ngramkit.Segmenter(model).segment, ngramkit.Speller(model).correct]
    ngramkit.count("new.txt", old, overwrite=True)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        for call in calls:
            with pytest.raises(NgramkitError, match="was replaced"):
                pool.apply_async(call, ["anewone"]).get(60)
        assert pool.apply(ngramkit.Segmenter(old).segment, ["anewone"]) == ["a", "new", "one"]
