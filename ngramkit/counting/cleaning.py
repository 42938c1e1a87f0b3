"""Leave out short lines and repeated ones, before they are counted.

Finding the distinct lines is one more sum by key: each line is a word, and goes to the bucket that its bytes
choose. So it is exact, keeps within the same memory, and does not depend on how the input was split.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ngramkit.counting.job import LINES, Job, Parcel, Report
from ngramkit.counting.pieces import Piece
from ngramkit.counting.sums import gathered, summed
from ngramkit.counting.tally import tally
from ngramkit.reading.encodings import with_line_feeds
from ngramkit.reading.options import Reading
from ngramkit.reading.text import in_blocks
from ngramkit.strings import Strings
from ngramkit.tokens.scan import scan
from ngramkit.tokens.vocabulary import FIRST_WORD

DUPLICATES = "repeated lines"
# A table of lines is mostly their text, which is quickest to copy while the allocator can reuse it.
MOST_LINE_MEMORY = 96 << 20


def count_text(blocks: Iterable[bytes], job: Job, text_bytes: int, report: Report) -> Iterator[Parcel]:
    """What a task sends on for its text. If the job cleans, the blocks must be of whole lines."""
    blocks = map(job.prepared, blocks)
    if not job.cleans:
        return tally(blocks, job, text_bytes, report)
    lines = (_kept_lines(block, job, report) for block in blocks)
    if not job.dedupe:
        return tally(_as_text(lines, job), job, text_bytes, report)
    each_once = gathered(map(_as_piece, lines), min(job.task_memory, MOST_LINE_MEMORY))
    return (parcel for sums in each_once for parcel in job.send(sums, LINES))


def count_distinct(buckets: Iterable[Iterator[Piece]], job: Job, report: Report) -> Iterator[Parcel]:
    """Tally each distinct line of the buckets once. The lines and their n-grams share the memory."""

    def lines() -> Iterator[Strings]:
        for pieces in buckets:
            for sums in summed(pieces, job.task_memory // 3):
                report.skipped[DUPLICATES] += int(sums.values.sum()) - len(sums.values)
                yield Strings.from_arrow(sums.words[FIRST_WORD:])
                del sums

    return tally(_as_text(lines(), job), replace(job, task_memory=job.task_memory * 2 // 3), job.share, report)


def _kept_lines(block: bytes, job: Job, report: Report) -> Strings:
    """The block's lines that are long enough, each with its line feed."""
    if not block.endswith((b"\n", b"\r")):
        block += b"\n"
    data = np.frombuffer(with_line_feeds(block), np.uint8)
    lines = Strings(data, np.append(0, np.flatnonzero(data == ord("\n")) + 1))
    kept = np.diff(lines.offsets) > 1
    if min_words := job.min_words:
        starts, ends = scan(data, kinds=job.tokenizer.kinds())
        tokens_before = np.searchsorted(starts[starts != ends], lines.offsets.astype(starts.dtype))
        is_short = np.diff(tokens_before) < min_words
        report.skipped[f"lines of under {min_words} words"] += int(np.count_nonzero(kept & is_short))
        kept &= ~is_short
    return lines if kept.all() else Strings.from_arrow(lines.to_arrow().filter(pa.array(kept)))


def _as_piece(lines: Strings) -> Piece:
    return Piece(lines.to_arrow(), np.arange(lines.size, dtype=np.int32)[:, None], np.ones((lines.size, 1), np.int64))


def _as_text(batches: Iterable[Strings], job: Job) -> Iterator[bytes]:
    reading = Reading(memory=job.memory)
    for lines in batches:
        yield from in_blocks(lines.part(0, lines.size).data.data, "a line of the input", reading)
        del lines
