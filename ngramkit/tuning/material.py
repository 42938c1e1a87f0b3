"""What `tune` learns from: a sample of the user's text with errors put in, and their own pairs."""

import random
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ngramkit.language.model import Model
from ngramkit.spelling.lexicon import clean_words
from ngramkit.tokens.definition import WORD, normalize, pattern, sentences, tokens
from ngramkit.tuning.passages import passages
from ngramkit.tuning.typist import Typist

MOST_BYTES = 10_000_000  # Of all the text. More adds time, and little else.
# Each list of pairs gives up to so many lone misspellings, and so many words of sentences. All of its misspellings
# may also be put into the text.
LONE_WORDS, WORDS_IN_PAIRS, MOST_REPEATS = 8000, 80_000, 12
OPENING_WORDS = 4
SURVEYED_LINES, REAL_WORDS = 3000, 40_000
# A misspelling that the model has never seen gets the first. So does one that has other uses, as it is in
# the lexicon or is commoner than the second.
LEAST_RATE, MOST_RATE = 1e-5, 0.05

Pair = tuple[str, str]  # A text as it was typed, and as it should be.


def sampled(lines: Iterable[str], most_bytes: int, rng: random.Random) -> list[str]:
    """Distinct lines from all over the text, of about that size in all. Memory does not grow with the text."""
    kept: dict[str, float] = {}
    size, bar = 0, 1.0
    for line in filter(None, map(str.strip, lines)):
        if (draw := rng.random()) < bar and line not in kept:
            kept[line] = draw
            size += len(line)
        if size > most_bytes and len(kept) > 1:
            bar *= 0.9
            kept = {line: draw for line, draw in kept.items() if draw < bar} or dict([kept.popitem()])
            size = sum(map(len, kept))
    return list(kept)


def surveyed(model: Model, lines: Sequence[str]) -> list[list[str]]:
    """The words of some sentences from all over the text."""
    some = lines[:: len(lines) // SURVEYED_LINES + 1]
    return [words for line in some for words in sentences(model.settings.prepared(line))]


def fold_of(text: str, folds: int) -> int:
    """Texts that start alike fall in one fold, so near copies do."""
    return zlib.crc32(" ".join(tokens(text[:200])[:OPENING_WORDS]).encode()) % folds


def training_pairs(model: Model, lines: Sequence[str], given: Sequence[Sequence[Pair]], seed: int = 0) -> list[Pair]:
    """The lines as passages, some with errors; and the pairs that are given, which come in lists."""
    return [pair for pairs in training_pairs_by_part(model, [lines], given, seed) for pair in pairs]


def training_pairs_by_part(
    model: Model, parts: Sequence[Sequence[str]], given: Sequence[Sequence[Pair]], seed: int = 0
) -> list[list[Pair]]:
    """Those of each part of the lines, and last the given ones."""
    misspellings = [
        (normalize(typed), normalize(right)) for pairs in given for typed, right in pairs if _is_word(typed + right)
    ]
    counts = Counter(word for words in surveyed(model, [*chain(*parts)]) for word in words)
    real_words = set(model.first_spellings(REAL_WORDS))
    typos = {typed for typed, _ in misspellings} - (clean_words(model)[0] if misspellings else set())
    typist = Typist(counts, _with_rates(model, misspellings, typos), real_words, seed, model.settings)
    made = [[(typist.typed(text, share), text) for text, share in passages(lines, typist.random)] for lines in parts]
    made.append([pair for pairs in given for pair in _drawn_from(pairs, typist.random)])
    # Clean text has a few of the usual typos too, and would teach that they are right. With a capital, they are names.
    return [[pair for pair in pairs if not typos or typos.isdisjoint(pattern(WORD).findall(pair[1]))] for pairs in made]


def _drawn_from(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    yield from _share_of([pair for pair in pairs if _is_word("".join(pair))], LONE_WORDS, rng)
    phrases = [pair for pair in pairs if not _is_word("".join(pair))]
    words = sum(len(right.split()) for _, right in phrases)
    for typed, right in _share_of(phrases, len(phrases) * WORDS_IN_PAIRS // max(words, 1), rng):
        yield typed, right
        yield right, right  # Or all such text would seem to have errors.


def _share_of(pairs: list[Pair], size: int, rng: random.Random) -> list[Pair]:
    """Real errors are worth more than ours, so a short list is used several times."""
    return rng.sample(pairs * MOST_REPEATS, min(size, len(pairs) * MOST_REPEATS))


def _is_word(text: str) -> bool:
    return " " not in text


def _with_rates(model: Model, misspellings: list[Pair], typos: set[str]) -> Iterator[tuple[str, str, float]]:
    """Each misspelling and its word, with how often the one stands for the other in the model's own corpus."""
    typed, right = (model.word_counts[model.ids(pair[side] for pair in misspellings)] for side in (0, 1))
    for (misspelling, word), rate in zip(misspellings, (typed / (right + 1)).tolist(), strict=True):
        yield misspelling, word, rate if misspelling in typos and LEAST_RATE < rate < MOST_RATE else LEAST_RATE
