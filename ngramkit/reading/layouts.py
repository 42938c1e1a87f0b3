"""The layouts of count tables that have no header, and which of them a file's rows are in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ngramkit.reading.headers import MOST_DIGITS, are_serial


class Layout(NamedTuple):
    pattern: str  # For Python's `re` and for Arrow's RE2.
    description: str


DIGITS = rf"\d{{1,{MOST_DIGITS}}}"
# As spreadsheets write it too: 12.0 or 1.2E+03. 1.200 and 1,200 mean different things in different places.
WHOLE_NUMBER = rf"{DIGITS}(?:\.0)?|[1-9](?:\.\d+)?[eE]\+?(?:0?\d|1[0-7])"
COUNT = rf"(?P<count>{WHOLE_NUMBER})"
GAP = r"(?:[ \t]+|[,;] *)"
# Of those that fit a file equally well, the first is likeliest.
LAYOUTS = {
    "books-v3": Layout(
        rf"(?P<key>[^\t]+)(?P<years>(?:\t\d+,{DIGITS},\d+)+)", "words, then year,matches,volumes groups"
    ),
    "books-v2": Layout(rf"(?P<key>[^\t]+)\t\d+\t(?P<count>{DIGITS})\t\d+", "words, year, matches and volumes"),
    "quoted": Layout(rf'"(?P<key>[^\t]+)"\t"?{COUNT}"?', "quoted words, a tab and a whole count"),
    "tsv": Layout(rf"(?P<key>[^\t]+)\t+ *{COUNT}", "words, a tab and a whole count"),
    "numbered": Layout(
        rf'"?(?P<id>{WHOLE_NUMBER})\.?"?{GAP}"?(?P<key>[^\t]+?)"?{GAP}"?{COUNT}"?', "a rank, words and a whole count"
    ),
    "symspell": Layout(rf"(?P<key>[^\t]+)[ \t]+{COUNT}", "words, a space and a whole count"),
    "pairs": Layout(rf'"?(?P<key>[^\t,;]+?)"?[,;] *"?{COUNT}"?', "words, a comma and a whole count"),
    "jieba": Layout(rf"(?P<key>[^\s,;]+){GAP}{COUNT}(?:{GAP}[a-zA-Z]+)?", "a word, a whole count and a tag"),
    "uniq": Layout(rf"{COUNT}\.?(?:{GAP}(?P<key>[^\t]*))?", "a whole count, then words"),
}
UNIQ_MARGIN = re.compile(r"(?= *\d)[ \d]{3,6}\d(?: |$)|\d{4,} ")  # `uniq -c` sets its counts flush right.


def layouts_of(lines: Sequence[str]) -> list[str]:
    """The layouts that the lines could be in: none, one, or several that only their writer can tell apart."""
    rows = [line.strip() for line in lines]
    matches = {
        name: [m for row in rows if (m := re.fullmatch(layout.pattern, row))] for name, layout in LAYOUTS.items()
    }
    most = max(map(len, matches.values()))
    best = [name for name, found in matches.items() if len(found) == most and 2 * most >= len(rows) > 0]
    if best[:1] in (["books-v3"], ["books-v2"], ["quoted"], ["tsv"]):  # Tabs leave no doubt.
        return best[:1]
    if "numbered" in best and _are_ids(matches["numbered"]):
        return ["numbered"]
    if "uniq" in best and any(line.startswith(" ") for line in lines) and all(map(UNIQ_MARGIN.match, lines)):
        return ["uniq"]
    if "numbered" in best:  # Numbers on both sides, and either could be the count.
        return best if len(best) > 1 else []
    if "symspell" in best and len(rows) > 1 and all(re.search(r"\D \d+$", m["key"]) for m in matches["symspell"]):
        return []  # Two columns of numbers.
    return best[:1]


def _are_ids(matches: list[re.Match[str]]) -> bool:
    """Whether the first numbers are ids or ranks: ever rising, rising as the counts fall, or 1, 2, 3 in any order."""
    ids, counts = [int(float(m["id"])) for m in matches], [float(m["count"]) for m in matches]
    are_ranks = ids == sorted(ids) and ids[0] < ids[-1] and counts == sorted(counts, reverse=True)
    return ids == sorted(set(ids)) or are_ranks or are_serial([str(number) for number in sorted(ids)])
