"""Commands that make a model or a file from one."""

import sys
import time
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.common import (
    POSITIVE,
    Numbers,
    command,
    encoding_option,
    format_option,
    json_option,
    loading,
    model_option,
    options,
    output_options,
    overwrite_option,
    print_message,
    print_rows,
    text_field_option,
)

if TYPE_CHECKING:
    from ngramkit.storage.manifest import Manifest

engine_options = options(
    click.option("--master", metavar="URL", help="Run on Spark: local[*], spark://..., yarn, or sc://... for Connect."),
    click.option("--memory", metavar="SIZE", help="Spill to disk past this. [default: 2G; on Spark, 512M a task]"),
)
tokens_option = click.option(
    "--tokens", metavar="words|spaces", help="With spaces, a token is what lies between them, and a sentence is a line."
)
language_option = click.option("--language", metavar="CODE", help="Give the model this language's settings.")


@command()
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@output_options
@click.option("--paths", metavar="FILE", help="A list of inputs, one a line, such as wet.paths.gz.")
@click.option("--base", metavar="URL", help="Where the list's paths begin.")
@click.option("--order", type=int, default=2, show_default=True, metavar="N", help="The longest n-grams, 1 to 5.")
@click.option(
    "--min-count",
    type=Numbers(int),
    default="1",
    metavar="N[,N...]",
    help="Leave out rarer n-grams; one for each order, or the last for the rest.",
)
@click.option("--dedupe", is_flag=True, help="Count each distinct line once.")
@click.option("--min-words", type=POSITIVE, metavar="N", help="Leave out lines of fewer words.")
@engine_options
@format_option
@text_field_option
@click.option("--weight-field", metavar="NAME", help="Count each record as many times as this field says.")
@tokens_option
@click.option(
    "--language", metavar="CODE[,CODE...]", help="The text's language, such as fr. Other WET records are left out."
)
@click.option("--segment-with", metavar="MODEL", help="Cut Chinese, Japanese or Thai into words first, as by zh or ja.")
@encoding_option
@click.option("--skip-bad", is_flag=True, help="Pass over bad records and failed downloads, and total them.")
def count(inputs: tuple[str, ...], output: str, min_words: int | None, **options: Any) -> None:
    """Count the n-grams of text into a model.

    An INPUT is a file, a folder, a glob, a URL, or - for standard input, and may be compressed.

    \b
    Example:
      ngramkit count corpus/ -o model/ --order 3 --min-count 1,2
    """
    from ngramkit.engines import count

    is_piped = not inputs and not options["paths"]
    if is_piped and sys.stdin.isatty():
        raise click.UsageError("Name an INPUT, or pipe text in.")
    started = time.perf_counter()
    manifest = count(
        "-" if is_piped else inputs, output, min_words=min_words or 0, progress=sys.stderr.isatty(), **options
    )
    read = f"{manifest.tokens:,} tokens in {manifest.input_bytes / 1e6:,.1f} MB"
    summarize(f"Counted {read} in {time.perf_counter() - started:.1f} s.", manifest, output)


@command("import")
@click.argument("inputs", nargs=-1, required=True, metavar="FILE...")
@output_options
@click.option(
    "--format",
    metavar="NAME",
    help="tsv, symspell, pairs, uniq, numbered, jieba, books-v2, books-v3, json, words or ranked. [default: detected]",
)
@tokens_option
@language_option
@engine_options
@encoding_option
def import_counts(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Make a model of count tables, word lists or ARPA.

    \b
    Example:
      ngramkit import unigrams.txt bigrams.txt -o model/
    """
    from ngramkit.exchange.importing import import_counts

    summarize("Imported.", import_counts(inputs, output, **options), output)


@command()
@click.argument("models", nargs=-1, required=True, metavar="DIR...")
@output_options
@click.option("--weights", type=Numbers(float), metavar="W,W...", help="Blend in these shares, whatever the sizes.")
@language_option
@engine_options
def merge(models: tuple[str, ...], output: str, **options: Any) -> None:
    """Add models together, or blend them.

    A DIR may be `english`, or a language's code.

    \b
    Example:
      ngramkit merge english medical/ --weights 9,1 -o blend/
    """
    from ngramkit.exchange.merging import merge

    summarize("Merged.", merge(models, output, **options), output)


@command()
@click.argument("model", metavar="DIR")
@click.option("-o", "--output", required=True, metavar="FILE", help="A name ending in .gz or .zst is compressed.")
@click.option("--format", required=True, metavar="NAME", help="arpa, tsv (Norvig's) or symspell.")
@click.option("--order", type=int, metavar="N", help="The table to write as tsv or symspell. [default: 1]")
@overwrite_option
@loading
def export(model: Any, output: str, **options: Any) -> None:
    """Write a model for KenLM, wordsegment or SymSpell.

    \b
    Example:
      ngramkit export model/ -o model.arpa --format arpa
    """
    from ngramkit.exchange.exporting import export
    from ngramkit.storage.places import Place

    export(model, output, **options)
    what = "every order" if options["format"] == "arpa" else f"the {options['order'] or 1}-grams"
    print_message(f"Wrote {what} to {Place.parse(output)}.")


@command()
@click.argument("model", metavar="DIR")
@output_options
@click.option("--size", required=True, metavar="SIZE", help="Of all its files, such as 20M.")
@click.option("--memory", default="2G", show_default=True, metavar="SIZE", help="For the n-grams that are weighed.")
def prune(model: str, output: str, **options: Any) -> None:
    """Write the best smaller model that fits a size.

    \b
    Example:
      ngramkit prune model -o small --size 20M
    """
    from ngramkit.exchange.pruning import prune
    from ngramkit.language.index import index_bytes
    from ngramkit.storage.stored import Stored

    manifest = prune(model, output, **options)
    sizes = sum(manifest.files.values()), index_bytes(Stored.open(output))
    files, index = (f"{size / 2**20:.3g} MB" for size in sizes)
    summarize(f"Its files take {files}, and its index {index}.", manifest, output)


@command("train-errors")
@click.argument("pairs", metavar="[PAIRS]", required=False)
@model_option
@output_options
@click.option(
    "--lexicon", metavar="FILE", help="The right words: one a line, or a Hunspell .dic. [default: by the counts]"
)
@encoding_option
def train_errors(pairs: str | None, output: str, **options: Any) -> None:
    """Learn what people mistype, or which words are right.

    It writes a copy of the model. Each line of PAIRS is a misspelling, a tab, and the word that was meant.

    \b
    Example:
      ngramkit train-errors ocr-errors.tsv -m model/ -o model-ocr/
    """
    from ngramkit.spelling.training import train_errors

    summarize("Learned the edits." if pairs else "Added the lexicon.", train_errors(pairs, output, **options), output)


@command()
@click.argument("texts", nargs=-1, required=True, metavar="TEXT...")
@model_option
@output_options
@click.option(
    "--pairs", multiple=True, metavar="FILE", help="Lines of an input, a tab, and what it should come out as."
)
@click.option("--only", multiple=True, metavar="TASK", help="segment, respace or correct. [default: all three]")
@language_option
@format_option
@text_field_option
@json_option
@encoding_option
def tune(texts: tuple[str, ...], output: str, as_json: bool, **options: Any) -> None:
    """Learn the weights of segment, respace and correct.

    It writes a copy of the model. TEXT is clean text, into which errors are put. The table is for a tenth of it, which
    is held out.

    \b
    Example:
      ngramkit tune articles/ -m model/ -o tuned/
    """
    from ngramkit.storage.places import Place
    from ngramkit.tuning.tune import tune

    print_rows(tune(texts, output, **options), as_json)
    print_message(f"Wrote the model to {Place.parse(output)}.")


def summarize(done: str, manifest: "Manifest", output: str) -> None:
    from ngramkit.storage.places import Place

    tables = ", ".join(f"{order.rows:,} {n}-grams" for n, order in enumerate(manifest.orders, 1))
    skipped = "".join(f" Skipped {what}: {number:,}." for what, number in manifest.skipped.items())
    print_message(f"{done} Wrote {tables} to {Place.parse(output)}.{skipped}")
