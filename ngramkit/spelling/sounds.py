"""A word's rough sound, by which those who spell by ear keep close to it: `nessesery` and `necessary` share one."""

import numpy as np

from ngramkit.arrays import Array
from ngramkit.native.hashing import mix
from ngramkit.native.jit import helper
from ngramkit.spelling.edits import plain

# Letters that stand for like sounds, in the Latin, Cyrillic and Greek alphabets.
VOWELS = "aeiouyøæœı'аеиоуыэюяіїєъьαεηιουω"
ALIKE = ("ckqsxzß", "gj", "fv", "dt", "mn", "bp", "сзц", "жшщч", "дт", "бп", "вф", "гкх")
VOWEL = 1  # The sound of every vowel.


def sounds_of(letters: str) -> Array:
    """A number for each letter, the same for those that sound alike."""
    groups = {letter: group[0] for group in (VOWELS, *ALIKE) for letter in group}
    names = {VOWELS[0]: VOWEL}
    return np.array([names.setdefault(groups.get(c, c), len(names) + 1) for c in map(plain, letters)], np.uint16)


@helper
def sound_out(sounds: Array, letters: Array, start: int, length: int, out: Array) -> int:
    """The word's sounds, with no repeats and no vowels after the first letter. Return how many."""
    count = previous = 0
    for k in range(length):
        sound = sounds[letters[start + k]]
        out[count] = sound
        count += sound != previous and (sound != VOWEL or k == 0)
        previous = sound
    return count


@helper
def sound_key(sounds: Array, count: int) -> int:
    hashed = 0
    for k in range(count):
        hashed = mix(hashed, sounds[k])
    return hashed >> 32
