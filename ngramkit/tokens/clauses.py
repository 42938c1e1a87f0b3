"""Tell raw Chinese, Japanese or Thai from the same with spaces: its tokens are too long to be words."""

import numpy as np

from ngramkit.arrays import Array

CHARACTER_BYTES = 3
# The first and last code points of some scripts, and the characters that few of their words reach.
SCRIPTS = [
    (0x3040, 0x9FFF, 5),  # Kana and Han.
    (0x0E00, 0x109F, 14),  # Thai, Lao, Tibetan and Myanmar.
    (0x1780, 0x17FF, 14),  # Khmer.
]
SHORTEST = CHARACTER_BYTES * min(characters for _, _, characters in SCRIPTS)
# As a regex: a line that has such a clause.
RAW_LINE = "(?<![^\n\0])[^\n\0]*?(?:{})[^\n\0]*".format(
    "|".join(f"[{chr(low)}-{chr(high)}]{{{characters}}}" for low, high, characters in SCRIPTS)
)


def is_unspaced(word: str) -> bool:
    return any(low <= ord(word[:1] or " ") <= high for low, high, _ in SCRIPTS)


def clause_bytes(text: Array, starts: Array, sizes: Array) -> int:
    """The size of the tokens that are such clauses."""
    long = np.flatnonzero(sizes >= SHORTEST)
    long = long[text[starts[long]] >> 4 == 0xE]  # Their first character has three bytes.
    first, second, third = (text[starts[long] + k].astype(np.int32) for k in range(CHARACTER_BYTES))
    points, sizes = (first & 0xF) << 12 | (second & 0x3F) << 6 | third & 0x3F, sizes[long]
    return sum(
        int(sizes[(low <= points) & (points <= high) & (sizes >= CHARACTER_BYTES * characters)].sum())
        for low, high, characters in SCRIPTS
    )
