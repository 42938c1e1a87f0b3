"""The smoothers. Each says what an n-gram keeps of its count; the rest goes to the order below.

    p(word | context) = kept / (total + extra) + the left-over share of p(word | shorter context)

docs/language-models.md gives the formulas in full.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError
from ngramkit.storage.manifest import SMALL_COUNTS, Manifest, Order


class Seen(NamedTuple):
    """Some n-grams of one order."""

    counts: Array
    longest: Array  # Whether each has all the context that the model ever uses.
    statistics: Order


class Rest(Enum):
    """Who gets the left-over probability."""

    ALL = "every word, in proportion to the order below: interpolation"
    UNSEEN = "only the words not seen in this context: back-off"
    FIXED = "unseen words, at a constant weight, so that scores do not sum to one"


class Smoother(NamedTuple):
    kept: Callable[[Seen], Array]
    rest: Rest = Rest.ALL
    adjusted: bool = False  # Whether lower orders count the words before an n-gram, not its occurrences.
    extra_per_follower: float = 0
    extra_per_word: float = 0


ABSOLUTE_DISCOUNT = 0.75
KATZ_CUTOFF = SMALL_COUNTS - 1
KNESER_NEY_DISCOUNTS = 3  # For counts of one, two, and more.
LEAST_UNCOVERED = 1e-12  # It stands in for zero, where the followers are all the words that there are.
STUPID_WEIGHT = 0.4  # Brants et al., 2007.
# The share of a context's occurrences that a truncated table is taken to list.
USUALLY_LISTED, MOST_LISTED = 0.6, 0.98


def maximum_likelihood() -> Smoother:
    """c / total."""
    return Smoother(lambda seen: seen.counts)


def add_k(k: float = 1) -> Smoother:
    """(c + k) / (total + k V). The orders below keep nothing, and so are uniform."""
    return Smoother(lambda seen: seen.counts * seen.longest, extra_per_word=k)


def witten_bell() -> Smoother:
    """c / (total + distinct followers), interpolated."""
    return Smoother(lambda seen: seen.counts, extra_per_follower=1)


def stupid_backoff() -> Smoother:
    """c / total, or else 0.4 of the order below."""
    return Smoother(lambda seen: seen.counts, Rest.FIXED)


def absolute() -> Smoother:
    """(c - 0.75) / total, interpolated. It needs no statistics, so it suits truncated tables."""
    return Smoother(lambda seen: seen.counts - ABSOLUTE_DISCOUNT)


def katz() -> Smoother:
    """Good-Turing's c* = (c + 1) n[c + 1] / n[c] for counts up to 5, with Katz's correction and back-off."""

    def kept(seen: Seen) -> Array:
        c, n = np.arange(1, KATZ_CUTOFF + 1), np.array(seen.statistics.count_of_counts, float)
        with np.errstate(all="ignore"):
            common = (KATZ_CUTOFF + 1) * n[KATZ_CUTOFF] / n[0]
            discounts = c - (((c + 1) * n[1:] / n[:-1]) - c * common) / (1 - common)
        return _discounted(seen.counts, [*_usable(discounts, c, fallback=0.5), 0])

    return Smoother(kept, Rest.UNSEEN)


def kneser_ney() -> Smoother:
    """(a - D[a]) / total on adjusted counts, with Chen and Goodman's D[a] = a - (a + 1) Y n[a + 1] / n[a]."""

    def kept(seen: Seen) -> Array:
        a = np.arange(1, KNESER_NEY_DISCOUNTS + 1)
        n = np.array(seen.statistics.count_of_adjusted[: len(a) + 1], float)
        with np.errstate(all="ignore"):
            y = n[0] / (n[0] + 2 * n[1])
            discounts = a - (a + 1) * y * n[1:] / n[:-1]
        return _discounted(seen.counts, _usable(discounts, a, fallback=a / 2))

    return Smoother(kept, adjusted=True)


def with_room(rest: Rest, total: Array, kept: Array) -> Array:
    """Each context's total. Katz discounts no large count, so one that has only those gets one more, for the unseen."""
    leaves_nothing = total == kept if rest is Rest.UNSEEN else total == 0
    roomy: Array = total + leaves_nothing
    return roomy


def backoff_weight(rest: Rest, total: Array, kept: Array, covered: Array) -> Array:
    """Each context's left-over share, spread over what the order below gives to the words that may have it."""
    if rest is Rest.FIXED:
        return np.full(len(total), STUPID_WEIGHT)
    total = with_room(rest, total, kept)
    weight: Array = (total - kept) / total / np.maximum(1 - covered, LEAST_UNCOVERED)
    return weight


def raise_totals(total: Array, kept: Array) -> None:
    """Raise the totals of a truncated table to leave room for what it does not list.

    Its orders may come from different samples: SymSpell's bigram counts are ten times its unigrams'.
    """
    listed, counted = kept.sum(), total.sum(where=kept > 0)
    if listed > counted:
        total *= listed / counted / USUALLY_LISTED
    np.maximum(total, kept / MOST_LISTED, out=total)


def _discounted(counts: Array, discounts: Array | list[float]) -> Array:
    """Each count less its discount. The last discount serves all larger counts."""
    left: Array = counts - np.take(discounts, counts - 1, mode="clip")
    return left


def _usable(discounts: Array, counts: Array, fallback: Array | float) -> Array:
    """A tiny corpus lacks the counts of counts for a usable discount, and gets a fixed one."""
    return np.where((discounts > 0) & (discounts < counts), discounts, fallback)


SMOOTHERS: dict[str, Callable[[], Smoother]] = {
    "kneser-ney": kneser_ney,
    "katz": katz,
    "witten-bell": witten_bell,
    "absolute": absolute,
    "add-k": add_k,
    "stupid-backoff": stupid_backoff,
    "maximum-likelihood": maximum_likelihood,
}
NEED_STATISTICS = ("kneser-ney", "katz", "witten-bell")


def choose(name: str | None, manifest: Manifest, model: str) -> Smoother | None:
    """The named smoother, or the best for this model: None for one that has its own probabilities."""
    if manifest.backoff:
        if name:
            raise NgramkitError(f"{model}: it came from ARPA and has no counts to smooth; drop --smoothing")
        return None
    name = name or ("kneser-ney" if manifest.complete else "absolute")
    if name in NEED_STATISTICS and not manifest.complete:
        raise NgramkitError(
            f"{model}: {name} needs the rare n-grams that imported or blended tables lack; use absolute"
        )
    if name in SMOOTHERS:
        return SMOOTHERS[name]()
    k = name.removeprefix("add-")
    if k != name and k.replace(".", "", 1).isdecimal() and float(k) > 0:
        return add_k(float(k))
    raise NgramkitError(f"--smoothing {name}: choose one of {', '.join(SMOOTHERS)}, or a k as in add-0.01")
