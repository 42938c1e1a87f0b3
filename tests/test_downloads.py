"""Counting from a list of paths, and from web servers that throttle, drop connections and fail."""

import gzip
import io
import json
import os
import random
from collections import Counter
from http import HTTPStatus
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from servers import from_files, serving
from support import expected_counts, free_port, run, stored_counts, wet, zipf_text

import ngramkit
from ngramkit import NgramkitError
from ngramkit.counting import local
from ngramkit.reading import path_lists

PAGES = [zipf_text(3000, seed=seed) for seed in range(4)]
FILES = {
    f"/crawl/wet/{k}.warc.wet.gz": wet(("eng", page[:999] + " "), ("eng", page[999:])) for k, page in enumerate(PAGES)
}
TEXTS = [f"{page[:999]}\n{page[999:]}" for page in PAGES]
LIST = "".join(f"{path[1:]}\n" for path in FILES)
LAST = [*FILES][-1]


@pytest.fixture
def crawl(here, monkeypatch):
    monkeypatch.setenv("NGRAMKIT_RETRY_SECONDS", "2")
    monkeypatch.setattr(path_lists, "ASKED", 3)  # So that the last file is found out only as it is read.
    files = {**FILES, "/wet.paths.gz": gzip.compress(LIST.encode())}
    with serving(from_files(files)) as server:
        server.files, server.url = files, f"http://{server.address}"
        server.count = lambda **options: ngramkit.count(
            output="model", paths=f"{server.url}/wet.paths.gz", base=server.url, **options
        )
        yield server


def test_a_list_as_people_save_it(crawl):
    Path("list.txt").write_text(f"\ufeff{LIST}\n ./{LAST[1:]} \n{crawl.url}{LAST}".replace("\n", "\r\n"), newline="")
    assert run("count", "--paths", "list.txt", "--base", f"{crawl.url}/", "-o", "model").returncode == 0
    assert stored_counts("model") == expected_counts("\n".join(TEXTS), 2)


def test_a_piped_list_of_local_files(here):
    Path("a").mkdir()
    for name in "a/a", "b":
        Path(name).write_text(f"in {name[-1]}")
    assert run("count", "b", "--paths", "-", "-o", "model", stdin="a\nb\n").returncode == 0
    assert stored_counts("model") == expected_counts("in a\nin b", 2)
    assert "c: listed, but no such file" in run("count", "--paths", "-", "-o", "other", stdin="a\nc\n").stderr


@pytest.mark.parametrize("ranges", [True, False])
def test_throttling_and_drops_lose_nothing_and_count_nothing_twice(crawl, monkeypatch, master, ranges):
    rng, tries = random.Random(0), Counter()

    def fault(request):
        """Each file is throttled more often than Spark retries a task, and then comes a little at a time."""
        tries[request.path] += 1
        if tries[request.path] <= 5:
            return rng.choice([HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.TOO_MANY_REQUESTS, "drop"])
        return 700 * (tries[request.path] - 5)

    monkeypatch.setenv("NGRAMKIT_RETRY_SECONDS", "60")
    Path("list.txt").write_text(LIST * 9)
    crawl.answer, crawl.fault = from_files(FILES, ranges), fault
    ngramkit.count(output="model", paths="list.txt", base=crawl.url, master=master)
    assert stored_counts("model") == expected_counts("\n".join(TEXTS), 2)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (HTTPStatus.NOT_FOUND, "No such file"),
        (HTTPStatus.FORBIDDEN, "HTTP 403 Forbidden\\)"),
        (HTTPStatus.SERVICE_UNAVAILABLE, r"HTTP 503 .*in \d+ attempts"),
        ("cut on the way", "stops at byte"),
        ("cut on the server", "truncated"),
    ],
)
def test_a_file_that_never_comes_stops_the_job_or_is_left_out_whole(crawl, fault, message):
    # It is long, so that much of its text is out before it fails.
    crawl.files[LAST] = wet(*(("eng", zipf_text(20_000, seed=seed)) for seed in range(20)))
    if fault == "cut on the server":
        crawl.files[LAST] = crawl.files[LAST][:-999]
    elif fault == "cut on the way":
        crawl.answer = from_files(crawl.files, ranges=False)
        crawl.fault = lambda request: -999 if request.path == LAST else None
    else:
        crawl.fault = lambda request: fault if request.path == LAST else None
    with pytest.raises(NgramkitError, match=f"^{crawl.url}{LAST}.*{message}"):
        crawl.count()
    assert not Path("model").exists()
    assert crawl.count(skip_bad=True).skipped == {"bad files": 1}
    assert stored_counts("model") == expected_counts("\n".join(TEXTS[:-1]), 2)


def test_a_file_that_changes_midway_is_refused(crawl):
    crawl.fault = lambda request: 999 if request.path == LAST else None
    crawl.answer = lambda request: (200, {"ETag": str(len(crawl.requests))}, crawl.files[request.path])
    with pytest.raises(NgramkitError, match="changed while it was being read"):
        crawl.count()


def test_text_and_parquet_are_read_by_range(crawl, monkeypatch):
    pq.write_table(pa.table({"text": PAGES[1:]}), table := io.BytesIO(), row_group_size=1)
    crawl.files |= {"/a b.txt": PAGES[0].encode(), "/a.parquet": table.getvalue()}
    monkeypatch.setattr(local, "TASK_BYTES", 9000)
    ngramkit.count([f"{crawl.url}/a%20b.txt", f"{crawl.url}/a.parquet?signature=1"], "model")
    assert stored_counts("model") == expected_counts("".join(PAGES), 2)
    assert "GET /a.parquet?signature=1" in crawl.requests


def test_a_model_is_read_from_a_web_server_but_not_written(crawl, sample):
    crawl.files |= {f"/m/{p.relative_to(sample)}": p.read_bytes() for p in sample.rglob("*") if p.is_file()}
    assert ngramkit.load(f"{crawl.url}/m").count("we the") == 1
    with pytest.raises(NgramkitError, match="can only be read"):
        ngramkit.merge([sample], f"{crawl.url}/other")


def test_a_server_that_is_not_there_is_named_without_its_secrets(here, monkeypatch):
    monkeypatch.setenv("NGRAMKIT_RETRY_SECONDS", "0.2")
    address = f"127.0.0.1:{free_port()}"
    done = run("count", f"http://me:secret@{address}/a.txt?token=secret", "-o", "model")
    assert done.stderr.count("\n") == 1
    assert f"http://{address}/a.txt: cannot" in done.stderr
    assert "refused" in done.stderr
    assert "secret" not in done.stderr


def test_a_hugging_face_data_set(here):
    pytest.importorskip("huggingface_hub")
    files = {"train.txt": PAGES[0].encode(), "README.md": b"card", ".gitattributes": b"lfs"}
    tree = [{"type": "file", "path": name, "size": len(data), "oid": "0" * 40} for name, data in files.items()]
    answers = {f"/datasets/org/set/resolve/main/{name}": data for name, data in files.items()}

    def answer(request):
        if not request.path.startswith("/api/"):
            return from_files(answers)(request)
        body = tree if "/tree/" in request.path or "paths-info" in request.path else {"id": "org/set", "sha": "0" * 40}
        return 200, {}, json.dumps(body).encode()

    with serving(answer) as hub:
        faults = iter([HTTPStatus.SERVICE_UNAVAILABLE] * 4)
        hub.fault = lambda request: next(faults, None) if "/tree/" in request.path else None
        settings = {"HF_ENDPOINT": f"http://{hub.address}", "HF_HOME": str(here), "HF_HUB_DISABLE_TELEMETRY": "1"}
        settings["HF_HUB_ETAG_TIMEOUT"] = "10"
        done = run("count", "hf://datasets/org/set", "-o", "model", env=os.environ | settings)
    assert "README.md" in done.stderr
    assert stored_counts("model") == expected_counts(PAGES[0], 2)


def test_a_log_that_is_cut_short_is_left_out_whole(crawl):
    rows = "".join(json.dumps({"text": f"é{k}\nb", "hits": 2}) + "\n" for k in range(200_000))
    crawl.files |= {"/a.jsonl": rows[: rows.index("\n")].encode(), "/b.jsonl.gz": gzip.compress(rows.encode())[:-999]}
    logs = [f"{crawl.url}/a.jsonl", f"{crawl.url}/b.jsonl.gz"]
    assert ngramkit.count(logs, "model", weight_field="hits", skip_bad=True).skipped == {"bad files": 1}
    assert stored_counts("model") == expected_counts("é0\nb\n" * 2, 2)
