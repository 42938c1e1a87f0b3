"""Names for a job's stages in Spark's UI. Over Spark Connect, which has no way to give them, they stay unnamed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ngramkit.spark.session import DataFrame

PROPERTIES = ("spark.job.description", "callSite.short")


def shuffled(rows: DataFrame, partitions: int, name: str) -> DataFrame:
    """The rows partitioned by key. The stage that makes them gets the name.

    A stage is named as its query is planned, and a query of many shuffles is planned at once. So the plan is ended
    here: the next starts from this one's RDD, which keeps its lineage.
    """
    moved: Any = rows.repartition(partitions, "key")
    if not hasattr(moved, "_jdf"):
        return rows.repartition(partitions, "key")
    spark = moved.sparkSession
    with described(moved, name):
        return DataFrame(spark._jsparkSession.createDataFrame(moved._jdf.rdd(), moved._jdf.schema()), spark)


@contextmanager
def described(frame: DataFrame, name: str) -> Iterator[None]:
    """Name what this thread has Spark do, and then put back the program's own names."""
    if not hasattr(frame, "_jdf"):
        yield
        return
    context: Any = frame.sparkSession.sparkContext
    before = {key: context.getLocalProperty(key) for key in PROPERTIES}
    for key in PROPERTIES:
        context.setLocalProperty(key, f"ngramkit: {name}")
    try:
        yield
    finally:
        for key, value in before.items():
            context.setLocalProperty(key, value)
