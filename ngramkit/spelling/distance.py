"""The edit distance from one typed word to many others."""

from ngramkit.arrays import Array
from ngramkit.native.jit import helper


@helper
def edit_distance(places: Array, size: int, letters: Array, start: int, length: int) -> int:
    """Insertions, deletions, substitutions and swaps, by Hyyrö's bit-parallel method (2003).

    `places` has, for each letter, the bits of its places in the typed word, which has `size` letters.
    One column of the usual table is held as the bits where it rises and falls.
    """
    everything = (1 << size) - 1
    rises, falls, level, before, distance = everything, 0, 0, 0, size
    for k in range(length):
        matches = places[letters[start + k]]
        swaps = (~level & matches) << 1 & before
        level = ((matches & rises) + rises ^ rises | matches | falls | swaps) & everything
        across_up, across_down = falls | ~(level | rises) & everything, level & rises
        distance += (across_up >> size - 1) - (across_down >> size - 1)
        across_up = across_up << 1 | 1
        rises, falls = (across_down << 1 | ~(level | across_up)) & everything, level & across_up
        before = matches
    return distance
