"""The tries that a segmenter walks: the model's words, the endings of numbers and names, and the user's words."""

import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only
from ngramkit.cache.array_files import Arrays, as_mapped
from ngramkit.language.bigrams import LOWEST, language_of, tail_of
from ngramkit.language.letters import Letters, folded_words, letter_scores, letters_of
from ngramkit.language.model import Model
from ngramkit.segmentation.forms import other_forms
from ngramkit.segmentation.glue import glue_of
from ngramkit.segmentation.traits import NO_TRAITS, NUMBER_ENDING, PHRASE, UNIT, Facts, bonuses, kinds_of
from ngramkit.segmentation.trie import LONGEST, NO_WORD, NOWHERE, build_trie
from ngramkit.smoothing.arrays import bigram_keys
from ngramkit.strings import Strings
from ngramkit.tokens.folding import accents_of, folded
from ngramkit.tokens.keys import contexts_and_words
from ngramkit.tokens.vocabulary import UNKNOWN

FORBIDDEN = -2  # In place of a word's id.
MODEL_ROOT = 0

UNITS = string.ascii_lowercase  # Any number may take one: 3d, 4k.
USER_LOG_PROB = -3.0  # As likely as the hundredth commonest word.

# These bound what the index holds.
DRAWN_OUT_BELOW = -6.5
UNKNOWN_AT_WORST, UNKNOWN_LETTER_AT_WORST = -1.5, -0.3  # On top of the letter model.
PIECE_ABOVE = (-2.3, -3.5, -5.5)  # For a piece of one letter, of two, and of more.
SHORTEST_GLUED, SHORTEST_PHRASE = 5, 10
APART, APART_OUT_OF_LEXICON = -1.0, -3.5  # A phrase's words have at least this log share of its own probability.
FIRST_WIDE = 0x2E80  # From here on, as in Chinese and Korean, one letter says as much as a syllable.
WIDE_LETTER = 3
WITH_APOSTROPHE, ELIDED = 1, 2
FIRST_HAN, LAST_HAN = 0x3400, 0x9FFF


class Tries(NamedTuple):
    """Tries in one array, by their roots."""

    nodes: Array
    after_number: int
    after_apostrophe: int
    users: int
    bonuses: Array  # By style of text, and kind of word.
    accents: Array  # By word: the sum of its letters'.
    apostrophes: Array  # By word: WITH_APOSTROPHE, ELIDED or neither. It is empty unless the language has elisions.


def tries_of(model: Model, words: Sequence[str], forbid: Sequence[str], weights: Array) -> tuple[Tries, Letters]:
    """The model's mapped tries; or, with words to add or forbid, a copy that has one more."""
    letters, arrays = letters_of(model), model.derived("segmentation", _build)
    after_number, after_apostrophe = arrays["roots"].tolist()
    by_kind = bonuses(arrays["traits"], weights)
    tries = Tries(
        arrays["nodes"], after_number, after_apostrophe, NOWHERE, by_kind, arrays["accents"], arrays["apostrophes"]
    )
    if not (words or forbid):
        return tries, letters
    listed = [*forbid, *words]
    letters = _with_letters(letters, folded(Strings.of(listed))[0])
    ids = np.append(np.full(len(forbid), FORBIDDEN), model.ids(words))
    nodes, (root,) = _joined(tries.nodes, _trie(letters, listed, ids, USER_LOG_PROB, NO_TRAITS))
    return tries._replace(nodes=as_mapped(nodes), users=root), letters


def _build(model: Model) -> Arrays:
    letters, log_probs = letters_of(model), np.maximum(model.arrays.unigrams["log_prob"], LOWEST)
    points, offsets = folded_words(model)
    spelled = letters.numbers[points]
    ids = np.where(_useful(model, spelled, offsets, log_probs), np.arange(len(log_probs)), NO_WORD)
    accents = accents_of(model.spellings)
    facts = _facts(model, points, offsets, ids, log_probs, accents)
    ids[_are_phrases(facts)] = NO_WORD

    settings = model.settings
    stems, forms, is_plural = other_forms(model)
    of_forms = Facts(*(column[stems] for column in facts))._replace(is_unlisted_plural=is_plural)
    facts = Facts(*map(np.append, facts, of_forms))
    kinds, traits = kinds_of(facts)
    points, ends = folded(forms)
    words = build_trie(
        np.append(spelled, letters.numbers[points]),
        np.append(offsets, offsets[-1] + ends[1:]),
        np.append(ids, np.where(is_plural, UNKNOWN, ids[stems])),
        facts.log_prob,
        kinds,
    )
    number_endings = settings.number_endings.split()
    ending_kinds = np.repeat([NUMBER_ENDING, UNIT], [len(number_endings), len(UNITS)])
    endings = _trie(letters, [*number_endings, *UNITS], UNKNOWN, 0.0, ending_kinds)
    endings["word"][0] = UNKNOWN  # The number alone.
    nodes, roots = _joined(words, endings, _trie(letters, settings.clitics.split(), UNKNOWN, 0.0, NO_TRAITS))
    return {
        "nodes": nodes,
        "roots": np.array(roots),
        "traits": traits,
        "tail": np.array(tail_of(model)),
        "accents": accents,
        "apostrophes": _apostrophes(model),
    }


def _apostrophes(model: Model) -> Array:
    elisions = set(model.settings.elisions.split())
    words = model.spellings.to_list() if elisions else []
    return np.array([ELIDED if word in elisions else WITH_APOSTROPHE * ("'" in word) for word in words], np.int8)


def tail(model: Model) -> float:
    return float(model.derived("segmentation", _build)["tail"].item())


def _facts(model: Model, points: Array, offsets: Array, ids: Array, log_probs: Array, accents: Array) -> Facts:
    """A word of the lexicon is never glued. In a model without one, any word may be."""
    spelled, lengths = letters_of(model).numbers[points], np.diff(offsets)
    firsts, lasts = (np.append(points, 0)[at] for at in (offsets[:-1], offsets[1:] - 1))
    is_wide = firsts >= FIRST_WIDE
    is_right = _in_lexicon(model)
    letters = np.where(is_wide, WIDE_LETTER * lengths, lengths)
    is_piece = log_probs > np.take(PIECE_ABOVE, np.clip(letters, 1, len(PIECE_ABOVE)) - 1)
    common = np.where(is_piece & (is_right | ~is_right.any()), ids, NO_WORD)
    pieces = build_trie(spelled, offsets, common, log_probs, np.zeros_like(ids))
    suspects = np.flatnonzero((ids != NO_WORD) & ~is_right & (lengths >= SHORTEST_GLUED) & (lengths <= LONGEST))
    glue = glue_of(pieces, language_of(model), spelled, offsets, suspects)
    out_of_lexicon = ~is_right & is_right.any()
    return Facts(
        log_prob=log_probs,
        letters=letters,
        is_han=(np.minimum(firsts, lasts) >= FIRST_HAN) & (np.maximum(firsts, lasts) <= LAST_HAN),
        is_accented=accents > 0,
        out_of_lexicon=out_of_lexicon,
        pieces=glue.pieces,
        is_of_pairs=glue.is_of_pairs & (glue.shortfall <= 1),
        apart=glue.log_prob - log_probs,
        is_unlisted_plural=np.zeros(len(ids), bool),
    )


def _are_phrases(facts: Facts) -> Array:
    """Whether each word is really several, as `blacklivesmatter` is: the corpus often has them in a row."""
    is_said_apart = facts.apart > np.where(facts.out_of_lexicon, APART_OUT_OF_LEXICON, APART)
    are: Array = (facts.pieces >= PHRASE) & facts.is_of_pairs & (facts.letters >= SHORTEST_PHRASE) & is_said_apart
    return are


def _in_lexicon(model: Model) -> Array:
    import pyarrow as pa
    import pyarrow.compute as pc

    from ngramkit.storage.extras import read_extra

    if (lexicon := read_extra(model.stored, "lexicon")) is None:
        return np.zeros(model.spellings.size, bool)
    return np.asarray(pc.is_in(model.spellings.to_arrow(), lexicon["word"].cast(pa.large_string()).combine_chunks()))


def _useful(model: Model, spelled: Array, offsets: Array, log_probs: Array) -> Array:
    """Whether each word earns its place in the trie."""
    # A word in no bigram that would score as well as an unknown one can only slow the search.
    as_unknown = letter_scores(spelled, offsets, letters_of(model)) + UNKNOWN_LETTER_AT_WORST * np.diff(offsets)
    useful: Array = (log_probs > UNKNOWN_AT_WORST + as_unknown) | _in_bigrams(model)
    # So can a drawn-out one such as "aaaaah": on a run of one letter, every length of it would match everywhere.
    repeats = spelled[1:] == spelled[:-1]
    runs_of_four = np.flatnonzero(repeats[2:] & repeats[1:-1] & repeats[:-2])
    owners = np.searchsorted(offsets, runs_of_four, "right") - 1
    drawn_out = owners[runs_of_four + 4 <= offsets[owners + 1]]
    useful[drawn_out[log_probs[drawn_out] < DRAWN_OUT_BELOW]] = False
    return useful


def _in_bigrams(model: Model) -> Array:
    found = np.zeros(model.spellings.size, bool)
    for keys in bigram_keys(model.arrays):
        for words in contexts_and_words(keys):
            found[words] = True
    return found


def _trie(letters: Letters, words: Sequence[str], ids: Array | int, log_prob: float, kinds: Array | int) -> Array:
    points, offsets = folded(Strings.of(words))
    columns = (np.broadcast_to(column, len(words)) for column in (ids, log_prob, kinds))
    return build_trie(letters.numbers[points], offsets, *columns)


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
