"""Build the speller's index: choose the lexicon, index it, and list the real words that get confused."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.cache.bundles import flattened, frozen
from ngramkit.language.model import Model
from ngramkit.native.jit import kernel
from ngramkit.spelling.candidates import ENTRY, Lexicon, Ranking
from ngramkit.spelling.deletes import SET_BITS, build_deletes, letter_bit
from ngramkit.spelling.edits import EDGE, EDGE_LETTER, LONGEST_WORD, Rules, build_edits, plain
from ngramkit.spelling.sounds import sound_key, sound_out, sounds_of
from ngramkit.spelling.suggesting import rank_all
from ngramkit.spelling.tables import CONFUSION, CONFUSIONS, FORBIDDEN, OUTSIDE, Dictionary
from ngramkit.storage.extras import read_extra
from ngramkit.storage.stored import Stored
from ngramkit.strings import Strings
from ngramkit.tokens.characters import CODE_POINTS
from ngramkit.tokens.definition import WORD, normalize, pattern
from ngramkit.tokens.folding import code_points
from ngramkit.tokens.vocabulary import FIRST_WORD, UNKNOWN

MOST_WORDS = 300_000
FAR_WORDS = 50_000  # A word that is far from what was typed wins only if it is common.
NEAR_PREFIX, FAR_PREFIX = 7, 6
UNLISTED_LOG_PROB, USER_LOG_PROB = -9.0, -5.0

# A rare word is taken for a typo of one an edit away that is this many times commoner.
TYPO_RATIO, SHORT_TYPO_RATIO, SHORT = 20, 100, 4
RARE_COUNT, RARE_SHARE = 5, 2e-6

CONFUSED_WORDS = 30_000
UNLIKELIEST_CONFUSION = -3.6
CONFUSED = Ranking(prior=0.6, common=0.0, plausible=-np.inf, shortlist=40)


class Listed(NamedTuple):
    words: list[str]
    ids: Array
    log_probs: Array

    def take(self, rows: Array) -> "Listed":
        return Listed([self.words[row] for row in rows.tolist()], self.ids[rows], self.log_probs[rows])


def build_dictionary(model: Model, added: Sequence[str], forbidden: Sequence[str]) -> Arrays:
    rules = rules_of(model.stored)
    own, (clean, regional) = set(map(normalize, added)), clean_words(model)
    words = (clean | own) - set(map(normalize, forbidden))
    listed = _listed(model, words, own)
    lexicon, spellings = _lexicon(listed, rules), Strings.of(listed.words)
    entry_of = np.full(model.spellings.size, OUTSIDE, np.int32)
    entry_of[model.ids(forbidden)] = FORBIDDEN
    entry_of[listed.ids] = np.arange(len(listed.ids))
    entry_of[:FIRST_WORD] = OUTSIDE
    return flattened(Dictionary(lexicon, spellings, entry_of, _confusions(lexicon, listed, own, regional)))


def rules_of(stored: Stored) -> Rules:
    """The edits that the model has learned, if any."""
    table = read_extra(stored, "edits")
    return {} if table is None else {(a, b): p for a, b, p in zip(*table.to_pydict().values(), strict=True)}


def clean_words(model: Model) -> tuple[set[str], set[str]]:
    """The model's lexicon, and the regional spellings in it."""
    if (table := read_extra(model.stored, "lexicon")) is None:
        return set(_counted_words(model, rules_of(model.stored))), set()
    return set(table["word"].to_pylist()), set(table["word"].filter(table["regional"]).to_pylist())


def _counted_words(model: Model, rules: Rules) -> list[str]:
    """A lexicon for a model that has none: its words, less those that look like its corpus's typos."""
    size = min(model.spellings.size, MOST_WORDS)
    listed = _listed(model, set(model.spellings.part(FIRST_WORD, size).to_list()), set())
    counts = model.word_counts[listed.ids]
    rare = np.flatnonzero(counts <= max(RARE_COUNT, RARE_SHARE * model.word_counts.sum()))
    suspects = listed.take(rare).words
    found = rank_all(Strings.of(suspects), _lexicon(listed, rules), Ranking(plausible=-np.inf), 4)
    commonest = np.where(found["distance"] == 1, counts[found["entry"]], 0).max(axis=1, initial=0)
    ratios = np.array([TYPO_RATIO if len(word) > SHORT else SHORT_TYPO_RATIO for word in suspects])
    return listed.take(np.delete(np.arange(len(counts)), rare[commonest >= ratios * counts[rare]])).words


def _listed(model: Model, words: set[str], own: set[str]) -> Listed:
    """The words, likeliest first."""
    is_word = pattern(WORD).fullmatch
    usable = sorted(word for word in words if len(word) <= LONGEST_WORD and (word in own or is_word(word)))
    ids = model.ids(usable)
    least = np.where([word in own for word in usable], USER_LOG_PROB, UNLISTED_LOG_PROB)
    log_probs = np.maximum(np.where(ids == UNKNOWN, least, model.arrays.unigrams["log_prob"][ids]), least)
    return Listed(usable, ids, log_probs).take(np.argsort(-log_probs, kind="stable"))


def _lexicon(listed: Listed, rules: Rules) -> Lexicon:
    alphabet = _alphabet(listed.words, rules)
    numbers, sounds = np.zeros(CODE_POINTS, np.uint16), sounds_of("\0" + alphabet)
    numbers[[*map(ord, alphabet)]] = EDGE_LETTER + np.arange(len(alphabet))

    points, offsets = code_points(Strings.of(f"{EDGE}{word}{EDGE}" for word in listed.words))
    letters = np.append(numbers[points], np.uint16(0))
    entries = np.zeros(len(listed.words), ENTRY)
    entries["word"], entries["log_prob"] = listed.ids, listed.log_probs
    entries["start"], entries["length"] = offsets[:-1], np.diff(offsets) - 2
    spelled, sounded = np.zeros((2, len(entries), NEAR_PREFIX), np.uint16)
    _describe(entries, letters, sounds, np.zeros(LONGEST_WORD + 1, np.uint16), spelled, sounded)
    outlines = entries["outline"]
    near, far = build_deletes(spelled, outlines, 2), build_deletes(sounded[:FAR_WORDS, :FAR_PREFIX], outlines, 1)
    return frozen(Lexicon(entries, letters, numbers, sounds, near, far, build_edits(alphabet, rules)))


def _alphabet(words: list[str], rules: Rules) -> str:
    """EDGE, then every letter that may be meant or typed, commonest first."""
    tallies = Counter("".join(words))
    tallies.update([*map(plain, tallies), *{letter for _, typed in rules for letter in typed}])
    letters = sorted(tallies.keys() - {EDGE}, key=lambda letter: (-tallies[letter], letter))
    return EDGE + "".join(letters[: 2**16 - 2])


@kernel(microseconds=20, per_item_of="entries")
def _describe(entries: Array, letters: Array, sounds: Array, spare: Array, spelled: Array, sounded: Array) -> None:
    """Each entry's outline and sound, and its first letters and first sounds."""
    for i in range(len(entries)):
        start, length = entries[i].start + 1, entries[i].length
        entries[i].outline = length << SET_BITS
        for k in range(length):
            entries[i].outline |= letter_bit(letters[start + k])
        for k in range(min(length, NEAR_PREFIX)):
            spelled[i, k] = letters[start + k]
        count = sound_out(sounds, letters, start, length, spare)
        entries[i].sound = sound_key(spare, count)
        for k in range(min(count, NEAR_PREFIX)):
            sounded[i, k] = spare[k]


def _confusions(lexicon: Lexicon, listed: Listed, own: set[str], regional: set[str]) -> Array:
    """For each common word, the few others that are likeliest to come out as it."""
    words = listed.words[:CONFUSED_WORDS]
    found = rank_all(Strings.of(words), lexicon, CONFUSED, CONFUSIONS)
    usable = (found["distance"] > 0) & (found["evidence"] >= UNLIKELIEST_CONFUSION)
    usable &= np.array([word not in own for word in words], bool)[:, None]
    is_regional = np.array([word in regional for word in listed.words], bool)
    usable &= ~(is_regional[: len(words), None] & is_regional[found["entry"]])
    # A word that lacks or has a last s too many is a matter of grammar, which n-grams judge badly.
    for row, place in zip(*np.nonzero(usable), strict=True):
        other = listed.words[found["entry"][row, place]]
        usable[row, place] = other != f"{words[row]}s" and words[row] != f"{other}s"
    confusions = np.zeros(found.shape, CONFUSION)
    confusions["entry"], confusions["evidence"] = np.where(usable, found["entry"], -1), found["evidence"]
    return confusions.reshape(-1)
