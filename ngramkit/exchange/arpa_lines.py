"""Write a smoothed model in ARPA format, as it is estimated."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ngramkit.exchange.arpa import LOG_ZERO
from ngramkit.language.index import estimator
from ngramkit.language.model import Model
from ngramkit.native.bits import LOOKAHEAD, load_seven, prefetch, store_eight
from ngramkit.native.jit import Array, helper, kernel
from ngramkit.native.strings import Strings
from ngramkit.native.threads import in_threads
from ngramkit.smoothing.estimate import Finished
from ngramkit.tokens.definition import END, START
from ngramkit.tokens.vocabulary import BOUNDARY

TAB, NEWLINE, BLANK, MINUS, POINT, ZERO = b"\t\n -.0"
NUMBER_BYTES = 11  # As in "-12.345678" and a separator.
SLACK = 16  # Copying a word may run this far past its end.


def arpa_lines(model: Model) -> Iterator[Array]:
    """The file, in blocks of bytes."""
    smoothed = estimator(model)
    sizes = smoothed.sizes
    if smoothed.prunes and not model.stored.manifest.complete:  # Only a trial run can tell how many stay.
        sizes = [0] * model.order
        for grams, _, _ in smoothed:
            sizes[grams.shape[1] - 1] += len(grams)
    # </s> follows the last word, and a boundary that is not last in its n-gram is <s>, after that.
    names = smoothed.words.vocabulary.words
    data = np.concatenate([names.data, _bytes(END + START), np.zeros(SLACK, np.uint8)])
    spelled = Strings(data, np.append(names.offsets, names.offsets[-1] + np.cumsum([len(END), len(START)])))
    yield _bytes("\\data\\\n" + "".join(f"ngram {n}={size + (n == 1)}\n" for n, size in enumerate(sizes, 1)))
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
    grams[ends, -1] = spelled.size - 2
    grams[grams[:, 0] == BOUNDARY, 0] = spelled.size - 1
    backoffs[ends[: len(backoffs)]] = 0
    size = _letters(grams.reshape(-1), spelled.offsets) + grams.size + 2 * NUMBER_BYTES * len(grams)
    out = np.empty(size + SLACK, np.uint8)
    return order, out[: _format(log_probs, backoffs, grams, spelled, out)]


@kernel(patience=100_000)
def _letters(words: Array, offsets: Array) -> int:
    total = 0
    for i in range(len(words)):
        total += offsets[words[i] + 1] - offsets[words[i]]
    return total


@kernel(patience=10_000)
def _format(log_probs: Array, backoffs: Array, grams: Array, spelled: Strings, out: Array) -> int:
    at = 0
    for row in range(len(grams)):
        at = _number(log_probs[row], out, at)
        for k in range(grams.shape[1]):
            prefetch(spelled.data, spelled.offsets[grams[min(row + LOOKAHEAD, len(grams) - 1), k]])
            start = spelled.offsets[grams[row, k]]
            length = spelled.offsets[grams[row, k] + 1] - start
            out[at] = BLANK if k else TAB
            store_eight(out, at + 1, load_seven(spelled.data, start))
            for done in range(7, max(length, 8), 7):  # Fourteen bytes at least, so that the loop is predictable.
                store_eight(out, at + 1 + done, load_seven(spelled.data, start + done))
            at += 1 + length
        if len(backoffs):
            out[at] = TAB
            at = _number(backoffs[row], out, at + 1)
        out[at] = NEWLINE
        at += 1
    return at


@helper
def _number(value: float, out: Array, at: int) -> int:
    """Write a number below 100 to six decimals, and return where it ends."""
    millionths = int(abs(value * 1e6) + 0.5)
    out[at] = MINUS
    at += value < 0
    out[at] = ZERO + millionths // 10_000_000
    at += millionths >= 10_000_000
    text = ZERO + millionths // 1_000_000 % 10 | POINT << 8
    for place in range(7, 1, -1):
        text |= ZERO + millionths % 10 << 8 * place
        millionths //= 10
    store_eight(out, at, text)
    return at + 8
