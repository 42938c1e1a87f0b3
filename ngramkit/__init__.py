"""Count n-grams at web scale; segment words and correct spelling with the counts.

Each name is imported on first use, so that a program pays only for what it calls. `__init__.pyi` lists the same
names for type checkers.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "engines": ["count"],
    "errors": ["NgramkitError"],
    "evaluation.measures": ["Accuracy", "Evaluation", "SmootherScore", "evaluate"],
    "evaluation.splitting": ["CurvePoint", "evaluate_split", "learning_curve"],
    "exchange.exporting": ["export"],
    "exchange.importing": ["import_counts"],
    "exchange.merging": ["merge"],
    "exchange.pruning": ["prune"],
    "exploration.associations": ["Collocation", "collocations"],
    "exploration.predicting": ["Prediction", "next_words"],
    "exploration.similarity": ["SimilarWord", "similar"],
    "exploration.statistics": ["GramCount", "OrderStats", "Stats", "stats"],
    "language.model": ["Model", "Perplexity", "load"],
    "language.results": ["DocumentScore", "WordScore"],
    "linting.checking": ["Finding", "check"],
    "locales.word_lists": ["Language", "languages"],
    "preparing": ["prepare"],
    "segmentation.alternatives": ["Segmentation"],
    "segmenter": ["Segmenter"],
    "shortcuts": ["correct", "respace", "segment", "suggest", "unwrap"],
    "spelling.changes": ["Change", "Corrected"],
    "spelling.speller": ["Speller", "Suggestion"],
    "spelling.training": ["train_errors"],
    "tuning.tasks": ["Measure"],
    "tuning.tune": ["tune"],
    "storage.manifest": ["Manifest"],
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
