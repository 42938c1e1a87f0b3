"""From pairs of a typed text and the right one, to each doubted word's candidates and which of them is right."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from ngramkit.arrays import offsets_of
from ngramkit.locales.settings import Settings
from ngramkit.spelling.candidates import KEEP
from ngramkit.spelling.features import SHARED
from ngramkit.spelling.proofreader import Proofreader
from ngramkit.spelling.proofreading import CHANGES, EXAMPLES
from ngramkit.spelling.speller import THRESHOLD
from ngramkit.strings import Strings
from ngramkit.tokens.definition import TOKEN, pattern
from ngramkit.tuning.fitting import NONE_OF_THEM, Examples, loss
from ngramkit.tuning.material import Pair

PAIRS_AT_ONCE = 500


class Meant(NamedTuple):
    """What the typed text should have from some token's start to `end`, normalised."""

    end: int
    words: str


class Tally(NamedTuple):
    """How many words of some texts are of each kind."""

    wrong: int
    fixed: int
    right: int
    broken: int
    changed: int

    @property
    def shares(self) -> tuple[float, float]:
        """Of the wrong words, those that are fixed; and of the right ones, those that are broken."""
        return self.fixed / max(self.wrong, 1), self.broken / max(self.right, 1)


def examples_of(pairs: Sequence[Pair], proofreader: Proofreader) -> Examples:
    firsts = range(0, max(len(pairs), 1), PAIRS_AT_ONCE)
    return Examples.joined([_examples(pairs[first : first + PAIRS_AT_ONCE], proofreader) for first in firsts])


def _examples(pairs: Sequence[Pair], proofreader: Proofreader) -> Examples:
    rows, spellings, features = proofreader.many(Strings.of(typed for typed, _ in pairs), EXAMPLES)
    normalize = proofreader.settings.normalize
    firsts = np.flatnonzero(rows["kind"] == KEEP)
    sizes = np.diff(firsts, append=len(rows))
    spelled, ends = spellings.to_list(), rows["end"].tolist()
    meant_in = [
        None if typed == right else meant_by_start(typed, right, proofreader.settings) for typed, right in pairs
    ]
    right, is_known = np.zeros(len(firsts), np.int64), np.ones(len(firsts), bool)
    words = zip(firsts.tolist(), sizes.tolist(), rows[["text", "start"]][firsts].tolist(), strict=True)
    for i, (first, size, (number, start)) in enumerate(words):
        typed, meant = pairs[number][0], meant_in[number]
        if meant is None:
            continue
        if start not in meant:
            is_known[i] = False
            continue
        end, wanted = meant[start]
        given = [normalize(typed[start:end])]
        for k in range(first + 1, first + size):
            ending = typed[ends[k] : end]  # Of a possessive.
            given.append(spelled[k] + normalize(ending) if ends[k] <= end and " " not in ending else "")
        right[i] = given.index(wanted) if wanted in given else NONE_OF_THEM
    own = features[np.repeat(is_known, sizes), SHARED:]
    return Examples(features[firsts[is_known], :SHARED], own, offsets_of(sizes[is_known]), right[is_known])


def meant_by_start(typed: str, right: str, settings: Settings) -> dict[int, Meant]:
    """What is meant at each token of the typed text, where the two texts line up."""
    typed, right, normalize = (
        settings.with_elisions_apart(typed),
        settings.with_elisions_apart(right),
        settings.normalize,
    )
    tokens = list(pattern(TOKEN).finditer(typed))
    given, wanted = [normalize(token[0]) for token in tokens], [*map(normalize, pattern(TOKEN).findall(right))]
    meant: dict[int, Meant] = {}
    for _, first, stop, wanted_first, wanted_stop in SequenceMatcher(None, given, wanted, autojunk=False).get_opcodes():
        own, words = tokens[first:stop], wanted[wanted_first:wanted_stop]
        if len(own) == len(words):
            meant |= {token.start(): Meant(token.end(), word) for token, word in zip(own, words, strict=True)}
        elif words and (len(own) == 1 or "".join(given[first:stop]) == words[0]):
            meant[own[0].start()] = Meant(own[-1].end(), " ".join(words))
    return meant


def loss_on(proofreader: Proofreader, pairs: Sequence[Pair]) -> float:
    return loss(proofreader.knowledge.weights.network, examples_of(pairs, proofreader))


def tally_of(proofreader: Proofreader, pairs: Sequence[Pair]) -> Tally:
    rows, spellings, _ = proofreader.many(Strings.of(typed for typed, _ in pairs), CHANGES)
    changes = {
        (number, start): (end, spelling)
        for (probability, number, start, end, *_), spelling in zip(rows.tolist(), spellings.to_list(), strict=True)
        if probability >= THRESHOLD
    }
    normalize = proofreader.settings.normalize
    fixed, broken = [], []
    for number, (typed, right) in enumerate(pairs):
        for start, (end, wanted) in meant_by_start(typed, right, proofreader.settings).items():
            stop, spelling = changes.get((number, start), (start, ""))
            if normalize(typed[start:end]) == wanted:
                broken.append(bool(spelling))
            else:
                fixed.append(spelling + normalize(typed[stop:end]) == wanted)
    return Tally(len(fixed), sum(fixed), len(broken), sum(broken), len(changes))
