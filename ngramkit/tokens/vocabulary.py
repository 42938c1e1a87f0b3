"""Number distinct byte strings, in an open-addressing hash table."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only, records
from ngramkit.errors import NgramkitError
from ngramkit.native.bits import LOOKAHEAD, load_seven, prefetch
from ngramkit.native.hashing import mix, scale
from ngramkit.native.jit import helper, kernel
from ngramkit.strings import Strings
from ngramkit.tokens.definition import UNKNOWN_WORD, normalize
from ngramkit.tokens.scan import Spans

if TYPE_CHECKING:
    import pyarrow as pa

# One id serves for <s> and </s>: the first is never predicted, and the second is never a context.
UNKNOWN, BOUNDARY, FIRST_WORD = range(3)

# A word of up to seven bytes is its own key, so most lookups touch only their slot.
WORD_SLOT = records(key=np.int64, id=np.int32, start=np.uint32)
CHUNK_BYTES = 7
LONG = 1 << 62  # It marks the key of a longer word, which has 30 bits of its length above 32 of its hash.
LENGTH_MASK, HASH_BITS = (1 << 30) - 1, 32
MAX_LOAD = 2 / 3
SPARE_SLOTS = 16
WORDS_TO_A_CALL = 2048
BATCH = 1 << 16
MAX_VOCABULARY_BYTES = 2**32 - 1  # Of all the words, as a slot holds a start in 32 bits.


class WordTable(NamedTuple):
    slots: Array
    data: Array
    offsets: Array


class Vocabulary:
    """Words and their ids, in order of arrival. The empty word is BOUNDARY."""

    def __init__(self, expected: int = 0, text_bytes: int = 0) -> None:
        """Room for text costs nothing until it is used, and saves copying the words as they grow."""
        self.size = FIRST_WORD
        offsets = np.array([0, len(UNKNOWN_WORD), len(UNKNOWN_WORD)], np.int64)
        data = np.empty(len(UNKNOWN_WORD) + text_bytes, np.uint8)
        data[: len(UNKNOWN_WORD)] = bytearray(UNKNOWN_WORD, "ascii")
        self._table = WordTable(np.zeros(2 * expected + SPARE_SLOTS, WORD_SLOT), data, offsets)

    def add(self, words: Strings) -> Array:
        """The id of each word."""
        return self.add_spans(words.data, Spans.of(words))

    def add_spans(self, text: Array, spans: Spans) -> Array:
        """The id of each span of `text`."""
        keys = word_keys(text, spans)
        ids = np.empty(len(keys), np.int32)
        for first in range(0, len(keys), BATCH):
            part = slice(first, first + BATCH)
            starts, ends = spans.starts[part], spans.ends[part]
            self._reserve(len(starts), int(ends[-1] - starts[0]))
            self.size = _add(read_only(text), keys[part], Spans(starts, ends), self._table, self.size, ids[part])
        return ids

    @property
    def words(self) -> Strings:
        """The word for each id."""
        offsets = self._table.offsets[: self.size + 1]
        return Strings(self._table.data[: offsets[-1]], offsets)

    @property
    def table(self) -> WordTable:
        return WordTable(self._table.slots, *self.words)

    @property
    def text_bytes(self) -> int:
        return int(self._table.offsets[self.size])

    def _reserve(self, words: int, size: int) -> None:
        slots, data, offsets = self._table
        if offsets[self.size] + size > MAX_VOCABULARY_BYTES:
            raise NgramkitError("the distinct words are over the limit of 4 GB; use --min-count or --max-words")
        if (needed := (self.size + words) / MAX_LOAD) > len(slots):
            old, slots = slots, np.zeros(round(2 * needed), WORD_SLOT)
            _move(old, slots)
        data, offsets = _grown(data, offsets[self.size] + size), _grown(offsets, self.size + words + 1)
        self._table = WordTable(slots, data, offsets)


def _grown(array: Array, needed: int) -> Array:
    if len(array) >= needed:
        return array
    larger = np.zeros(2 * needed, array.dtype)
    larger[: len(array)] = array
    return larger


def find_words(table: WordTable, words: Strings) -> Array:
    """The id of each word, or UNKNOWN."""
    return find_spans(table, words.data, Spans.of(words))


def find_spans(table: WordTable, text: Array, spans: Spans) -> Array:
    """The id of each span of `text`, or UNKNOWN."""
    ids = np.empty(len(spans.starts), np.int32)
    _find(read_only(text), word_keys(text, spans), spans, table, ids)
    return ids


def word_keys(text: Array, spans: Spans) -> Array:
    """A number for each span that depends on its bytes alone, on any machine."""
    keys = np.empty(len(spans.starts), np.int64)
    _fill_keys(read_only(text), spans, keys)
    return keys


def normalized(words: "pa.Array") -> "pa.Array":
    """`definition.normalize` of each word. Arrow lowers the ASCII ones, and the rest go many to a call."""
    import pyarrow.compute as pc

    is_other = pc.invert(pc.string_is_ascii(words))
    others = Strings.from_arrow(words.filter(is_other))
    parts = (others.part(first, first + WORDS_TO_A_CALL) for first in range(0, others.size, WORDS_TO_A_CALL))
    text = b"".join(normalize(part.to_lines().tobytes().decode()).encode() for part in parts)
    return pc.replace_with_mask(pc.ascii_lower(words), is_other, Strings.from_lines(text).to_arrow().cast(words.type))


@kernel(microseconds=0.3, per_item_of="text")
def _fill_keys(text: Array, spans: Spans, keys: Array) -> None:
    for i in range(len(keys)):
        keys[i] = word_key(text, spans.starts[i], spans.ends[i])


@kernel(microseconds=0.3, per_item_of="text")
def _add(text: Array, keys: Array, spans: Spans, table: WordTable, size: int, ids: Array) -> int:
    for i in range(len(keys)):
        _prefetch_ahead(table, keys, i)
        start, end = spans.starts[i], spans.ends[i]
        slot = table.slots[_probe(table, keys[i], text, start, end)]
        if slot.id == UNKNOWN and start == end:
            slot.id = BOUNDARY
        elif slot.id == UNKNOWN:
            slot.key, slot.id, slot.start = keys[i], size, table.offsets[size]
            for k in range(end - start):
                table.data[slot.start + k] = text[start + k]
            size += 1
            table.offsets[size] = slot.start + end - start
        ids[i] = slot.id
    return size


@kernel(microseconds=0.3, per_item_of="text")
def _find(text: Array, keys: Array, spans: Spans, table: WordTable, ids: Array) -> None:
    for i in range(len(keys)):
        _prefetch_ahead(table, keys, i)
        ids[i] = find_word(table, keys[i], text, spans.starts[i], spans.ends[i])


@kernel(microseconds=0.5, per_item_of="old")
def _move(old: Array, slots: Array) -> None:
    for i in range(len(old)):
        if old[i].id != UNKNOWN:
            at = _home(slots, old[i].key)
            while slots[at].id != UNKNOWN:
                at = at + 1 if at + 1 < len(slots) else 0
            slots[at] = old[i]


@helper
def find_word(table: WordTable, key: int, text: Array, start: int, end: int) -> int:
    """The id of `text[start:end]`, or UNKNOWN."""
    found: int = table.slots[_probe(table, key, text, start, end)].id
    return BOUNDARY if start == end else found


@helper
def word_key(text: Array, start: int, end: int) -> int:
    """The bytes of a short word; or a long word's length and hash, marked LONG."""
    key = _chunk(text, start, end)
    if end - start <= CHUNK_BYTES:
        return key
    key = mix(0, key)
    for at in range(start + CHUNK_BYTES, end, CHUNK_BYTES):
        key = mix(key, _chunk(text, at, end))
    length = (end - start) & LENGTH_MASK
    return LONG | length << HASH_BITS | key >> (63 - HASH_BITS)


@helper
def _chunk(text: Array, start: int, end: int) -> int:
    """Up to CHUNK_BYTES of `text[start:end]` as a number."""
    size = min(end - start, CHUNK_BYTES)
    if start + CHUNK_BYTES < len(text):
        return load_seven(text, start) & ((1 << 8 * size) - 1)
    chunk = 0
    for k in range(size):
        chunk |= text[start + k] << 8 * k
    return chunk


@helper
def _prefetch_ahead(table: WordTable, keys: Array, i: int) -> None:
    ahead = min(i + LOOKAHEAD, len(keys) - 1)
    prefetch(table.slots, _home(table.slots, keys[ahead]))


@helper
def _home(slots: Array, key: int) -> int:
    return scale(mix(mix(0, key), 0), len(slots))


@helper
def _probe(table: WordTable, key: int, text: Array, start: int, end: int) -> int:
    """The slot that holds the word, or the empty one where it belongs."""
    at = _home(table.slots, key)
    while True:
        slot = table.slots[at]
        if slot.key == key and (key < LONG or _same(table.data, slot.start, text, start, end)):
            return at
        if slot.id == UNKNOWN:
            return at
        at = at + 1 if at + 1 < len(table.slots) else 0


@helper
def _same(data: Array, first: int, text: Array, start: int, end: int) -> bool:
    differences = 0
    for k in range(0, end - start, CHUNK_BYTES):
        differences |= _chunk(data, first + k, first + end - start) ^ _chunk(text, start + k, end)
    return differences == 0
