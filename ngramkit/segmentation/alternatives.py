"""The best few segmentations of each text, with their offsets and probabilities."""

from typing import NamedTuple

from ngramkit.errors import check_top
from ngramkit.native.strings import Strings, character_offsets, read_only
from ngramkit.segmentation.ranking import Ranked, Tails, rank_all
from ngramkit.segmentation.search import FULL, Tables, ever_larger

RANKED = 8  # Probabilities are shares of at least this many answers, so asking for fewer changes none.


class Segmentation(NamedTuple):
    words: list[str]
    offsets: list[tuple[int, int]]  # Of each word, in characters.
    score: float  # The log10 probability, with the evidence of case.
    probability: float  # Its share among the best segmentations.


def best_segmentations(tables: Tables, top: int, texts: Strings) -> list[list[Segmentation]]:
    check_top(top)
    beam = max(6.0 + 2 * top**0.5, tables.weights.beam)  # Wider than usual: here the runners-up matter.
    tables, wanted = tables._replace(weights=tables.weights._replace(beam=beam)), max(top, RANKED)
    spaces, ranked = ever_larger(texts), Ranked.sized(texts, wanted)
    rank_all.patience -= (wanted - RANKED) * len(texts.data) // RANKED  # More answers are more work.
    for scratch in spaces:
        space = tables, scratch, Tails.sized(scratch)
        if rank_all(read_only(texts.data), texts.offsets, wanted, space, ranked) != FULL:
            break
    return _spelled_out(texts, ranked, top)


def _spelled_out(texts: Strings, ranked: Ranked, top: int) -> list[list[Segmentation]]:
    places, (starts, ends, offsets), results = character_offsets(texts.data), ranked.answers, []
    for i, text in enumerate(texts.to_list()):
        origin, (first, stop) = places[texts.offsets[i]], ranked.offsets[i : i + 2].tolist()
        scores = ranked.scores[first:stop].tolist()
        shares = [10 ** (score - scores[0]) for score in scores]
        answers, total = [], sum(shares)
        for k, score, share in zip(range(first, first + top), scores, shares, strict=False):
            sides = ((places[side[offsets[k] : offsets[k + 1]]] - origin).tolist() for side in (starts, ends))
            spans = list(zip(*sides, strict=True))
            answers.append(Segmentation([text[a:b] for a, b in spans], spans, score, share / total))
        results.append(answers)
    return results
