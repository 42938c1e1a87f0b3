"""The Spark engine and column functions, in one local session whose start is left out."""

import json
import os
import resource
import statistics
import sys
from functools import cache, partial
from unittest.mock import patch
from urllib.request import urlopen

import pandas as pd
from corpora import Data, size
from harness import compare, duration, medians, once, report
from pyspark.ml.feature import NGram, RegexTokenizer
from pyspark.sql import SparkSession, functions

import ngramkit
import ngramkit.spark

INSTANT = """
import instant_segment, wordsegment
wordsegment.load()
bigrams = ((tuple(pair.split()), count) for pair, count in wordsegment.BIGRAMS.items())
segmenter, search = instant_segment.Segmenter(iter(wordsegment.UNIGRAMS.items()), bigrams), instant_segment.Search()

def segment(text):
    segmenter.segment(text, search)
    return list(search)
"""


@cache
def session(memory: str = "4g") -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.driver.memory": memory, "spark.ui.showConsoleProgress": False, "spark.log.level": "ERROR"}
    return SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()


def counter(data: Data, corpus):
    return partial(ngramkit.count, corpus, data.work / "out", master="submit", overwrite=True)


def spark(data: Data) -> None:
    def with_spark_ml() -> None:
        tokenizer = RegexTokenizer(
            inputCol="value", outputCol="words", gaps=False, pattern=r"\p{L}[\p{L}\p{M}]*(?:'\p{L}+)*|\p{Nd}+"
        )
        words = tokenizer.transform(session().read.text(str(data.english())))
        for column, frame in ("words", words), ("pairs", NGram(inputCol="words", outputCol="pairs").transform(words)):
            counts = frame.select(functions.explode(column).alias("gram")).groupBy("gram").count()
            counts.write.mode("overwrite").parquet(str(data.work / "spark-ml" / column))

    session()
    rivals = counter(data, data.english()), with_spark_ml
    for rival in rivals:  # However long it takes: Spark ML needs the JVM's compiler more than we do.
        rival()
    ours, theirs = medians(*rivals, warm=False)
    compare(f"The job on Spark {session().version}", ours, "Spark ML", theirs)


def spark_columns(data: Data) -> None:
    (data.work / "instant.py").write_text(INSTANT)  # A module, so that each worker loads the peer once.
    session().sparkContext.addPyFile(str(data.work / "instant.py"))

    @functions.pandas_udf("array<string>")
    def instant(texts: pd.Series) -> pd.Series:
        return texts.map(__import__("instant").segment)

    for name, texts in ("short strings", data.unspaced(1_500_000, 2, 3)), ("sentences", data.unspaced(300_000, 10, 20)):
        frame = column_of(data, texts)
        ours, theirs = medians(*(partial(consume, frame, call("text")) for call in (ngramkit.spark.segment, instant)))
        compare(f"`spark.segment`, {name}", ours, "instant-segment in a pandas UDF", theirs, len(texts))


def column_of(data: Data, texts: list[str]):
    pd.DataFrame({"text": texts}).to_parquet(data.work / "column.parquet", row_group_size=len(texts) // 8 + 1)
    session().catalog.clearCache()
    frame = session().read.parquet(str(data.work / "column.parquet")).repartition(os.cpu_count()).cache()
    frame.count()
    return frame


def consume(frame, column) -> None:
    frame.select(column).write.format("noop").mode("overwrite").save()


def stages_api() -> str:
    context = session().sparkContext
    return f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/stages"


def spark_tenfold(data: Data) -> None:
    """With a 1 GB JVM. Run it alone, since a JVM's size is fixed when it starts."""
    context = session("1g").sparkContext
    (usual,) = medians(counter(data, data.english()))
    api = stages_api()
    before = {stage["stageId"] for stage in json.load(urlopen(api))}
    (tenfold,) = medians(counter(data, data.tenfold()), rounds=1, warm=False)
    stages = [stage for stage in json.load(urlopen(f"{api}?status=complete")) if stage["stageId"] not in before]
    merge = next(stage for stage in stages if "2-grams" in stage["name"])
    tasks = json.load(urlopen(f"{api}/{merge['stageId']}/0/taskList?length=10000"))
    times = [task["duration"] for task in tasks]
    report(
        "The Spark job, tenfold",
        duration(tenfold),
        f"{tenfold / usual:.1f} times as long",
        f"largest merge task {max(times) / statistics.median(times):.2f} of the median",
    )
    words, shuffled = (
        ngramkit.load(data.work / "out").stored.manifest.orders[0].total,
        sum(stage["shuffleWriteBytes"] for stage in stages),
    )
    speed = size(data.tenfold()) / tenfold / context.defaultParallelism / 1e6
    report(
        "For sizing",
        f"{speed:.0f} MB a second a core",
        f"{shuffled / words:.1f} shuffle bytes a word",
        f"{len(tasks)} buckets",
    )


def spark_scaling(data: Data) -> None:
    """How the shuffle and the driver grow with tasks times buckets. The job is given the shape of a far larger one."""
    runtime = session("1g").sparkContext._jvm.java.lang.Runtime.getRuntime()
    counter(data, data.english())()
    report("tasks", "buckets", "time", "shuffle of bigrams", "of words", "the driver's JVM", "its Python")
    for tasks, buckets in (4, 8), (4, 2000), (32, 2000), (256, 2000):
        before = {stage["stageId"] for stage in json.load(urlopen(stages_api()))}
        with (
            patch("ngramkit.spark.engine.TASK_BYTES", size(data.english()) // tasks + 1),
            patch("ngramkit.counting.job.BUCKET_ROWS", size(data.english()) // 18 // (buckets - 1)),
        ):
            seconds = once(counter(data, data.english()))
        stages = [stage for stage in json.load(urlopen(stages_api())) if stage["stageId"] not in before]
        written = {stage["name"]: stage["shuffleWriteBytes"] for stage in stages if stage["status"] == "COMPLETE"}
        runtime.gc()
        sizes = [written["ngramkit: read the input"], written["ngramkit: sum and write the 2-grams"]]
        sizes += [
            runtime.totalMemory() - runtime.freeMemory(),
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10,
        ]
        report(tasks, buckets, duration(seconds), *(f"{number / 2**20:,.0f} MB" for number in sizes))
