"""Write a smoothed model in ARPA format, as it is estimated."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ngramkit.arrays import Array
from ngramkit.exchange.arpa import LOG_ZERO
from ngramkit.language.model import Model
from ngramkit.native.bits import LOOKAHEAD, load_seven, prefetch, store_eight
from ngramkit.native.jit import helper, kernel
from ngramkit.smoothing.estimate import Finished
from ngramkit.strings import Strings
from ngramkit.threads import in_threads
from ngramkit.tokens.definition import END, START
from ngramkit.tokens.vocabulary import BOUNDARY, CHUNK_BYTES

TAB, NEWLINE, BLANK, MINUS, POINT, ZERO = b"\t\n -.0"
NUMBER_BYTES = 11  # As in "-12.345678" and a separator.
MILLION = 1_000_000
SLACK = 16  # Copying a word may run this far past its end.


def arpa_lines(model: Model) -> Iterator[Array]:
    """The file, in blocks of bytes."""
    smoothed = model.estimator()
    sizes = smoothed.sizes
    if smoothed.prunes and not model.stored.manifest.complete:  # Only a trial run can tell how many stay.
        sizes = [0] * model.order
        for grams, _, _ in smoothed:
            sizes[grams.shape[1] - 1] += len(grams)
    # </s> follows the last word, and a boundary that is not last in its n-gram is <s>, after that.
    names = smoothed.words.vocabulary.words
    data = np.concatenate([names.data, _bytes(END + START), np.zeros(SLACK, np.uint8)])
    spelled = Strings(data, np.append(names.offsets, names.offsets[-1] + np.cumsum([len(END), len(START)])))
    sizes = [sizes[0] + 1, *sizes[1:]]  # The boundary is listed twice.
    yield _bytes("\\data\\\n" + "".join(f"ngram {order}={size}\n" for order, size in enumerate(sizes, 1)))
    begun = 0
    for order, block in in_threads(partial(_block, spelled), smoothed):
        yield _headings(begun, order)
        yield block
        begun = order
    yield _headings(begun, model.order)
    yield _bytes("\n\\end\\\n")


def _headings(begun: int, order: int) -> Array:
    return _bytes("".join(f"\n\\{n}-grams:\n" for n in range(begun + 1, order + 1)))


def _bytes(text: str) -> Array:
    return np.frombuffer(text.encode(), np.uint8)


def _block(spelled: Strings, finished: Finished) -> tuple[int, Array]:
    """The order of some n-grams, and their lines."""
    grams, log_probs = finished.grams.copy(), finished.log_probs.clip(LOG_ZERO, -LOG_ZERO)
    backoffs = log_probs[:0] if finished.backoffs is None else finished.backoffs.clip(LOG_ZERO, -LOG_ZERO)
    order, ends = grams.shape[1], np.flatnonzero(grams[:, -1] == BOUNDARY)
    if order == 1 and len(ends):  # The boundary is listed once more as <s>, which has its back-off.
        grams, log_probs = np.append(grams, grams[ends], axis=0), np.append(log_probs, np.float32(LOG_ZERO))
        backoffs = np.append(backoffs, backoffs[ends]) if len(backoffs) else backoffs
    end_id, start_id = spelled.size - 2, spelled.size - 1
    grams[ends, -1] = end_id
    grams[grams[:, 0] == BOUNDARY, 0] = start_id
    if len(backoffs):
        backoffs[ends] = 0
    size = _total_bytes(grams.reshape(-1), spelled.offsets) + grams.size + 2 * NUMBER_BYTES * len(grams)
    out = np.empty(size + SLACK, np.uint8)
    return order, out[: _write_lines(log_probs, backoffs, grams, spelled, out)]


@kernel(microseconds=1, per_item_of="words")
def _total_bytes(words: Array, offsets: Array) -> int:
    total = 0
    for i in range(len(words)):
        total += offsets[words[i] + 1] - offsets[words[i]]
    return total


@kernel(microseconds=10, per_item_of="log_probs")
def _write_lines(log_probs: Array, backoffs: Array, grams: Array, spelled: Strings, out: Array) -> int:
    at = 0
    for row in range(len(grams)):
        at = _write_number(log_probs[row], out, at)
        ahead = min(row + LOOKAHEAD, len(grams) - 1)
        for k in range(grams.shape[1]):
            prefetch(spelled.data, spelled.offsets[grams[ahead, k]])
            start = spelled.offsets[grams[row, k]]
            length = spelled.offsets[grams[row, k] + 1] - start
            out[at] = BLANK if k else TAB
            store_eight(out, at + 1, load_seven(spelled.data, start))
            # Two chunks at least, so that the loop is predictable.
            for done in range(CHUNK_BYTES, max(length, CHUNK_BYTES + 1), CHUNK_BYTES):
                store_eight(out, at + 1 + done, load_seven(spelled.data, start + done))
            at += 1 + length
        if len(backoffs):
            out[at] = TAB
            at = _write_number(backoffs[row], out, at + 1)
        out[at] = NEWLINE
        at += 1
    return at


@helper
def _write_number(value: float, out: Array, at: int) -> int:
    """Write a number below 100 to six decimals, and return where it ends."""
    millionths = int(abs(value * MILLION) + 0.5)
    out[at] = MINUS
    at += value < 0
    tens, units = millionths // (10 * MILLION), millionths // MILLION % 10
    out[at] = ZERO + tens
    at += tens > 0
    text = (ZERO + units) | (POINT << 8)  # Eight bytes, lowest first: the units, the point and the decimals.
    for place in range(7, 1, -1):
        text |= (ZERO + millionths % 10) << (8 * place)
        millionths //= 10
    store_eight(out, at, text)
    return at + 8
