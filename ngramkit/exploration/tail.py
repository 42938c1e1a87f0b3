"""How a corpus's words fall off from the commonest to the rarest."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ngramkit.arrays import Array
from ngramkit.storage.stored import Stored

FITTED_RANKS = 200
FEWEST_COUNTS = 3  # Any two points make a line.


class Tail(NamedTuple):
    """For each count that any word has, from the highest: the last rank that has it, and the tokens so far."""

    counts: Array
    ranks: Array
    covered: Array
    tokens: int

    @classmethod
    def of(cls, stored: Stored) -> "Tail":
        words_with: Counter[int] = Counter()
        tokens = stored.manifest.orders[0].total
        for rows in stored.rows(1):
            is_word = np.asarray(pc.not_equal(rows.words, ""))
            tokens -= int(rows.columns["count"][~is_word].sum())
            values, tallies = np.unique(rows.columns["count"][is_word], return_counts=True)
            words_with.update(dict(zip(values.tolist(), tallies.tolist(), strict=True)))
        counts, tallies = np.array(sorted(words_with.items(), reverse=True), np.int64).reshape(-1, 2).T
        return cls(counts, tallies.cumsum(), (counts * tallies).cumsum(), tokens)

    def words_for(self, share: float) -> int | None:
        """How many of the commonest words make up that share of the tokens."""
        wanted = share * self.tokens
        step = int(np.searchsorted(self.covered, wanted))
        if step == len(self.counts):
            return None
        spare_words = (self.covered[step] - wanted) // self.counts[step]
        return int(self.ranks[step] - spare_words)

    def zipf_exponent(self) -> float | None:
        """The slope of log count against log rank, at ranks spaced evenly on that scale, so the tail does not rule."""
        if len(self.counts) < FEWEST_COUNTS:
            return None
        ranks = np.unique(np.geomspace(1, self.ranks[-1], FITTED_RANKS).round().astype(np.int64))
        counts = self.counts[np.searchsorted(self.ranks, ranks)]
        slope, _ = np.polyfit(np.log(ranks), np.log(counts), 1)
        return float(-slope)
