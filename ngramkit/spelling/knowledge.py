"""All that the speller needs of a model, mapped from the cache."""

from collections.abc import Sequence

from ngramkit.cache.array_files import Arrays
from ngramkit.cache.bundles import flattened, frozen, unflattened
from ngramkit.cache.folder import short_hash
from ngramkit.language.bigrams import language_of
from ngramkit.language.letters import letters_of
from ngramkit.language.model import Model
from ngramkit.spelling.guards import signs
from ngramkit.spelling.proofreading import Knowledge
from ngramkit.spelling.scores import Weights
from ngramkit.spelling.tables import Dictionary
from ngramkit.tokens.folding import characters


def knowledge_of(
    model: Model, added: Sequence[str] = (), forbidden: Sequence[str] = (), weights: Weights | None = None
) -> Knowledge:
    dictionary = dictionary_of(model, added, forbidden)
    weights = weights_of(model) if weights is None else frozen(weights)
    own_signs = signs(model.settings.unspaced_scripts)
    return Knowledge(characters(), own_signs, model.words, language_of(model), letters_of(model), dictionary, weights)


def dictionary_of(model: Model, added: Sequence[str], forbidden: Sequence[str]) -> Dictionary:
    """A user's words are indexed with the rest. Up to sixteen such indexes are kept for a model."""

    def build(model: Model) -> Arrays:
        from ngramkit.spelling.index import build_dictionary

        return flattened(build_dictionary(model, added, forbidden))

    own = short_hash(ascii((added, forbidden)).encode()) if added or forbidden else ""
    return unflattened(Dictionary, model.derived(f"spelling{own[:1]}", build, own))


def weights_of(model: Model) -> Weights:
    """The weights are copied to the cache only so that a query need not load Arrow."""

    def build(model: Model) -> Arrays:
        from ngramkit.spelling.weights import stored_weights

        return flattened(stored_weights(model))

    return unflattened(Weights, model.derived("weights", build))
