"""The group of commands."""

import click

from ngramkit.cli import deploying, explore, measures, models, scoring, texts


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ngramkit")
def main() -> None:
    """Count n-grams; segment words and correct spelling with the counts.

    \b
    Example:
      ngramkit segment cheapdealsandstuff.com
    """


for module in models, texts, scoring, measures, explore, deploying:
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)
