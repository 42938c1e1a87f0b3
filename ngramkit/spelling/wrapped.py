"""Lines that follow one another, and may be wrapped in the middle of a word."""

from ngramkit.spelling.changes import Corrected
from ngramkit.spelling.speller import Speller

HYPHENS = tuple("-\u2010\u2011\u00ad")


def correct_lines(speller: Speller, lines: list[str], previous: str = "") -> list[Corrected]:
    """Each line corrected alone, but for the rest of a word that the line before it broke."""
    fixed = speller.correct_many(lines)
    for number, before in enumerate([previous, *lines[:-1]]):
        if fixed[number].changes and before.rstrip().endswith(HYPHENS):
            line = lines[number]
            indent = len(line) - len(line.lstrip())
            fixed[number] = Corrected.of(line, [change for change in fixed[number].changes if change.start != indent])
    return fixed
