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
from ngramkit.smoothing.words import parts
from ngramkit.tokens.definition import END, START
from ngramkit.tokens.vocabulary import BOUNDARY

TAB, NEWLINE, BLANK, MINUS, POINT, ZERO = b"\t\n -.0"
NUMBER_BYTES = 11  # As in "-12.345678" and a separator.
SLACK = 8  # Words and digits are copied eight bytes at a time.


def arpa_lines(model: Model) -> Iterator[Array]:
    """The file, in blocks of bytes."""
    words, smoothed = estimator(model, for_lookups=False)
    # </s> follows the last word, and a boundary that is not last in its n-gram is <s>, after that.
    names = words.vocabulary.words
    data = np.concatenate([names.data, _bytes(END + START), np.zeros(SLACK, np.uint8)])
    spelled = Strings(data, np.append(names.offsets, names.offsets[-1] + np.cumsum([len(END), len(START)])))
    sizes = [names.size + 1, *smoothed.sizes.values()]
    yield _bytes("\\data\\\n" + "".join(f"ngram {order}={size}\n" for order, size in enumerate(sizes, 1)))
    begun = 0
    for finished in smoothed:
        if finished.grams.shape[1] > begun:
            yield _bytes(f"\n\\{(begun := begun + 1)}-grams:\n")
        if begun == 1:
            backoff = "" if finished.backoffs is None else f"\t{max(finished.backoffs[BOUNDARY], LOG_ZERO):.6f}"
            yield _bytes(f"{LOG_ZERO:.0f}\t{START}{backoff}\n")
        yield from in_threads(partial(_block, finished, spelled), parts(len(finished.grams)))
    yield _bytes("".join(f"\n\\{order}-grams:\n" for order in range(begun + 1, model.order + 1)) + "\n\\end\\\n")


def _bytes(text: str) -> Array:
    return np.frombuffer(text.encode(), np.uint8)


def _block(finished: Finished, spelled: Strings, part: slice) -> Array:
    grams, log_probs = finished.grams[part].astype(np.intp), finished.log_probs[part].clip(LOG_ZERO, -LOG_ZERO)
    has_backoff = finished.backoffs is not None
    backoffs = log_probs * 0 if finished.backoffs is None else finished.backoffs[part].clip(LOG_ZERO, -LOG_ZERO)
    ends = grams[:, -1] == BOUNDARY
    grams[ends, -1], backoffs[ends] = spelled.size - 2, 0
    grams[grams[:, 0] == BOUNDARY, 0] = spelled.size - 1
    starts = spelled.offsets.take(grams)
    lengths = spelled.offsets[1:].take(grams) - starts
    out = np.empty(lengths.sum() + lengths.size + 2 * NUMBER_BYTES * len(grams) + SLACK, np.uint8)
    return out[: _format(log_probs, backoffs, has_backoff, spelled.data, starts, lengths, out)]


@kernel(patience=10_000)
def _format(
    log_probs: Array, backoffs: Array, has_backoff: bool, data: Array, starts: Array, lengths: Array, out: Array
) -> int:
    at = 0
    for row in range(len(log_probs)):
        at = _number(log_probs[row], out, at)
        for k in range(starts.shape[1]):
            prefetch(data, starts[min(row + LOOKAHEAD, len(log_probs) - 1), k])
            out[at] = BLANK if k else TAB
            for done in range(0, lengths[row, k], 7):
                store_eight(out, at + 1 + done, load_seven(data, starts[row, k] + done))
            at += 1 + lengths[row, k]
        if has_backoff:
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
