"""For people already in Spark: count a DataFrame, and segment, respace or correct a column."""

from ngramkit.spark.frames import correct, count, respace, segment

__all__ = ["correct", "count", "respace", "segment"]
