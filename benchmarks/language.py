"""Estimating and scoring, beside KenLM; and exploring, beside NLTK and word2vec."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import kenlm
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from corpora import Data
from counting import counter
from gensim.models import Word2Vec
from gensim.test.utils import datapath
from harness import BIN, cli, compare, duration, each, medians, process, report
from nltk.lm import MLE
from nltk.lm.preprocessing import padded_everygram_pipeline
from scipy.stats import spearmanr

import ngramkit
from ngramkit.exchange.lines import Lines, lines_of
from ngramkit.exploration.similarity import vectors
from ngramkit.reading.content import opened
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split
from ngramkit.smoothing.arrays import ids_of
from ngramkit.storage.places import Place
from ngramkit.strings import Strings
from ngramkit.tokens.definition import sentences
from ngramkit.tokens.vocabulary import find_words

ORDERS = 2, 3, 4, 5


def tokenized(data: Data, paragraphs: int | None = None) -> Path:
    """Our tokens, a sentence a line. lmplz miscounts a corpus's last new word unless it is a singleton."""

    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8") as out:
            lines = (line for part in sorted(data.english().iterdir()) for line in part.read_text("utf-8").split("\n"))
            for line in islice(filter(str.strip, lines), paragraphs):
                out.writelines(" ".join(words) + "\n" for words in sentences(line))
            out.write("afreshwordusedonce\n")

    return data.made(f"tokens-{paragraphs or 'all'}.txt", write)


def beside_lmplz(data: Data, text: Path, order: int) -> Path:
    """Whole processes. Return lmplz's ARPA file."""
    ours, theirs = data.work / "ours.arpa", data.work / "lmplz.arpa"

    def count_and_export() -> None:
        counter(data, text, "--order", str(order))()
        cli("export", data.work / "out", "-o", ours, "--format", "arpa", "--overwrite")

    lmplz = partial(process, BIN / "lmplz", "-o", order, "-S", "8G", "-T", data.work, "--text", text, "--arpa", theirs)
    mine, peer = medians(count_and_export, lmplz, warm=False)
    compare(f"`count` and `export`, order {order}", mine, "lmplz", peer)
    ours.unlink()
    return theirs


def estimating_less(data: Data) -> None:
    for order in ORDERS:
        theirs = beside_lmplz(data, tokenized(data, 200_000), order)
        difference = largest_difference(data.work / "out", theirs)
        report(f"Order {order}, the largest difference from lmplz in log10", f"{difference:.1e}")
        theirs.unlink()


def estimating(data: Data) -> None:
    for order in ORDERS:
        theirs = beside_lmplz(data, tokenized(data), order)
        if order == 3:
            scoring(data, theirs)
        theirs.unlink()


def arpa_lines(arpa: Path) -> Iterator[Lines]:
    with opened(Split(Place.parse(arpa), arpa.stat().st_size), Reading()) as content:
        yield from lines_of(content)


def largest_difference(folder: Path, arpa: Path) -> float:
    """Over every probability in the ARPA file, whose n-grams must be exactly the model's."""
    model = replace(ngramkit.load(folder, memory="12G"), is_cached=False)
    largest, seen = 0.0, 0
    for lines in arpa_lines(arpa):
        rows = pc.split_pattern(lines.texts.filter(pc.starts_with(lines.texts, "-")), "\t")
        log_probs = np.asarray(pc.list_element(rows, 0).cast(pa.float64()))
        grams = pc.split_pattern(pc.list_element(rows, 1), " ")
        words, lengths = grams.flatten(), np.asarray(grams.value_lengths())
        ids = find_words(model.words, Strings.from_arrow(pc.if_else(pc.ends_with(words, "s>"), "", words)))
        for order in np.unique(lengths).tolist():
            found = ids_of(model.arrays, ids[np.repeat(lengths == order, lengths)].reshape(-1, order))
            largest = max(
                largest, np.abs(model.arrays.level(order)["log_prob"][found] - log_probs[lengths == order]).max()
            )
        seen += len(rows)
    assert seen == 1 + sum(order.rows for order in model.stored.manifest.orders)  # The one more is <unk>.
    return largest


def scoring(data: Data, arpa: Path) -> None:
    lines = [" ".join(words) for sentence in data.sentences(200_000) for words in sentences(sentence)]
    model, theirs = ngramkit.load(data.work / "out"), kenlm.Model(str(arpa))
    many, single, peer = medians(
        partial(model.score_many, pa.array(lines)), each(model.score, lines), each(theirs.score, lines)
    )
    compare("`score_many`, order 3, a sentence", many, "kenlm", peer, len(lines))
    compare("`score`, order 3, a sentence", single, "kenlm", peer, len(lines))
    report(
        "Opening that model",
        duration(*medians(lambda: ngramkit.load(data.work / "out").probability("of the"), rounds=9)),
    )


def exploring(data: Data) -> None:
    folder = data.model()
    counted, *times = medians(
        counter(data, data.english()), *(partial(cli, name, "-m", folder) for name in ("stats", "collocations"))
    )
    for name, seconds in zip(("stats", "collocations"), times, strict=True):
        compare(f"`{name}`", seconds, "`count`", counted)

    # NLTK's quickest model, with the whole vocabulary but only a sample of the counts.
    model, theirs = ngramkit.load(folder), MLE(2)
    vocabulary = model.spellings.to_list()[2:]
    sample = [words for line in data.sentences(20_000) for words in sentences(line)]
    theirs.fit(padded_everygram_pipeline(2, sample)[0], vocabulary)
    contexts = ["the", "of", "united", "river", "quickly"]
    ours, peer = medians(
        each(partial(ngramkit.next_words, model=model), contexts),
        each(lambda word: sorted(vocabulary, key=partial(theirs.score, context=[word]))[-10:], contexts),
        rounds=1,
    )
    compare("`next_words`", ours, "NLTK", peer, len(contexts))

    pairs = [line.split("\t") for line in Path(datapath("simlex999.txt")).read_text().splitlines() if line[0] != "#"]
    built, text = {}, tokenized(data)
    ours, peer = medians(
        lambda: built.update(ours=vectors(replace(model, is_cached=False))),
        lambda: built.update(theirs=Word2Vec(corpus_file=str(text)).wv),
        rounds=1,
        warm=False,
    )
    compare("Building the vectors", ours, "word2vec", peer)
    first, second = (model.ids(pair[k] for pair in pairs) for k in (0, 1))
    known = [
        k
        for k, (a, b, _) in enumerate(pairs)
        if min(first[k], second[k]) > 1
        and max(first[k], second[k]) < len(built["ours"])
        and a in built["theirs"]
        and b in built["theirs"]
    ]
    human = [float(pairs[k][2]) for k in known]
    mine = spearmanr([built["ours"][first[k]] @ built["ours"][second[k]] for k in known], human)[0]
    other = spearmanr([built["theirs"].similarity(*pairs[k][:2]) for k in known], human)[0]
    report(f"SimLex-999, Spearman, on the {len(known)} pairs that both know", f"{mine:.3f}", "word2vec", f"{other:.3f}")


def smoothing(data: Data) -> None:
    """The comparison of smoothers and the learning curve in docs/language-models.md."""
    for order in 2, 3:
        found = ngramkit.evaluate_split(data.english(), order=order)
        for row in found.smoothers:
            report(order, row.smoothing, f"{row.perplexity:,.1f}", f"{row.known_perplexity:,.1f}")
        report(order, found.accuracies[0])
    for point in ngramkit.learning_curve(data.english(), data.work / "curve.png"):
        report(f"{point.tokens:,}", f"{point.perplexity:.0f}", *(f"{100 * share:.1f}" for share in point[3:]))
