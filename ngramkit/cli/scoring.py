"""The `score` command."""

import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.common import (
    command,
    encoding_option,
    format_option,
    json_option,
    text_field_option,
    to_json,
    with_model,
    write,
)
from ngramkit.reading.formats import FORMATS

if TYPE_CHECKING:
    from ngramkit.language.model import Model
    from ngramkit.strings import Strings


RECORDS_START = rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"'  # Of JSON.


@command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@format_option
@text_field_option
@click.option("--id-field", metavar="NAME", help="Print this field of each record with its score.")
@click.option("--bos/--no-bos", default=True, help="Whether a sentence's first word follows <s>.")
@click.option("--eos/--no-eos", default=True, help="Whether </s> is scored after its last.")
@click.option("--per-word", is_flag=True, help="Print JSON, with each word's score and matched order.")
@json_option
@encoding_option
@with_model
def score(
    files: tuple[str, ...], model: "Model", bos: bool, eos: bool, per_word: bool, as_json: bool, **reading: Any
) -> None:
    """Print the log10 probability of each line or record.

    It reads standard input when given no file.

    \b
    Example:
      echo 'The cat sat on the mat.' | ngramkit score --json
    """
    for texts, ids in (batch for file in files or ["-"] for batch in _records(file, **reading)):
        scores = model.document_scores_of(texts, bos, eos)
        if as_json or per_word:
            rows = [own._asdict() for own in scores]
            for k, row in enumerate(rows if per_word else ()):
                row["words"] = model.word_scores(texts.text(k), bos=bos, eos=eos)
            write(
                map(to_json, rows if ids is None else ({"id": own, **row} for own, row in zip(ids, rows, strict=True)))
            )
        elif ids is None:
            write(f"{own.log_prob:.4f}" for own in scores)
        else:
            write(f"{_cell(name)}\t{own.log_prob:.4f}" for name, own in zip(ids, scores, strict=True))


def _cell(value: Any) -> str:
    """An id that would break its row is written as JSON."""
    return value if isinstance(value, str) and value.isprintable() else to_json(value)


def _is_plain(opening: bytes) -> bool:
    """Whether piped input is lines of text, which are answered as each comes."""
    from ngramkit.reading.compression import codec_of

    signatures = [RECORDS_START, *(format.signature for format in FORMATS.values() if format.signature)]
    return not codec_of(opening) and not re.match(b"|".join(signatures), opening)


def _records(
    file: str, format: str | None, text_field: str, id_field: str | None, encoding: str
) -> Iterator[tuple["Strings", list[Any] | None]]:
    stream: Any = sys.stdin
    may_be_lines = file == "-" and format in (None, "text") and text_field == "text" and id_field is None
    if may_be_lines and (format or _is_plain(stream.buffer.peek())):
        from ngramkit.cli.inputs import file_batches

        yield from ((lines, None) for lines in file_batches(file, encoding))
        return
    from ngramkit.reading.options import Reading
    from ngramkit.reading.pipes import as_file
    from ngramkit.reading.records import read_documents
    from ngramkit.storage.places import places

    with as_file(places(file)[0]) as source:
        yield from read_documents([source], Reading(encoding, format, text_field), id_field)
