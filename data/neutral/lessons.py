"""Models of many sizes in many languages, each with text that it has not seen."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import wordfreq
from xopen import xopen

import ngramkit
from ngramkit.reading.pairs import read_pairs
from ngramkit.tuning.material import Pair, sampled
from ngramkit.tuning.typist import Typist

CORPORA = {
    "es": "wikipedia-es.txt.zst",
    "de": "laws-de.txt.zst",
    "ru": "sentences-ru.txt.zst",
    "en": "wikipedia-en/part-1.txt.zst",
}
TREEBANKS = ("de", "es", "fr", "ru", "tr")  # A little news, which has more names than the corpora have.
REAL_ERRORS = {code: f"languages/{code}/spell/words.tsv" for code in ("de", "fr", "ru")} | {"en": "spell/toefl.tsv"}
# Languages with many forms of each word, which a model often lacks. Their text is drawn from their lists.
INFLECTED = ("fi", "pl", "cs")
COUNTED = [(3000, 2), (40_000, 2), (400_000, 1), (1_500_000, 3), (30_000_000, 2)]  # Characters, and the order.
LISTED = (30_000, 80_000)  # The words of a list that is cut short.
RANKED = (20_000, 60_000)  # And of one that has only their order, which gives it a long tail.
FRESH_CHARACTERS, DRAWN_SENTENCES = 250_000, 3000  # For each model.
NOISY_LINES = 4  # One in so many goes to the typist.
MOST_TYPOS = 300
LIST_SCALE = 1e9


class Lesson(NamedTuple):
    language: str
    model: ngramkit.Model
    text: list[str]  # The model has not seen it.
    errors: Sequence[list[Pair]] = ()  # Real ones.


def lessons(data: Path, work: Path) -> list[Lesson]:
    rng = random.Random(0)
    made = chain(
        *(of_corpus(data, work, language, rng) for language in CORPORA),
        *(of_treebank(data, work, language) for language in TREEBANKS),
        *(of_list(work, language, rng) for language in INFLECTED),
    )
    return [lesson._replace(model=replace(lesson.model, is_cached=False)) for lesson in made]


def unspaced_lessons(data: Path, work: Path) -> Iterator[Lesson]:
    """Thai and Chinese, from text that has been given spaces."""
    for language in "th", "zh":
        lines = (data / "corpora" / f"segmented-{language}.txt").read_text("utf-8").splitlines()
        cut = len(lines) * 7 // 10
        (work / "text.txt").write_text("\n".join(lines[:cut]), "utf-8")
        ngramkit.count(work / "text.txt", work / language, format="text", overwrite=True)
        yield Lesson(language, replace(ngramkit.load(work / language), is_cached=False), lines[cut:])
    yield Lesson("zh", replace(ngramkit.load("zh"), is_cached=False), lines[cut:])  # The first half is benchmarked.


def of_corpus(data: Path, work: Path, language: str, rng: random.Random) -> Iterator[Lesson]:
    with xopen(data / "corpora" / CORPORA[language], "rt", encoding="utf-8") as file:
        lines = list(dict.fromkeys(file.read().splitlines()))
    cut = len(lines) * 7 // 10  # Whole articles stay apart.

    def lesson(model: ngramkit.Model, errors: Sequence[list[Pair]] = ()) -> Lesson:
        return Lesson(language, model, sampled(lines[cut:], FRESH_CHARACTERS, rng), errors)

    whole_list = word_list(language, work)
    yield lesson(whole_list, real_errors(data, language))  # A smaller model lacks too many of the answers to those.
    for words in LISTED:
        yield lesson(replace(whole_list, max_words=words))
    for words in RANKED:
        (work / "ranked.txt").write_text("\n".join(wordfreq.top_n_list(language, words)), "utf-8")
        ranked = work / f"{language}-{words}-ranked"
        ngramkit.import_counts(work / "ranked.txt", ranked, format="ranked", overwrite=True)
        yield lesson(ngramkit.load(ranked))
    for number, (size, order) in enumerate(COUNTED):
        text, typos = with_typos(sampled(lines[:cut], size, rng), rng)
        (work / "text.txt").write_text("\n".join(text), "utf-8")
        counted, named = work / f"{language}-{size}", language if number % 2 else None
        ngramkit.count(work / "text.txt", counted, order=order, format="text", language=named, overwrite=True)
        yield lesson(ngramkit.load(counted), [typos])
    misread = misreadings(sampled(lines[cut:], FRESH_CHARACTERS, rng), rng)
    ngramkit.train_errors(misread[::2], work / f"{language}-ocr", model=counted, overwrite=True)
    yield lesson(ngramkit.load(work / f"{language}-ocr"), [misread[1::2]])
    if language == "en":
        yield lesson(ngramkit.load())  # For models that have a lexicon.


def of_treebank(data: Path, work: Path, language: str) -> Iterator[Lesson]:
    lines = (data / "gold" / "languages" / language / "clean" / "sentences.tsv").read_text("utf-8").splitlines()
    whole_list = word_list(language, work)
    yield Lesson(language, whole_list, lines * 2, () if language in CORPORA else real_errors(data, language))
    yield Lesson(language, replace(whole_list, max_words=LISTED[0]), lines)


def real_errors(data: Path, language: str) -> list[list[Pair]]:
    return [read_pairs(data / "gold" / REAL_ERRORS[language])] if language in REAL_ERRORS else []


def with_typos(lines: list[str], rng: random.Random) -> tuple[list[str], list[Pair]]:
    """Users' corpora are seldom as clean as these, and their typos come again in the text to be corrected."""
    typist = Typist(Counter(" ".join(lines[:1000]).lower().split()))
    typed = [typist.typed(line) if number % NOISY_LINES == 0 else line for number, line in enumerate(lines)]
    words = (
        zip(a.split(), b.split(), strict=False)
        for a, b in zip(typed, lines, strict=True)
        if a.count(" ") == b.count(" ")
    )
    typos = [(a, b) for a, b in chain.from_iterable(words) if a != b and (a + b).isalpha()]
    return typed, rng.sample(typos, min(len(typos), MOST_TYPOS))


def misreadings(lines: list[str], rng: random.Random) -> list[Pair]:
    """The errors of a made-up OCR engine, which takes some letters for two others. They stand for `train-errors`."""
    words = list(dict.fromkeys(word for word in " ".join(lines).split() if word.isalpha() and word.islower()))
    letters = [letter for letter, _ in Counter("".join(words)).most_common(20)]
    rules = [(letter, "".join(rng.sample(letters, 2))) for letter in rng.sample(letters, 5)]
    pairs = [(word.replace(*rng.choice(rules), 1), word) for word in rng.sample(words, min(len(words), 5 * MOST_TYPOS))]
    return [(typed, word) for typed, word in pairs if typed != word]


def of_list(work: Path, language: str, rng: random.Random) -> Iterator[Lesson]:
    shares, whole_list = wordfreq.get_frequency_dict(language), word_list(language, work)
    words, so_far = list(shares), list(accumulate(shares.values()))
    for size in LISTED:
        drawn = (rng.choices(words, cum_weights=so_far, k=rng.randint(4, 20)) for _ in range(DRAWN_SENTENCES))
        text = [" ".join(sentence).capitalize() + "." for sentence in drawn]
        yield Lesson(language, replace(whole_list, max_words=size), text)


def word_list(language: str, work: Path) -> ngramkit.Model:
    """The ready model. That of English is no mere list, so wordfreq's is imported."""
    if language != "en":
        return ngramkit.load(language)
    rows = (f"{word}\t{share * LIST_SCALE:.0f}\n" for word, share in wordfreq.get_frequency_dict(language).items())
    (work / "list.tsv").write_text("".join(rows), "utf-8")
    ngramkit.import_counts(work / "list.tsv", work / "en-list", format="tsv", overwrite=True)
    return ngramkit.load(work / "en-list")
