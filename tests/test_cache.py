"""The cache is never stale, never believed when it is damaged, and can be filled ahead of time."""

import ctypes
import os
import shutil
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from support import ROOT, SAMPLE, every_feature, run

import ngramkit
from ngramkit.cache.folder import cache_folder, release_of
from ngramkit.cache.indexes import cached

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits and capabilities")


@pytest.fixture
def cache(here, monkeypatch):
    monkeypatch.setenv("NGRAMKIT_CACHE", str(here / "cache"))
    return here / "cache"


@pytest.fixture
def old(here, request):
    (here / "old.txt").write_text("the old model")
    (here / "new.txt").write_text("a new one")
    ngramkit.count("old.txt", "model")
    request.getfixturevalue("cache")
    return here / "model"


@pytest.fixture
def package(here, cache):
    """A copy of the package, which is the one that a process started here imports."""
    return shutil.copytree(ROOT / "ngramkit", here / "ngramkit", ignore=shutil.ignore_patterns("english", "*.pyc"))


def python(code, **options):
    return subprocess.check_output([sys.executable, "-B", "-c", code], text=True, **options).strip()


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


KERNEL = """
from ngramkit.native.jit import kernel

@kernel(microseconds=1e9, per_item_of="pair")
def read_a(pair):
    return pair.a
"""


def test_a_kernel_follows_the_fields_of_a_tuple_in_another_file(package):
    (package / "reader.py").write_text(KERNEL)
    for fields in "a b", "b a":
        (package / "pair.py").write_text(f"import collections; Pair = collections.namedtuple('Pair', '{fields}')")
        assert python("from ngramkit import pair, reader; print(reader.read_a(pair.Pair(a=1, b=2)))") == "1"


def test_a_kernel_is_compiled_from_the_source_that_was_imported(package):
    (package / "reader.py").write_text(KERNEL)
    code = """
import collections, pathlib, ngramkit.reader as reader
pathlib.Path(reader.__file__).write_text("def read_a(pair): return pair.b")
print(reader.read_a(collections.namedtuple("Pair", "a b")(1, 2)))
"""
    assert python(code) == "1"


def test_a_package_that_is_unpacked_elsewhere_finds_its_kernels(package, here, monkeypatch):
    """As on a cluster, where each job has its own copy."""
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    (package / "reader.py").write_text(KERNEL)
    (package / "pair.py").write_text("import collections; Pair = collections.namedtuple('Pair', 'a b')")
    code = "from ngramkit import pair, reader; reader.read_a(pair.Pair(1, 2))"
    assert "data saved" in python(code)
    shutil.copytree(package, here / "next job" / "ngramkit", copy_function=shutil.copyfile)
    log = python(code, cwd=here / "next job")
    assert "data loaded" in log
    assert "saved" not in log


def test_an_index_follows_the_code_and_the_older_one_goes(package, cache):
    code = "from ngramkit.tokens.characters import character_kinds; print(character_kinds()[ord('a')])"
    assert python(code) == "2"
    source = package / "tokens" / "characters.py"
    source.write_text(source.read_text().replace("BREAK, LETTER, DIGIT,", "BREAK, DIGIT, LETTER,"))
    assert python(code) == "3"
    assert len(list(cache.iterdir())) == 1


def test_an_upgrade_leaves_an_index_that_is_being_built(package, cache):
    code = "from ngramkit.cache.folder import writable_folder; print(writable_folder())"
    older = Path(python(code))
    (package / "edited.py").touch()
    with FileLock(older / "language.lock"):
        assert Path(python(code)) != older
    assert older.exists()


def test_a_version_follows_its_libraries(here):
    code = "from ngramkit.cache.folder import VERSION; print(VERSION)"
    (here / "regex").mkdir()
    (here / "regex" / "__init__.py").touch()
    versions = {python(code)}
    for release in "1.0", "2.0":
        (metadata := here / f"regex-{release}.dist-info").mkdir()
        versions.add(python(code))
        metadata.rmdir()
    assert len(versions) == 3
    assert np.__version__ in release_of("numpy")


def test_another_environments_files_stay_while_it_does(package, cache):
    code = "from ngramkit.cache.folder import writable_folder; print(writable_folder())"
    (package / "edited.py").touch()
    others = Path(python(code))
    of_first_release = [cache / f"language-{'0' * 16}{suffix}" for suffix in ("", ".seal", ".lock")]
    for path in *of_first_release, cache / "notes.txt":
        path.touch()
    own = Path(python(code, cwd=cache))
    assert set(cache.iterdir()) == {own, others, cache / "notes.txt"}
    shutil.rmtree(package)
    shutil.rmtree(own)
    python(code, cwd=cache)
    assert set(cache.iterdir()) == {own, cache / "notes.txt"}


def test_a_copied_cache_is_checked_once(cache, monkeypatch):
    cached("numbers", "", "", lambda: {"all": np.arange(9)})
    monkeypatch.setenv("NGRAMKIT_CACHE", str(shutil.copytree(cache, cache.with_name("copy"))))
    checks, crc32 = [], zlib.crc32
    monkeypatch.setattr(zlib, "crc32", lambda *given: checks.append(1) or crc32(*given))
    for _ in range(3):
        assert cached("numbers", "", "", pytest.fail)["all"].sum() == 36
    assert len(checks) == 1


def without_roots_override():
    """Have file modes bind root too, by dropping CAP_DAC_OVERRIDE."""
    ctypes.CDLL(None).prctl(24, 1)


def test_after_prepare_nothing_is_built_or_compiled(sample, cache, here, monkeypatch):
    """Here the kernels are compiled as users get them, so their answers are checked too."""
    interpreted = every_feature(here / "interpreted", NGRAMKIT_JIT="never")
    shutil.rmtree(cache)
    for name in "NUMBA_BOUNDSCHECK", "NUMBA_OPT":
        monkeypatch.delenv(name)
    assert run("prepare", "-m", sample).stderr.endswith(f"are in {cache_folder()}.\n")
    before = files_in(cache)
    monkeypatch.setenv("NGRAMKIT_JIT", "always")
    assert every_feature(here / "compiled") == interpreted
    assert not run("count", SAMPLE, "-o", "five", "--order", "5").returncode
    assert [path.name for path in files_in(cache).keys() - before if "kernels" in path.parts] == []

    image = shutil.copytree(cache, here / "image")
    subprocess.run(["chmod", "-R", "a-w", image], check=True)
    monkeypatch.setenv("NGRAMKIT_CACHE", str(image))
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    for command in "segment", "respace", "correct", "suggest", "next", "similar":
        done = run(command, "-m", sample, "people", preexec_fn=without_roots_override)
        assert (done.returncode, done.stderr) == (0, "")
        assert "data loaded" in done.stdout
        assert "saved" not in done.stdout
    assert "cannot write to the cache" in run("prepare", preexec_fn=without_roots_override).stderr


@pytest.mark.parametrize(
    "damage", [lambda data: data[:99], lambda data: b"\xff" * (len(data) // 2) + data[len(data) // 2 :]]
)
def test_a_damaged_index_is_rebuilt(old, damage):
    assert run("segment", "-m", old, "theoldmodel").stdout == "the old model\n"
    for path in Path("cache").glob("*/*-????????????????"):
        before = path.stat()
        path.write_bytes(damage(path.read_bytes()))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    done = run("segment", "-m", old, "theoldmodel")
    assert (done.stdout, "Building" in done.stderr) == ("the old model\n", True)
    assert not run("segment", "-m", old, "theoldmodel").stderr


def test_many_processes_may_start_at_once(old):
    with ThreadPoolExecutor(6) as pool:
        assert {done.stdout for done in pool.map(lambda _: run("segment", "-m", old, "theold"), range(6))} == {
            "the old\n"
        }


def test_a_cache_that_cannot_be_written_is_done_without(old, monkeypatch):
    monkeypatch.setenv("NGRAMKIT_CACHE", str(old.parent / "old.txt" / "cache"))
    assert run("segment", "-m", old, "theold").stdout == "the old\n"


def test_the_indexes_of_a_deleted_model_go_at_the_next_build(count_text, cache):
    kept, gone, new = (count_text(text) for text in ("one model", "another model", "a third"))
    assert ngramkit.load(kept).count("one") == ngramkit.load(gone).count("another") == 1
    before = set(cache.glob("*/language-*"))
    shutil.rmtree(gone)
    assert ngramkit.load(new).count("third") == 1
    assert len(before & set(cache.glob("*/language-*"))) == len(before) / 2


def test_a_full_cache_is_named(old, monkeypatch):
    import resource

    assert not run("count", "new.txt", "-o", old, "--overwrite").returncode  # So that only kernels are left to save.
    monkeypatch.setenv("NGRAMKIT_JIT", "always")
    done = run(
        "count", "old.txt", "-o", "other", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
    )
    assert done.stderr.count("\n") == 1
    assert f"{old.parent / 'cache'}: cannot write to the cache" in done.stderr
