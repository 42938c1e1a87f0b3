"""A text file's lines as Arrow arrays, for the parsers of count tables."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.errors import NgramkitError
from ngramkit.native.jit import Array
from ngramkit.native.strings import Strings
from ngramkit.reading.lines import Block, Reading
from ngramkit.storage.places import Place


class Lines(NamedTuple):
    """The lines of a block that are not blank, trimmed, each with its offset in the file."""

    texts: pa.Array
    offsets: Array
    place: Place
    reading: Reading

    def refuse(self, row: int, fault: str) -> NgramkitError:
        where = self.reading.line_at(self.place, int(self.offsets[row]))
        return NgramkitError(f"{where}: {self.texts[row].as_py()[:60]!r} {fault}")

    def parse(self, pattern: str, fault: str) -> pa.StructArray:
        """The named groups of each line, all of which must match."""
        groups = pc.extract_regex(self.texts, f"^(?:{pattern})$")
        if groups.null_count:
            raise self.refuse(pc.index(groups.is_null(), True).as_py(), fault)
        return groups

    def part(self, start: int, stop: int | None = None) -> "Lines":
        return self._replace(texts=self.texts[start:stop], offsets=self.offsets[start:stop])


def lines_of(blocks: Iterator[Block], place: Place, reading: Reading) -> Iterator[Lines]:
    for block in blocks:
        data = np.frombuffer(block.data, np.uint8)
        bounds = np.concatenate([[0], np.flatnonzero((data == ord("\n")) | (data == ord("\r"))), [len(data)]])
        texts = pc.utf8_trim_whitespace(Strings(data, bounds).to_arrow())
        filled = np.asarray(pc.not_equal(pc.utf8_trim(texts, ",;"), ""))
        starts = bounds[:-1] + (np.arange(len(texts)) > 0)
        if filled.any():
            yield Lines(texts.filter(filled), block.offset + starts[filled], place, reading)
