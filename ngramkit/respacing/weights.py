"""What `tune` learns for `respace`: the two networks and the windows' table. The neutral ones are beside this file."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ngramkit.arrays import Array
from ngramkit.cache.array_files import Arrays
from ngramkit.cache.bundles import flattened, frozen, unflattened
from ngramkit.language.model import Model
from ngramkit.network import Network
from ngramkit.respacing.characters import kinds_of
from ngramkit.respacing.features import NAMES
from ngramkit.respacing.windows import SLOTS
from ngramkit.respacing.workspace import Knowledge
from ngramkit.segmentation.search import Tables
from ngramkit.segmentation.word_lists import tail
from ngramkit.tokens.folding import characters

if TYPE_CHECKING:
    import pyarrow as pa

NEUTRAL = {
    kind: Path(__file__).with_name(f"neutral-{kind}.parquet") for kind in ("windows", "first-look", "second-look")
}


class Learned(NamedTuple):
    windows: Array
    first_look: Network
    second_look: Network

    def as_tables(self) -> "dict[str, pa.Table]":
        import pyarrow as pa

        from ngramkit.storage.networks import as_table

        return dict(
            zip(
                NEUTRAL,
                [pa.table({"log_odds": self.windows}), *(as_table(look, NAMES) for look in self[1:])],
                strict=True,
            )
        )


def learned_of(model: Model) -> Learned:
    """The model's own, or else the neutral ones. They are copied to the cache so that a query need not load Arrow."""
    return unflattened(Learned, model.derived("respacing-weights", _stored))


def knowledge_of(model: Model, tables: Tables, learned: Learned | None = None) -> Knowledge:
    learned = learned_of(model) if learned is None else frozen(learned)
    tables = tables._replace(characters=characters())  # Here the ² of m² is a sign, and no number.
    return Knowledge(tables, tail(model), model.settings.joins_compounds, kinds_of(model), *learned)


def _stored(model: Model) -> Arrays:
    from ngramkit.storage.extras import read_extra_or, refusing_other_kinds
    from ngramkit.storage.networks import from_table

    windows, *looks = (read_extra_or(model.stored, kind, neutral) for kind, neutral in NEUTRAL.items())
    with refusing_other_kinds(model.stored, "respacing"):
        log_odds = np.asarray(windows["log_odds"]).astype(np.int8, casting="safe").reshape(SLOTS)
        return flattened(Learned(log_odds, *(from_table(look, NAMES) for look in looks)))
