"""Which keys touch, on the commonest Latin and Cyrillic keyboards."""

from collections import defaultdict
from itertools import product

LAYOUTS = [("qwertyuiop", "asdfghjkl", "zxcvbnm"), ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю")]


def neighbouring_keys() -> dict[str, str]:
    neighbours: dict[str, str] = defaultdict(str)
    for rows in LAYOUTS:
        keys = [(letter, row, column) for row, letters in enumerate(rows) for column, letter in enumerate(letters)]
        for (letter, row, column), (other, other_row, other_column) in product(keys, keys):
            if letter != other and abs(row - other_row) <= 1 and abs(column - other_column) <= 1:
                neighbours[letter] += other
    return dict(neighbours)
