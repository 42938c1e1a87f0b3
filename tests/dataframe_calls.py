"""Every call on a DataFrame. As a script it takes a Connect server's address, as Connect needs its own process."""

import sys

from pyspark.sql import SparkSession, functions
from support import expected_counts, stored_counts

import ngramkit
import ngramkit.spark as nk


def check_dataframe_calls(spark):
    """It leaves a model in the current folder."""
    df, body = spark.createDataFrame([("helloworld",), (None,), ("my collegue",)], "`the.body` string"), "`the.body`"
    nk.count(df.union(df), "model", column="the.body", dedupe=True)
    assert stored_counts("model") == expected_counts("helloworld\nmy collegue", 2)

    columns = [call(body) for call in (nk.segment, nk.respace, nk.correct)]
    rows = [tuple(row) for row in df.select(*columns).collect()]
    assert rows[1:] == [(None, None, None), (["my", "collegue"], "my collegue", "my colleague")]

    scored = [row[0] for row in df.select(nk.score(body, "model")).collect()]
    assert scored[2] == ngramkit.load("model").score_documents(["my collegue"])[0]
    assert not (scored[1] and scored[1].perplexity)

    assert df.select(nk.segment(body, "model")).first()[0] == ["helloworld"]
    address = functions.lit("https://www.choosespain.co.uk")
    assert df.select(nk.segment(address, url=True)).first()[0] == ["choose", "spain"]


if __name__ == "__main__":
    check_dataframe_calls(SparkSession.builder.remote(sys.argv[1]).getOrCreate())
