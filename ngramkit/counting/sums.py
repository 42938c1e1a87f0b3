"""Sums by n-gram that never outgrow their memory, whatever the words are.

Every table in a job is a `Sums`. It prices what it is about to take at that data's most costly moment, which
is when the table is emptied to be dealt or written. A task that finds no room empties the table first.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

from ngramkit.counting.pieces import Piece, deal
from ngramkit.counting.shuffle import Shuffle
from ngramkit.memory import used_up
from ngramkit.strings import Strings
from ngramkit.tokens.grams import MAX_LOAD, GramTable, slot_type
from ngramkit.tokens.vocabulary import Vocabulary

WORD_BYTES = 72  # Its slots, while they are doubled; or later its offsets, key and new id in each copy.
TEXT_COPIES = 5  # Of a word's bytes: as typed, normalised, as a dictionary, and as Parquet's page before and after.
FLAG_BYTES = 8  # Of a row: its bucket, and whether it is kept.
MAX_TEXT = 1 << 29  # Of one table's words, so that a Parquet dictionary holds them.
ROWS_SHARE = 0.8  # Of the memory of a table of prose. Its words take the rest.
FAN_OUT = 64
MAX_DEPTH = 6  # Past this, only n-grams with equal hashes are still together.


class Sums:
    """`width` sums for each n-gram of one order, and the words that they use."""

    def __init__(self, order: int, width: int, memory: int, rows: int = 0, words: int = 0, text_bytes: int = 0) -> None:
        """A table is slow to grow, so give the numbers of `rows` and `words` that are expected, and the words' size."""
        self._order, self._width, self._memory = order, width, memory
        self._expected = [
            min(rows, rows_that_fit(memory, order, width)),
            min(words, memory // 4 // WORD_BYTES),
            min(text_bytes, memory // TEXT_COPIES),
        ]
        self.start()

    def start(self) -> None:
        """Take the memory for an empty table."""
        if (pool := pa.default_memory_pool()).backend_name != "system":
            pool.release_unused()  # An allocator of Arrow's own would keep what numpy is about to need.
        rows, words, text_bytes = self._expected
        self.table, self.words = GramTable(self._order, self._width, rows), Vocabulary(words, text_bytes)

    def has_room(self, rows: int, words: int, text_bytes: int) -> bool:
        """Whether that many more would fit, were they all new."""
        text_bytes += self.words.text_bytes
        cost = self._cost(self.table.capacity_for(rows), self.table.size + rows, self.words.size + words, text_bytes)
        return not self.table.size or (cost <= self._memory and text_bytes <= MAX_TEXT)

    def has_room_for(self, piece: Piece) -> bool:
        return self.has_room(len(piece.grams), len(piece.words), piece.words.nbytes)

    def add(self, piece: Piece) -> None:
        self.table.add(self.words.add(Strings.from_arrow(piece.words)).take(piece.grams), piece.values)

    def drain(self) -> Piece:
        """All the sums. The table gives up its memory, and expects as much of the same as fits if it starts again."""
        rows, words = self.table.size, self.words.words
        share = self._memory / self._cost(rows, rows, words.size, len(words.data))
        self._expected = [int(share * size) for size in (rows, words.size, len(words.data))]
        self.words = Vocabulary()
        return Piece(words.to_arrow(), *self.table.drain())

    def _cost(self, capacity: int, rows: int, words: int, text_bytes: int) -> int:
        slot, copies = _row_costs(self._order, self._width)
        return int(capacity * slot) + rows * copies + words * WORD_BYTES + text_bytes * TEXT_COPIES


def rows_that_fit(memory: int, order: int, width: int = 1) -> int:
    """How many n-grams of prose fit."""
    return int(ROWS_SHARE * memory / sum(_row_costs(order, width))) + 1


def _row_costs(order: int, width: int) -> tuple[float, int]:
    """The bytes of a row's share of the slots, and of its two copies and its flags."""
    row = slot_type(order, width).itemsize
    return row / MAX_LOAD, 2 * row + FLAG_BYTES


def gathered(pieces: Iterable[Piece], memory: int) -> Iterator[Piece]:
    """The pieces as fewer and larger ones. The orders share the memory, and an n-gram may still be in several."""
    tables: dict[int, Sums] = {}
    for piece in pieces:
        if piece.order not in tables:
            yield from (sums.drain() for sums in tables.values())
            orders = [*tables, piece.order]
            tables = {
                order: Sums(order, piece.values.shape[1], memory // len(orders), text_bytes=memory) for order in orders
            }
        if not (sums := tables[piece.order]).has_room_for(piece):
            yield sums.drain()
            sums.start()
        sums.add(piece)
    yield from (sums.drain() for sums in tables.values())


def summed(pieces: Iterator[Piece], memory: int, depth: int = 0) -> Iterator[Piece]:
    """The pieces added together, in as many parts as `memory` needs. Each n-gram is in one part.

    When the table fills, it is dealt to disk by a hash that the buckets above did not use. Then each group of
    the smaller buckets is summed in the same way.
    """
    held = _first(pieces, memory // 4)
    if not held:
        return
    rows, words = sum(len(piece.grams) for piece in held), 2 * max(len(piece.words) for piece in held)
    text_bytes = sum(piece.words.nbytes for piece in held)
    sums = Sums(held[0].order, held[0].values.shape[1], memory, rows, words, text_bytes)
    tables = 1
    with Shuffle(memory=0) as overflow:
        for piece in chain(used_up(held), pieces):
            if depth < MAX_DEPTH and not sums.has_room_for(piece):
                overflow.put(deal(sums.drain(), FAN_OUT, memory, depth + 1))
                sums.start()
                tables += 1
            sums.add(piece)
        del piece
        if tables == 1:
            yield sums.drain()
            return
        overflow.put(deal(sums.drain(), FAN_OUT, memory, depth + 1))
        groups = min(1 << tables.bit_length(), FAN_OUT)  # A power of two, so that each has as many buckets.
        for group in range(groups):
            own = (piece for bucket in range(group, FAN_OUT, groups) for piece in overflow.take(bucket))
            yield from summed(own, memory, depth + 1)


def _first(pieces: Iterator[Piece], memory: int) -> list[Piece]:
    """As many as fit, to size the table by."""
    held = []
    while memory > 0 and (piece := next(pieces, None)):
        held.append(piece)
        memory -= piece.nbytes
    return held
