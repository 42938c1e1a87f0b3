"""Build the speller's dictionary: choose the lexicon, index it with the rare words, and list what gets confused."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import Array, read_only
from ngramkit.cache.bundles import frozen
from ngramkit.language.bigrams import LOWEST_FEATURE, tail_of
from ngramkit.language.model import Model
from ngramkit.locales.settings import ANY_ENDING, Settings
from ngramkit.native.jit import kernel
from ngramkit.spelling.deletes import SET_BITS, build_deletes, letter_bit
from ngramkit.spelling.edits import COMMON_LETTERS, DOUBLING, EDGE, EDGE_LETTER, LONGEST_WORD, Rules, build_edits, plain
from ngramkit.spelling.keyboard import neighbouring_keys
from ngramkit.spelling.logs import TIMES_COMMONER, unheard_of
from ngramkit.spelling.nearby import NEAR, Breadth, Search, find_nearby, read_word, typing_log_prob
from ngramkit.spelling.obscenities import are_obscene
from ngramkit.spelling.sounds import sound_key, sound_out, sounds_of
from ngramkit.spelling.suspects import LONGEST_ENDING
from ngramkit.spelling.tables import (
    CONFUSION,
    CONFUSIONS,
    ENTRY,
    FORBIDDEN,
    LOGGED_TYPO,
    NO_ENTRY,
    Dictionary,
    Entries,
    Grammar,
)
from ngramkit.spelling.variants import mere_variants, stand_in_rules, variants_of
from ngramkit.storage.extras import has_extra, read_extra
from ngramkit.storage.stored import Stored
from ngramkit.strings import Strings
from ngramkit.threads import in_threads
from ngramkit.tokens.characters import CODE_POINTS
from ngramkit.tokens.definition import WORD, normalize, pattern
from ngramkit.tokens.folding import code_points
from ngramkit.tokens.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary, WordTable

MOST_WORDS = 300_000  # Of a lexicon that is chosen from the counts.
MOST_WITH_RARE = 400_000  # Rare words are taken from this many of the commonest.
FAR_WORDS = 50_000  # A word that is far from what was typed wins only if it is common.
NEAR_PREFIX, FAR_PREFIX = 7, 6
UNLISTED_LOG_PROB, USER_LOG_PROB = -9.0, -5.0
WORDS_AT_ONCE = 1 << 14

# A rare word is taken for a typo of one that is this many times commoner, and an edit away, or two likely ones.
TYPO_RATIO, SHORT_TYPO_RATIO, SHORT = 20, 100, 4
SHORTEST_WITH_TWO_SLIPS = 6
RARE_COUNT, RARE_SHARE = 5, 2e-6

SURVEYED_FOR_ENDINGS, FEWEST_WITH_ENDING = 50_000, 3

ONE_EDIT = Breadth(most=4, beam=2.0, reach=1)
TYPO = Breadth(most=4, beam=2.0, reach=NEAR)
CONFUSED = Breadth(most=2 * CONFUSIONS, beam=3.0, reach=NEAR)
UNLIKELIEST_CONFUSION = -7.0  # Against the word as typed, out of context. No neighbours make up for more.
LEAST_OVERSHADOWED = -4.0
NO_DELETES = build_deletes(np.empty((0, NEAR_PREFIX), np.uint16), np.empty(0, np.int64), np.empty(0, np.int32), 1)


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


def build_dictionary(model: Model, added: Sequence[str], forbidden: Sequence[str]) -> Dictionary:
    settings = model.settings
    own, banned = set(map(settings.normalize, added)), set(map(settings.normalize, forbidden))
    clean, regional = clean_words(model)
    typos = logged_typos(model) - own
    lexicon = _listed(model, (clean | own) - banned - typos, own)
    rare = _listed(model, _commonest(model, MOST_WITH_RARE) - clean - own - banned - typos, set())
    listed, in_lexicon = lexicon.followed_by(rare), len(lexicon.words)
    is_users = np.array([word in own for word in listed.words], bool)
    is_offered = is_users | ~np.array(are_obscene(model, listed.words), bool)
    entries = _entries(listed, in_lexicon, is_offered, _all_rules(model))

    without_rare = frozen(entries._replace(rare=NO_DELETES))
    entries.rows["is_users"] = is_users
    entries.rows["overshadowed"][in_lexicon:] = _overshadowed(without_rare, lexicon, rare)
    entry_of = np.full(model.spellings.size, NO_ENTRY, np.int32)
    entry_of[model.ids(typos)], entry_of[model.ids(banned)] = LOGGED_TYPO, FORBIDDEN
    entry_of[model.ids(listed.words) if model.tokenizer.as_given else listed.ids] = np.arange(len(listed.ids))
    entry_of[:FIRST_WORD] = NO_ENTRY
    misspellings, mended = _misspellings(model, listed, entries.rows["is_offered"], in_lexicon)
    return Dictionary(
        entries,
        spellings=Strings.of(listed.words),
        lexicon=_numbered(lexicon.words),
        entry_of=entry_of,
        misspellings=misspellings,
        mended=mended,
        confusions=_confusions(without_rare, lexicon, regional),
        grammar=_grammar(settings, lexicon.words),
        rarest=max(float(model.arrays.unigrams["log_prob"][-1]), LOWEST_FEATURE),
        tail=tail_of(model),
        is_curated=has_extra(model.stored, "lexicon") and not has_extra(model.stored, "hunspell"),
        has_hunspell=has_extra(model.stored, "hunspell"),
    )


def rules_of(stored: Stored) -> Rules:
    """The edits that the model has learned, if any."""
    table = read_extra(stored, "edits")
    return {} if table is None else {(a, b): p for a, b, p in zip(*table.to_pydict().values(), strict=True)}


def _all_rules(model: Model) -> Rules:
    return {**stand_in_rules(model.settings), **rules_of(model.stored)}


def clean_words(model: Model) -> tuple[set[str], set[str]]:
    """The model's lexicon, and the regional spellings in it."""
    if (table := read_extra(model.stored, "lexicon")) is None:
        return _counted_words(model, _all_rules(model)), set()
    return set(table["word"].to_pylist()), set(table["word"].filter(table["regional"]).to_pylist())


def counted_typos(model: Model) -> set[str]:
    """The model's words that it takes for its corpus's typos."""
    weighed = set(_listed(model, _commonest(model, MOST_WORDS), set()).words)
    return weighed - _counted_words(model, _all_rules(model)) | logged_typos(model)


def logged_typos(model: Model) -> set[str]:
    """The words of a log that its language lacks, and that are an edit from a commoner one."""
    if not model.stored.manifest.weighted:
        return set()
    listed = _listed(model, _commonest(model, MOST_WORDS), set())
    counts = model.word_counts[listed.ids]
    count_of = dict(zip(listed.words, counts.tolist(), strict=True))
    suspects = unheard_of(model, count_of, lambda language: clean_words(language)[0])
    entries = frozen(_entries(listed, len(counts), np.ones(len(counts), bool), _all_rules(model)))
    found = nearby_all(suspects, len(counts), entries, ONE_EDIT._replace(beam=np.inf))
    commonest = np.where(found["distance"] == 1, counts[found["entry"]], 0).max(axis=1, initial=0).tolist()
    return {word for word, most in zip(suspects, commonest, strict=True) if most >= TIMES_COMMONER * count_of[word]}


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
            found.channel = typing_log_prob(entries, search, typed, near.entry)


def _misspellings(model: Model, listed: Listed, is_offered: Array, in_lexicon: int) -> tuple[WordTable, Array]:
    """The known misspellings of words that may be offered, and each one's entry."""
    if (table := read_extra(model.stored, "misspellings")) is None:
        known = {typed: words[0] for typed, words in variants_of(listed.words[:in_lexicon], model.settings).items()}
    else:
        known = dict(zip(table["typed"].to_pylist(), table["intended"].to_pylist(), strict=True))
    entry_of = {listed.words[entry]: entry for entry in np.flatnonzero(is_offered).tolist()}
    mended = {typed: entry_of[intended] for typed, intended in known.items() if intended in entry_of}
    return _numbered([*mended]), np.array([NO_ENTRY] * FIRST_WORD + [*mended.values()], np.int32)


def _grammar(settings: Settings, lexicon: list[str]) -> Grammar:
    surveyed, known = lexicon[:SURVEYED_FOR_ENDINGS], set(lexicon)
    sizes = range(1, LONGEST_ENDING + 1)
    tallies = Counter(word[-size:] for word in surveyed for size in sizes if word[:-size] in known)
    shares = {ending: tally / len(surveyed) for ending, tally in tallies.items() if tally >= FEWEST_WITH_ENDING}
    name_endings = settings.name_endings.split()
    return Grammar(
        endings=_numbered([*shares]),
        ending_shares=np.array([0.0] * FIRST_WORD + [*shares.values()]),
        name_endings=_numbered(name_endings),
        has_name_endings=bool(name_endings),
        takes_any_ending=ANY_ENDING in name_endings,
        capitalises_nouns=settings.capitalises_nouns,
        joins_compounds=settings.joins_compounds,
    )


def _numbered(words: list[str]) -> WordTable:
    vocabulary = Vocabulary(len(words))
    vocabulary.add(Strings.of(words))
    return vocabulary.table


def _commonest(model: Model, most: int) -> set[str]:
    words = model.first_spellings(most)[FIRST_WORD:]
    return set(map(normalize, words) if model.tokenizer.as_given else words)


def _ids(model: Model, words: list[str]) -> Array:
    """Among tokens as given, a word is its commonest spelling in any case."""
    if not model.tokenizer.as_given:
        return model.ids(words)
    given = model.first_spellings(MOST_WITH_RARE)
    id_of = {normalize(given[number]): number for number in reversed(range(FIRST_WORD, len(given)))}
    return np.array([id_of.get(word, UNKNOWN) for word in words], np.int32)


def _counted_words(model: Model, rules: Rules) -> set[str]:
    """A lexicon for a model that has none: its words, less those that look like its corpus's typos."""
    listed = _listed(model, _commonest(model, MOST_WORDS), set())
    counts = model.word_counts[listed.ids]
    rare_count = max(RARE_COUNT, RARE_SHARE * model.word_counts.sum())
    rare = np.flatnonzero(counts <= rare_count)
    suspects = listed.take(rare).words
    entries = frozen(_entries(listed, len(counts), np.ones(len(counts), bool), rules))
    is_long = np.array([len(word) >= SHORTEST_WITH_TWO_SLIPS for word in suspects], bool)
    found = np.empty((len(suspects), TYPO.most), CONFUSION)
    for rows, reach in (np.flatnonzero(~is_long), 1), (np.flatnonzero(is_long), NEAR):
        found[rows] = nearby_all([suspects[row] for row in rows], len(counts), entries, TYPO._replace(reach=reach))
    is_near = (found["distance"] == 1) | ((found["distance"] > 1) & (found["channel"] >= 2 * DOUBLING - 0.1))
    commonest = np.where(is_near, counts[found["entry"]], 0).max(axis=1, initial=0)
    ratios = np.array([TYPO_RATIO if len(word) > SHORT else SHORT_TYPO_RATIO for word in suspects])
    typos = listed.take(rare[commonest >= ratios * counts[rare]]).words
    variants = mere_variants(dict(zip(listed.words, counts.tolist(), strict=True)), rare_count, model.settings)
    return set(listed.words).difference(typos, variants)


def _listed(model: Model, words: set[str], own: set[str]) -> Listed:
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


def _entries(listed: Listed, in_lexicon: int, is_offered: Array, rules: Rules) -> Entries:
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


def _overshadowed(entries: Entries, lexicon: Listed, rare: Listed) -> Array:
    """How much likelier each rare word is as a slip for a word of the lexicon. The web's typos stand out by it."""
    found = nearby_all(rare.words, len(lexicon.words), entries, ONE_EDIT)
    as_slips = np.where(found["entry"] >= 0, entries.rows["log_prob"][found["entry"]] + found["channel"], -np.inf)
    ratios: Array = np.maximum(as_slips.max(axis=1) - rare.log_probs, LEAST_OVERSHADOWED)
    return ratios


def _confusions(entries: Entries, lexicon: Listed, regional: set[str]) -> Array:
    """For each word of the lexicon, the others that are likeliest to come out as it. Regional spellings never are."""
    found = nearby_all(lexicon.words, 0, entries, CONFUSED)
    odds = lexicon.log_probs[found["entry"]] + found["channel"] - lexicon.log_probs[:, None]
    is_regional = np.array([word in regional for word in lexicon.words], bool)
    usable = (
        (found["entry"] >= 0) & (odds >= UNLIKELIEST_CONFUSION) & ~(is_regional[:, None] & is_regional[found["entry"]])
    )
    found["entry"][~usable] = NO_ENTRY
    best_first = np.argsort(np.where(usable, -odds, np.inf), axis=1, kind="stable")
    return np.take_along_axis(found, best_first[:, :CONFUSIONS], axis=1).reshape(-1)
