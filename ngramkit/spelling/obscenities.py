"""Which of a model's words are obscene."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

from ngramkit.language.model import Model

LIST = Path(__file__).with_suffix(".toml")
MARKER_PROBABILITY = 1e-3  # Each marker is several times commoner than this in its own language.


def are_obscene(model: Model, words: Iterable[str]) -> list[bool]:
    languages = tomllib.loads(LIST.read_text("utf-8")).values()
    total = model.word_counts.sum()
    spoken = [own for own in languages if model.word_counts[model.ids([own["marker"]])[0]] > MARKER_PROBABILITY * total]
    obscene = re.compile("({})('s)?".format("|".join(pattern for own in spoken for pattern in own["patterns"].split())))
    return [bool(obscene.fullmatch(word)) for word in words]
