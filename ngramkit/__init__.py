"""Count n-grams at web scale; segment words and correct spelling with the counts.

Each name is imported on first use, so that a program pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ngramkit.engines import count as count
    from ngramkit.errors import NgramkitError as NgramkitError
    from ngramkit.evaluation.measures import evaluate as evaluate
    from ngramkit.evaluation.splitting import evaluate_split as evaluate_split
    from ngramkit.evaluation.splitting import learning_curve as learning_curve
    from ngramkit.exchange.exporting import export as export
    from ngramkit.exchange.importing import import_counts as import_counts
    from ngramkit.exchange.merging import merge as merge
    from ngramkit.exploration.associations import collocations as collocations
    from ngramkit.exploration.predicting import next_words as next_words
    from ngramkit.exploration.similarity import similar as similar
    from ngramkit.exploration.statistics import stats as stats
    from ngramkit.language.model import Model as Model
    from ngramkit.language.model import load as load
    from ngramkit.segmentation.segmenter import Segmenter as Segmenter
    from ngramkit.shortcuts import correct as correct
    from ngramkit.shortcuts import respace as respace
    from ngramkit.shortcuts import segment as segment
    from ngramkit.shortcuts import suggest as suggest
    from ngramkit.spelling.speller import Speller as Speller
    from ngramkit.spelling.training import train_errors as train_errors

_MODULES = {
    "engines": ["count"],
    "errors": ["NgramkitError"],
    "evaluation.measures": ["evaluate"],
    "evaluation.splitting": ["evaluate_split", "learning_curve"],
    "exchange.exporting": ["export"],
    "exchange.importing": ["import_counts"],
    "exchange.merging": ["merge"],
    "exploration.associations": ["collocations"],
    "exploration.predicting": ["next_words"],
    "exploration.similarity": ["similar"],
    "exploration.statistics": ["stats"],
    "language.model": ["Model", "load"],
    "segmentation.segmenter": ["Segmenter"],
    "shortcuts": ["correct", "respace", "segment", "suggest"],
    "spelling.speller": ["Speller"],
    "spelling.training": ["train_errors"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name == "spark":
        return import_module("ngramkit.spark")
    if name not in _HOMES:
        raise AttributeError(f"module 'ngramkit' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"ngramkit.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(_HOMES)
