"""Real Spark: a local session, a Connect server, and a standalone cluster."""

import json
import logging
import os
import random
import runpy
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyspark
import pytest
from dataframe_calls import check_dataframe_calls
from support import ROOT, SAMPLE, expected_counts, free_port, is_listening, run, stored_rows, wait_for, zipf_text

import ngramkit
from ngramkit.spark import messages

BIN = Path(pyspark.__file__).parent / "bin"
JOB = ROOT / "jobs" / "count_ngrams.py"
ENVIRONMENT = {"SPARK_HOME": str(BIN.parent), "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
posix = pytest.mark.skipif(os.name != "posix", reason="Spark's launch scripts need a POSIX shell")
has_connect = pytest.mark.skipif(pyspark.__version__.startswith("3."), reason="PySpark 3 ships no Connect server")


@contextmanager
def started(command, log, **environment):
    """A process in a group of its own, which ends with all its children."""
    with log.open("w") as out:
        env = os.environ | ENVIRONMENT | environment
        process = subprocess.Popen(map(str, command), stdout=out, stderr=out, env=env, start_new_session=True)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@posix
def test_spark_submit_gives_the_embedded_engines_rows(here):
    Path("big.txt").write_text(zipf_text(400_000), "utf-8")
    options = ["--order", "3", "--min-count", "1,2", "--dedupe", "--min-words", "2", "--memory", "32M"]
    submit = [BIN / "spark-submit", "--master", "local[2]", "--conf", "spark.eventLog.enabled=true"]
    for setting in f"dir={here}", "compress=false", "rolling.enabled=false":
        submit += ["--conf", f"spark.eventLog.{setting}"]
    submit += ["--conf", "spark.log.level=INFO"]
    with started([*submit, JOB, SAMPLE, "big.txt", "-o", "spark", *options], here / "log") as job:
        assert job.wait() == 0
    run("count", SAMPLE, "big.txt", "-o", "local", *options[:-2])
    assert len(list(Path("spark/3grams").iterdir())) > 1
    assert stored_rows("spark") == stored_rows("local")
    ours, theirs = ngramkit.load("spark"), ngramkit.load("local")
    assert ours.score("we the people") == pytest.approx(theirs.score("we the people"))
    assert ours.stored.manifest.skipped == theirs.stored.manifest.skipped

    assert "Finished task" in Path("log").read_text(), "the log level was changed"
    events = map(json.loads, next(here.glob("local-*")).read_text().splitlines())
    stages = [event["Stage Info"]["Stage Name"] for event in events if event["Event"] == "SparkListenerStageCompleted"]
    names = ["read the input", "count the distinct lines", *(f"sum and write the {n}-grams" for n in (3, 2, 1))]
    assert stages[:-1] == [f"ngramkit: {name}" for name in names]


@pytest.fixture
def run_job(spark, monkeypatch):
    """Run a job's script in this process, where it finds the running session as it would spark-submit's."""

    def run_job(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        with pytest.raises(SystemExit, match=r"^0$"):
            runpy.run_path(str(JOB.with_name(script)), run_name="__main__")

    yield run_job
    log = logging.getLogger("ngramkit")  # The command sets it up for itself.
    log.handlers, log.propagate = [], True
    log.setLevel(logging.NOTSET)


@pytest.mark.parametrize("command", ["import", "merge pruned", "merge whole"])
def test_imports_and_merges_give_the_embedded_engines_rows(here, run_job, count_text, command):
    if command == "import":
        counts = expected_counts(zipf_text(9000), 3)
        Path("table").write_text("".join(f"{' '.join(gram)}\t{n}\n" for gram, n in counts.items() if n % 3))
        inputs, job = ["table"], "import_counts.py"
    else:
        least = 2 if "pruned" in command else 1
        inputs, job = (
            [count_text(zipf_text(9000, seed=k), order=3, min_count=least) for k in range(2)],
            "merge_models.py",
        )
    run_job(job, *inputs, "-o", "spark")
    run(command.split()[0], *inputs, "-o", "local")
    assert stored_rows("spark") == stored_rows("local")
    assert ngramkit.load("spark").stored.manifest.complete == (command == "merge whole")


def test_an_executors_error_is_one_line(here):
    Path("a.txt").write_bytes(b"good\ncaf\xe9\n")
    done = run("count", "a.txt", "-o", "model", "--master", "local[2]")
    assert "a.txt, line 2" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert "\tat " not in done.stderr
    assert not Path("model").exists()


def test_what_executors_skip_is_reported(here, run_job, capsys):
    Path("a.txt").write_bytes(b"good\ncaf\xe9\n")
    run_job(JOB.name, "a.txt", "-o", "model", "--skip-bad")
    assert "bad records: 1" in capsys.readouterr().err
    assert ngramkit.load("model").stored.manifest.skipped == {"bad records": 1}


def test_dataframe_calls(here, spark):
    check_dataframe_calls(spark)


@posix
@has_connect
def test_over_spark_connect(here):
    port = free_port()
    server = [BIN / "spark-submit", "--master", "local[2]"]
    server += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    for setting in f"port={port}", "address=127.0.0.1":
        server += ["--conf", f"spark.connect.grpc.binding.{setting}"]
    with started([*server, "spark-internal"], here / "log"):
        wait_for(lambda: is_listening(port))
        master = f"sc://127.0.0.1:{port}"
        subprocess.run([sys.executable, ROOT / "tests" / "dataframe_calls.py", master], check=True)
        assert run("count", SAMPLE, "-o", "files", "--master", master).returncode == 0
        assert run("merge", "files", "model", "-o", "both", "--master", master).returncode == 0
    assert ngramkit.load("both").count_many(["we the", "my collegue"]) == [1, 1]


@posix
def test_a_cluster_that_loses_a_worker_still_counts_exactly(here):
    """The workers' own Python lacks ngramkit, and gets it as docs/clusters.md says."""
    for name in "bare", "environment":
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", name], check=True)
    pip = [sys.executable, "-m", "pip", "--python", "environment"]
    subprocess.run([*pip, "install", "-q", "--no-compile", ROOT, "pandas"], check=True)
    pack = [sys.executable, "-m", "venv_pack", "-q", "-p", "environment", "-o", "environment.tar.gz"]
    quickly = ["--compress-level", "0", "--exclude", "*/tests/*", "--exclude", "*/include/*"]
    subprocess.run([*pack, *quickly], check=True)
    Path("big.txt").write_text(zipf_text(500_000, words=50_000) * 2, "utf-8")

    port, deploy = free_port(), "org.apache.spark.deploy"
    master, bare = f"spark://127.0.0.1:{port}", {"PYSPARK_PYTHON": str(here / "bare/bin/python")}
    with ExitStack() as stack:
        place = ["--host", "127.0.0.1", "--webui-port", 0]
        stack.enter_context(
            started(
                [BIN / "spark-class", f"{deploy}.master.Master", "--port", port, *place],
                here / "master.log",
                SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false",
                **bare,
            )
        )
        wait_for(lambda: is_listening(port))
        workers = [
            stack.enter_context(
                started(
                    [BIN / "spark-class", f"{deploy}.worker.Worker", master, "-c", 1, "-d", here / name, *place],
                    here / f"{name}.log",
                    **bare,
                )
            )
            for name in ("first", "second")
        ]
        wait_for(lambda: Path("master.log").read_text().count("Registering worker") == 2)
        submit = [BIN / "spark-submit", "--master", master, "--archives", "environment.tar.gz#environment"]
        submit += [
            "--conf",
            "spark.speculation=true",
            "--conf",
            "spark.speculation.quantile=0.1",
            "--conf",
            "spark.speculation.multiplier=1",
        ]
        pythons = {"PYSPARK_DRIVER_PYTHON": sys.executable, "PYSPARK_PYTHON": "./environment/bin/python"}
        job = stack.enter_context(
            started(
                [*submit, JOB, "big.txt", "-o", "model", "--order", 3, "--memory", "32M"], here / "job.log", **pythons
            )
        )

        def both_are_merging():
            ran = [log.read_text() for log in here.glob("*/app-*/*/stderr")]
            return job.poll() is not None or (
                sum("Finished task" in log for log in ran) == 2 and any(here.glob("model/_draft-*/3grams/*"))
            )

        wait_for(both_are_merging, 400)
        assert job.poll() is None, Path("job.log").read_text()[-1500:]
        os.killpg(workers[0].pid, signal.SIGKILL)
        assert job.wait(400) == 0, Path("job.log").read_text()[-1500:]
    ngramkit.count("big.txt", "local", order=3)
    assert stored_rows("model") == stored_rows("local")


def test_messages_travel_as_small_rows_in_any_order():
    rng = random.Random(0)
    sent = [messages.Message(2, k, rng.randbytes(size)) for k, size in enumerate([1, 1024, 1025, 5_000_000, 70])]
    table = pa.Table.from_batches(messages.to_rows(sent))
    assert max(map(len, table["data"].to_pylist())) == messages.ROW_BYTES
    for rows in table, table.take(rng.sample(range(len(table)), len(table))):
        assert sorted(messages.from_rows(rows.to_batches(1000))) == sent


def test_a_count_from_a_thread_leaves_the_session_running(here, spark):
    with ThreadPoolExecutor() as threads:
        threads.submit(ngramkit.count, SAMPLE, "model", master="submit").result()
    assert ngramkit.load("model").count("we the") == 1
    assert spark.range(3).count() == 3


BETWEEN_TASKS = """
import gc, weakref
from ngramkit.spark.workers import spare_collections

spare_collections()
cycle = lambda: None
cycle.itself, watched = cycle, weakref.ref(cycle)
spare_collections()
del cycle
gc.collect()
print(watched() is None, gc.get_freeze_count() > len(gc.get_objects()))
"""


def test_a_worker_collects_its_tasks_garbage_without_walking_its_libraries():
    assert subprocess.check_output([sys.executable, "-c", BETWEEN_TASKS], text=True) == "True True\n"


def test_each_bucket_has_a_partition(spark):
    keys = spark.createDataFrame([(key,) for key in messages.partition_keys(7).tolist()], "key int")
    assert keys.repartition(7, "key").rdd.glom().map(len).collect() == [1] * 7
