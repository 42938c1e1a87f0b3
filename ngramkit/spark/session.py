"""Reaching Spark, and hearing back from it in one line."""

import os
import re
import shutil
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ngramkit.errors import LONGEST_REASON, NgramkitError, first_line, needing

with needing("spark"):
    import pandas  # noqa: F401  (mapInArrow refuses to run without it.)
    from pyspark import SparkContext
    from pyspark.errors import PySparkException
    from pyspark.sql import Column, DataFrame, SparkSession

__all__ = ["Column", "DataFrame", "SparkSession", "is_submitted", "one_line_errors", "parallelism", "session"]

MOST_CORES = 1 << 16

_own_session = threading.Lock()


@contextmanager
def session(master: str, progress: bool) -> Iterator[SparkSession]:
    """A session on `master`. One that the program already has, in any thread, is used as it is and left running."""
    with _own_session:  # Or one thread could take up a session that another is about to stop.
        running = _running()
        if running is None:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # We use only Arrow.
                with _started(master, progress) as spark:
                    yield spark
            return
    yield running


def is_submitted(master: str) -> bool:
    return master == "submit" or "PYSPARK_GATEWAY_PORT" in os.environ


def _running() -> SparkSession | None:
    with suppress(PySparkException):
        return SparkSession.active()
    return SparkSession.builder.getOrCreate() if SparkContext._active_spark_context else None


@contextmanager
def _started(master: str, progress: bool) -> Iterator[SparkSession]:
    builder = SparkSession.Builder()
    submitted = is_submitted(master)  # Then the settings are the cluster's.
    if master.startswith("sc://"):
        builder = builder.remote(master)
    else:
        if not (submitted or os.environ.get("JAVA_HOME") or shutil.which("java")):
            raise NgramkitError(f"--master {master}: Spark needs Java 17 or later; install it, or drop --master")
        if not submitted:
            builder = builder.config("spark.ui.showConsoleProgress", progress)
        if master != "submit":
            builder = builder.master(master).appName("ngramkit count")
        if master.startswith("local"):  # Nothing outside this machine needs to reach it.
            builder = builder.config(map={"spark.driver.host": "127.0.0.1", "spark.ui.enabled": False})
    try:
        spark = builder.getOrCreate()
    except Exception as error:  # Py4J, gRPC and Spark each have their own.
        raise NgramkitError(
            f"{master.partition(';')[0]}: Spark did not start ({first_line(error)}); check --master and the log above"
        ) from error
    try:
        if not master.startswith("sc://"):
            if not submitted:
                spark.sparkContext.setLogLevel("OFF")  # A failed task would be logged as a page of Java.
            if str(spark.sparkContext.master).startswith("local") and "PYSPARK_PYTHON" not in os.environ:
                spark.sparkContext.pythonExec = sys.executable
        yield spark
    finally:
        spark.stop()


def parallelism(spark: SparkSession) -> int:
    """How many tasks can run at once. A range has that many partitions, over Connect too."""
    try:
        return spark.sparkContext.defaultParallelism
    except PySparkException:
        return spark.range(MOST_CORES).selectExpr("spark_partition_id()").distinct().count()


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Raise an executor's error here, without the stack traces that carried it."""
    try:
        yield
    except NgramkitError:
        raise
    except Exception as error:
        text = str(error)
        if ours := re.search(r"ngramkit\.[\w.]+Error: (.*)", text):
            raise NgramkitError(ours[1]) from error
        if missing := re.search(r"ModuleNotFoundError: No module named '(\w+)", text):
            raise NgramkitError(
                f"the executors' Python lacks {missing[1]}; ship it with --archives, as docs/clusters.md shows"
            ) from error
        causes = re.findall(r"(?m)^(?:: |Caused by: )?[\w.]+(?:Error|Exception): (.*)", text) or [first_line(error)]
        raise NgramkitError(f"the Spark job failed ({causes[-1][:LONGEST_REASON]}); see the executors' logs") from error
