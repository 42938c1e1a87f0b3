"""Commands that answer each line of text with a line."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ngramkit.cli.common import (
    command,
    encoding_option,
    json_option,
    options,
    own_words,
    to_json,
    top_option,
    with_model,
    words_option,
    write,
    write_bytes,
)

if TYPE_CHECKING:
    from ngramkit.cli.inputs import TypedLines
    from ngramkit.language.model import Model

text_options = options(click.argument("texts", nargs=-1, metavar="[TEXT]..."), json_option, encoding_option)


def lines(texts: tuple[str, ...], encoding: str) -> Iterator["TypedLines"]:
    from ngramkit.cli.inputs import batches

    return batches(texts, encoding)


@command()
@text_options
@top_option(None, "answers, tab-separated, each with its probability")
@click.option("--url", is_flag=True, help="Read each as a URL: drop its scheme, www and suffix, and decode it.")
@words_option
@with_model
def segment(
    texts: tuple[str, ...], model: "Model", top: int | None, url: bool, words: str | None, as_json: bool, encoding: str
) -> None:
    """Split strings into words. Reads standard input when given none.

    \b
    Example:
      ngramkit segment '#ChooseSpain2024'
    """
    from ngramkit.segmenter import Segmenter, readable_urls

    segmenter = Segmenter(model, **own_words(words, encoding))
    for batch in lines(texts, encoding):
        strings = readable_urls(batch.texts) if url else batch.texts
        if not (top or as_json):
            for block in segmenter.segment_lines(strings):
                write_bytes(block.data)
            continue
        from ngramkit.cli.rankings import json_lines, tabbed_lines

        urls = iter(batch.texts.to_list()) if url else None
        for answers in segmenter.ranked_lines(strings, top or 1):
            write(json_lines(answers, urls) if as_json else tabbed_lines(answers))


@command()
@text_options
@words_option
@with_model
def respace(texts: tuple[str, ...], model: "Model", words: str | None, as_json: bool, encoding: str) -> None:
    """Add missing spaces to running text, and remove stray ones.

    \b
    Example:
      ngramkit respace 'Accordingto the guide(2004),we spendtoo much'
    """
    from ngramkit.respacing.changes import space_changes
    from ngramkit.segmenter import Segmenter

    segmenter = Segmenter(model, **own_words(words, encoding))
    for batch in lines(texts, encoding):
        typed = batch.texts.to_list()
        mended = segmenter.respace_many(typed)
        if as_json:
            pairs = zip(typed, mended, strict=True)
            write(to_json({"text": a, "respaced": b, **space_changes(a, b)}) for a, b in pairs)
        else:
            write_bytes(batch.replaced(mended))


@command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@encoding_option
@words_option
@with_model
def unwrap(files: tuple[str, ...], model: "Model", words: str | None, encoding: str) -> None:
    """Join the lines of text from a PDF or OCR into paragraphs.

    Blank lines divide the paragraphs, and each comes out on one line, with its hyphens and spaces mended. It reads
    standard input when given no file.

    \b
    Example:
      pdftotext paper.pdf && ngramkit unwrap paper.txt
    """
    from ngramkit.cli.inputs import file_batches
    from ngramkit.segmenter import Segmenter

    segmenter = Segmenter(model, **own_words(words, encoding))
    for file in files or ["-"]:
        typed = (line for batch in file_batches(file, encoding) for line in batch.to_list())
        for paragraph in segmenter.unwrap_lines(typed):
            write([paragraph])


@command()
@text_options
@click.option(
    "--check", is_flag=True, help="List what is wrong in the named files or folders, and exit with 1 if anything is."
)
@click.option("--fix", is_flag=True, help="As --check, but mend what has a sure fix, and exit with 0 if that is all.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Make only changes this sure. [default: 0.3; for files, 0.7]",
)
@words_option
@with_model
def correct(
    texts: tuple[str, ...],
    model: "Model",
    check: bool,
    fix: bool,
    threshold: float | None,
    words: str | None,
    as_json: bool,
    encoding: str,
) -> None:
    """Fix the spelling of running text, in context.

    \b
    Examples:
      ngramkit correct 'a peice of cake'
      ngramkit correct --check README.md docs/
    """
    options = own_words(words, encoding)
    if threshold is not None:
        options["threshold"] = threshold
    if check or fix:
        from ngramkit.cli.linting import lint

        raise SystemExit(lint(texts, model, fix, as_json, encoding, options))
    from ngramkit.spelling.speller import Speller
    from ngramkit.spelling.wrapped import correct_lines

    speller, previous = Speller(model, **options), ""
    for batch in lines(texts, encoding):
        typed = batch.texts.to_list()
        fixed, previous = correct_lines(speller, typed, previous), typed[-1]
        if as_json:
            pairs = zip(typed, fixed, strict=True)
            write(to_json({"text": a, "corrected": b, "changes": b.changes}) for a, b in pairs)
        else:
            write_bytes(batch.replaced(fixed))


@command()
@text_options
@top_option(5, "spellings, tab-separated")
@words_option
@with_model
def suggest(texts: tuple[str, ...], model: "Model", top: int, words: str | None, as_json: bool, encoding: str) -> None:
    """Rank the spellings of words. A correct word comes first itself.

    \b
    Example:
      ngramkit suggest peice --top 3
    """
    from ngramkit.spelling.speller import Speller

    speller = Speller(model, **own_words(words, encoding))
    for batch in lines(texts, encoding):
        typed = batch.texts.to_list()
        ranked = zip(typed, speller.suggest_many(typed, top), strict=True)
        if as_json:
            write(to_json({"text": text, "suggestions": found}) for text, found in ranked)
        else:
            write("\t".join(suggestion.word for suggestion in found) for _, found in ranked)
