"""The first half of counting: text to partial counts of the highest order."""

from collections.abc import Iterable, Iterator

import numpy as np

from ngramkit.arrays import Array
from ngramkit.counting.job import Job, Parcel, Report, distinct_rows
from ngramkit.counting.pieces import Piece
from ngramkit.counting.sums import Sums
from ngramkit.reading.weights import Weighted
from ngramkit.strings import NEWLINE, Strings
from ngramkit.tokens.clauses import clause_bytes
from ngramkit.tokens.scan import Spans, scan
from ngramkit.tokens.vocabulary import BATCH, BOUNDARY


def tally(blocks: Iterable[bytes | Weighted], job: Job, text_bytes: int, report: Report) -> Iterator[Parcel]:
    """Each bucket's share of the n-grams in about `text_bytes` of text, dealt whenever memory fills.

    Every token ends exactly one n-gram, since sentences are padded with boundaries on the left.
    Tokens are counted as typed; normalising each distinct one afterwards is far cheaper.
    """
    sums = Sums(job.order, 1, job.task_memory, distinct_rows(text_bytes, job.order))
    history = np.full(job.order, BOUNDARY, np.int32)  # The last tokens seen.
    ones = np.ones((BATCH, 1), np.int64)
    for block in blocks:
        text = np.frombuffer(block.text if isinstance(block, Weighted) else block, np.uint8)
        starts, ends = scan(text, bool(history[-1] != BOUNDARY), job.tokenizer.kinds())
        sizes = ends - starts
        report.tokens += int(np.count_nonzero(sizes))
        report.token_bytes += int(sizes.sum())
        report.clause_bytes += clause_bytes(text, starts, sizes)
        weights = _weights_at(starts, block, report) if isinstance(block, Weighted) else None
        for first in range(0, len(starts), BATCH):
            part = Spans(starts[first : first + BATCH], ends[first : first + BATCH])
            if not sums.has_room(len(part.starts), len(part.starts), int(part.ends[-1] - part.starts[0])):
                last_words = sums.words.words.to_arrow().take(history)
                yield from job.send(_normalized(sums.drain(), job))
                sums.start()
                history = sums.words.add(Strings.from_arrow(last_words))
            ids = np.concatenate([history, sums.words.add_spans(text, part)])
            history = ids[-job.order :]
            sums.table.add(_windows(ids[1:], job.order), ones if weights is None else weights[first : first + BATCH])
    yield from job.send(_normalized(sums.drain(), job))


def _weights_at(starts: Array, block: Weighted, report: Report) -> Array:
    line_feeds = np.flatnonzero(np.frombuffer(block.text, np.uint8) == NEWLINE)
    weights: Array = block.weights[np.searchsorted(line_feeds, starts), None]
    report.total += float(weights.sum(dtype=np.float64))
    report.check_total()
    return weights


def _normalized(sums: Piece, job: Job) -> Piece:
    return sums._replace(words=job.tokenizer.normalized(sums.words))


def _windows(ids: Array, order: int) -> Array:
    """Each run of `order` ids, with whatever belongs to an earlier sentence turned to padding."""
    grams = np.empty((len(ids) - order + 1, order), np.int32)
    for k in reversed(range(order)):
        column = ids[k : k + len(grams)]
        if k < order - 2:  # The last word may be </s>, which is no padding.
            column = np.where(grams[:, k + 1] == BOUNDARY, BOUNDARY, column)
        grams[:, k] = column
    return grams
