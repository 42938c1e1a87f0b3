"""The Spark engine and column functions, in one local session whose start is left out."""

import json
import os
import statistics
import sys
from functools import cache, partial
from urllib.request import urlopen

import pandas as pd
from corpora import Data, size
from harness import compare, duration, medians, report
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
    ours, theirs = medians(counter(data, data.english()), with_spark_ml, rounds=2)
    compare("The Spark job", ours, "Spark ML", theirs)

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


def spark_tenfold(data: Data) -> None:
    """With a 1 GB JVM. Run it alone, since a JVM's size is fixed when it starts."""
    context = session("1g").sparkContext
    (once,) = medians(counter(data, data.english()))
    api = f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/stages"
    before = {stage["stageId"] for stage in json.load(urlopen(api))}
    (tenfold,) = medians(counter(data, data.tenfold()), rounds=1, warm=False)
    stages = [stage for stage in json.load(urlopen(f"{api}?status=complete")) if stage["stageId"] not in before]
    merge = max(stages, key=lambda stage: stage["shuffleReadBytes"])
    tasks = json.load(urlopen(f"{api}/{merge['stageId']}/0/taskList?length=10000"))
    times = [task["duration"] for task in tasks]
    report(
        "The Spark job, tenfold",
        duration(tenfold),
        f"{tenfold / once:.1f} times as long",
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
