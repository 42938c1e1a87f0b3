"""`ngramkit.json`, which makes a folder a model. docs/format.md specifies it."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from typing import Any

from ngramkit.errors import NgramkitError, reporting
from ngramkit.locales.settings import Settings
from ngramkit.storage.places import Place
from ngramkit.tokens.definition import SETTINGS
from ngramkit.tokens.tokenizers import TOKENIZERS, Tokenizer

NAME = "ngramkit.json"
FORMAT = 2  # Format 1 has no language, tokens as given or weights. A model with none is still written in it.
MAX_ORDER = 5
SMALL_COUNTS = 6  # Good-Turing discounts counts up to 5, and needs the tally of the next one.


@dataclass
class Order:
    """One table. The statistics describe it before pruning."""

    min_count: int = 1
    rows: int = 0
    distinct: int = 0
    total: int = 0
    # How many n-grams have each count from 1 up; then the same for Kneser-Ney's adjusted counts.
    count_of_counts: list[int] = field(default_factory=lambda: [0] * SMALL_COUNTS)
    count_of_adjusted: list[int] = field(default_factory=lambda: [0] * SMALL_COUNTS)
    files: dict[str, int] = field(default_factory=dict)  # Sizes in bytes, by path within the model.

    def add(self, part: "Order") -> None:
        """Take in the figures of one bucket."""
        self.rows += part.rows
        self.distinct += part.distinct
        self.total += part.total
        for k in range(SMALL_COUNTS):
            self.count_of_counts[k] += part.count_of_counts[k]
            self.count_of_adjusted[k] += part.count_of_adjusted[k]
        self.files |= part.files


@dataclass
class Manifest:
    orders: list[Order]
    complete: bool = True  # Counted from text, so the statistics are whole. Imported tables are not.
    input_bytes: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # How many of each thing were left out.
    extras: dict[str, int] = field(default_factory=dict)  # Files beside the tables, with their sizes.
    blended: bool = False  # The counts are probabilities on an arbitrary scale.
    backoff: bool = False  # The tables carry their own probabilities, from an ARPA file.
    tokenizer: dict[str, Any] = field(default_factory=SETTINGS.copy)
    language: Settings = field(default_factory=Settings)
    weighted: bool = False  # Its corpus was a log, whose records came with their counts.
    # The words and numbers that were just counted. It is not stored: the unigram table has the same.
    tokens: int | None = field(default=None, compare=False)

    @property
    def files(self) -> dict[str, int]:
        return {name: size for order in self.orders for name, size in order.files.items()} | self.extras

    @property
    def tokenizing(self) -> Tokenizer:
        return next(tokenizer for tokenizer in TOKENIZERS if tokenizer.stored == self.tokenizer)

    def to_json(self) -> bytes:
        body = asdict(self)
        del body["tokens"], body["language"]
        if language := self.language.stored():
            body["language"] = language
        if not self.weighted:
            del body["weighted"]
        format = FORMAT if language or self.weighted or self.tokenizing.as_given else 1
        return json.dumps({"format": format, "checksum": _checksum(body), **body}, indent=1).encode()


def read_manifest(folder: Place) -> Manifest:
    """The manifest of the model in `folder`."""
    with reporting(folder, "read the model", "check the path and your access to it"):
        text = (folder / NAME).read()
    if text is None:
        raise NgramkitError(
            f"{folder}: not a model, as it has no {NAME}; make one with `ngramkit count`, or see `ngramkit languages`"
        )
    try:
        body = json.loads(text)
        if body.pop("format") > FORMAT:
            raise NgramkitError(f"{folder}: this model is in a newer format; upgrade ngramkit")
        if body["tokenizer"] not in (tokenizer.stored for tokenizer in TOKENIZERS):
            raise NgramkitError(
                f"{folder}: its tokenizer settings {body['tokenizer']} differ from {SETTINGS}; count it again"
            )
        if body.pop("checksum") != _checksum(body):
            raise ValueError("its checksum is wrong")
        orders, language = [Order(**order) for order in body["orders"]], Settings(**body.get("language", {}))
        manifest = Manifest(**body | {"orders": orders, "language": language})
        if any(".." in name.split("/") for name in manifest.files):
            raise ValueError("it lists a file outside the model")
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise NgramkitError(f"{folder / NAME}: damaged ({error}); restore it or count again") from error
    return manifest


def _checksum(body: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(body, sort_keys=True).encode())
