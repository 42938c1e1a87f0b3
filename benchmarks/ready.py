"""The ready models. Each language is answered by neutral weights that were fitted without it."""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import jieba
import pyarrow as pa
import pyarrow.parquet as pq
import wordfreq
import wordninja_enhanced
from accuracy import changed, in_context, percent, plain_viterbi, word_f1
from corpora import Data
from harness import cli, compare, duration, each, medians, report

import ngramkit
from ngramkit.spelling.keyboard import neighbouring_keys
from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import copy_files, write_extra
from ngramkit.storage.places import Place
from ngramkit.storage.stored import Stored
from ngramkit.tuning.material import fold_of

sys.path.append(str(Path(__file__).parent.parent / "data" / "neutral"))
from tune import fitted

SPACED = ["de", "es", "fr", "ru", "tr"]
LEFT_OUT = {"list-segmenter": [*SPACED, "zh"], "respacer": SPACED, "speller": SPACED}
HUNSPELL = {"de": "de_DE", "fr": "fr_FR", "ru": "ru_RU"}
NINJA = "de", "es", "fr"
SHORTEST_WITH_SLIP, FOLDS = 3, 2
COMMANDS = "segment", "correct"


def ready_accuracy(data: Data) -> None:
    report("", "`segment`", "plain Viterbi", "wordninja", "`suggest`", "Hunspell", "slips", "changed", "`respace`")
    for code in SPACED:
        model = without_its_lessons(data, code)
        segmenter, speller = ngramkit.Segmenter(model), ngramkit.Speller(model)
        clean = [line for (line,) in data.gold(f"languages/{code}/clean/sentences")]
        rng = random.Random(0)
        slipped = [(with_slip(line, rng), line) for line in clean * 4]
        report(
            code,
            *segmenting(data, code, segmenter),
            *suggesting(data, code, speller),
            in_context(slipped, speller.correct_many([typed for typed, _ in slipped]))[0],
            changed(speller.correct_many(clean)),
            percent(line == segmenter.respace(line) for line in clean),
        )
    chinese, japanese = ([row[1].split() for row in data.gold(f"languages/{c}/words/clauses")] for c in ("zh", "ja"))
    rivals = ngramkit.Segmenter(without_its_lessons(data, "zh")).segment, ngramkit.Segmenter("zh").segment, jieba.lcut
    report("zh, word F1: left out; fitted on other sentences; jieba", *(word_f1(cut, chinese) for cut in rivals))
    report("ja, word F1", word_f1(ngramkit.Segmenter("ja").segment, japanese))


def ready_suggesting(data: Data) -> None:
    """Cross-validated: the weights have seen the language, and the misspellings of other words."""
    hits: dict[str, list[bool]] = {code: [] for code in HUNSPELL}
    for fold in range(FOLDS):
        with tempfile.TemporaryDirectory(dir=data.work) as scratch:
            (tables,) = fitted("speller", data.root, Path(scratch), is_wanted=partial(is_outside, fold))
        for code, own in hits.items():
            speller = ngramkit.Speller(with_weights(data, code, tables))
            rows = [row for row in data.gold(f"languages/{code}/spell/words") if not is_outside(fold, row[1])]
            own += (speller.suggest(typed, top=1)[0].word.lower() == right for typed, right in rows)
    for code, own in hits.items():
        report(code, percent(own))


def is_outside(fold: int, right: str) -> bool:
    """The forms of a word fall in one fold."""
    return fold_of(right[:4], FOLDS) != fold


def segmenting(data: Data, code: str, segmenter: ngramkit.Segmenter) -> list[str]:
    counts = Counter({word: 1e9 * share for word, share in wordfreq.get_frequency_dict(code).items()})
    rivals = [segmenter.segment, plain_viterbi(counts)]
    rivals += [wordninja_enhanced.LanguageModel(code).split] if code in NINJA else []
    rows = data.gold(f"languages/{code}/segment/clauses")
    return [*(percent(" ".join(cut(row[0])).lower() in row[1:] for row in rows) for cut in rivals), ""][:3]


def suggesting(data: Data, code: str, speller: ngramkit.Speller) -> list[str]:
    if code not in HUNSPELL:
        return ["", ""]
    typed, right = zip(*data.gold(f"languages/{code}/spell/words"), strict=True)
    ours = [suggestions[0].word for suggestions in speller.suggest_many(typed, top=1)]
    command = ["hunspell", "-a", "-i", "utf-8", "-d", HUNSPELL[code]]
    said = subprocess.run(command, input="".join(f"^{word}\n" for word in typed), capture_output=True, encoding="utf-8")
    replies = said.stdout.partition("\n")[2].split("\n\n")[: len(typed)]
    theirs = [reply.partition(": ")[2].partition(",")[0] for reply in replies]
    return [percent(a.lower() == b for a, b in zip(given, right, strict=True)) for given in (ours, theirs)]


def with_slip(line: str, rng: random.Random) -> str:
    """In one word, a letter is left out, swapped with the next, or has a neighbouring key for it or beside it."""
    words = line.split(" ")
    if not (places := [k for k, word in enumerate(words) if word.isalpha() and len(word) >= SHORTEST_WITH_SLIP]):
        return line
    word = words[place := rng.choice(places)]
    at = rng.randrange(len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    key = rng.choice(neighbouring_keys().get(letter.lower(), letter))
    words[place] = before + rng.choice([after, after[0] + letter + after[1:], key + after, letter + key + after])
    return " ".join(words)


def without_its_lessons(data: Data, code: str) -> Path:
    folders = [data.made(f"without-{task}", partial(fit_without_each, data, task)) for task in LEFT_OUT]
    files = (file for folder in folders for file in folder.glob(f"{code}/*.parquet"))
    return with_weights(data, code, {file.stem: pq.read_table(file) for file in files})


def with_weights(data: Data, code: str, tables: dict[str, pa.Table]) -> Path:
    """A copy of the ready model."""
    with drafting(Place.parse(data.work / f"ready-{code}"), [], overwrite=True) as draft:
        manifest = copy_files(Stored.open(code), draft.folder)
        for kind, table in tables.items():
            write_extra(draft.folder, manifest, kind, table)
        draft.publish(manifest)
    return data.work / f"ready-{code}"


def fit_without_each(data: Data, task: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=data.work) as scratch:
        codes, made = LEFT_OUT[task], Path(scratch, "weights")
        for code, tables in zip(codes, fitted(task, data.root, Path(scratch), codes), strict=True):
            (made / code).mkdir(parents=True)
            for kind, table in tables.items():
                pq.write_table(table, made / code / f"{kind}.parquet")
        made.rename(folder)


def ready_speed(data: Data) -> None:
    lines = data.text("segmented-zh.txt").splitlines()
    words, rng = " ".join(lines).split(), random.Random(0)
    texts = list({"".join(rng.choices(words, k=rng.randint(5, 25))) for _ in range(50_000)})
    many = partial(ngramkit.Segmenter("zh").segment_many, pa.array(texts))
    ours, theirs = medians(many, each(jieba.lcut, texts))
    compare("Chinese `segment_many`", ours, "jieba", theirs, len(texts))

    for command in COMMANDS:
        starts(data, command)
    with tempfile.TemporaryDirectory(dir=data.work) as empty:
        questions = data.text("questions-en.txt").splitlines()[:100]
        report(
            "A hundred lines through `correct`, first ever",
            duration(cli("correct", *questions, NGRAMKIT_CACHE=empty).seconds),
        )


def starts(data: Data, command: str) -> None:
    """Each language's first run, once another language has compiled the kernels; and its later runs."""
    with tempfile.TemporaryDirectory(dir=data.work) as cache:
        cli(command, "-m", "sl", "hotel", NGRAMKIT_CACHE=cache)
        for code in "en", "de", "ru", "tr", "fi", "zh":
            run = partial(cli, command, "-m", code, "hotelinberlin", NGRAMKIT_CACHE=cache)
            report(f"`{command}`, {code}: first; later", duration(run().seconds), duration(*medians(run, rounds=5)))
