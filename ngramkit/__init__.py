"""Count n-grams at web scale; segment words and correct spelling with the counts.

Each name is imported on first use, so that a program pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ngramkit.counting.api import count
    from ngramkit.errors import NgramkitError
    from ngramkit.language.model import Model, load
    from ngramkit.segmentation.segmenter import Segmenter

_HOMES = {
    "count": "counting.api",
    "NgramkitError": "errors",
    "Model": "language.model",
    "import_counts": "exchange.importing",
    "merge": "exchange.merging",
    "export": "exchange.exporting",
    **dict.fromkeys(["segment", "respace", "correct", "suggest"], "shortcuts"),
    "Speller": "spelling.speller",
    "train_errors": "spelling.training",
    "load": "language.model",
    "Segmenter": "segmentation.segmenter",
}
__all__ = ["Model", "NgramkitError", "Segmenter", "count", "load"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ngramkit' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"ngramkit.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
