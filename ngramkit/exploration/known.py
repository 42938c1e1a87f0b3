"""Looking up a word that the user asks about."""

from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model
from ngramkit.tokens.definition import normalize


def unknown_word(model: Model, word: str) -> NgramkitError:
    """The error for a word that the model lacks, with the words that may have been meant."""
    from ngramkit.spelling.speller import Speller

    meant = [found.word for found in Speller(model).suggest(normalize(word), 3) if found.word != normalize(word)]
    remedy = f"did you mean {', '.join(meant)}?" if meant else "give one word that its corpus holds"
    return NgramkitError(f"{model.stored.folder}: it has no word {word!r}; {remedy}")
