"""Join wrapped lines into paragraphs, and undo what a typesetter did to their words."""

from collections.abc import Container, Iterable, Iterator, Sequence

import regex

from ngramkit.language.model import Model
from ngramkit.respacing.hyphens import Break, judge
from ngramkit.respacing.mending import BAR
from ngramkit.tokens.definition import LIGATURES, SOFT_HYPHEN, UNSPACED_SCRIPTS, pattern

HYPHEN = r"[\-\u2010]"
LINE_END = r"\r\n|[\n\r\u2028]"
LETTER = r"[\p{L}\p{M}]"
# A hyphen between two runs of letters, perhaps with a space or a line end after it. The second may begin the next.
BREAK = rf"(?<!{LETTER})(?P<left>{LETTER}++)(?P<hyphen>{HYPHEN})(?P<gap>[ \n]?)(?=(?P<right>{LETTER}+))"
UNSPACED = f"[{UNSPACED_SCRIPTS}]"
# Line ends that stand for no space: after a dash or a slash that touches its word, and in a script that has no spaces.
CLOSED = rf"(?<=[^\s\-–—/](?:{HYPHEN}|[–—]))\n|(?<=\w/)\n(?=\p{{Ll}})|(?<={UNSPACED})\n(?={UNSPACED})"
COMMON_WORD = -2.6  # A log probability. Such a word may be a conjunction, or follow a dash.
SURE_GAIN = 6.0  # A hyphen with no space after it is nearly always meant, and goes only on such evidence.
LONGEST_PIECE, CONTEXT = 40, 40  # Characters.


def paragraphs(lines: Iterable[str]) -> Iterator[list[str]]:
    """The runs of lines between blank ones."""
    held: list[str] = []
    for line in lines:
        if line.strip():
            held.append(line)
        elif held:
            yield held
            held = []
    if held:
        yield held


def lines_of(text: str) -> list[str]:
    return pattern(LINE_END).split(text)


def joined(model: Model, wrapped: Sequence[list[str]], words: Container[str]) -> list[str]:
    """Each paragraph as one line. One of the user's `words` is always rejoined."""
    texts = [_plain(lines) for lines in wrapped]
    found = [[*pattern(BREAK).finditer(text)] for text in texts]
    doubted = [match for matches in found for match in matches if _may_break_a_word(match)]
    breaks = [Break(match["left"], match["right"], _has_other_hyphen(match)) for match in doubted]
    verdicts = dict(zip(doubted, zip(*judge(model, breaks), strict=True), strict=True)) if breaks else {}
    conjunctions, lines = model.settings.conjunctions.split(), []
    for text, matches in zip(texts, found, strict=True):
        parts, at = [], 0
        for match in matches:
            is_users = match["gap"] and model.settings.normalize(match["left"] + match["right"]) in words
            between = "" if is_users else _in_place_of_hyphen(match, conjunctions, *verdicts.get(match, ()))
            parts += [text[at : match.end("left")], between]
            at = match.end()
        lines.append(pattern(CLOSED).sub("", "".join([*parts, text[at:]])).replace("\n", " "))
    return lines


def _plain(lines: list[str]) -> str:
    """The lines with one line feed between them, single spaces, and no ligatures or soft hyphens."""
    text = "\n".join(pattern(r"[ \t\f\v]+").sub(" ", line).strip() for line in lines)
    return text.replace(f"{SOFT_HYPHEN}\n", "").replace(SOFT_HYPHEN, "").translate(LIGATURES)


def _may_break_a_word(match: regex.Match[str]) -> bool:
    """No typesetter leaves one letter alone, or breaks a word before a capital that is not one of many."""
    left, right = match["left"], match["right"]
    if right[0].isupper() and not (left + right).isupper():
        return False
    return min(len(left), len(right)) > 1 and max(len(left), len(right)) <= LONGEST_PIECE and not _is_in_address(match)


def _in_place_of_hyphen(
    match: regex.Match[str],
    conjunctions: list[str],
    log_odds: float = -1.0,
    gain: float = 0.0,
    right_log_prob: float = -99.0,
) -> str:
    hyphen, gap = match["hyphen"], match["gap"]
    if log_odds > BAR and (gap or gain > SURE_GAIN):
        return ""
    following = match.string[match.end("right") : match.end("right") + CONTEXT]
    if not gap or following.startswith(hyphen):
        return hyphen
    is_common = right_log_prob > COMMON_WORD
    is_hanging = match["right"] in conjunctions or (is_common and pattern(rf" \w+{HYPHEN}").match(following))
    may_be_dash = gap == " " and (is_common or not _may_break_a_word(match))
    return f"{hyphen} " if is_hanging or may_be_dash else hyphen


def _word_before(match: regex.Match[str]) -> str:
    """What stands between the last space and the left piece."""
    return match.string[max(match.start() - 2 * CONTEXT, 0) : match.start()].replace("\n", " ").rpartition(" ")[2]


def _is_in_address(match: regex.Match[str]) -> bool:
    return bool(pattern(r"://|www\.|@|^[/.]*/|^--").search(_word_before(match)))


def _has_other_hyphen(match: regex.Match[str]) -> bool:
    return match["hyphen"] in (_word_before(match)[-1:], match.string[match.end("right") : match.end("right") + 1])
