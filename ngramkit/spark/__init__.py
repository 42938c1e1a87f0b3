"""For people already in Spark: count a DataFrame, and segment, respace, correct or score a column."""

from ngramkit.spark.frames import correct, count, respace, score, segment

__all__ = ["correct", "count", "respace", "score", "segment"]
