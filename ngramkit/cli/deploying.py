"""The `prepare` command."""

from typing import TYPE_CHECKING

import click

from ngramkit.cli.common import command, encoding_option, own_words, print_message, with_model, words_option

if TYPE_CHECKING:
    from ngramkit.language.model import Model


@command()
@click.option("--queries-only", is_flag=True, help="Leave out the kernels that make and export models.")
@words_option
@encoding_option
@with_model
def prepare(model: "Model", queries_only: bool, words: str | None, encoding: str) -> None:
    """Build every index and kernel ahead of time.

    \b
    Example:
      NGRAMKIT_CACHE=/opt/cache ngramkit prepare -m model/
    """
    from ngramkit.preparing import prepare

    folder = prepare(model, queries_only=queries_only, **own_words(words, encoding))
    print_message(f"The indexes and kernels are in {folder}.")
