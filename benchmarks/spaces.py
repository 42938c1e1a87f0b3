"""The accuracy of `segment`, `respace` and `unwrap`. Each row is answered by weights that were fitted without it."""

import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyphen
from accuracy import held_out, percent, plain_viterbi, word_f1
from corpora import Data
from harness import duration, once, report

import ngramkit
from ngramkit.tokens.definition import pattern
from ngramkit.tuning.material import fold_of

sys.path.append(str(Path(__file__).parent.parent / "data" / "english"))
from tune import RESPACE_SETS, SEGMENT_SETS, tuned

FOLDS = 3
LANGUAGES = "de", "es", "fr", "ru", "tr"
WIDTH = 60


def spaces_accuracy(data: Data) -> None:
    def fitted(name: str, is_wanted) -> ngramkit.Segmenter:
        (work := data.work / f"spaces-{name}").mkdir(exist_ok=True)
        return ngramkit.Segmenter(tuned(data.root, work, is_wanted, ["segment", "respace"]))

    with ThreadPoolExecutor(2) as pool:
        folds = [pool.submit(fitted, str(k), lambda right, k=k: fold_of(right, FOLDS) != k) for k in range(FOLDS)]
        unlabelled = pool.submit(fitted, "no-sets", lambda right: False)
    report("set", "cross-validated", "fitted on none of these sets")
    rivals = [fold.result() for fold in folds], [unlabelled.result()]
    clean = [f"clean/{name}" for name in ("wikipedia", "manuals", "queries")]
    for name in *SEGMENT_SETS, *RESPACE_SETS, *clean, *(f"languages/{code}/clean/sentences" for code in LANGUAGES):
        report(name, *(percent(is_right(name, row, own) for row in data.gold(name)) for own in rivals))


def is_right(name: str, row: list[str], segmenters: list[ngramkit.Segmenter]) -> bool:
    answers = row[1:] or row
    segmenter = segmenters[fold_of(answers[0], len(segmenters))]
    given = " ".join(segmenter.segment(row[0])).lower() if name in SEGMENT_SETS else segmenter.respace(row[0])
    return given in answers


def unwrapping(data: Data) -> None:
    """On the first part of Wikipedia, on which the hyphens' weights were not fitted."""
    hyphenator, rejoined, kept, untouched = pyphen.Pyphen(lang="en_US"), [], [], []
    lines = random.Random(0).sample((data.english() / "part-0.txt").read_text("utf-8").splitlines(), 8000)
    segmenter = ngramkit.Segmenter()
    for line in filter(str.strip, lines):
        wrapped, broken = hyphenated(line.split(), hyphenator)
        given = Counter(segmenter.unwrap(wrapped).split())
        for word, is_at_own_hyphen in broken:
            (kept if is_at_own_hyphen else rejoined).append(word in given)
        untouched += [word in given for word in line.split() if "-" in word and word not in dict(broken)]
    report(f"Of {len(rejoined):,} broken words, rejoined", percent(rejoined))
    report(f"Of {len(kept):,} true hyphens at a line's end, kept", percent(kept))
    report(f"Of {len(untouched):,} other words with a hyphen, unchanged", percent(untouched))


def hyphenated(words: list[str], hyphenator: pyphen.Pyphen) -> tuple[str, list[tuple[str, bool]]]:
    """The words set in lines; and those that a line ends in, each with whether that is at a hyphen of its own."""
    lines, broken = [""], []
    for word in words:
        room, places = WIDTH - len(lines[-1]), []
        if len(word) <= room:
            lines[-1] += f"{word} "
            continue
        for part in pattern(r"\p{L}+").finditer(word):
            places += [(part.start() + at, False) for at in hyphenator.positions(part[0])]
            places += [(part.start(), True)] if pattern(r"\w-$").search(word[: part.start()]) else []
        at, is_own = max((place for place in places if place[0] < room), default=(0, False))
        lines[-1] += word[:at] + "-" * (at > 0 and not is_own)
        lines.append(f"{word[at:]} ")
        broken += [(word, is_own)] if at else []
    return "\n".join(lines).strip(), broken


def own_models(data: Data) -> None:
    """Models of nine lines in ten of a corpus, on the tenth. The neutral weights were fitted on these among others."""
    model, lines = held_out(data, "wikipedia-es.txt.zst")
    clauses = [words for line in lines for run in pattern(r"[\p{L} ]+").findall(line.lower()) if (words := run.split())]
    clauses = list(dict.fromkeys(tuple(words) for words in clauses if 3 <= len(words) <= 12))
    training, tuned_model = data.work / "training.txt", data.work / "es-tuned"
    seconds = once(lambda: ngramkit.tune(training, tuned_model, model=model, overwrite=True))
    report("`tune` on 11 MB of Spanish", duration(seconds))
    plain = plain_viterbi(Counter(pattern(r"\p{L}+").findall(training.read_text("utf-8").lower())))
    neutral, own = ngramkit.Segmenter(model), ngramkit.Segmenter(tuned_model)
    for name, segment in ("a plain unigram Viterbi", plain), ("neutral", neutral.segment), ("tuned", own.segment):
        report(f"{len(clauses):,} Spanish clauses, {name}", percent(tuple(segment("".join(c))) == c for c in clauses))
    for name, segmenter in ("neutral", neutral), ("tuned", own):
        report(f"Clean lines kept, {name}", percent(map(str.__eq__, segmenter.respace_many(lines), lines)))
    for language in "th", "zh":
        other_script(data, f"segmented-{language}.txt")


def other_script(data: Data, name: str) -> None:
    """Word F1. Punctuation is given to both as a boundary."""
    model, lines = held_out(data, name)
    segmenter = ngramkit.Segmenter(model)
    vocabulary = set(segmenter.model.spellings.to_list())

    def longest_match(text: str) -> list[str]:
        words = []
        while text:
            words.append(next((text[:k] for k in range(min(len(text), 30), 1, -1) if text[:k] in vocabulary), text[0]))
            text = text[len(words[-1]) :]
        return words

    runs = [run.split() for line in lines for run in pattern(r"[\p{L}\p{M}\p{Nd} ]+").findall(line.lower())]
    report(f"{name}, word F1", word_f1(segmenter.segment, runs), "longest match", word_f1(longest_match, runs))
