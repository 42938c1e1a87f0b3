"""Segmenting and spelling, beside instant-segment, wordsegment and SymSpell."""

import sys
import tempfile
from functools import partial
from importlib.resources import files
from pathlib import Path

import pyarrow as pa
import SymSpellCppPy
import symspellpy
from corpora import Data
from harness import cli, compare, duration, each, medians, process, report, script
from on_spark import INSTANT

import ngramkit
from ngramkit.threads import one_thread

UNIGRAMS = str(files("symspellpy") / "frequency_dictionary_en_82_765.txt")
SEGMENT_A_FILE = "import sys, ngramkit; ngramkit.segment(open(sys.argv[1]).read())"
ONE_OFF_SYMSPELL = """
import sys, symspellpy
speller = symspellpy.SymSpell()
speller.load_dictionary(sys.argv[1], 0, 1)
print(speller.lookup_compound(sys.argv[2], 2)[0].term)
"""


def segmenting(data: Data) -> None:
    exec(INSTANT, peer := {})
    segmenter = ngramkit.Segmenter()
    million = data.unspaced(1_000_000, 2, 3)
    inputs = {f"{size:,} short strings": million[:size] for size in (12_000, len(million))}
    for name, texts in (inputs | {"sentences": data.unspaced(30_000, 10, 20)}).items():
        batch, rounds = partial(segmenter.segment_many, pa.array(texts)), 3 if texts == million else 9
        many, single, theirs = medians(
            batch, each(segmenter.segment, texts), each(peer["segment"], texts), rounds=rounds
        )
        compare(f"`segment_many`, Arrow, {name}", many, "instant-segment", theirs, len(texts))
        compare(f"`segment`, {name}", single, "instant-segment", theirs, len(texts))

    (lines := data.work / "lines.txt").write_text("".join(f"{text}\n" for text in million))
    piped, as_json, many, listed = medians(
        partial(cli, "segment", stdin=lines),
        partial(cli, "segment", "--json", stdin=lines),
        partial(segmenter.segment_many, pa.array(million)),
        partial(segmenter.segment_many, million),
    )
    compare("A million lines through the CLI", piped, "`segment_many`, Arrow", many)
    compare("A million lines through the CLI", piped, "`segment_many`, a list", listed)
    compare("A million lines through the CLI", piped, "with `--json`", as_json)

    lines.write_text("".join(million)[:10_000_000])
    for name, run in ("the CLI", cli("segment", stdin=lines)), ("Python", script(SEGMENT_A_FILE, lines)):
        report(f"One string of 10 MB, in {name}", duration(run.seconds), f"{run.megabytes:.0f} MB")

    lines.write_text("cheapdealsandstuff\n")
    one_off = partial(cli, "segment", "cheapdealsandstuff")
    ours, theirs = medians(one_off, partial(process, sys.executable, "-m", "wordsegment", lines), rounds=7)
    compare(f"A one-off `segment` ({one_off().megabytes:.0f} MB)", ours, "wordsegment", theirs)

    def first_run() -> None:
        with tempfile.TemporaryDirectory() as empty:
            one_off(NGRAMKIT_CACHE=empty)

    report("The first `segment` ever", duration(*medians(first_run, warm=False)))
    with tempfile.TemporaryDirectory() as cache:
        for command in "segment", "correct", "respace":
            cli(command, "cheapdeals", NGRAMKIT_CACHE=cache)
            size = sum(file.stat().st_size for file in Path(cache).glob("*/*"))
            report(f"The English indexes, after `{command}`", f"{size / 2**20:.0f} MB")


def respacing(data: Data) -> None:
    """Beside `segment_many` on the same letters, without their spaces."""
    segmenter, clean = ngramkit.Segmenter(), data.sentences(20_000)
    inputs = {"clean": clean, "squashed": [line.replace(" ", "") for line in clean]}
    inputs |= {name: list({row[0]: 0 for row in data.gold(f"respace/{name}")}) for name in ("wikipedia", "ocr")}
    for name, texts in inputs.items():
        batch, letters = pa.array(texts), pa.array([text.replace(" ", "") for text in texts])
        many, segmenting = medians(partial(segmenter.respace_many, batch), partial(segmenter.segment_many, letters))
        compare(f"`respace_many`, {name}", many, "`segment_many`", segmenting, len(texts))
        with one_thread():
            single, many = medians(each(segmenter.respace, texts), partial(segmenter.respace_many, batch))
        compare(f"`respace`, {name}", single, "`respace_many` on one core", many, len(texts))


def spelling(data: Data) -> None:
    words = list(
        dict.fromkeys(row[0] for name in ("birkbeck", "norvig", "toefl") for row in data.gold(f"spell/{name}"))
    )
    speller, cpp, python = ngramkit.Speller(), SymSpellCppPy.SymSpell(), symspellpy.SymSpell()
    cpp.load_dictionary(UNIGRAMS, 0, 1, " ")
    python.load_dictionary(UNIGRAMS, 0, 1)
    many, single, in_cpp, in_python = medians(
        partial(speller.suggest_many, pa.array(words), top=1),
        each(partial(speller.suggest, top=1), words),
        each(lambda word: cpp.lookup(word, SymSpellCppPy.Verbosity.TOP, 2), words),
        each(lambda word: python.lookup(word, symspellpy.Verbosity.TOP, 2), words),
        rounds=9,
    )
    compare("`suggest_many(top=1)`, Arrow", many, "SymSpellCppPy", in_cpp, len(words))
    compare("`suggest(top=1)`", single, "symspellpy", in_python, len(words))

    queries = list(dict.fromkeys(row[0] for row in data.gold("context/queries")))
    in_queries = list(
        dict.fromkeys(word for query in queries for word in query.split() if not speller.is_in_lexicon(word))
    )
    ours, theirs = medians(
        partial(speller.suggest_many, pa.array(in_queries), top=1),
        each(lambda word: cpp.lookup(word, SymSpellCppPy.Verbosity.TOP, 2), in_queries),
        rounds=9,
    )
    compare(
        "The same, on the queries' words that are not in the lexicon", ours, "SymSpellCppPy", theirs, len(in_queries)
    )
    single, many, theirs = medians(
        each(speller.correct, queries),
        partial(speller.correct_many, queries),
        each(lambda text: cpp.lookup_compound(text, 2), queries),
        rounds=5,
    )
    compare("`correct`, a query", single, "SymSpellCppPy's `lookup_compound`", theirs, len(queries))
    compare("`correct_many`, a list of queries", many, "SymSpellCppPy's `lookup_compound`", theirs, len(queries))

    one_off = partial(cli, "correct", sentence := "It is a new, innovaive, and useful anayysis.")
    ours, theirs = medians(one_off, partial(script, ONE_OFF_SYMSPELL, UNIGRAMS, sentence), rounds=5)
    compare(f"A one-off `correct` ({one_off().megabytes:.0f} MB)", ours, "symspellpy", theirs)
