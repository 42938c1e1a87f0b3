"""What a counting job is asked to do, how much of it each task takes, and how it ends."""

from collections.abc import Sequence
from dataclasses import dataclass

from ngramkit.errors import NgramkitError
from ngramkit.storage.draft import Draft
from ngramkit.storage.manifest import MAX_ORDER, Manifest
from ngramkit.storage.places import Place

BUCKET_ROWS = 1 << 22  # Whatever the memory: larger tables are slower to probe.


@dataclass(frozen=True)
class Job:
    """All that a task needs to know. It is small, and travels to every executor."""

    folder: Place
    min_counts: tuple[int, ...]
    task_memory: int
    buckets: int

    @classmethod
    def sized(
        cls, folder: Place, min_counts: tuple[int, ...], task_memory: int, text_bytes: int, workers: int
    ) -> "Job":
        """A job with enough buckets for each to be merged within `task_memory`."""
        order = len(min_counts)
        rows = distinct_rows(text_bytes, order)
        needed = max(-(-rows * row_bytes(order) // task_memory), rows // BUCKET_ROWS)
        busy = min(workers, 1 + (text_bytes >> 22))
        return cls(folder, min_counts, task_memory, max(1, -(-needed // busy)) * busy)

    @property
    def order(self) -> int:
        return len(self.min_counts)

    def columns(self, order: int) -> list[str]:
        """The sums kept for each n-gram of that order; docs/format.md defines them."""
        if order == self.order:
            return ["count"]
        pruned = self.min_counts[order] > 1
        return ["count", "preceders", *(["pruned_followers", "pruned_weight"] if pruned else [])]


def distinct_rows(text_bytes: int, order: int) -> int:
    """Prose has a token in six bytes. A third of its bigrams may be distinct, and most longer n-grams."""
    return text_bytes // (18 if order <= 2 else 6) + 1


def row_bytes(order: int) -> int:
    """A task's peak memory for each distinct n-gram: its slot, its copies, and its share of the words."""
    return 48 + 16 * order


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
