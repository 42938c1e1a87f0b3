"""Find words by what is left of them when a letter or two is deleted (the idea behind SymSpell).

Two words within two edits share such a remnant, and so do their first few letters. Remnants are
hashed into buckets of postings. A posting carries its word's length and set of letters, which
rules most words out without reading them.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, offsets_of, records
from ngramkit.native.bits import mix, prefetch, scale
from ngramkit.native.jit import helper

POSTING = records(entry=np.int32, outline=np.int32)
SET_BITS = 25  # An outline is the set of letters, folded into this many bits, and above it the length.
SET_MASK = (1 << SET_BITS) - 1
MOST_REMNANTS = 32


class Deletes(NamedTuple):
    buckets: Array  # Where each one's postings start.
    postings: Array
    prefix: int
    most: int  # Letters deleted.


def build_deletes(keys: Array, outlines: Array, most: int) -> Deletes:
    """Index entries by their rows of `keys`: the first letters of each, then zeros."""
    prefix, size = keys.shape[1], 4 * most * most * len(keys) + 1
    entries, found = np.arange(len(keys)), []
    for deleted in (gone for count in range(most + 1) for gone in combinations(range(prefix), count)):
        hashed = np.zeros(len(keys), np.int64)
        for k in range(prefix):
            if k not in deleted:
                hashed = np.where(keys[:, k], mix(hashed, keys[:, k]), hashed)
        found.append(scale(hashed, size) << 31 | entries)
    pairs = np.sort(np.concatenate(found))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    postings = np.empty(len(pairs), POSTING)
    postings["entry"] = pairs & (1 << 31) - 1
    postings["outline"] = outlines[postings["entry"]]
    return Deletes(offsets_of(np.bincount(pairs >> 31, minlength=size)).astype(np.int32), postings, prefix, most)


@helper
def letter_bit(letter: int) -> int:
    return 1 << letter % SET_BITS


@helper
def find_buckets(index: Deletes, key: Array, start: int, length: int, found: Array) -> int:
    """List the buckets of the remnants of `key[start:start + length]`, those that lack two letters last.

    Return how many there are.
    """
    size, count = min(length, index.prefix), 0
    for second in range(size, 0 if index.most > 1 else size - 1, -1):  # Deleting at `size` deletes nothing.
        for first in range(second + (second == size)):
            hashed = 0
            for k in range(size):
                hashed = hashed if k in (first, second) else mix(hashed, key[start + k])
            found[count] = scale(hashed, len(index.buckets) - 1)
            prefetch(index.buckets, found[count])
            count += 1
    for k in range(count):
        prefetch(index.postings, index.buckets[found[k]])
    return count
