"""The best few segmentations of each text, with their offsets and probabilities."""

from typing import NamedTuple

from ngramkit.arrays import read_only
from ngramkit.errors import check_top
from ngramkit.segmentation.ranking import Ranked, Tails, find_best_few
from ngramkit.segmentation.search import FULL, Tables, growing_workspaces
from ngramkit.strings import Strings, character_offsets

FEWEST_RANKED = 8  # Probabilities are shares of at least this many, so asking for fewer changes none.
BEAM, BEAM_GROWTH = 4.0, 2.0  # Wider than usual, and more so for more answers: here the runners-up matter.


class Segmentation(NamedTuple):
    words: list[str]
    offsets: list[tuple[int, int]]  # Of each word, in characters.
    score: float  # The log10 probability, with the evidence of case.
    probability: float  # Its share among the best segmentations.


def best_segmentations(tables: Tables, top: int, texts: Strings) -> list[list[Segmentation]]:
    check_top(top)
    return _spelled_out(texts, rank(tables, max(top, FEWEST_RANKED), texts), top, tables.weights["sharpness"].tolist())


def rank(tables: Tables, wanted: int, texts: Strings) -> Ranked:
    beam = max(BEAM + BEAM_GROWTH * wanted**0.5, tables.beam)
    workspaces, ranked = growing_workspaces(texts), Ranked.sized(texts, wanted)
    for workspace in workspaces:
        space = tables, workspace, Tails.sized(workspace)
        if find_best_few(read_only(texts.data), texts.offsets, wanted, beam, space, ranked) != FULL:
            break
    return ranked


def _spelled_out(texts: Strings, ranked: Ranked, top: int, sharpness: list[float]) -> list[list[Segmentation]]:
    in_characters = character_offsets(texts.data)
    starts, ends, offsets = ranked.answers
    results = []
    for i, text in enumerate(texts.to_list()):
        origin = in_characters[texts.offsets[i]]
        first, stop = ranked.offsets[i : i + 2].tolist()
        scores = ranked.scores[first:stop].tolist()
        shares = [10 ** (sharpness[ranked.styles[i]] * (score - scores[0])) for score in scores]
        answers, total = [], sum(shares)
        for k, score, share in zip(range(first, first + top), scores, shares, strict=False):
            words = slice(offsets[k], offsets[k + 1])
            word_starts, word_ends = in_characters[starts[words]] - origin, in_characters[ends[words]] - origin
            spans = list(zip(word_starts.tolist(), word_ends.tolist(), strict=True))
            answers.append(Segmentation([text[start:end] for start, end in spans], spans, score, share / total))
        results.append(answers)
    return results
