"""What the commands share: options, the handling of errors, and output."""

import atexit
import gc
import json
import logging
import math
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

import click

from ngramkit.errors import NgramkitError
from ngramkit.reading.formats import FORMATS

OBJECTS_PER_COLLECTION = 100_000  # Compiling, and lists of answers, make many objects and few cycles.
MAX_TOP = 10_000
OWN_PROCESS = "own process"  # The context's object, where no other program shares the process.
DIGITS = 7  # Of a number in JSON.

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Command(click.Command):
    """Ends a fault of the user's with one line and a non-zero exit."""

    def invoke(self, ctx: click.Context) -> Any:
        # numpy's BLAS starts a spinning thread for each core, which slows a short command by a third.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        # With an allocator of its own, Arrow keeps some 200 MB that numpy cannot reuse.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        if ctx.obj == OWN_PROCESS and not ctx.params.get("master") and self.name not in ("similar", "prepare"):
            sys.meta_path.insert(0, WithoutExtras())
        gc.set_threshold(OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)  # Or Python spends a tenth of a second collecting numba's objects as it exits.
        log = logging.getLogger("ngramkit")
        log.handlers, log.propagate = [logging.StreamHandler()], False
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except NgramkitError as error:
            raise Failure(str(error)) from None
        except MemoryError:
            raise Failure("out of memory; set a lower --memory, or use --min-count") from None


class WithoutExtras:
    """A finder of modules, for which pandas and scipy are not installed.

    Arrow and numba import them unasked, which takes a quarter of a second.
    """

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name in ("pandas", "scipy"):
            raise ModuleNotFoundError(name=name)


class Failure(click.ClickException):
    exit_code = 2  # `correct --check` exits with 1 for its findings.


def command(name: str | None = None) -> Callable[[Callable[..., Any]], Command]:
    return click.command(name, cls=Command, context_settings={"help_option_names": ["-h", "--help"]})


class Numbers(click.ParamType):  # type: ignore[type-arg]
    """Numbers with commas between them."""

    name = "numbers"

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> list[Any]:
        try:
            return [self._kind(part) for part in value.split(",")]
        except ValueError:
            self.fail(f"{value!r} is not one number, or several with commas between them", param, ctx)


def options(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


POSITIVE = click.IntRange(min=1)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
encoding_option = click.option(
    "--encoding", default="utf-8", metavar="NAME", help="Of input without a byte-order mark. [default: utf-8]"
)
format_option = click.option(
    "--format", metavar="NAME", help=f"Of the files: {', '.join(FORMATS)}. [default: by their content]"
)
text_field_option = click.option(
    "--text-field", default="text", show_default=True, metavar="NAME", help="The field, such as doc.text, or column."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace what is already there.")
output_options = options(
    click.option("-o", "--output", required=True, metavar="DIR", help="The model's folder or URL."), overwrite_option
)
load_options = options(
    click.option(
        "--smoothing",
        metavar="NAME",
        help="kneser-ney (the default), katz, witten-bell, absolute, add-k, stupid-backoff or maximum-likelihood.",
    ),
    click.option("--min-count", type=POSITIVE, default=1, metavar="N", help="Leave out rarer n-grams."),
    click.option("--max-words", type=POSITIVE, metavar="N", help="Keep only the commonest words."),
    click.option("--memory", default="6G", metavar="SIZE", help="For building the index; the rest goes to disk."),
)
model_option = click.option("-m", "--model", metavar="DIR", help="A folder, a URL or a language's code. [default: en]")
words_option = click.option("--words", metavar="FILE", help="Your own words, one a line; -word forbids one.")


def own_words(path: str | None, encoding: str) -> dict[str, Any]:
    """The arguments that `words_option` stands for."""
    if not path:
        return {}
    from ngramkit.reading.small import read_words

    words, forbid = read_words(path, encoding)
    return {"words": words, "forbid": forbid}


def top_option(default: int | None, what: str) -> Decorator:
    return click.option(
        "--top",
        type=click.IntRange(1, MAX_TOP),
        default=default,
        show_default=True,
        metavar="N",
        help=f"How many {what}.",
    )


def loading(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of `ngramkit.load`, and pass the command a loaded `model`."""

    @load_options
    @wraps(function)
    def loaded(
        model: str | None, smoothing: str | None, min_count: int, max_words: int | None, memory: str, **rest: Any
    ) -> Any:
        from ngramkit.language.model import load

        return function(
            model=load(model, smoothing=smoothing, min_count=min_count, max_words=max_words, memory=memory), **rest
        )

    return loaded


with_model = options(model_option, loading)


def print_message(message: str) -> None:
    click.echo(message, err=True)


def write(lines: Iterable[str]) -> None:
    """Results, as UTF-8 on any system."""
    write_bytes("\n".join([*lines, ""]).encode("utf-8", "surrogateescape"))


def write_bytes(data: Any) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # Click ends quietly.
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python tries again as it exits.
        raise NgramkitError(f"standard output: cannot write ({error.strerror}); free some space") from error


def to_json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=str)


def json_numbers(numbers: Sequence[float]) -> list[str]:
    """`to_json` of each."""
    written = (f"%.{DIGITS}g " * len(numbers) % tuple(numbers)).split()
    return [own if "." in own else to_json(float(own)) for own in written]


def _plain(value: Any) -> Any:
    """Named tuples as objects, and numbers that JSON lacks as null."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.{DIGITS}g}") if math.isfinite(value) else None
    return value


def print_rows(rows: Sequence[Any], as_json: bool = False) -> None:
    """Named tuples as JSON Lines, or as a table with numbers to the right."""
    if as_json or not rows:
        write(map(to_json, rows))
        return
    cells = [[name.replace("_", " ") for name in rows[0]._fields], *([shown(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.ljust if isinstance(cell, str) else str.rjust for cell in rows[0]]
    write(
        "  ".join(align(cell, width) for cell, width, align in zip(row, widths, aligns, strict=True)).rstrip()
        for row in cells
    )


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.4g}"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else str(value)
