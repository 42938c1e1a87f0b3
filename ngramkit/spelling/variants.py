"""Words as they come out where their letters cannot be typed: without accents, or with stand-ins such as ue for ü."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from ngramkit.locales.settings import Settings
from ngramkit.spelling.edits import ACCENT_OMITTED, Rules, plain

MOST_WORDS, SURVEYED = 100_000, 200  # Of the commonest.
# A variant is no word of its own if it is up to so many times as common as variants usually are, and up to this share.
TIMES_THE_USUAL, MOST_SHARE = 3, 0.3


def stand_in_rules(settings: Settings) -> Rules:
    return dict.fromkeys(settings.stand_ins.items(), ACCENT_OMITTED)


def variants_of(words: list[str], settings: Settings) -> dict[str, list[str]]:
    """By variant, the words that have it. They come commonest first, here and in `words`."""
    accented = [word for word in words[:MOST_WORDS] if not word.isascii()]
    text = "\n".join(accented)
    ways = [text.translate(table).splitlines() for table in _ways_to_type(set(text), settings)]
    variants = defaultdict(list)
    for word, *typed in zip(accented, *ways, strict=True):
        for variant in sorted(set(typed) - {word}):
            variants[variant].append(word)
    return variants


def mere_variants(counts: dict[str, int], rare: float, settings: Settings) -> set[str]:
    """The counted words that are no commoner than people who leave out accents would make them.

    So a carefully typed corpus has none, and French `a` is too common beside `à` to be one. Nor is a word that several
    others share their letters with, as in Vietnamese. A first letter has a rate of its own, as capitals often go bare;
    and among words with a `rare` count, which are names and terms, they may do so at any rate.
    """
    shares: dict[bool, dict[str, float]] = defaultdict(dict)
    rates: dict[bool, dict[str, float]] = defaultdict(dict)  # By word, for its commonest variant.
    for variant, (word, *others) in variants_of([*counts], settings).items():
        at_start, share = variant[0] != word[0], counts.get(variant, 0) / max(counts[word], 1)
        rates[at_start][word] = max(share, rates[at_start].get(word, 0))
        if share and all(counts[other] < counts[variant] for other in others):
            shares[at_start][variant] = share
    most = {key: min(TIMES_THE_USUAL * median([*own.values()][:SURVEYED]), MOST_SHARE) for key, own in rates.items()}
    mere = {variant for key, own in shares.items() for variant, share in own.items() if share <= most[key]}
    bare_capitals = (variant for variant, share in shares[True].items() if share <= MOST_SHARE)
    return mere | {variant for variant in bare_capitals if counts[variant] <= rare}


def _ways_to_type(letters: set[str], settings: Settings) -> Iterator[dict[int, str]]:
    unaccented = {letter: plain(letter) for letter in letters}
    yield str.maketrans(settings.stand_ins | {a: b for a, b in unaccented.items() if a != b})
    if settings.stand_ins:
        yield str.maketrans(unaccented | settings.stand_ins)
        yield from (str.maketrans({letter: typed}) for letter, typed in settings.stand_ins.items())
