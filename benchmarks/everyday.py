"""Tokens as given and documents' scores, beside KenLM; pruning, beside count cut-offs; and a shop's model numbers."""

import json
import random
import string
from functools import partial
from pathlib import Path

import kenlm
import numpy as np
import pandas as pd
import pyarrow as pa
from accuracy import percent
from corpora import Data
from harness import BIN, cli, compare, duration, each, medians, once, process, report
from on_spark import column_of, consume, session
from pyspark.sql import functions
from symspellpy import SymSpell, Verbosity

import ngramkit
import ngramkit.spark

PARAGRAPHS, DOCUMENTS, IN_A_DOCUMENT = 200_000, 20_000, 6
CUT_OFFS = {"20M": ["1,4,12", "1,5,8", "1,6,6", "2,4,8"], "5M": ["2,30,40", "3,20,40", "5,20,20", "5,14,50"]}
KENLM_IN_WORKERS = "import kenlm\nmodel = kenlm.Model({!r})\n"
CODES = 20_000


def paragraphs(data: Data, part: int) -> list[str]:
    return [line for line in (data.english() / f"part-{part}.txt").read_text("utf-8").split("\n") if line.strip()]


def given_models(data: Data) -> tuple[ngramkit.Model, Path]:
    """Trigrams of cased text with punctuation. lmplz miscounts a corpus's last new word unless it is a singleton."""
    lines = [*paragraphs(data, 1)[:PARAGRAPHS], "afreshwordusedonce\n"]
    text = data.made("cased.txt", lambda path: path.write_text("\n".join(lines), "utf-8"))
    options = "-o", 3, "-S", "8G", "-T", data.work, "--text", text
    arpa = data.made("cased.arpa", lambda path: process(BIN / "lmplz", *options, "--arpa", path))
    return ngramkit.load(data.made("cased", partial(ngramkit.count, text, order=3, tokens="spaces"))), arpa


def given_tokens(data: Data) -> None:
    counted, arpa = given_models(data)
    ngramkit.import_counts(arpa, data.work / "out", overwrite=True)
    theirs, lines = kenlm.Model(str(arpa)), paragraphs(data, 0)[:3000] + paragraphs(data, 1)[:3000]
    expected = np.array([score for line in lines for score in theirs.full_scores(line)])
    for name, model in ("counted", counted), ("imported", ngramkit.load(data.work / "out")):
        ours = np.array([score[1:] for line in lines for score in model.word_scores(line)])
        report(f"{name}: the largest difference over {len(ours):,} words", f"{np.abs(ours - expected).max():.1e}")


def documents(data: Data) -> None:
    model, arpa = given_models(data)
    theirs, lines = kenlm.Model(str(arpa)), paragraphs(data, 0)
    texts = ["\n".join(lines[k * IN_A_DOCUMENT : (k + 1) * IN_A_DOCUMENT]) for k in range(DOCUMENTS)]
    ours, peer = medians(partial(model.score_documents, pa.array(texts)), each(partial(scored_by, theirs), texts))
    compare("`score_documents`", ours, "kenlm", peer, len(texts))

    (records := data.work / "documents.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    report(
        "`score --json` on them",
        duration(*medians(partial(cli, "score", "-m", model.stored.folder, records, "--json"))),
    )

    (data.work / "loaded.py").write_text(KENLM_IN_WORKERS.format(str(arpa)))  # So that each worker loads it once.
    session().sparkContext.addPyFile(str(data.work / "loaded.py"))

    @functions.pandas_udf("double")
    def by_kenlm(texts: pd.Series) -> pd.Series:
        score = __import__("loaded").model.score
        return texts.map(lambda text: sum(map(score, text.split("\n"))))

    @functions.arrow_udf("double")
    def nothing(texts: pa.Array) -> pa.Array:
        return pa.nulls(len(texts), pa.float64())

    lines += paragraphs(data, 2) + paragraphs(data, 3)
    frame = column_of(data, ["\n".join(lines[k : k + IN_A_DOCUMENT]) for k in range(0, len(lines), IN_A_DOCUMENT)])
    columns = ngramkit.spark.score("text", model), by_kenlm("text"), nothing("text")
    ours, peer, least = medians(*(partial(consume, frame, column) for column in columns))
    compare("`spark.score`", ours, "kenlm in a pandas UDF", peer, frame.count())
    compare("A UDF that does nothing", least, "kenlm in a pandas UDF", peer, frame.count())


def scored_by(model: kenlm.Model, document: str) -> float:
    return sum(map(model.score, document.split("\n")))


def pruning(data: Data) -> None:
    """The last fiftieth of the corpus is held out."""
    lines = [line for part in range(4) for line in paragraphs(data, part)]
    cut, whole, small = len(lines) * 49 // 50, data.work / "whole", data.work / "out"
    (text := data.work / "training.txt").write_text("\n".join(lines[:cut]), "utf-8")

    def measured() -> tuple[str, str]:
        model = ngramkit.load(small)
        size = sum(model.stored.manifest.files.values())
        return f"{size / 2**20:.1f} MB", f"{model.perplexity(lines[cut:]).perplexity:.0f}"

    counting = partial(cli, "count", text, "--order", 3, "--overwrite")
    report("`count`", duration(*medians(partial(counting, "-o", whole), rounds=1)))
    for size, rivals in CUT_OFFS.items():
        run = cli("prune", whole, "-o", small, "--size", size, "--overwrite")
        report(f"`prune --size {size}`", *measured(), duration(run.seconds), f"{run.megabytes:.0f} MB")
        run = cli("prune", whole, "-o", small, "--size", size, "--memory", "300M", "--overwrite")
        report("The same with `--memory 300M`", *measured(), duration(run.seconds), f"{run.megabytes:.0f} MB")
        for counts in rivals:
            counting("-o", small, "--min-count", counts)
            report(f"`--min-count {counts}`", *measured())


def model_numbers(data: Data) -> None:
    """Made-up ones, in series that differ in a digit or two, with hits by Zipf's law and one slip each."""
    rng, keys = random.Random(0), string.ascii_lowercase + string.digits
    series = [
        ("".join(rng.choices(keys[:26], k=rng.randint(2, 3))), rng.choice(["", "-"]), rng.choice(["", "x", "pro"]))
        for _ in range(CODES // 10)
    ]
    codes = list(
        {f"{start}{gap}{rng.randrange(100, 9999)}{end}": 0 for start, gap, end in rng.choices(series, k=CODES)}
    )
    hits = {code: CODES // rank for rank, code in enumerate(codes, 1)}
    (log := data.work / "log.csv").write_text("text,hits\n" + "".join(f"{code},{n}\n" for code, n in hits.items()))
    ngramkit.count(log, data.work / "out", tokens="spaces", weight_field="hits", overwrite=True)
    speller, peer = ngramkit.Speller(data.work / "out"), SymSpell()
    for code, n in hits.items():
        peer.create_dictionary_entry(code, n)

    def mistyped(code: str) -> str:
        at = rng.randrange(len(code) - 1)
        own, following, key = code[at], code[at + 1], rng.choice(keys)
        return (
            code[:at]
            + rng.choice([following, following + own, key + following, own + key + following])
            + code[at + 2 :]
        )

    def by_peer(typed: str) -> str:
        return peer.lookup(typed, Verbosity.TOP, include_unknown=True)[0].term

    pairs = [(typed, code) for code in rng.sample(codes, 2000) if (typed := mistyped(code)) not in hits]
    for name, call in ("`correct`", speller.correct), ("symspellpy", by_peer):
        mended = percent(call(typed) == code for typed, code in pairs)
        report(name, mended, duration(once(each(call, [typed for typed, _ in pairs])) / len(pairs)))
