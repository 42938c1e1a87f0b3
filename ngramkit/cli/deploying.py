"""Commands that set a machine up."""

from typing import TYPE_CHECKING

import click

from ngramkit.cli.common import (
    command,
    encoding_option,
    json_option,
    own_words,
    print_message,
    print_rows,
    with_model,
    words_option,
)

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


@command()
@json_option
def languages(as_json: bool) -> None:
    """List the languages that -m takes by their code.

    All but English need: pip install 'ngramkit[languages]'. They are built on first use from Robyn Speer's wordfreq,
    whose data is under CC BY-SA 4.0 and draws on the freely available SUBTLEX lists of Marc Brysbaert and others.

    \b
    Example:
      ngramkit languages --json
    """
    from ngramkit.locales.word_lists import languages

    print_rows(languages(), as_json)
