"""The kernel that mends lines. It serves `respace` and `tune` alike.

The segmenter reads each line, with its spaces only as hints. Wherever it disagrees with them, or a word is rare, or a
sign stands oddly, the gap is in doubt. A network then says of each such gap whether it is wrong. Where it is not
sure, a second one decides, which knows what the first made of the whole line.
"""

import math

from ngramkit.arrays import Array
from ngramkit.native.jit import Packed, helper, kernel
from ngramkit.network import score_row, share_row
from ngramkit.respacing.characters import BLANK, MARGIN, read_line
from ngramkit.respacing.doubts import find_doubts
from ngramkit.respacing.features import SHARED, Line, describe_damage, describe_line
from ngramkit.respacing.guards import guard_spans, guard_tables, is_in_another_alphabet, is_line_of_code
from ngramkit.respacing.pieces import read_back
from ngramkit.respacing.verdicts import FIRST_VERDICT, KINDS, describe_sums, describe_verdicts, record_verdict
from ngramkit.respacing.workspace import Knowledge, Workspace
from ngramkit.segmentation.positions import Spacing
from ngramkit.segmentation.search import FULL, search_one
from ngramkit.strings import END_OF_TEXT, NEWLINE

RETURN = ord("\r")
# To change a line or a hyphen that was right is taken to be this many times worse than to leave one that was wrong.
COST_OF_BREAKING = 4
BAR = math.log(COST_OF_BREAKING)
# The segmenter only proposes. With a space worth so little to it, it proposes most of what is needed.
SPACES_AS_HINTS = Spacing(add=1.0, remove=1.5, is_prose=True)
AS_IF_UNSPACED = Spacing(add=0.0, remove=0.0, is_prose=True)
LETTERS_IF_SQUASHED = 12  # For each space. No language that writes spaces averages so many.


@kernel(microseconds=80, per_item_of="texts")
def mend(texts: Array, packed: Packed[tuple[Knowledge, Workspace]]) -> int:
    """Write the texts, each of which ends with END_OF_TEXT, to the output. Return its size, or FULL."""
    known, work = packed.bundle
    if 2 * len(texts) > len(work.output):
        return FULL
    start = size = work.counts[0] = 0
    while start < len(texts):
        end = start
        while texts[end] != END_OF_TEXT and texts[end] != NEWLINE and texts[end] != RETURN:
            end += 1
        if end - start + 2 * MARGIN > len(work.characters):
            return FULL
        stop = read_line(texts, start, end, known.kinds, work.characters)
        is_guarded = is_in_another_alphabet(work.characters, stop) or is_line_of_code(work.characters, stop)
        if not (is_guarded or _mend_line(known, work, texts, start, end, stop)):
            return FULL
        size = _write_line(texts, start, end + 1, work.characters, stop, work.output, size)
        start = end + 1
    return size


@helper
def _mend_line(known: Knowledge, work: Workspace, text: Array, start: int, end: int, stop: int) -> bool:
    """Mark the characters whose gaps are wrong. False if the workspace is too small."""
    spaces = 0
    for i in range(MARGIN, stop):
        spaces += work.characters[i].is_spaced
    is_squashed = stop - MARGIN > LETTERS_IF_SQUASHED * (spaces + 1)
    spacing = AS_IF_UNSPACED if is_squashed or not spaces else SPACES_AS_HINTS
    last = search_one(text, start, end, spacing, known.tables, work.search)
    if last == FULL:
        return False
    read_back(known.tables, work.search, last, work.readings)
    guard_spans(text, work.characters, stop)
    guard_tables(work.characters, stop)
    line, first = Line(work.characters, stop, work.readings, last), work.counts[0]
    count = find_doubts(known, work, line, is_squashed, first)
    if count in (FULL, first):
        return count != FULL
    describe_line(known.tables, known.tail, line, work.features[first])
    _take_first_look(known, work, line, first, count)
    surest = _take_second_look(known, work, line, first, count)
    if surest > BAR or is_squashed:
        for k in range(first, count):
            work.characters[work.doubts[k].character].is_changed = work.doubts[k].final > 0
    work.counts[0] = count * work.keeps_doubts
    return True


@helper
def _take_first_look(known: Knowledge, work: Workspace, line: Line, first: int, stop: int) -> None:
    matrix = work.feature_matrix
    for kind in range(KINDS):
        work.sums[kind] = 0.0
    share_row(known.first_look, work.activations, matrix, first, SHARED)
    for k in range(first, stop):
        describe_damage(work.damage, work.doubts[k].damage, line, matrix, k)
        for j in range(FIRST_VERDICT, matrix.shape[1]):
            matrix[k, j] = 0.0
        for j in range(SHARED * work.keeps_doubts):
            matrix[k, j] = matrix[first, j]
        log_odds = score_row(known.first_look, work.activations, matrix, k, SHARED)
        record_verdict(work.doubts[k], work.features[k], log_odds, work.sums)


@helper
def _take_second_look(known: Knowledge, work: Workspace, line: Line, first: int, stop: int) -> float:
    """Return the highest log odds that a gap is wrong."""
    surest = -math.inf
    share_row(known.second_look, work.activations, work.feature_matrix, first, SHARED)
    for k in range(first, stop):
        doubt = work.doubts[k]
        doubt.final = doubt.verdict
        if doubt.is_open:
            describe_verdicts(line, work.doubts, first, stop, k, work.features[k])
            describe_sums(line, doubt, work.sums, work.feature_matrix, k)
            doubt.final = score_row(known.second_look, work.activations, work.feature_matrix, k, SHARED)
        surest = max(surest, doubt.final)
    return surest


@helper
def _write_line(text: Array, at: int, end: int, characters: Array, stop: int, output: Array, size: int) -> int:
    """Append `text[at:end]`, with its changes, to the `size` bytes of output."""
    for i in range(MARGIN, stop + 1):
        here = characters[i]
        if here.is_changed or i == stop:
            copied = (end if i == stop else here.start - here.is_spaced) - at
            for k in range(copied):
                output[size + k] = text[at + k]
            size, at = size + copied, here.start
            if not here.is_spaced:
                output[size] = BLANK
                size += 1
    return size
