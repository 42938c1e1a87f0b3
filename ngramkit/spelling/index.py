"""Build the speller's dictionary: index the lexicon with the rare words, and list what gets confused."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.bundles import frozen
from ngramkit.language.bigrams import LOWEST_FEATURE, tail_of
from ngramkit.language.model import Model
from ngramkit.locales.settings import ANY_ENDING, Settings
from ngramkit.spelling.deletes import build_deletes
from ngramkit.spelling.edits import STEP
from ngramkit.spelling.entries import (
    MOST_WITH_RARE,
    NEAR_PREFIX,
    ONE_EDIT,
    Listed,
    all_rules,
    commonest_words,
    entries_of,
    listed_of,
    nearby_all,
)
from ngramkit.spelling.lexicon import clean_words, logged_typos
from ngramkit.spelling.nearby import NEAR, Breadth
from ngramkit.spelling.obscenities import are_obscene
from ngramkit.spelling.suspects import LONGEST_ENDING
from ngramkit.spelling.tables import CONFUSIONS, FORBIDDEN, LOGGED_TYPO, NO_ENTRY, Dictionary, Entries, Grammar
from ngramkit.spelling.variants import variants_of
from ngramkit.storage.extras import has_extra, read_extra
from ngramkit.strings import Strings
from ngramkit.tokens.vocabulary import FIRST_WORD, Vocabulary, WordTable

SURVEYED_FOR_ENDINGS, FEWEST_WITH_ENDING = 50_000, 3
CONFUSED = Breadth(most=2 * CONFUSIONS, beam=3.0, reach=NEAR)
UNLIKELIEST_CONFUSION = -7.0  # Against the word as typed, out of context. No neighbours make up for more.
LEAST_OVERSHADOWED = -4.0
NO_DELETES = build_deletes(np.empty((0, NEAR_PREFIX), np.uint16), np.empty(0, np.int64), np.empty(0, np.int32), 1)


def build_dictionary(model: Model, added: Sequence[str], forbidden: Sequence[str]) -> Dictionary:
    settings = model.settings
    own, banned = set(map(settings.normalize, added)), set(map(settings.normalize, forbidden))
    clean, regional = clean_words(model)
    typos = logged_typos(model) - own
    lexicon = listed_of(model, (clean | own) - banned - typos, own)
    rare = listed_of(model, commonest_words(model, MOST_WITH_RARE) - clean - own - banned - typos, set())
    listed, in_lexicon = lexicon.followed_by(rare), len(lexicon.words)
    is_users = np.array([word in own for word in listed.words], bool)
    is_offered = is_users | ~np.array(are_obscene(model, listed.words), bool)
    entries = entries_of(listed, in_lexicon, is_offered, all_rules(model))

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


def _overshadowed(entries: Entries, lexicon: Listed, rare: Listed) -> Array:
    """How much likelier each rare word is as a slip for a word of the lexicon. The web's typos stand out by it."""
    found = nearby_all(rare.words, len(lexicon.words), entries, ONE_EDIT)
    as_slips = np.where(found["entry"] >= 0, entries.rows["log_prob"][found["entry"]] + STEP * found["steps"], -np.inf)
    ratios: Array = np.maximum(as_slips.max(axis=1) - rare.log_probs, LEAST_OVERSHADOWED)
    return ratios


def _confusions(entries: Entries, lexicon: Listed, regional: set[str]) -> Array:
    """For each word of the lexicon, the others that are likeliest to come out as it. Regional spellings never are."""
    found = nearby_all(lexicon.words, 0, entries, CONFUSED)
    odds = lexicon.log_probs[found["entry"]] + STEP * found["steps"] - lexicon.log_probs[:, None]
    is_regional = np.array([word in regional for word in lexicon.words], bool)
    usable = (
        (found["entry"] >= 0) & (odds >= UNLIKELIEST_CONFUSION) & ~(is_regional[:, None] & is_regional[found["entry"]])
    )
    found["entry"][~usable] = NO_ENTRY
    best_first = np.argsort(np.where(usable, -odds, np.inf), axis=1, kind="stable")
    return np.take_along_axis(found, best_first[:, :CONFUSIONS], axis=1).reshape(-1)
