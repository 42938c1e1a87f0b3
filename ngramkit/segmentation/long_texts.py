"""A search needs some 200 bytes for each letter, so a very long text is searched in pieces that end between words."""

from collections.abc import Iterator

import numpy as np

from ngramkit.arrays import Array
from ngramkit.batches import check_sizes
from ngramkit.segmentation.search import Found, Tables, segment_texts
from ngramkit.strings import Strings, start_of_previous

PIECE_BYTES = 1 << 17
AROUND_A_CUT = 256  # Bytes on each side, which is more than a word's neighbours can bear on.


def segment_in_pieces(texts: Strings, tables: Tables) -> Found:
    if check_sizes(texts) <= 2 * PIECE_BYTES:
        return segment_texts(texts, tables)
    cuts = [cut for place in places_to_cut(texts) for cut in _start_of_word(texts.data, place, tables)]
    pieces, firsts = in_pieces(texts, cuts)
    found = segment_texts(pieces, tables)
    return found._replace(offsets=found.offsets[firsts])


def places_to_cut(texts: Strings) -> Iterator[int]:
    """Bytes of the very long texts, a piece apart and far from their ends."""
    for text in np.flatnonzero(np.diff(texts.offsets) > 2 * PIECE_BYTES).tolist():
        yield from range(texts.offsets[text] + PIECE_BYTES, texts.offsets[text + 1] - PIECE_BYTES // 2, PIECE_BYTES)


def in_pieces(texts: Strings, cuts: list[int]) -> tuple[Strings, Array]:
    """The texts cut at those bytes; and the number of each one's first piece, and then of all."""
    firsts = np.arange(len(texts.offsets)) + np.searchsorted(cuts, texts.offsets)
    return Strings(texts.data, np.insert(texts.offsets, np.searchsorted(texts.offsets, cuts), cuts)), firsts


def _start_of_word(data: Array, place: int, tables: Tables) -> list[int]:
    """That of the middle word around the place, if there are several."""
    start, end = start_of_previous(data, place - AROUND_A_CUT), start_of_previous(data, place + AROUND_A_CUT)
    starts = segment_texts(Strings(data[start:end], np.array([0, end - start])), tables).starts
    return [start + int(starts[len(starts) // 2])] if len(starts) > 1 else []
