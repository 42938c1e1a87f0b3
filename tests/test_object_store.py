"""Against real S3 and Azure servers on loopback."""

import base64
import os
import re
import shutil
import uuid
from collections import Counter
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
from servers import moto, passing_to, running, serving
from support import SAMPLE, SAMPLE_TEXT, expected_counts, free_port, run, stored_counts

import ngramkit
from ngramkit import NgramkitError
from ngramkit.storage import buckets
from ngramkit.storage.places import Place

SECRET = "dummy-secret-key"


def s3_at(address, user=f"dummy:{SECRET}@"):
    """Gives the URL of a path in a bucket."""
    options = f"endpoint_override={address}&scheme=http&region=us-east-1"
    return lambda path: f"s3://{user}bucket/{path}?{options}&{'allow_bucket_creation' if user else 'anonymous'}=true"


@pytest.fixture(scope="module")
def port():
    with moto() as port:
        yield port


@pytest.fixture(scope="module")
def s3(port):
    return s3_at(f"127.0.0.1:{port}")


@pytest.fixture
def proxy(port, here, monkeypatch):
    """The same bucket through a server that can be made to fail, with a model of the corpus in a new folder."""
    monkeypatch.setenv("NGRAMKIT_RETRY_SECONDS", "20")
    with serving(passing_to(port)) as server:
        server.s3, server.folder = s3_at(server.address), uuid.uuid4().hex
        server.model = server.s3(f"{server.folder}/model")
        ngramkit.count(server.s3("corpus"), server.model)
        yield server


@pytest.fixture(scope="module", autouse=True)
def corpus(s3):
    for name, text in {"a b.txt": b"we the people", "more/b.jsonl": b'{"text": "the people vote"}'}.items():
        with (Place.parse(s3("corpus")) / name).create() as file:
            file.write(text)


def is_copy(request):
    return "x-amz-copy-source" in request.headers


def names_in(url):
    place = Place.parse(url)
    return sorted(re.sub(r"/part-.*", "", path.removeprefix(f"{place.path}/")) for path in place.files())


def test_inputs_outputs_and_models_take_urls(s3, here):
    first = run("count", s3("corpus/*.txt"), "-o", s3("model"))
    assert run("segment", "-m", s3("model"), "wethepeople").stdout == "we the people\n"
    assert "--overwrite" in run("count", s3("corpus"), "-o", s3("model")).stderr
    second = run("count", s3("corpus"), "-o", s3("model"), "--overwrite")
    ngramkit.merge([s3("model")], "copy")
    assert stored_counts("copy") == expected_counts("we the people\nthe people vote", 2)

    model = Place.parse(s3("model"))
    assert len(model.files()) == 3
    assert "s3://bucket/model" in second.stderr
    assert SECRET not in first.stderr + second.stderr + (model / "ngramkit.json").read().decode()


@pytest.mark.parametrize(
    ("source", "output", "message"), [("nothing", "out", "no file"), ("corpus", "corpus/out", "overlaps")]
)
def test_errors_hold_no_keys(s3, source, output, message):
    done = run("count", s3(source), "-o", s3(output))
    assert message in done.stderr
    assert SECRET not in done.stderr


def test_spark_reads_and_writes_the_store(s3, spark):
    ngramkit.count(s3("corpus"), s3("spark"), master="local[2]")
    assert ngramkit.load(s3("spark")).count("the people") == 2


def test_anonymous_reads_send_no_keys(proxy):
    signed = []

    def sign(request):
        """moto wants a signature where a public bucket wants none, so one is added."""
        signed.append("Authorization" in request.headers)
        request.headers["Authorization"] = "AWS4-HMAC-SHA256 Credential=dummy/20200101/us-east-1/s3/aws4_request"

    proxy.fault = sign
    Path("list.txt").write_text("a b.txt\nmore/b.jsonl\n")
    keys = os.environ | {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy"}
    run("count", "--paths", "list.txt", "--base", s3_at(proxy.address, "")("corpus"), "-o", "model", env=keys)
    assert stored_counts("model") == expected_counts("we the people\nthe people vote", 2)
    assert set(signed) == {False}


@pytest.mark.parametrize("master", [None, "local[2]"])
def test_each_kind_of_request_outlasts_the_clients_own_retries(proxy, master):
    tries = Counter()

    def fault(request):
        kind = request.command, is_copy(request), "/corpus/" in request.path, "grams/" in request.path
        tries[kind] += 1
        return [HTTPStatus.SERVICE_UNAVAILABLE, "drop"][tries[kind] % 2] if tries[kind] <= 4 else None

    proxy.fault, once = fault, os.environ | {"AWS_MAX_ATTEMPTS": "1"}
    done = run(
        "count",
        proxy.s3("corpus/*.txt"),
        "-o",
        proxy.model,
        "--overwrite",
        *(["--master", master] if master else []),
        env=once,
    )
    assert done.returncode == 0, done.stderr
    assert ngramkit.load(proxy.model).count("the people") == 1
    assert names_in(proxy.model) == ["1grams", "2grams", "ngramkit.json"]


def test_finished_work_outlives_a_store_that_will_not_publish(proxy):
    proxy.fault = lambda request: HTTPStatus.FORBIDDEN if is_copy(request) and "2grams" in request.path else None
    with pytest.raises(NgramkitError, match="the finished model is kept") as caught:
        ngramkit.count(SAMPLE, proxy.model, overwrite=True, min_count=2)
    assert ngramkit.load(proxy.model).count("united states") == 0
    assert [name for name in names_in(proxy.model) if "_draft" not in name] == ["1grams", "2grams", "ngramkit.json"]

    proxy.fault = lambda request: None
    draft = re.search(r"ngramkit merge s3://bucket/(\S+) -o", str(caught.value))[1]
    assert ngramkit.merge([proxy.s3(draft)], proxy.model, overwrite=True).complete
    assert ngramkit.load(proxy.model).count("united states") == 87
    assert names_in(proxy.model) == ["1grams", "2grams", "ngramkit.json"]


def test_keys_may_be_scoped_to_a_prefix(proxy, sample):
    def denied(request):
        """As for `bucket/FOLDER/model/*`. Without the right to list the bucket, a missing key is forbidden too."""
        asked = unquote(request.path).removeprefix("/bucket")
        key = found[1] if (found := re.search("[?&]prefix=([^&]*)", asked)) else asked.lstrip("/")
        if key.startswith("?delete"):
            key = re.search("<Key>(.*?)<", request.body.decode())[1]
        is_missing = request.command == "HEAD" and proxy.answer(request)[0] == 404
        return HTTPStatus.FORBIDDEN if is_missing or not key.startswith(f"{proxy.folder}/own/") else None

    proxy.fault, model = denied, proxy.s3(f"{proxy.folder}/own")
    ngramkit.merge([sample, sample], model)
    ngramkit.count(SAMPLE, model, overwrite=True)
    assert ngramkit.load(model).count("we the") == 1
    assert names_in(model) == ["1grams", "2grams", "ngramkit.json"]


def test_no_file_is_copied_past_the_stores_limit(proxy, sample, monkeypatch):
    monkeypatch.setattr(buckets, "MAX_S3_COPY", 100)
    proxy.fault = lambda request: HTTPStatus.BAD_REQUEST if is_copy(request) else None
    ngramkit.count(SAMPLE, proxy.model, overwrite=True)
    ngramkit.export(proxy.model, proxy.s3(f"{proxy.folder}/model.arpa"), format="arpa")
    ngramkit.export(sample, "model.arpa", format="arpa")
    lines = Place.parse(proxy.s3(f"{proxy.folder}/model.arpa")).read().splitlines()
    assert sorted(lines) == sorted(Path("model.arpa").read_bytes().splitlines())


@pytest.mark.skipif(not shutil.which("azurite-blob"), reason="needs Azurite: npm install azurite")
def test_azure_blob(here, spark, monkeypatch):
    key, port = base64.b64encode(SECRET.encode()).decode(), free_port()
    monkeypatch.setenv("AZURITE_ACCOUNTS", f"dummy:{key}")
    options = ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck"]
    with running(["azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", port, *options], port):
        model, table = (f"abfs://dummy:{quote(key)}@127.0.0.1:{port}/box/{name}?enable_tls=false" for name in "mt")
        assert "to abfs://box/m." in run("count", SAMPLE, "-o", model, "--order", 3).stderr
        ngramkit.count(SAMPLE, model, overwrite=True, master="local[2]")
        assert names_in(model) == ["1grams", "2grams", "ngramkit.json"]
        ngramkit.export(model, table, format="tsv")
        ngramkit.import_counts(table, "back")
    assert ngramkit.load("back").count("people") == expected_counts(SAMPLE_TEXT, 1)["people",]
