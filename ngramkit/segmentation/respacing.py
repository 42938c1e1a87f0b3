"""Mend the spaces of running text, and change nothing else.

The segmenter decides each gap between letters, with the spaces as typed for evidence. How much
they count depends on the line: a first, cautious pass measures how damaged it is, and only a
damaged line gets a second, bolder one. Around punctuation there are no words to weigh, and the
rules of typesetting decide.
"""

from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.native.jit import helper, kernel
from ngramkit.segmentation.evidence import BLANK, Weights
from ngramkit.segmentation.punctuation import hide_addresses, mend_punctuation
from ngramkit.segmentation.search import Found, Tables, segment_texts
from ngramkit.strings import Strings, decode
from ngramkit.tokens.definition import pattern
from ngramkit.tokens.folding import NUMERAL, UPPER, Characters, characters


class Trust(NamedTuple):
    """What it costs, as log10 odds, to disagree with the spaces as typed."""

    add: float = 6.4
    remove: float = 6.5
    probe: float = 2.3  # To remove a space in the first pass. One stray space proves nothing; several do.
    # On a line where every space was found wrong, and how fast the costs rise as fewer were.
    add_when_damaged: float = 0.1
    slope: float = 3.2


TRUST = Trust()
ADDED, REMOVED, KEPT = range(3)
# Running text holds more names and typos than a hashtag does, and its capitals mark few of its words.
WEIGHTS = Weights(
    word=-0.1,
    word_in_prose=-0.43,
    unknown=-2.0,
    unknown_letter=-0.28,
    unknown_name=1.2,
    hump=5.3,
    last_capital=-0.3,
    lower_among_humps=0.0,
)
SQUASHED = 0.5  # A line that lacked this share of its spaces has lost those beside numbers and signs too.
LETTERS_PER_SPACE = 14  # No language that writes spaces averages so many.
SHORTEST_SENTENCE = 7
SENTENCE_LIKE = r"\p{Ll}{3}.*[.:?!)]$|\p{Ll}{3}[\d,]|\d\p{Lu}\p{Ll}{3}|^\p{Lu}.*(\p{Ll}\p{Lu}.*){2}"


def respace_all(texts: list[str], tables: Tables) -> list[str]:
    """Each text mended."""
    tables = tables._replace(characters=characters(), weights=WEIGHTS)  # Here the ² of m² is a sign, and stays put.
    hidden = [hide_addresses(text) for text in texts]
    lines = [line for line, _ in hidden]
    strings = Strings.of(lines)
    squashed = np.array([_is_squashed(line) for line in lines], bool)
    spacings = np.where(squashed[:, None], [TRUST.add_when_damaged, TRUST.remove], [TRUST.add, TRUST.probe])
    mended, added, removed, kept = _mended(strings, segment_texts(strings, tables, spacings), squashed)
    missing, stray = np.maximum(added / (added + kept + 1), squashed), np.maximum(removed - 1, 0) / (removed + kept + 1)

    again = np.flatnonzero((added + removed > 0) & ~squashed)
    strings, lines = Strings.of(lines[i] for i in again), mended.to_list()
    if len(again):
        with np.errstate(divide="ignore"):
            add = np.minimum(TRUST.add_when_damaged - TRUST.slope * np.log10(missing[again]), TRUST.add)
            remove = np.minimum(-TRUST.slope * np.log10(stray[again]), TRUST.remove)
        found = segment_texts(strings, tables, np.column_stack([add, remove]))
        for i, line in zip(again, _mended(strings, found, missing[again] >= SQUASHED)[0].to_list(), strict=True):
            lines[i] = line
    return [
        restore(mend_punctuation(line, lost > 0, lost >= SQUASHED, loose > 0))
        for line, (_, restore), lost, loose in zip(lines, hidden, missing.tolist(), stray.tolist(), strict=True)
    ]


def _is_squashed(line: str) -> bool:
    """Whether the line has too few spaces for its small letters. Scripts without case often have none."""
    most = LETTERS_PER_SPACE * (line.count(" ") + line.count("\t") + line.count("\n") + 1)
    if most == LETTERS_PER_SPACE and pattern(SENTENCE_LIKE).search(line[:40]):
        most = SHORTEST_SENTENCE  # No space at all, and the look of a sentence or a title.
    return len(line) > most and sum(map(str.islower, line)) > most


def space_changes(typed: str, mended: str) -> dict[str, list[int]]:
    """The offsets in `typed` before which a space was added, and of those that were removed."""
    added, removed, at = [], [], 0
    for offset, character in enumerate(typed):
        space_was_added = mended.startswith(" ", at) and character != " "
        if space_was_added:
            added.append(offset)
            at += 1
        if mended.startswith(character, at):
            at += 1
        else:
            removed.append(offset)
    return {"added": added, "removed": removed}


def _mended(texts: Strings, found: Found, squashed: Array) -> tuple[Strings, Array, Array, Array]:
    """The texts spaced as `found`, and for each how many spaces were added, removed and kept."""
    out = Strings(np.empty(2 * len(texts.data), np.uint8), np.zeros(texts.size + 1, np.int64))
    tallies = np.zeros((3, texts.size), np.int64)
    _mend(texts.data, texts.offsets, found, squashed, characters(), out, tallies)
    return out, tallies[ADDED], tallies[REMOVED], tallies[KEPT]


@kernel(microseconds=1, per_item_of="text")
def _mend(
    text: Array, offsets: Array, found: Found, squashed: Array, tables: Characters, out: Strings, tallies: Array
) -> None:
    size = 0
    for i in range(len(offsets) - 1):
        word, last = found.offsets[i], found.offsets[i + 1]
        name_end = word  # The words before this one are parts of a name, such as getUserName.
        blanks = 0
        for at in range(offsets[i], offsets[i + 1]):
            blanks += text[at] == BLANK
        for at in range(offsets[i], offsets[i + 1]):
            if word < last and at == found.ends[word]:
                if blanks and (word == found.offsets[i] or found.ends[word - 1] < found.starts[word]):
                    name_end = _name_end(text, found, word, last, tables)
                word += 1
                if word < last and at == found.starts[word]:
                    # Clean text is full of such names, and of mp3 and 10km.
                    beside_number = NUMERAL in (_shape(text, found.starts[word - 1], tables), _shape(text, at, tables))
                    if squashed[i] or not (beside_number or word < name_end):
                        out.data[size] = BLANK
                        size += 1
                        tallies[ADDED, i] += 1
            inside = word < last and at >= found.starts[word]
            if text[at] == BLANK:
                tallies[REMOVED if inside else KEPT, i] += 1
            out.data[size] = text[at]
            size += text[at] != BLANK or not inside
        out.offsets[i + 1] = size


@helper
def _name_end(text: Array, found: Found, first: int, last: int, tables: Characters) -> int:
    """Where the words that touch from `first` on end, if they have two capitals and none but the first is small."""
    word, capitals = first + 1, int(_shape(text, found.starts[first], tables) == UPPER)
    while word < last and found.starts[word] == found.ends[word - 1]:
        if _shape(text, found.starts[word], tables) != UPPER:
            return first
        word, capitals = word + 1, capitals + 1
    return word if capitals > 1 else first


@helper
def _shape(text: Array, start: int, tables: Characters) -> int:
    shape: int = tables.shapes[decode(text, start)[0]]
    return shape
