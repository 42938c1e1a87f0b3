"""The group of commands."""

import click

from ngramkit.cli import deploying, explore, measures, models, scoring, texts
from ngramkit.cli.common import OWN_PROCESS

JOBS = {
    "Mend text": [texts.segment, texts.respace, texts.unwrap, texts.correct, texts.suggest],
    "Score text": [scoring.score, measures.evaluate],
    "Make a model": [models.count, models.import_counts, models.merge, models.prune, models.export],
    "Teach a model": [models.tune, models.train_errors],
    "Explore a model": [explore.stats, explore.next_words, explore.collocations, explore.similar],
    "Set up": [deploying.languages, deploying.prepare],
}


class ByJob(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each summary is whole. Click would cut it at the window's edge."""
        width = max(map(len, self.commands))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(f"{own.name:{width}}", own.get_short_help_str(limit=1000)) for own in commands])


@click.group(
    cls=ByJob,
    commands=[command for commands in JOBS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="ngramkit")
def main() -> None:
    """Count n-grams; segment words and correct spelling with the counts.

    \b
    Example:
      ngramkit segment cheapdealsandstuff.com
    """


def run() -> None:
    """The program itself."""
    main(prog_name="ngramkit", obj=OWN_PROCESS)
