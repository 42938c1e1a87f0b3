"""The DataFrame calls. They work on classic Spark and over Spark Connect."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from ngramkit.counting.job import TASK_MEMORY, Job, min_counts_for, publish_counts
from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model, as_model
from ngramkit.locales.settings import settings_of
from ngramkit.memory import parse_size
from ngramkit.segmenter import Segmenter, run_cutter
from ngramkit.spark.engine import SparkEngine
from ngramkit.spark.session import Column, DataFrame, one_line_errors
from ngramkit.spark.stages import described
from ngramkit.storage.draft import drafting
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Location, Place
from ngramkit.threads import one_thread
from ngramkit.tokens.tokenizers import tokenizer_named


def count(
    df: DataFrame,
    output: Location,
    *,
    column: str = "text",
    order: int = 2,
    min_count: int | Sequence[int] = 1,
    dedupe: bool = False,
    min_words: int = 0,
    weight_field: str | None = None,
    tokens: str | None = None,
    language: str | None = None,
    segment_with: Model | Location | None = None,
    memory: int | str = TASK_MEMORY,
    overwrite: bool = False,
    text_bytes: int | None = None,
) -> Manifest:
    """Count the n-grams of a string column into the model `output`, which every executor must reach.

    The number of buckets follows `text_bytes`. Without it, a first pass over the column measures it.
    """
    from pyspark.sql import functions

    min_counts, limit, types = min_counts_for(order, min_count), parse_size(memory), dict(df.dtypes)
    if types.get(column) != "string":
        listed = ", ".join(f"{name} ({kind})" for name, kind in types.items())
        raise NgramkitError(f"the DataFrame has no string column {column!r} among {listed}; choose one with column=")
    if weight_field and weight_field not in types:
        raise NgramkitError(f"the DataFrame has no column {weight_field!r} among {', '.join(types)}; choose another")
    wanted = {"text": column, "weight": weight_field}
    texts = df.select(
        *(functions.col(f"`{own.replace('`', '``')}`").alias(name) for name, own in wanted.items() if own)
    )
    tokenizer = tokenizer_named(tokens)
    settings, cut_runs = (
        settings_of(language).for_tokenizer(tokenizer),
        None if segment_with is None else run_cutter(segment_with),
    )
    inputs = [Place.parse(name) for name in df.inputFiles() if name.startswith("file:")]
    with drafting(Place.parse(output), inputs, overwrite) as draft:
        if text_bytes is None:
            with one_line_errors(), described(texts, "measure the column"):
                text_bytes = texts.select(functions.sum(functions.octet_length("text"))).collect()[0][0] or 0
        job = Job(draft.folder, min_counts, limit, dedupe, min_words, settings, cut_runs, tokenizer, bool(weight_field))
        job, report = SparkEngine(lambda: df.sparkSession).run_on_column(job, texts, text_bytes)
        return publish_counts(draft, report.manifest(job), f"column {column!r}")


def segment(
    column: Column | str, model: Model | Location | None = None, *, url: bool = False, **options: Any
) -> Column:
    """Each string's words, as an array. With `url`, it is read as a URL. The other options are `Segmenter`'s."""
    return _apply(partial(Segmenter(model, **options).segment_many, url=url), "array<string>", column)


def respace(column: Column | str, model: Model | Location | None = None, **options: Any) -> Column:
    """Each string with its spaces mended. The options are `Segmenter`'s."""
    return _apply(Segmenter(model, **options).respace_many, "string", column)


def correct(column: Column | str, model: Model | Location | None = None, **options: Any) -> Column:
    """Each string with its spelling fixed. The options are `Speller`'s."""
    from ngramkit.spelling.speller import Speller

    return _apply(Speller(model, **options).correct_many, "string", column)


def score(column: Column | str, model: Model | Location | None = None) -> Column:
    """For each document, a struct with the fields of `DocumentScore`."""
    fields = "log_prob:double, tokens:bigint, unknown:bigint, perplexity:double, unknown_rate:double"
    return _apply(as_model(model).score_documents, f"struct<{fields}>", column)


def _apply(many: Callable[[pa.Array], pa.Array], returns: str, column: Column | str) -> Column:
    """`many` pickles as the model's location, and each Python worker maps that model once."""
    import pandas as pd
    from pyspark.sql import functions

    def run(texts: pa.Array) -> pa.Array:
        with one_thread():  # Spark already runs a task on every core.
            return many(texts)

    def run_on_series(texts: pd.Series) -> pd.Series:
        return run(pa.array(texts, pa.string(), from_pandas=True)).to_pandas()

    def run_to_frame(texts: pd.Series) -> pd.DataFrame:
        structs = run(pa.array(texts, pa.string(), from_pandas=True))
        return pa.table(structs.flatten(), [field.name for field in structs.type]).to_pandas()

    # Before Spark 4.1 a column must pass through pandas, which makes an object of each string.
    spark: Any = functions
    has_arrow = hasattr(functions, "arrow_udf")
    in_pandas = run_to_frame if returns.startswith("struct") else run_on_series
    udf: Callable[..., Column] = spark.arrow_udf(run, returns) if has_arrow else spark.pandas_udf(in_pandas, returns)
    return udf(column)
