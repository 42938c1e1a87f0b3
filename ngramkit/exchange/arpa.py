r"""Read ARPA files:

\data\
ngram 1=3
\1-grams:
-0.7 TAB word TAB -0.3       log10 probability, words, and an optional back-off
\end\
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError
from ngramkit.exchange.lines import Lines, lines_of
from ngramkit.reading.content import Content
from ngramkit.reading.recognizing import ARPA_START
from ngramkit.storage.manifest import MAX_ORDER, Manifest, Order
from ngramkit.storage.places import Place
from ngramkit.storage.tables import Rows, write_rows
from ngramkit.strings import Strings
from ngramkit.tokens.definition import END, START, UNKNOWN_WORD
from ngramkit.tokens.keys import keys_of_rows
from ngramkit.tokens.tokenizers import AS_GIVEN, WORDS, Tokenizer, tokenizer_named
from ngramkit.tokens.vocabulary import BOUNDARY, Vocabulary

LOG_NUMBER = r"[-+]?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+)|-inf"
LOG_ZERO = -99.0  # ARPA's way of writing it.
PSEUDO_TOTAL = 1e12  # The format wants counts. These only rank the words.


def is_arpa(content: Content) -> bool:
    return ".arpa" in content.place.name.lower() or bool(ARPA_START.search(content.opening))


def read_arpa(content: Content, folder: Place, tokens: str | None) -> Manifest:
    """Write the file's tables under `folder`, and return their manifest. With no `tokens` named, its words decide."""
    declared: list[tuple[int, Lines]] = []
    sections: list[list[Lines]] = []
    for heading, lines in _sections(content):
        if heading == "data":
            sizes = lines.parse(r"ngram\s+\d+\s*=\s*(?P<size>\d{1,18})", "is not like `ngram 1=100`; mend it")
            declared += [(int(size), lines.part(row)) for row, size in enumerate(sizes.field("size").to_pylist())]
        elif int(heading) not in (len(sections), len(sections) + 1) or int(heading) > len(declared):
            raise lines.refuse(0, "is in a section that is out of order or not declared; export the file again")
        elif int(heading) > len(sections):
            sections.append([lines])
        else:
            sections[-1].append(lines)
    for (size, line), section in zip(declared, chain(sections, repeat([])), strict=False):
        if size != (found := sum(len(lines.texts) for lines in section)):
            raise line.refuse(0, f"is wrong, as the file lists {found}; export it again")
    if not sections:
        raise NgramkitError(f"{content.place}: it lists no n-grams; export it again")
    tokenizer = tokenizer_named(tokens) if tokens else _tokenizer_for(sections[0])
    tables = _Tables(tokenizer)
    orders = [write_rows(folder, tables.parse(order, section), 0) for order, section in enumerate(sections, 1)]
    return replace(backoff_manifest(orders), tokenizer=tokenizer.stored)


def backoff_manifest(orders: list[Order]) -> Manifest:
    return Manifest([replace(order, distinct=order.rows) for order in orders], complete=False, backoff=True)


def backoff_columns(log_probs: Array, backoffs: Array) -> dict[str, Array]:
    counts = np.ceil(PSEUDO_TOTAL * 10 ** np.clip(log_probs, -np.log10(PSEUDO_TOTAL), 0)).astype(np.int64)
    return {"count": counts, "log_prob": log_probs.astype(np.float32), "backoff": backoffs.astype(np.float32)}


def _tokenizer_for(unigrams: list[Lines]) -> Tokenizer:
    """The default one, if it could have produced every word."""
    for lines in unigrams:
        given = _parsed(1, lines).field("words").cast(pa.large_string())
        given = given.filter(pa.array(AS_GIVEN.of_table(given)[1]))
        normal, is_word = WORDS.of_table(given)
        if not (is_word.all() and normal.equals(given)):
            return AS_GIVEN
    return WORDS


def _parsed(order: int, lines: Lines) -> pa.StructArray:
    pattern = rf"(?P<p>{LOG_NUMBER})\s+(?P<words>\S+(?:\s+\S+){{{order - 1}}})(?:\s+(?P<backoff>{LOG_NUMBER}))?"
    return lines.parse(pattern, f"is not a log probability, {order} words and perhaps a back-off; mend it")


def _sections(content: Content) -> Iterator[tuple[str, Lines]]:
    """Runs of lines under their heading: "data", or an order."""
    heading, lines = "", None
    opening = ARPA_START.search(content.opening)  # A preamble may quote the headings, even on lines of their own.
    for lines in lines_of(content, opening.start() if opening else 0, pc.ascii_trim_whitespace):
        start = 0
        for row in [*np.flatnonzero(np.asarray(pc.starts_with(lines.texts, "\\"))).tolist(), len(lines.texts)]:
            if heading and row > start:
                yield heading, lines.part(start, row)
            if row < len(lines.texts):
                known = re.fullmatch(rf"\\(data|end)\\|\\([1-{MAX_ORDER}])-grams:", lines.texts[row].as_py())
                if heading and not known:
                    raise lines.refuse(row, f"is not the heading of an order up to {MAX_ORDER}; mend it")
                heading = (known[1] or known[2]) if known else ""
                start = row + 1
                if heading == "end":
                    return
    fault = "the file ends with no \\end\\ after its \\data\\; it is cut short or not ARPA, so export it again"
    raise NgramkitError(f"{content.line_at(int(lines.offsets[-1])) if lines else content.place}: {fault}")


class _Tables:
    """Parses each order in turn, and checks it against those before."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._vocabulary = tokenizer, Vocabulary()
        self._keys: list[Array] = []  # For each order so far, sorted.

    def parse(self, order: int, section: list[Lines]) -> Rows:
        parsed = [self._rows(order, lines) for lines in section]
        grams, log_probs, backoffs, opens = map(np.concatenate, zip(*parsed, strict=True))
        if order == 1:  # <s> and </s> share an id: the first gives the back-off, the second the probability.
            backoffs[grams[:, 0] == BOUNDARY] = backoffs[opens[:, 0]].sum()
        ends = (grams == BOUNDARY) & ~opens
        has_misplaced_mark = opens[:, -1] | opens[:, 1:].any(axis=1) | ends[:, :-1].any(axis=1)
        kept = np.flatnonzero(~has_misplaced_mark)
        self._check(section, grams[kept], kept)
        grams, log_probs, backoffs = grams[kept], log_probs[kept], backoffs[kept]
        if order == 1:
            absent = np.setdiff1d(self._vocabulary.add(Strings.of(["", UNKNOWN_WORD])), grams)
            grams = np.append(grams, absent)[:, None]
            log_probs = np.append(log_probs, np.full(len(absent), LOG_ZERO))
            backoffs = np.append(backoffs, np.zeros(len(absent)))
        return Rows(self._vocabulary.words.to_arrow(), grams, backoff_columns(log_probs, backoffs))

    def _rows(self, order: int, lines: Lines) -> tuple[Array, Array, Array, Array]:
        groups = _parsed(order, lines)
        encoded = pc.dictionary_encode(pc.ascii_split_whitespace(groups.field("words")).flatten())
        words, indices = self._tokenizer.of_table(encoded.dictionary)[0], np.asarray(encoded.indices).reshape(-1, order)
        ids = self._vocabulary.add(Strings.from_arrow(pc.if_else(pc.is_in(words, pa.array([START, END])), "", words)))
        backoffs = pc.if_else(pc.equal(groups.field("backoff"), ""), "0", groups.field("backoff"))
        numbers = [np.array(column.cast(pa.float64())) for column in (groups.field("p"), backoffs)]
        return ids[indices], numbers[0], numbers[1], np.asarray(pc.equal(words, START))[indices]

    def _check(self, section: list[Lines], grams: Array, rows: Array) -> None:
        """Refuse an n-gram that repeats, or that builds on one that is not listed."""
        row_keys, has_context = keys_of_rows(grams, self._keys)
        orphans = ~has_context
        if self._keys:
            orphans |= ~np.isin(grams[:, -1], self._keys[0])
        keys, firsts = np.unique(row_keys, return_index=True)
        self._keys.append(keys if self._keys else np.union1d(keys, [BOUNDARY]))
        if orphans.any():
            raise _refuse(section, rows[orphans][0], "builds on an n-gram that is not listed; add that one")
        if len(keys) < len(grams):
            remedy = "; keep one" if self._tokenizer.as_given else ", in any letter case; keep one, or drop --tokens"
            raise _refuse(section, np.delete(rows, firsts)[0], f"is listed twice{remedy}")


def _refuse(section: list[Lines], row: int, fault: str) -> NgramkitError:
    for lines in section:
        if row < len(lines.texts):
            break
        row -= len(lines.texts)
    return lines.refuse(row, fault)
