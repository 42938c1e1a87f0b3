"""What a counting job is asked to do, how much of it each task takes, and how it ends."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ngramkit.counting.pieces import Piece, deal
from ngramkit.counting.sums import rows_that_fit
from ngramkit.errors import NgramkitError
from ngramkit.storage.draft import Draft
from ngramkit.storage.manifest import MAX_ORDER, Manifest, Order
from ngramkit.storage.places import Place

DEFAULT_MEMORY = 2 << 30  # For a whole job on one machine,
TASK_MEMORY = 512 << 20  # and for each task on Spark.
BUCKET_ROWS = 1 << 22  # Whatever the memory: larger tables are slower to probe.


class Parcel(NamedTuple):
    """A piece on its way to one task of a later round. Round `n` sums the n-grams of order `n`."""

    round: int
    bucket: int
    piece: Piece


@dataclass(frozen=True)
class Job:
    """All that a task needs to know. It is small, and travels to every executor."""

    folder: Place
    min_counts: tuple[int, ...]
    task_memory: int
    buckets: int

    @classmethod
    def sized(
        cls, folder: Place, min_counts: tuple[int, ...], task_memory: int, text_bytes: int, workers: int, most: int
    ) -> "Job":
        """A job with up to `most` buckets, enough for prose. One that proves too large for `task_memory` is split."""
        order = len(min_counts)
        needed = distinct_rows(text_bytes, order) // min(rows_that_fit(task_memory, order), BUCKET_ROWS) + 1
        busy = min(workers, 1 + (text_bytes >> 22))
        return cls(folder, min_counts, task_memory, -(-min(needed, most) // busy) * busy)

    @property
    def order(self) -> int:
        return len(self.min_counts)

    def columns(self, order: int) -> list[str]:
        """The sums kept for each n-gram of that order; docs/format.md defines them."""
        if order == self.order:
            return ["count"]
        pruned = self.min_counts[order] > 1
        return ["count", "preceders", *(["pruned_followers", "pruned_weight"] if pruned else [])]

    def send(self, sums: Piece) -> Iterator[Parcel]:
        """The sums, dealt to the round for their order."""
        order = sums.order
        return (Parcel(order, bucket, piece) for bucket, piece in deal(sums, self.buckets, self.task_memory))


@dataclass
class Report:
    """What some tasks read and wrote. A task that is run again replaces its report, so nothing is counted twice."""

    orders: list[Order] = field(default_factory=lambda: [Order() for _ in range(MAX_ORDER)])
    input_bytes: int = 0
    tokens: int = 0
    skipped: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Report") -> None:
        for order, part in zip(self.orders, other.orders, strict=True):
            order.add(part)
        self.input_bytes += other.input_bytes
        self.tokens += other.tokens
        self.skipped.update(other.skipped)

    def manifest(self, job: Job) -> Manifest:
        for order, min_count in zip(self.orders, job.min_counts, strict=False):
            order.min_count, order.files = min_count, dict(sorted(order.files.items()))
        return Manifest(self.orders[: job.order], True, self.input_bytes, dict(+self.skipped), tokens=self.tokens)


def distinct_rows(text_bytes: int, order: int) -> int:
    """Prose has a token in six bytes. A third of its bigrams may be distinct, and most longer n-grams."""
    return text_bytes // (18 if order <= 2 else 6) + 1


def min_counts_for(order: int, min_count: int | Sequence[int]) -> tuple[int, ...]:
    """A minimum count for each order. The last one given stands for the higher orders."""
    if not 1 <= order <= MAX_ORDER:
        raise NgramkitError(f"--order {order}: choose 1 to {MAX_ORDER}")
    given = [min_count] if isinstance(min_count, int) else list(min_count)
    if not 1 <= len(given) <= order or given[0] < 1 or given != sorted(given):
        raise NgramkitError(
            f"--min-count {','.join(map(str, given))}: give up to {order} counts, from 1 and never falling"
        )
    return tuple(given + given[-1:] * (order - len(given)))


def publish_counts(draft: Draft, manifest: Manifest, source: str) -> Manifest:
    """Publish the counts, unless they hold no word."""
    if not manifest.orders[0].total:
        left_out = "".join(f" ({number:,} {what} skipped)" for what, number in manifest.skipped.items())
        raise NgramkitError(f"{source}: no words found{left_out}; give input that holds text")
    if manifest.orders[0].rows < 2:
        raise NgramkitError(f"{source}: no word occurs {manifest.orders[0].min_count} times; lower --min-count")
    draft.publish(manifest)
    return manifest
