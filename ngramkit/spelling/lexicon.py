"""Which of a model's words are right: those of its lexicon, or else those that do not look like its corpus's typos."""

from importlib.util import find_spec

import numpy as np

from ngramkit.cache.bundles import frozen
from ngramkit.language.model import Model, default_model
from ngramkit.locales.word_lists import NAMES
from ngramkit.spelling.edits import DOUBLING, STEP
from ngramkit.spelling.entries import ONE_EDIT, all_rules, commonest_words, entries_of, listed_of, nearby_all
from ngramkit.spelling.nearby import NEAR, Breadth
from ngramkit.spelling.variants import mere_variants
from ngramkit.storage.extras import read_extra
from ngramkit.storage.stored import Stored

MOST_WORDS = 300_000  # Of a lexicon that is chosen from the counts.
# A rare word is taken for a typo of one that is this many times commoner, and an edit away, or two likely ones.
TYPO_RATIO, SHORT_TYPO_RATIO, SHORT = 20, 100, 4
SHORTEST_WITH_TWO_SLIPS = 6
RARE_COUNT, RARE_SHARE = 5, 2e-6
LOGGED_TYPO_RATIO = 4
TYPO = Breadth(most=4, beam=2.0, reach=NEAR)


def clean_words(model: Model) -> tuple[set[str], set[str]]:
    """The model's lexicon, and the regional spellings in it."""
    if (table := read_extra(model.stored, "lexicon")) is None:
        counted = _Counted(model)
        return counted.count_of.keys() - _rare_typos(model, counted), set()
    return set(table["word"].to_pylist()), set(table["word"].filter(table["regional"]).to_pylist())


def counted_typos(model: Model) -> set[str]:
    """The model's words that it takes for its corpus's typos."""
    counted = _Counted(model)
    return _rare_typos(model, counted) | (_repeated_typos(model, counted) if model.stored.manifest.weighted else set())


def logged_typos(model: Model) -> set[str]:
    return _repeated_typos(model, _Counted(model)) if model.stored.manifest.weighted else set()


class _Counted:
    """A model's commonest words."""

    def __init__(self, model: Model) -> None:
        listed = listed_of(model, commonest_words(model, MOST_WORDS), set())
        self._counts, size = model.word_counts[listed.ids], len(listed.words)
        self._entries = frozen(entries_of(listed, size, np.ones(size, bool), all_rules(model)))
        self.count_of: dict[str, int] = dict(zip(listed.words, self._counts.tolist(), strict=True))

    def commonest_near(self, words: list[str], breadth: Breadth) -> dict[str, int]:
        """For each, the count of the commonest word that is one edit away, or two likely ones."""
        found = nearby_all(words, len(self._counts), self._entries, breadth)
        is_likely = STEP * found["steps"] >= 2 * DOUBLING - 0.1
        is_near = (found["distance"] == 1) | ((found["distance"] > 1) & is_likely)
        counts = np.where(is_near, self._counts[found["entry"]], 0).max(axis=1, initial=0)
        return dict(zip(words, counts.tolist(), strict=True))


def _rare_typos(model: Model, counted: _Counted) -> set[str]:
    rare_count = max(RARE_COUNT, RARE_SHARE * model.word_counts.sum())
    rare = {word: count for word, count in counted.count_of.items() if count <= rare_count}
    short = [word for word in rare if len(word) < SHORTEST_WITH_TWO_SLIPS]
    long = [word for word in rare if len(word) >= SHORTEST_WITH_TWO_SLIPS]
    nearest = counted.commonest_near(short, ONE_EDIT) | counted.commonest_near(long, TYPO)
    typos = {
        word for word in rare if nearest[word] >= rare[word] * (TYPO_RATIO if len(word) > SHORT else SHORT_TYPO_RATIO)
    }
    return typos.union(mere_variants(counted.count_of, rare_count, model.settings))


def _repeated_typos(model: Model, counted: _Counted) -> set[str]:
    """A log repeats its typos, so they are not rare. But its language lacks them, and a commoner word is near."""
    suspects = [word for word in _not_in_language(model, counted.count_of) if len(word) > SHORT]
    nearest = counted.commonest_near(suspects, ONE_EDIT._replace(beam=np.inf))
    return {word for word in suspects if nearest[word] >= LOGGED_TYPO_RATIO * counted.count_of[word]}


def _not_in_language(model: Model, count_of: dict[str, int]) -> list[str]:
    """With no language named that is English, if most of the words are."""
    code = model.settings.code or "en"
    if code not in NAMES or (code != "en" and not find_spec("wordfreq")):
        return []
    lexicon, _ = clean_words(default_model(Stored.ready(code)))
    lacking = [word for word in count_of if word not in lexicon]
    if not model.settings.code and 2 * sum(count_of[word] for word in lacking) > sum(count_of.values()):
        return []
    return lacking
