"""Whether a model can answer what it is asked."""

from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model
from ngramkit.storage.stored import Stored
from ngramkit.tokens.definition import normalize

SUGGESTIONS = 3


def require_counts(stored: Stored, order: int = 1) -> None:
    if stored.manifest.backoff:
        raise NgramkitError(f"{stored.folder}: it came from ARPA, which holds no counts; use a counted model")
    if len(stored.manifest.orders) < order or not stored.manifest.orders[order - 1].rows:
        raise NgramkitError(f"{stored.folder}: it has no bigrams; count it with --order 2 or more")


def unknown_word(model: Model, word: str) -> NgramkitError:
    """The error for a word that the model lacks, with the words that may have been meant."""
    from ngramkit.spelling.speller import Speller

    small = normalize(word)
    meant = [found.word for found in Speller(model).suggest(small, SUGGESTIONS) if found.word != small]
    remedy = f"did you mean {', '.join(meant)}?" if meant else "give one word that its corpus holds"
    return NgramkitError(f"{model.stored.folder}: it has no word {word!r}; {remedy}")
