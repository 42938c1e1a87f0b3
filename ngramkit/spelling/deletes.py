"""Find words by what is left of them when a letter or two is deleted (the idea behind SymSpell).

Two words within two edits share such a remnant, and so do their first few letters. Remnants are
hashed into buckets of postings. A posting carries its word's length and set of letters, which
rules most words out without reading them.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, offsets_of, records
from ngramkit.native.bits import Whole, prefetch
from ngramkit.native.hashing import mix, scale
from ngramkit.native.jit import helper

POSTING = records(entry=np.int32, outline=np.int32)
SET_BITS = 25  # An outline is the set of letters, folded into this many bits, and above it the length.
SET_MASK = (1 << SET_BITS) - 1
MOST_REMNANTS = 32
LETTER_BITS, LETTER_MASK = 8, 255  # A remnant is one number. Rarer letters share bits, which only adds to a bucket.
ENTRY_BITS = 31


class Deletes(NamedTuple):
    buckets: Array  # Where each one's postings start.
    postings: Array
    prefix: int


def build_deletes(keys: Array, entries: Array, outlines: Array, most: int) -> Deletes:
    """Index those entries by their rows of `keys`: the first letters of each, then zeros."""
    prefix, size = keys.shape[1], 4 * most * most * len(keys) + 1
    packed = (keys & LETTER_MASK).astype(np.int64) @ (1 << LETTER_BITS * np.arange(prefix))
    remnants = [packed, *(_without(packed, place) for place in range(prefix))]
    if most == 2:
        remnants += [_without(_without(packed, second), first) for first, second in combinations(range(prefix), 2)]
    pairs = np.sort(np.concatenate([_bucket(remnant, size) << ENTRY_BITS | entries for remnant in remnants]))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    postings = np.empty(len(pairs), POSTING)
    postings["entry"] = pairs & ((1 << ENTRY_BITS) - 1)
    postings["outline"] = outlines[postings["entry"]]
    return Deletes(offsets_of(np.bincount(pairs >> ENTRY_BITS, minlength=size)).astype(np.int32), postings, prefix)


@helper
def letter_bit(letter: int) -> int:
    return 1 << letter % SET_BITS


@helper
def find_buckets(index: Deletes, key: Array, start: int, length: int, deleted: int, found: Array) -> int:
    """List the buckets of the remnants of `key[start:start + length]` that lack two letters, or else up to `deleted`.

    Return how many there are.
    """
    size, buckets = min(length, index.prefix), len(index.buckets) - 1
    packed = count = 0
    for k in range(size):
        packed |= (key[start + k] & LETTER_MASK) << LETTER_BITS * k
    if deleted < 2:
        found[0] = _bucket(packed, buckets)
        count = 1
    for second in range(size if deleted else 0):
        shorter = _without(packed, second)
        for first in range(second if deleted == 2 else 1):
            found[count] = _bucket(_without(shorter, first) if deleted == 2 else shorter, buckets)
            prefetch(index.buckets, found[count])
            count += 1
    for k in range(count):
        prefetch(index.postings, index.buckets[found[k]])
    return count


@helper
def _without(packed: Whole, place: int) -> Whole:
    before = (1 << LETTER_BITS * place) - 1
    remnant: Whole = (packed & before) | ((packed >> LETTER_BITS) & ~before)
    return remnant


@helper
def _bucket(remnant: Whole, buckets: int) -> Whole:
    bucket: Whole = scale(mix(mix(remnant, remnant >> 32), remnant), buckets)
    return bucket
