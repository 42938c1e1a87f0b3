"""How to read files, and the tally of what was left out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from ngramkit.errors import NgramkitError, some_of
from ngramkit.reading.encodings import codec_name
from ngramkit.storage.places import Place

# What must be held whole may take a share of the job's memory, within these bounds.
RECORDS_IN_MEMORY, MIN_RECORD, MAX_RECORD = 16, 8 << 20, 256 << 20
WORDS_IN_MEMORY, MIN_WORD = 128, 2 << 20
UNLIMITED = 1 << 62
NO_TEXT = "records with no text"


class Field(NamedTuple):
    """One that is wanted beside the text."""

    name: str
    option: str  # That named it.


class Record(NamedTuple):
    where: Callable[[], str]
    text: str  # A null one is empty.
    value: Any  # Of the other field.


@dataclass
class Reading:
    encoding: str = "utf-8"
    format: str | None = None  # None to tell by each file's content.
    text_field: str = "text"
    languages: frozenset[str] = frozenset()  # The tags of the WET records to keep; none for all.
    skip_bad: bool | None = None  # None where the command has no such option.
    memory: int = UNLIMITED  # Of the job. It limits what must be held whole.
    whole_lines: bool = False  # Whether a long line must not be cut.
    largest_file: Place | None = None  # Of the job's. It shows what a record with all of its fields looks like.
    needs_wet: bool = False  # A list of several languages can do nothing but choose among its records.
    skipped: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.encoding = codec_name(self.encoding)

    def afresh(self) -> Self:
        """The same options with a tally of its own, for one task."""
        return replace(self, skipped=Counter())

    def bad(self, where: Callable[[], str], fault: str, what: str = "records") -> None:
        """Stop at something bad, or tally it. Finding its place can mean reading the file again."""
        if not self.skip_bad:
            option = "" if self.skip_bad is None else f", or pass over such {what} with --skip-bad"
            raise NgramkitError(f"{where()}: {fault}{option}")
        self.skipped[f"bad {what}"] += 1

    @property
    def max_record(self) -> int:
        return min(max(self.memory // RECORDS_IN_MEMORY, MIN_RECORD), MAX_RECORD)

    @property
    def max_word(self) -> int:
        """A word is copied several times for each n-gram that holds it."""
        return min(max(self.memory // WORDS_IN_MEMORY, MIN_WORD), MAX_RECORD)

    def too_large(self, where: str, is_word: bool = False) -> NgramkitError:
        what, limit = ("word", self.max_word) if is_word else ("record", self.max_record)
        remedy = "split it up" if limit == MAX_RECORD else "raise --memory or split it up"
        return NgramkitError(f"{where}: a {what} is over the limit of {limit >> 20} MB; {remedy}")

    def no_field(self, names: Sequence[str], other: Field | None = None) -> str:
        """The fault where the text's field is missing, or else that other one."""
        field, option = other or (self.text_field, "--text-field")
        return f"no field {field!r} among {some_of(names) or 'none'}; choose one with {option}"
