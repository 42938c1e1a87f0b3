"""Learn the error model from pairs of a misspelling and the word that was meant."""

import math
import os
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import takewhile

import pyarrow as pa

from ngramkit.errors import NgramkitError
from ngramkit.language.model import load
from ngramkit.reading.pairs import read_pairs
from ngramkit.reading.small import read_words
from ngramkit.spelling.edits import EDGE, LONGEST_PIECE, LONGEST_WORD, Rules
from ngramkit.spelling.hunspell import Hunspell, is_hunspell
from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import copy_files, drop_extra, write_extra
from ngramkit.storage.manifest import Manifest
from ngramkit.storage.places import Location, Place
from ngramkit.storage.stored import Stored
from ngramkit.tokens.definition import normalize
from ngramkit.tokens.vocabulary import FIRST_WORD

PRIOR_COUNT = 30  # Added to each piece's count, so that one sighting of a rare piece proves little.
PAIRS_TO_TRUST = 1000  # With this many pairs, a slip that none of them shows is half as likely as before.


def train_errors(
    pairs: Location | Iterable[tuple[str, str]] | None,
    output: Location,
    *,
    model: Location | None = None,
    lexicon: Location | None = None,
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> Manifest:
    """Copy `model` to `output`, with edits learned from (misspelling, intended word) pairs or a file of them.

    `lexicon` is a file of the right words, or a Hunspell `.dic`. Without it the model keeps its own. With it, `pairs`
    may be None.
    """
    if pairs is None and not lexicon:
        raise NgramkitError("there is nothing to learn; give a file of pairs, a --lexicon, or both")
    stored = Stored.open(model)
    rules = None if pairs is None else _rules_from(pairs, encoding)
    with drafting(Place.parse(output), [stored.folder], overwrite) as draft:
        words, hunspell = _lexicon_from(Place.parse(lexicon), encoding, model) if lexicon else (None, None)
        manifest = copy_files(stored, draft.folder)
        write_spelling(draft.folder, manifest, rules, words)
        if hunspell:
            write_extra(draft.folder, manifest, "hunspell", pa.Table.from_pylist([hunspell.files]))
        draft.publish(manifest)
    return manifest


def _rules_from(pairs: Location | Iterable[tuple[str, str]], encoding: str) -> Rules:
    if isinstance(pairs, str | os.PathLike):
        source, rows = str(Place.parse(pairs)), read_pairs(pairs, encoding)
    else:
        source, rows = "the pairs", list(pairs)
    rules = learn_edits((row[0], row[1]) for row in rows)
    if len(rules) < 2:
        raise NgramkitError(f"{source}: no pair shows a misspelling; give a misspelling, then the word that was meant")
    return rules


def _lexicon_from(file: Place, encoding: str, model: Location | None) -> tuple[set[str], Hunspell | None]:
    if is_hunspell(file):
        loaded = load(model)
        hunspell = Hunspell.read(file, loaded.settings)
        words = hunspell.lexicon(loaded.spellings.part(FIRST_WORD, loaded.spellings.size).to_list())
    else:
        words, hunspell = set(read_words(file, encoding)[0]), None
    if not words:
        raise NgramkitError(f"{file}: it holds no words; list one on each line, or drop --lexicon")
    return words, hunspell


def write_spelling(
    folder: Place, manifest: Manifest, rules: Rules | None, lexicon: Iterable[str] | None, regional: Container[str] = ()
) -> None:
    """Add edits, a lexicon or both to a draft. One `regional` spelling is never changed to another."""
    if rules:
        pairs = sorted(rules)
        edits = {
            "intended": [a for a, _ in pairs],
            "typed": [b for _, b in pairs],
            "log_prob": [*map(rules.get, pairs)],
        }
        write_extra(folder, manifest, "edits", pa.table(edits))
    if lexicon is not None:
        words = sorted(set(map(manifest.language.normalize, lexicon)))
        is_regional = pa.array([word in regional for word in words], pa.bool_())
        columns = {"word": pa.array(words, pa.large_string()), "regional": is_regional}
        write_extra(folder, manifest, "lexicon", pa.table(columns))
        drop_extra(manifest, "hunspell")


def learn_edits(pairs: Iterable[tuple[str, str]]) -> Rules:
    """log p(typed piece | intended piece): how often the edit was made, over how often it could have been."""
    made: Counter[tuple[str, str]] = Counter()
    chances: Counter[str] = Counter()
    used = 0
    for pair in pairs:
        typed, intended = (f"{EDGE}{normalize(word)}{EDGE}" for word in pair)
        if typed != intended and max(len(typed), len(intended)) <= LONGEST_WORD:
            used += 1
            made.update(set(_edits(_aligned(intended, typed))))
            chances.update(intended[i : i + k] for k in range(LONGEST_PIECE + 1) for i in range(len(intended) - k + 1))
    least = 2 if used > PAIRS_TO_TRUST else 1
    rules = {
        (intended, typed): round(math.log10(count / (chances[intended] + min(PRIOR_COUNT, used))), 2)
        for (intended, typed), count in made.items()
        if count >= least and intended != typed
    }
    return rules | {("", ""): round(-math.log10(1 + used / PAIRS_TO_TRUST), 2)}


def _edits(steps: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Every short run of steps that holds a change."""
    for first in range(len(steps)):
        intended = typed = ""
        for a, b in steps[first:]:
            intended, typed = intended + a, typed + b
            if max(len(intended), len(typed)) > LONGEST_PIECE:
                break
            if intended != typed:
                yield intended, typed


def _shared_start(a: str, b: str) -> str:
    return "".join(x for x, _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))


def _aligned(intended: str, typed: str) -> list[tuple[str, str]]:
    """The fewest steps from one word to the other, each a letter or nothing for a letter or nothing."""
    head = _shared_start(intended[:-1], typed[:-1])
    tail = _shared_start(intended[len(head) :][::-1], typed[len(head) :][::-1])[::-1]
    a, b = (word[len(head) : len(word) - len(tail)] for word in (intended, typed))
    best: dict[tuple[int, int], tuple[int, list[tuple[str, str]]]] = {(0, 0): (0, [])}
    for i, j in ((i, j) for i in range(len(a) + 1) for j in range(len(b) + 1) if i or j):
        moves = [
            (best[i - di, j - dj], (a[i - di : i], b[j - dj : j]))
            for di, dj in ((1, 1), (1, 0), (0, 1))
            if di <= i and dj <= j
        ]
        (cost, steps), step = min(moves, key=lambda move: move[0][0] + (move[1][0] != move[1][1]))
        best[i, j] = cost + (step[0] != step[1]), [*steps, step]
    return [*zip(head, head, strict=True), *best[len(a), len(b)][1], *zip(tail, tail, strict=True)]
