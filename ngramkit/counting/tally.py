"""The first half of counting: text to partial counts of the highest order."""

from collections.abc import Iterable, Iterator

import numpy as np

from ngramkit.counting.job import Job, distinct_rows, row_bytes
from ngramkit.counting.pieces import Piece, deal
from ngramkit.native.jit import Array
from ngramkit.native.strings import Strings
from ngramkit.tokens.grams import GramTable
from ngramkit.tokens.scan import Spans, scan
from ngramkit.tokens.vocabulary import BATCH, BOUNDARY, Vocabulary, normalized


def tally(blocks: Iterable[bytes], job: Job, text_bytes: int) -> Iterator[tuple[int, Piece]]:
    """Each bucket's share of the n-grams in about `text_bytes` of text, dealt whenever memory fills.

    Every token ends exactly one n-gram, since sentences are padded with boundaries on the left.
    Tokens are counted as typed; normalising each distinct one afterwards is far cheaper.
    """
    room = max(job.task_memory // row_bytes(job.order), 2 * BATCH)
    expected = min(room, distinct_rows(text_bytes, job.order))
    words, table = Vocabulary(), GramTable(job.order, 1, expected)
    history = np.full(job.order, BOUNDARY, np.int32)  # The last tokens seen.
    ones = np.ones((BATCH, 1), np.int64)
    for block in blocks:
        text = np.frombuffer(block, np.uint8)
        starts, ends = scan(text, mid_sentence=bool(history[-1] != BOUNDARY))
        for first in range(0, len(starts), BATCH):
            if table.size + BATCH > room or words.nbytes > job.task_memory // 3:
                spelled = words.words.to_arrow()
                yield from deal(normalized(spelled), *table.drain(), job.buckets)
                words, table = Vocabulary(), GramTable(job.order, 1, expected)
                history = words.add(Strings.from_arrow(spelled.take(history)))
            part = Spans(starts[first : first + BATCH], ends[first : first + BATCH])
            ids = np.concatenate([history, words.add_spans(text, part)])
            history = ids[-job.order :]
            table.add(_windows(ids[1:], job.order), ones)
    yield from deal(normalized(words.words.to_arrow()), *table.drain(), job.buckets)


def _windows(ids: Array, order: int) -> Array:
    """Each run of `order` ids, with whatever belongs to an earlier sentence turned to padding."""
    grams = np.empty((len(ids) - order + 1, order), np.int32)
    column = ids[order - 1 :]
    for k in reversed(range(order)):
        here = ids[k : k + len(grams)]
        grams[:, k] = column = here if k >= order - 2 else np.where(column == BOUNDARY, column, here)
    return grams
