"""A log of queries repeats its typos, so their counts cannot tell them from words. Its language's lexicon can."""

from collections.abc import Callable
from importlib.util import find_spec

from ngramkit.language.model import Model, load
from ngramkit.locales.word_lists import NAMES
from ngramkit.storage.stored import Stored

SHORTEST, TIMES_COMMONER = 5, 4  # Letters; and how much commoner a typo's word is.


def unheard_of(model: Model, counts: dict[str, int], lexicon_of: Callable[[Model], set[str]]) -> list[str]:
    """The log's words that its language lacks. With none named that is English, if most of its words are."""
    code = model.settings.code or "en"
    if code not in NAMES or (code != "en" and not find_spec("wordfreq")):
        return []
    lexicon = lexicon_of(load(Stored.ready(code).folder))
    lacking = [word for word in counts if word not in lexicon]
    if not model.settings.code and 2 * sum(counts[word] for word in lacking) > sum(counts.values()):
        return []
    return [word for word in lacking if len(word) >= SHORTEST]
