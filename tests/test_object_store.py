"""Against a real S3 server on loopback."""

import subprocess
import sys

import pytest
from support import expected_counts, free_port, is_listening, run, stored_counts, wait_for

import ngramkit
from ngramkit.storage.places import Place

SECRET = "dummy-secret-key"


@pytest.fixture(scope="module")
def s3():
    """Gives the URL of a path in a bucket."""
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: is_listening(port))
            options = f"endpoint_override=127.0.0.1:{port}&scheme=http&region=us-east-1&allow_bucket_creation=true"
            yield lambda path: f"s3://dummy:{SECRET}@bucket/{path}?{options}"
        finally:
            server.terminate()


@pytest.fixture(scope="module", autouse=True)
def corpus(s3):
    place = Place.parse(s3("corpus"))
    for name, text in {"a b.txt": b"we the people", "more/b.jsonl": b'{"text": "the people vote"}'}.items():
        with (place / name).create() as file:
            file.write(text)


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


def test_spark_reads_and_writes_the_store(s3):
    assert run("count", s3("corpus"), "-o", s3("spark"), "--master", "local[2]").returncode == 0
    assert ngramkit.load(s3("spark")).count("the people") == 2
