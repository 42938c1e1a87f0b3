"""A text file's lines as Arrow arrays, for the parsers of count tables."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError, quoted
from ngramkit.reading.content import Block, Content
from ngramkit.strings import Strings

LINE = re.compile(rb"[^\r\n]*")


class Lines(NamedTuple):
    """The lines of a block that are not blank, trimmed, each with its offset in the file."""

    texts: pa.Array
    offsets: Array
    content: Content
    block: Block

    def refuse(self, row: int, fault: str) -> NgramkitError:
        where = self.content.line_at(int(self.offsets[row]))
        return NgramkitError(f"{where}: {quoted(self.texts[row].as_py())} {fault}")

    def parse(self, pattern: str, fault: str, looser: str | None = None) -> pa.StructArray:
        """The named groups of each line, all of which must match.

        RE2 checks any pattern quickly, but finds groups thrice as fast by one that never goes back: a `looser` one.
        """
        fits = pc.match_substring_regex(self.texts, f"^(?:{pattern})$")
        if fits.false_count:
            raise self.refuse(pc.index(fits, False).as_py(), fault)
        return pc.extract_regex(self.texts, f"^(?:{looser or pattern})$")

    def untrimmed(self, most: int) -> list[str]:
        """The first lines, with the spaces that they start with."""
        starts = (self.offsets[:most] - self.block.offset).tolist()
        return [found[0].decode() for start in starts if (found := LINE.match(self.block.data, start))]

    def part(self, start: int, stop: int | None = None) -> "Lines":
        return self._replace(texts=self.texts[start:stop], offsets=self.offsets[start:stop])


def lines_of(
    content: Content, start: int = 0, trim: Callable[[pa.Array], pa.Array] = pc.utf8_trim_whitespace
) -> Iterator[Lines]:
    """The lines from that offset on."""
    for block in content.blocks():
        data = np.frombuffer(block.data, np.uint8)
        bounds = np.concatenate([[0], np.flatnonzero((data == ord("\n")) | (data == ord("\r"))), [len(data)]])
        texts = trim(Strings(data, bounds).to_arrow())
        offsets = block.offset + bounds[:-1] + (np.arange(len(texts)) > 0)
        filled = np.asarray(pc.not_equal(pc.ascii_trim(texts, ",;"), "")) & (offsets >= start)
        if filled.any():
            yield Lines(texts.filter(pa.array(filled)), offsets[filled], content, block)
