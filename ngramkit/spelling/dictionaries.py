"""A model's spelling dictionary, mapped from the cache."""

from collections.abc import Sequence

from ngramkit.cache.array_files import Arrays
from ngramkit.cache.bundles import unflattened
from ngramkit.cache.folder import short_hash
from ngramkit.language.model import Model
from ngramkit.spelling.tables import Dictionary


def dictionary_of(model: Model, added: Sequence[str], forbidden: Sequence[str]) -> Dictionary:
    """A user's words are indexed with the rest. Up to sixteen such indexes are kept for a model."""

    def build(model: Model) -> Arrays:
        from ngramkit.spelling.index import build_dictionary

        return build_dictionary(model, added, forbidden)

    own = short_hash(ascii((added, forbidden)).encode()) if added or forbidden else ""
    return unflattened(Dictionary, model.derived(f"spelling{own[:1]}", build, own))
