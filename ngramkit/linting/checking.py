"""`ngramkit.check`."""

import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ngramkit.errors import NgramkitError
from ngramkit.language.codes import RUN
from ngramkit.language.model import Model
from ngramkit.linting.documents import Document, document_names
from ngramkit.linting.locating import BETWEEN_PARAGRAPHS, Locator
from ngramkit.locales.settings import Settings
from ngramkit.reading.encodings import LINE_END
from ngramkit.spelling.changes import Change, Doubt
from ngramkit.spelling.speller import Speller
from ngramkit.storage.places import Location, Place
from ngramkit.tokens.definition import pattern, tokens

SURE = 0.7  # That a word is wrong.
SURE_OF_FIX = 0.7  # That the replacement is right, given that it is.
# The speller reads one paragraph. What the files add to that divides the odds that a word is wrong:
EACH_OTHER_USE = 30  # for each other use of a word that is outside the lexicon, code included;
IN_LEXICON = 10  # and for a word inside it, as a document has far fewer such errors than a draft or a query.
MOST_USES = 5  # With so many, it is meant whatever the odds.


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    start: int  # In characters of the line.
    end: int
    typed: str
    replacement: str
    confidence: float  # That it is wrong.
    is_fixed: bool


class _Found(NamedTuple):
    change: Change
    confidence: float
    is_fixed: bool


def check(
    paths: Location | Iterable[Location],
    model: Model | Location | None = None,
    *,
    fix: bool = False,
    words: Iterable[str] = (),
    forbid: Iterable[str] = (),
    threshold: float = SURE,
    encoding: str = "utf-8",
) -> list[Finding]:
    """The misspellings in the prose of files and folders. With `fix`, those whose fix is sure are mended."""
    names = document_names([paths] if isinstance(paths, str | os.PathLike) else paths)
    if fix and (remote := [place for place in map(Place.parse, names) if place.remote]):
        raise NgramkitError(f"{remote[0]}: only a local file can be fixed; download it, or use --check")
    documents = [Document.read(name, encoding) for name in names]
    return check_documents(documents, Speller(model, words=words, forbid=forbid, threshold=threshold), fix)


def check_documents(documents: Sequence[Document], speller: Speller, fix: bool) -> list[Finding]:
    locators = [Locator(document.source, document.parser) for document in documents]
    uses = _uses_in(documents, speller.model.settings)
    findings: list[Finding] = []
    for document, locator in zip(documents, locators, strict=True):
        found = sorted(_found_in(locator, speller, uses, fix))
        findings += _findings(document, found)
        if fixes := [own.change for own in found if own.is_fixed]:
            document.rewrite(fixes)
    return findings


def _uses_in(documents: Sequence[Document], settings: Settings) -> Counter[str]:
    """How often each word and each code occurs. A code is several tokens."""
    sources = [document.source for document in documents]
    words = Counter(token for source in sources for token in tokens(settings.prepared(source)))
    codes = (run for source in sources for run in pattern(RUN).findall(source) if not run.isalpha())
    return words | Counter(map(settings.normalize, codes))


def _found_in(locator: Locator, speller: Speller, uses: Counter[str], fix: bool) -> Iterator[_Found]:
    for change, wrongness in _doubts(locator, speller):
        confidence = _among_files(wrongness, change.typed, uses, speller)
        if confidence >= speller.threshold and (in_source := locator.in_source(change)):
            yield _Found(in_source, confidence, fix and change.confidence >= SURE_OF_FIX * wrongness)


def _doubts(locator: Locator, speller: Speller) -> Iterator[Doubt]:
    start = 0
    for paragraph, doubts in zip(locator.paragraphs, speller.doubts(locator.paragraphs), strict=True):
        for change, wrongness in doubts:
            yield Doubt(change._replace(start=start + change.start, end=start + change.end), wrongness)
        start += len(paragraph) + len(BETWEEN_PARAGRAPHS)


def _among_files(wrongness: float, typed: str, uses: Counter[str], speller: Speller) -> float:
    """The probability that the word is wrong, given the rest of the files. A term that recurs in them is meant."""
    word = speller.model.settings.normalize(typed)
    if word in speller.forbidden:
        return 1.0
    if speller.is_in_lexicon(word):
        divisor = IN_LEXICON
    elif uses[word] < MOST_USES:
        divisor = EACH_OTHER_USE ** max(uses[word] - 1, 0)
    else:
        return 0.0
    return wrongness / (wrongness + (1 - wrongness) * divisor)


def _findings(document: Document, found: Sequence[_Found]) -> Iterator[Finding]:
    line_starts = [0, *(end.end() for end in LINE_END.finditer(document.source))] if found else []
    for (start, end, typed, replacement, _), confidence, is_fixed in found:
        line = bisect_right(line_starts, start)
        start, end = start - line_starts[line - 1], end - line_starts[line - 1]
        yield Finding(document.name, line, start + 1, start, end, typed, replacement, confidence, is_fixed)
