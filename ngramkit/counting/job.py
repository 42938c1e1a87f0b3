"""What a counting job is asked to do, how much of it each task takes, and how it ends."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from ngramkit.counting.pieces import Piece, deal
from ngramkit.counting.sums import rows_that_fit
from ngramkit.errors import NgramkitError
from ngramkit.locales.settings import Settings
from ngramkit.storage.draft import Draft
from ngramkit.storage.manifest import MAX_ORDER, Manifest, Order
from ngramkit.storage.places import Place
from ngramkit.tokens.tokenizers import WORDS, Tokenizer

DEFAULT_MEMORY = 2 << 30  # For a whole job on one machine,
TASK_MEMORY = 512 << 20  # and for each task on Spark.
BUCKET_ROWS = 1 << 22  # Whatever the memory: larger tables are slower to probe.
LINE_BUCKET_BYTES = 16 << 20
LINES = MAX_ORDER + 1  # The round that finds the distinct lines.
BYTES_WORTH_A_WORKER = 4 << 20
BUCKETS_PER_WORD_BUCKET = 16  # Every bucket of bigrams sends to every bucket of words, and the words are few.
MEMORY_PER_LINE_BYTE = 24  # A bucket of lines has a third of the memory, and is copied several times.
# Prose has a token in six bytes. A third of its bigrams may be distinct, and most longer n-grams.
BYTES_PER_TOKEN, TOKENS_PER_DISTINCT_BIGRAM = 6, 3
MAX_TOTAL = 2.0**62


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
    memory: int  # As the user gave it.
    dedupe: bool = False
    min_words: int = 0
    language: Settings = field(default_factory=Settings)
    cut_runs: Callable[[str], str] | None = None  # It puts spaces between the words of a script that has none.
    tokenizer: Tokenizer = WORDS
    is_weighted: bool = False
    from_tables: bool = False  # It sums rows of any order, with no statistics from before their pruning.
    # An engine sets the rest.
    task_memory: int = 0
    share: int = 0  # Each worker's bytes of text.
    buckets: int = 1
    word_buckets: int = 1
    line_buckets: int = 1

    def __post_init__(self) -> None:
        if self.min_words < 0:
            raise NgramkitError(f"--min-words {self.min_words}: give a number from 1 up")
        if self.is_weighted and self.cleans:
            raise NgramkitError("--weight-field: each record counts as it says; drop --dedupe and --min-words")

    def sized(self, task_memory: int, text_bytes: int, workers: int, most: int) -> "Job":
        """With about `most` buckets at most, and enough for prose. One that outgrows `task_memory` is split."""
        order = 2 if self.from_tables else self.order  # Their rows take about as many bytes as text has for a bigram.
        bucket_rows = min(rows_that_fit(task_memory, order), BUCKET_ROWS)
        needed = distinct_rows(text_bytes, order) // bucket_rows + 1
        busy = min(workers, text_bytes // BYTES_WORTH_A_WORKER + 1)

        def evenly(buckets: int) -> int:
            return math.ceil(min(buckets, most) / busy) * busy

        buckets = evenly(needed)
        word_buckets = buckets if self.order == 1 else evenly(buckets // BUCKETS_PER_WORD_BUCKET + 1)
        line_bucket_bytes = min(LINE_BUCKET_BYTES, task_memory // MEMORY_PER_LINE_BYTE + 1)
        line_buckets = evenly(text_bytes // line_bucket_bytes + 1)
        return replace(
            self,
            task_memory=task_memory,
            share=text_bytes // workers + 1,
            buckets=buckets,
            word_buckets=word_buckets,
            line_buckets=line_buckets,
        )

    def after_reading(self, report: "Report") -> "Job":
        """Only once tables are read is their highest order known."""
        report.check_total()
        report.check_spaces(self)
        return replace(self, min_counts=(1,) * report.top_order) if self.from_tables else self

    @property
    def order(self) -> int:
        return len(self.min_counts)

    @property
    def cleans(self) -> bool:
        return self.dedupe or self.min_words > 0

    @property
    def rounds(self) -> list[int]:
        return [*([LINES] if self.dedupe else []), *range(self.order, 0, -1)]

    def buckets_for(self, round: int) -> int:
        return {LINES: self.line_buckets, 1: self.word_buckets}.get(round, self.buckets)

    def columns(self, order: int) -> list[str]:
        """The sums kept for each n-gram of that order; docs/format.md defines those that are stored."""
        if order == self.order:
            return ["count"]
        if self.from_tables:
            return ["count", "as_prefix", "as_suffix"]
        pruned = self.min_counts[order] > 1
        return ["count", "preceders", *(["pruned_followers", "pruned_weight"] if pruned else [])]

    def prepared(self, block: bytes) -> bytes:
        """The text, such that the tokenizer finds its language's words in it."""
        if not (self.language.changes_tokens or self.cut_runs):
            return block
        text = self.language.prepared(str(block, "utf-8"))
        return (self.cut_runs(text) if self.cut_runs else text).encode()

    def send(self, sums: Piece, round: int | None = None) -> Iterator[Parcel]:
        """The sums, dealt to a round: by default, the one for their order."""
        to = round or sums.order
        return (Parcel(to, bucket, piece) for bucket, piece in deal(sums, self.buckets_for(to), self.task_memory))


@dataclass
class Report:
    """What some tasks read and wrote. A task that is run again replaces its report, so nothing is counted twice."""

    orders: list[Order] = field(default_factory=lambda: [Order() for _ in range(MAX_ORDER)])
    skipped: Counter[str] = field(default_factory=Counter)
    input_bytes: int = 0
    tokens: int = 0
    token_bytes: int = 0
    clause_bytes: int = 0  # Of the tokens that are whole clauses, in a script without spaces.
    # Of tables that were read: their rows, the sum of their counts, and the longest n-gram.
    rows: int = 0
    total: float = 0.0
    top_order: int = 0

    def note(self, piece: Piece) -> None:
        self.total += float(piece.values.sum(dtype=float))
        self.top_order = max(self.top_order, piece.order)
        self.check_total()

    def check_total(self) -> None:
        if self.total > MAX_TOTAL:
            raise NgramkitError("the counts add up to more than 2**62; scale them down")

    def check_spaces(self, job: Job) -> None:
        if 2 * self.clause_bytes > self.token_bytes and not (job.cut_runs or job.tokenizer.as_given):
            raise NgramkitError(
                f"{self.clause_bytes / self.token_bytes:.0%} of the input is in a script without spaces, where "
                "each clause would count as one word; add --segment-with zh, ja or a model of your own"
            )

    def add(self, other: "Report") -> None:
        for order, part in zip(self.orders, other.orders, strict=True):
            order.add(part)
        self.skipped.update(other.skipped)
        self.input_bytes += other.input_bytes
        self.tokens += other.tokens
        self.token_bytes += other.token_bytes
        self.clause_bytes += other.clause_bytes
        self.rows += other.rows
        self.total += other.total
        self.top_order = max(self.top_order, other.top_order)

    def manifest(self, job: Job) -> Manifest:
        for order, min_count in zip(self.orders, job.min_counts, strict=False):
            order.min_count, order.files = min_count, dict(sorted(order.files.items()))
        skipped = dict(sorted((+self.skipped).items()))
        self.check_total()
        self.check_spaces(job)
        language = replace(job.language, is_segmented=True) if job.cut_runs else job.language
        manifest = Manifest(self.orders[: job.order], not job.from_tables, self.input_bytes, skipped)
        return replace(
            manifest,
            tokenizer=job.tokenizer.stored,
            weighted=job.is_weighted,
            language=language,
            tokens=self.tokens or None,
        )

    def to_json(self) -> bytes:
        return json.dumps({**vars(self), "orders": list(map(asdict, self.orders))}).encode()

    @classmethod
    def from_json(cls, data: bytes | bytearray) -> "Report":
        body = json.loads(data)
        body["orders"] = [Order(**order) for order in body["orders"]]
        body["skipped"] = Counter(body["skipped"])
        return cls(**body)


def distinct_rows(text_bytes: int, order: int) -> int:
    """About how many distinct n-grams that much prose has."""
    tokens = text_bytes // BYTES_PER_TOKEN
    return 1 + (tokens // TOKENS_PER_DISTINCT_BIGRAM if order <= 2 else tokens)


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
