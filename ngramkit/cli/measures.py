"""The `evaluate` command."""

from typing import Any

import click

from ngramkit.cli.common import (
    command,
    encoding_option,
    format_option,
    json_option,
    print_rows,
    text_field_option,
    with_model,
    write,
)


@command()
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option("--split", type=float, metavar="SHARE", help="Count INPUT itself, holding out this share of its lines.")
@click.option(
    "--curve", metavar="IMAGE", help="Split, count growing shares, and plot the measures. The table goes beside it."
)
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="Of the split.")
@click.option(
    "--order", type=int, default=2, show_default=True, metavar="N", help="Of the model counted from the split."
)
@click.option("--segment-gold", metavar="FILE", help="Lines of a string, a tab, and its words.")
@click.option("--spell-gold", metavar="FILE", help="Lines of a misspelling or a sentence, a tab, and its correction.")
@format_option
@text_field_option
@json_option
@encoding_option
@with_model
def evaluate(
    inputs: tuple[str, ...],
    model: Any,
    split: float | None,
    curve: str | None,
    seed: int,
    order: int,
    as_json: bool,
    segment_gold: str | None,
    spell_gold: str | None,
    **reading: Any,
) -> None:
    """Measure a model on held-out text, or on your own answers.

    \b
    Examples:
      ngramkit evaluate held-out.txt -m model/
      ngramkit evaluate corpus/ --split 0.05
      ngramkit evaluate corpus/ --curve curve.png
    """
    from ngramkit.evaluation import measures, splitting

    gold: dict[str, Any] = {"segment_gold": segment_gold, "spell_gold": spell_gold}
    given = {name for name, value in click.get_current_context().params.items() if value}
    counts_its_own = curve or split is not None
    if (counts_its_own and given & {"model", "smoothing", "max_words"}) or (curve and any(gold.values())):
        raise click.UsageError("--split and --curve count their own models, and --curve takes no gold file.")
    how: dict[str, Any] = {"seed": seed, "order": order, **reading}
    if split is not None:
        how["split"] = split
    if curve:
        print_rows(splitting.learning_curve(inputs, curve, **how), as_json)
        return
    found = (
        measures.evaluate(inputs, model, **reading, **gold)
        if split is None
        else splitting.evaluate_split(inputs, **how, **gold)
    )
    print_rows(found.smoothers, as_json)
    write([""] if found.smoothers and not as_json else [])
    print_rows(found.accuracies, as_json)
