"""Commands that explore a corpus through its counts."""

from typing import Any, NamedTuple

import click

from ngramkit.cli.common import (
    POSITIVE,
    command,
    json_option,
    model_option,
    print_message,
    print_rows,
    shown,
    to_json,
    top_option,
    with_model,
    write,
)

plot_option = click.option("--plot", metavar="IMAGE", help="Draw it to a .png, .svg or .pdf file.")


class OrderRow(NamedTuple):
    order: int
    distinct: int
    stored: int
    seen_once: float | None
    unseen_mass: float | None


@command()
@click.argument("folder", required=False, metavar="[DIR]")
@model_option
@top_option(10, "of the commonest n-grams")
@plot_option
@json_option
def stats(folder: str | None, model: str | None, as_json: bool, **options: Any) -> None:
    """Describe a corpus: its size, tail and commonest n-grams.

    \b
    Example:
      ngramkit stats -m model/ --plot zipf.png
    """
    from ngramkit.exploration.statistics import stats

    found = stats(folder or model, **options)
    if as_json:
        write([to_json(found)])
        return
    labels = "tokens", "sentences", "Zipf exponent", "words for 90%", "words for 99%"
    write([*(f"{label:<15}{shown(value):>20}" for label, value in zip(labels, found, strict=False)), ""])
    print_rows([OrderRow(*order[:-1]) for order in found.orders])
    for order in found.orders:
        write([""] if order.top else [])
        print_rows(order.top)


@command("next")
@click.argument("text", nargs=-1, metavar="[TEXT]...")
@click.option("--complete", is_flag=True, help="The last word is only partly typed: finish it.")
@top_option(10, "words")
@json_option
@with_model
def next_words(text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """List the likeliest next words.

    \b
    Examples:
      ngramkit next 'the united'
      ngramkit next 'the united ki' --complete
    """
    from ngramkit.exploration.predicting import next_words

    _report(next_words(" ".join(text), **options), as_json, "No word of the model begins that way.")


@command()
@click.argument("word", required=False)
@model_option
@click.option("--measure", default="llr", show_default=True, metavar="NAME", help="llr (log-likelihood ratio) or pmi.")
@click.option("--min-count", type=POSITIVE, default=5, show_default=True, metavar="N", help="Leave out rarer pairs.")
@top_option(20, "pairs")
@json_option
def collocations(as_json: bool, **options: Any) -> None:
    """Rank pairs of words that go together.

    With WORD, it ranks the pairs that hold it.

    \b
    Example:
      ngramkit collocations coffee --measure pmi
    """
    from ngramkit.exploration.associations import collocations

    _report(collocations(**options), as_json, "No pair is common enough; lower --min-count.")


@command()
@click.argument("word")
@top_option(10, "words")
@plot_option
@json_option
@with_model
def similar(as_json: bool, **options: Any) -> None:
    """List the words that are used most like WORD.

    \b
    Example:
      ngramkit similar colour -m model/ --plot colour.png
    """
    from ngramkit.exploration.similarity import similar

    print_rows(similar(**options), as_json)


def _report(rows: list[Any], as_json: bool, if_none: str) -> None:
    print_rows(rows, as_json)
    if not rows:
        print_message(if_none)
