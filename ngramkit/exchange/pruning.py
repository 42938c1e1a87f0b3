"""`ngramkit.prune`: the best model whose files fit in a size.

An n-gram is worth the log likelihood that its corpus would lose, were it left to the order below:

    count * ln(count / expected) - count + expected

Rarer ones are worth less, so only the commonest few times as many as can fit are weighed, and memory follows the size.
"""

import logging
import tempfile
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ngramkit.arrays import Array
from ngramkit.errors import NgramkitError
from ngramkit.exchange.counts import CountTable, write_tables
from ngramkit.memory import bytes_in, parse_size
from ngramkit.smoothing.smoothers import ABSOLUTE_DISCOUNT
from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import copy_files
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Location, Place
from ngramkit.storage.stored import Stored
from ngramkit.strings import Strings
from ngramkit.threads import in_threads
from ngramkit.tokens.keys import WORD_BITS, contexts_and_words, keys_of_rows
from ngramkit.tokens.vocabulary import Vocabulary, find_words

BYTES_IN_FILE, BYTES_IN_MEMORY = 3, 150  # About, for each n-gram.
READER_BYTES = 1 << 30  # Of `--memory`, for each further table that is read at once.
CANDIDATES = 2  # For each that fits.
MANIFEST_BYTES = 4096
NEARLY, TRIES = 0.97, 4  # A model with this share of the size is near enough, and so is the best of so many.
LEVEL = 3  # Of zstd.


class Ranked(NamedTuple):
    """The n-grams of one order. None is worth more than its prefix or its suffix, which it needs."""

    table: CountTable
    worth: Array


def prune(
    model: Location | None, output: Location, *, size: int | str, memory: int | str = "2G", overwrite: bool = False
) -> Manifest:
    """Copy a model with all its words, its speller and its weights, and the longer n-grams that matter most."""
    stored, limit = Stored.open(model), bytes_in(size)
    if not limit:
        raise NgramkitError(f"--size {size}: give a size such as 20M")
    if stored.manifest.backoff:
        raise NgramkitError(f"{stored.folder}: it came from ARPA and has no counts to prune by; use a counted model")
    with drafting(Place.parse(output), [stored.folder], overwrite) as draft:
        if sum(stored.manifest.files.values()) + MANIFEST_BYTES <= limit:
            manifest = copy_files(stored, draft.folder)
        else:
            fixed, vocabulary = MANIFEST_BYTES + sum(stored.manifest.extras.values()), _in_alphabetical_order(stored)
            words = _commonest(stored, vocabulary, None, 1)
            if (least := fixed + _size(vocabulary, [words])) > limit:
                raise NgramkitError(
                    f"--size {size}: its words, speller and weights alone take more; give {least // 1024 + 1}K or more"
                )
            longer = _candidates(stored, vocabulary, CANDIDATES * limit // BYTES_IN_FILE, parse_size(memory))
            tables = _fitting(vocabulary, _ranked([words, *longer]), least - fixed, limit - fixed)
            rest = copy_files(stored._replace(manifest=replace(stored.manifest, orders=[])), draft.folder)
            manifest = replace(
                rest, orders=write_tables(draft.folder, vocabulary, tables, LEVEL).orders, complete=False
            )
        draft.publish(manifest)
    return manifest


def _in_alphabetical_order(stored: Stored) -> Vocabulary:
    """With such ids, n-grams that are sorted by key compress well."""
    words = pa.chunked_array([rows.words for rows in stored.rows(1)]).sort().combine_chunks()
    vocabulary = Vocabulary(len(words))
    vocabulary.add(Strings.from_arrow(words))
    return vocabulary


def _candidates(stored: Stored, vocabulary: Vocabulary, wanted: int, memory: int) -> list[CountTable]:
    """The commonest n-grams of each order from 2 up."""
    most, longer = min(wanted, memory // BYTES_IN_MEMORY), stored.manifest.orders[1:]
    if most < min(wanted, sum(order.rows for order in longer)):
        logging.getLogger("ngramkit").warning(
            "Only %s n-grams can be weighed, so the model may be smaller than it could be; raise --memory.", f"{most:,}"
        )
    read = partial(_commonest, stored, vocabulary, most // max(len(longer), 1))
    return [*in_threads(read, range(2, len(longer) + 2), threads=memory // READER_BYTES + 1)]


def _commonest(stored: Stored, vocabulary: Vocabulary, most: int | None, order: int) -> CountTable:
    """Up to so many rows of a table."""
    grams, counts, least = np.empty((0, order), np.int32), np.empty(0, np.int64), 0
    for rows in stored.rows(order):
        rows = rows.where(rows.columns["count"] > least)
        ids = find_words(vocabulary.table, Strings.from_arrow(rows.words))
        grams = np.concatenate([grams, ids.take(rows.grams)])
        counts = np.append(counts, rows.columns["count"])
        if most is not None and len(counts) > most:
            least = np.partition(counts, -most - 1)[-most - 1]
            grams, counts = CountTable(grams, counts).take(np.flatnonzero(counts > least))
    # In nearly sorted rows, the searches of `_ranked` miss the cache far less.
    nearly_sorted = np.argsort(grams[:, 0].astype(np.int64) << WORD_BITS | grams[:, min(1, order - 1)])
    return CountTable(grams, counts).take(nearly_sorted)


def _ranked(tables: list[CountTable]) -> list[Ranked]:
    keys: list[Array] = []  # For each order so far, sorted.
    ranked: list[Ranked] = []
    needs: list[tuple[Array, Array]] = []  # The rows of each n-gram's prefix and suffix.
    probs = np.empty(0)  # Of the order below.
    for grams, counts in tables:
        own, is_usable = keys_of_rows(grams, keys)
        suffixes = np.zeros(len(own), np.int64)
        if keys:
            wanted, has_context = keys_of_rows(grams[:, 1:], keys[:-1])
            suffixes = np.searchsorted(keys[-1], wanted)
            is_usable &= has_context & (keys[-1].take(suffixes, mode="clip") == wanted)
        rows = np.flatnonzero(is_usable)
        if not len(rows):
            break
        rows = rows[np.argsort(own[rows], kind="stable")]
        table, prefixes = CountTable(grams, counts).take(rows), contexts_and_words(own[rows])[0]
        if keys:
            totals, kept = ranked[-1].table.counts[prefixes], table.counts - ABSOLUTE_DISCOUNT
            expected = np.minimum(totals * probs[suffixes[rows]], kept)
            ranked.append(Ranked(table, kept * np.log(kept / expected) - kept + expected))
            needs.append((prefixes, suffixes[rows]))
        else:
            totals = table.counts.sum()
            ranked.append(Ranked(table, np.full(len(rows), np.inf)))
        keys.append(own[rows])
        probs = table.counts / totals
    for order in reversed(range(1, len(ranked))):
        for rows in needs[order - 1]:
            np.maximum.at(ranked[order - 1].worth, rows, ranked[order].worth)
    return ranked


def _fitting(vocabulary: Vocabulary, ranked: list[Ranked], least: int, limit: int) -> list[CountTable]:
    """The size that a number of n-grams takes is found by writing them. The words alone take the `least`."""
    worths = np.sort(np.concatenate([[0.0], *(own.worth for own in ranked[1:])]))[::-1]

    def best(number: int) -> list[CountTable]:
        tables = (own.table.take(np.flatnonzero(own.worth > worths[number])) for own in ranked)
        return [table for table in tables if len(table.counts)]

    fits, fitting_size = 0, least  # The most that are known to fit,
    too_many, too_large = len(worths), 0  # and the fewest that are known not to.
    number, aim = (limit - least) // BYTES_IN_FILE, limit * (1 + NEARLY) / 2
    for _ in range(TRIES):
        number = min(max(number, fits + 1), too_many - 1)
        if number <= fits or fitting_size >= NEARLY * limit:
            break
        if (size := _size(vocabulary, best(number))) <= limit:
            fits, fitting_size = number, size
        else:
            too_many, too_large = number, size
        other, other_size = (too_many, too_large) if too_large else (0, least)
        number = fits + int((aim - fitting_size) * (other - fits) / (other_size - fitting_size or 1))
    return best(fits)


def _size(vocabulary: Vocabulary, tables: list[CountTable]) -> int:
    with tempfile.TemporaryDirectory(prefix="ngramkit-") as folder:
        return sum(write_tables(Place.parse(folder), vocabulary, tables, LEVEL).files.values())
