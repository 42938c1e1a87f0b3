"""Turn a list of words into the entries that the speller searches, and find each word's neighbours among them."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only
from ngramkit.language.model import Model
from ngramkit.native.jit import kernel
from ngramkit.spelling.deletes import SET_BITS, build_deletes, letter_bit
from ngramkit.spelling.edits import COMMON_LETTERS, EDGE, EDGE_LETTER, LONGEST_WORD, STEP, Rules, build_edits, plain
from ngramkit.spelling.keyboard import neighbouring_keys
from ngramkit.spelling.nearby import NEAR, Breadth, Search, find_nearby, read_word, typing_log_prob
from ngramkit.spelling.sounds import sound_key, sound_out, sounds_of
from ngramkit.spelling.tables import CONFUSION, ENTRY, NO_ENTRY, Entries
from ngramkit.spelling.variants import stand_in_rules
from ngramkit.storage.extras import read_extra
from ngramkit.storage.stored import Stored
from ngramkit.strings import Strings
from ngramkit.threads import in_threads
from ngramkit.tokens.characters import CODE_POINTS
from ngramkit.tokens.definition import WORD, normalize, pattern
from ngramkit.tokens.folding import code_points
from ngramkit.tokens.vocabulary import FIRST_WORD, UNKNOWN

MOST_WITH_RARE = 400_000  # Rare words are taken from this many of the commonest.
FAR_WORDS = 50_000  # A word that is far from what was typed wins only if it is common.
NEAR_PREFIX, FAR_PREFIX = 7, 6
UNLISTED_LOG_PROB, USER_LOG_PROB = -9.0, -5.0
WORDS_AT_ONCE = 1 << 14
ONE_EDIT = Breadth(most=4, beam=2.0, reach=1)


class Listed(NamedTuple):
    words: list[str]
    ids: Array
    log_probs: Array

    def take(self, rows: Array) -> "Listed":
        return Listed([self.words[row] for row in rows.tolist()], self.ids[rows], self.log_probs[rows])

    def followed_by(self, other: "Listed") -> "Listed":
        return Listed(
            self.words + other.words, np.append(self.ids, other.ids), np.append(self.log_probs, other.log_probs)
        )


def listed_of(model: Model, words: set[str], own: set[str]) -> Listed:
    """The words, likeliest first. Those of a script without spaces are never corrected, and so never offered."""
    is_word, is_unspaced = pattern(WORD).fullmatch, pattern(f"[{model.settings.unspaced_scripts}]").match
    words = {word for word in words if word.isascii() or not is_unspaced(word)}
    usable = sorted(
        word for word in words if 0 < len(word) <= LONGEST_WORD and (word in own or word.isalpha() or is_word(word))
    )
    ids = _ids(model, usable)
    least = np.where([word in own for word in usable], USER_LOG_PROB, UNLISTED_LOG_PROB)
    log_probs = np.maximum(np.where(ids == UNKNOWN, least, model.arrays.unigrams["log_prob"][ids]), least)
    return Listed(usable, ids, log_probs).take(np.argsort(-log_probs, kind="stable"))


def commonest_words(model: Model, most: int) -> set[str]:
    words = model.first_spellings(most)[FIRST_WORD:]
    return set(map(normalize, words) if model.tokenizer.as_given else words)


def _ids(model: Model, words: list[str]) -> Array:
    """Among tokens as given, a word is its commonest spelling in any case."""
    if not model.tokenizer.as_given:
        return model.ids(words)
    given = model.first_spellings(MOST_WITH_RARE)
    id_of = {normalize(given[number]): number for number in reversed(range(FIRST_WORD, len(given)))}
    return np.array([id_of.get(word, UNKNOWN) for word in words], np.int32)


def rules_of(stored: Stored) -> Rules:
    """The edits that the model has learned, if any."""
    table = read_extra(stored, "edits")
    return {} if table is None else {(a, b): p for a, b, p in zip(*table.to_pydict().values(), strict=True)}


def all_rules(model: Model) -> Rules:
    return {**stand_in_rules(model.settings), **rules_of(model.stored)}


def entries_of(listed: Listed, in_lexicon: int, is_offered: Array, rules: Rules) -> Entries:
    alphabet = _alphabet(listed.words[:in_lexicon], rules)
    numbers, sounds = np.zeros(CODE_POINTS, np.uint16), sounds_of("\0" + alphabet)
    numbers[[*map(ord, alphabet)]] = EDGE_LETTER + np.arange(len(alphabet))

    points, offsets = code_points(Strings.of(f"{EDGE}{word}{EDGE}" for word in listed.words))
    letters = np.append(numbers[points], np.uint16(0))
    rows = np.zeros(len(listed.words), ENTRY)
    rows["word"], rows["log_prob"] = listed.ids, listed.log_probs
    rows["start"], rows["length"] = offsets[:-1], np.diff(offsets) - 2
    unaccented = numbers[[0, *(ord(plain(letter)) for letter in alphabet)]]
    rows["accents"] = np.diff(np.searchsorted(np.flatnonzero(unaccented[letters] != letters), offsets))
    has_known_letters = np.diff(np.searchsorted(np.flatnonzero(letters == 0), offsets)) == 0
    rows["is_offered"] = is_offered & has_known_letters
    spelled, sounded = np.zeros((2, len(rows), NEAR_PREFIX), np.uint16)
    _describe(rows, letters, sounds, np.zeros(LONGEST_WORD + 1, np.uint16), spelled, sounded)

    offered = np.flatnonzero(rows["is_offered"])
    right, rare = offered[offered < in_lexicon], offered[offered >= in_lexicon]
    return Entries(
        rows,
        in_lexicon,
        letters,
        numbers,
        sounds,
        unaccented,
        _are_neighbours(numbers),
        near=build_deletes(spelled[right], right, rows["outline"], NEAR),
        far=build_deletes(sounded[right[:FAR_WORDS], :FAR_PREFIX], right[:FAR_WORDS], rows["outline"], 1),
        rare=build_deletes(spelled[rare], rare, rows["outline"], 1),
        edits=build_edits(alphabet, rules),
    )


def _alphabet(words: list[str], rules: Rules) -> str:
    """EDGE, then every letter that may be meant or typed, commonest first."""
    tallies = Counter("".join(words))
    tallies.update([*map(plain, tallies), *{letter for _, typed in rules for letter in typed}])
    letters = sorted(tallies.keys() - {EDGE}, key=lambda letter: (-tallies[letter], letter))
    return EDGE + "".join(letters[: np.iinfo(np.uint16).max - EDGE_LETTER])


def _are_neighbours(numbers: Array) -> Array:
    are = np.zeros((COMMON_LETTERS, COMMON_LETTERS), bool)
    for letter, others in neighbouring_keys().items():
        for other in others:
            pair = numbers[ord(letter)], numbers[ord(other)]
            if min(pair) > 0 and max(pair) < COMMON_LETTERS:
                are[pair] = True
    return are


@kernel(microseconds=20, per_item_of="rows")
def _describe(rows: Array, letters: Array, sounds: Array, spare: Array, spelled: Array, sounded: Array) -> None:
    """Each entry's outline and sound, and its first letters and first sounds."""
    for i in range(len(rows)):
        start, length = rows[i].start + 1, rows[i].length
        rows[i].outline = length << SET_BITS
        for k in range(length):
            rows[i].outline |= letter_bit(letters[start + k])
        for k in range(min(length, NEAR_PREFIX)):
            spelled[i, k] = letters[start + k]
        count = sound_out(sounds, letters, start, length, spare)
        rows[i].sound, rows[i].first_sound = sound_key(spare, count), spare[0]
        for k in range(min(count, NEAR_PREFIX)):
            sounded[i, k] = spare[k]


def nearby_all(words: list[str], first_entry: int, entries: Entries, breadth: Breadth) -> Array:
    """A row of CONFUSION for each of the words, which are the entries from `first_entry` on."""

    def find(first: int) -> Array:
        part = Strings.of(words[first : first + WORDS_AT_ONCE])
        found = np.zeros(part.size * breadth.most, CONFUSION)
        found["entry"] = NO_ENTRY
        search = Search.sized(entries, breadth.most)
        _find_all(read_only(part.data), part.offsets, first_entry + first, entries, search, breadth, found)
        return found.reshape(part.size, breadth.most)

    return np.concatenate(list(in_threads(find, range(0, max(len(words), 1), WORDS_AT_ONCE))))


@kernel(microseconds=2000, per_item_of="text")
def _find_all(
    text: Array, offsets: Array, own: int, entries: Entries, search: Search, breadth: Breadth, out: Array
) -> None:
    for i in range(len(offsets) - 1):
        typed = read_word(entries, search, text, offsets[i], offsets[i + 1])
        for k in range(find_nearby(entries, search, typed, own + i, breadth) if typed.size else 0):
            near, found = search.found[k], out[i * breadth.most + k]
            found.entry, found.distance = near.entry, near.distance
            found.steps = int(typing_log_prob(entries, search, typed, near.entry) / STEP)
