"""The tries that a segmenter walks: the model's words, the endings of numbers and names, and the user's words."""

import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only
from ngramkit.cache.array_files import Arrays, as_mapped
from ngramkit.language.lattice import LOWEST
from ngramkit.language.letters import Letters, folded_words, letter_scores, letters_of
from ngramkit.language.model import Model
from ngramkit.segmentation.evidence import Weights
from ngramkit.segmentation.trie import NO_WORD, NOWHERE, build_trie
from ngramkit.smoothing.arrays import bigram_keys
from ngramkit.strings import Strings
from ngramkit.tokens.folding import folded
from ngramkit.tokens.keys import contexts_and_words
from ngramkit.tokens.vocabulary import FIRST_WORD, UNKNOWN

FORBIDDEN = -2  # In place of a word's id.
MODEL_ROOT = 0

# No vocabulary lists every 1990s, 42nd or Ada's, so these endings attach to any number or word.
NUMBER_ENDINGS = ("s", "st", "nd", "rd", "th")
UNITS = string.ascii_lowercase  # 3d, 4k
CLITICS = ("s", "d", "ll", "m", "re", "t", "ve")
NUMBER_LOG_PROB, ENDING_LOG_PROB, UNIT_LOG_PROB, CLITIC_LOG_PROB = -2.0, -3.0, -4.8, 0.0
RARE_LOG_PROB = -6.5
# Nor does it list every plural, so the commoner words may take an s, at up to a hundredth of their probability.
STEM_LOG_PROB, SHORTEST_STEM, PLURAL = -7.3, 4, -2.0
USER_LOG_PROB = -3.0  # As likely as the hundredth commonest word.
# What `priors` takes off. These were fitted with the weights.
COMMON_ABOVE, COMMON_PENALTY = -4.5, 0.27  # For each unit of log probability past the bound,
RARE_BELOW, RARE_PENALTY = -5.0, 0.21  # and likewise.
LONE_LETTER_BELOW, LONE_LETTER_PENALTY = -2.3, 1.12


class Tries(NamedTuple):
    """Tries in one array, by their roots."""

    nodes: Array
    after_number: int
    after_apostrophe: int
    users: int


def tries_of(model: Model, words: Sequence[str], forbid: Sequence[str]) -> tuple[Tries, Letters]:
    """The model's mapped tries; or, with words to add or forbid, a copy that has one more."""
    letters, arrays = letters_of(model), model.derived("segmentation", _build)
    tries = Tries(arrays["nodes"], int(arrays["roots"][0]), int(arrays["roots"][1]), NOWHERE)
    if not (words or forbid):
        return tries, letters
    listed = [*forbid, *words]
    letters = _with_letters(letters, folded(Strings.of(listed))[0])
    ids = np.append(np.full(len(forbid), FORBIDDEN), model.ids(words))
    nodes, (root,) = _joined(tries.nodes, _trie(letters, Strings.of(listed), ids, USER_LOG_PROB))
    return tries._replace(nodes=as_mapped(nodes), users=root), letters


def priors(model: Model) -> Array:
    """What each word scores where no bigram speaks for it: its unigram log probability, less three penalties.

    A very common word that belonged here would have had a bigram, if the model has any. Very rare ones are
    often slips that ran two words together. And lone letters fit anywhere.
    """
    log_probs = np.maximum(model.arrays.unigrams["log_prob"], LOWEST)
    common = np.maximum(log_probs - COMMON_ABOVE, 0) * (model.order > 1)
    rare = np.maximum(RARE_BELOW - log_probs, 0)
    is_lone_letter = (np.diff(model.spellings.offsets) == 1) & (log_probs < LONE_LETTER_BELOW)
    adjusted: Array = log_probs - COMMON_PENALTY * common - RARE_PENALTY * rare - LONE_LETTER_PENALTY * is_lone_letter
    return adjusted


def _build(model: Model) -> Arrays:
    letters = letters_of(model)
    points, offsets = folded_words(model)
    spelled, log_probs = letters.numbers[points], priors(model)
    stems, plurals, plural_ids = _plurals(model)
    plural_log_probs = np.minimum(log_probs[stems] + PLURAL, RARE_LOG_PROB)
    np.maximum.at(log_probs, plural_ids, plural_log_probs)
    ids = np.where(_useful(model, spelled, offsets, log_probs), np.arange(len(log_probs)), NO_WORD)
    points, ends = folded(plurals)
    words = build_trie(
        np.append(spelled, letters.numbers[points]),
        np.append(offsets, offsets[-1] + ends[1:]),
        np.append(ids, np.where(plural_ids == UNKNOWN, UNKNOWN, NO_WORD)),
        np.append(log_probs, plural_log_probs),
    )
    ending_log_probs = np.repeat([ENDING_LOG_PROB, UNIT_LOG_PROB], [len(NUMBER_ENDINGS), len(UNITS)])
    endings = _trie(letters, Strings.of([*NUMBER_ENDINGS, *UNITS]), UNKNOWN, ending_log_probs)
    endings["word"][0], endings["log_prob"][0] = UNKNOWN, NUMBER_LOG_PROB
    nodes, roots = _joined(words, endings, _trie(letters, Strings.of(CLITICS), UNKNOWN, CLITIC_LOG_PROB))
    return {"nodes": nodes, "roots": np.array(roots)}


def _useful(model: Model, spelled: Array, offsets: Array, log_probs: Array) -> Array:
    """Whether each word earns its place in the trie."""
    # A word in no bigram that would score as well as an unknown one can only slow the search.
    as_unknown = letter_scores(spelled, offsets, letters_of(model)) + Weights().unknown_letter * np.diff(offsets)
    useful: Array = (log_probs > Weights().unknown + as_unknown) | _in_bigrams(model)
    # So can a drawn-out one such as "aaaaah": on a run of one letter, every length of it would match everywhere.
    repeats = spelled[1:] == spelled[:-1]
    runs_of_four = np.flatnonzero(repeats[2:] & repeats[1:-1] & repeats[:-2])
    owners = np.searchsorted(offsets, runs_of_four, "right") - 1
    drawn_out = owners[runs_of_four + 4 <= offsets[owners + 1]]
    useful[drawn_out[log_probs[drawn_out] < RARE_LOG_PROB]] = False
    return useful


def _plurals(model: Model) -> tuple[Array, Strings, Array]:
    """The words that may take an s, those forms, and their ids."""
    import pyarrow as pa
    import pyarrow.compute as pc

    words = model.spellings.to_arrow().cast(pa.string())
    fits = (np.diff(model.spellings.offsets) >= SHORTEST_STEM) & ~np.asarray(pc.ends_with(words, "s"))
    fits &= model.arrays.unigrams["log_prob"] > STEM_LOG_PROB
    stems = FIRST_WORD + np.flatnonzero(fits[FIRST_WORD:])
    plurals = pc.binary_join_element_wise(words.take(stems), "s", "")
    # `find_words` would have to be compiled again for a mapped table, and the first run waits for this.
    listed = np.flatnonzero(np.asarray(pc.is_in(words, plurals)))
    places = pc.index_in(plurals, words.take(listed)).fill_null(len(listed))
    ids = np.append(listed, UNKNOWN)[np.asarray(places)]
    return stems, Strings.from_arrow(plurals), ids


def _in_bigrams(model: Model) -> Array:
    found = np.zeros(model.spellings.size, bool)
    for keys in bigram_keys(model.arrays):
        for words in contexts_and_words(keys):
            found[words] = True
    return found


def _trie(letters: Letters, words: Strings, ids: Array | int, log_probs: Array | float) -> Array:
    points, offsets = folded(words)
    return build_trie(letters.numbers[points], offsets, *(np.broadcast_to(c, words.size) for c in (ids, log_probs)))


def _joined(first: Array, *others: Array) -> tuple[Array, list[int]]:
    roots = np.cumsum([len(trie) for trie in (first, *others[:-1])]).tolist()
    for trie, root in zip(others, roots, strict=True):
        trie["children"] += root
    return np.concatenate([first, *others]), roots


def _with_letters(letters: Letters, points: Array) -> Letters:
    """`letters` with numbers for the code points that it lacks."""
    new = np.unique(points[letters.numbers[points] == 0])
    numbers = letters.numbers.copy()
    numbers[new] = len(letters.among_rare) + np.arange(len(new))
    among_rare = np.append(letters.among_rare, np.full(len(new), letters.among_rare[0]))
    return Letters(read_only(numbers), letters.costs, read_only(among_rare))
