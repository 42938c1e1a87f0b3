import random
from collections import Counter
from pathlib import Path

import pytest
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from nltk.probability import FreqDist
from support import SAMPLE, SAMPLE_TEXT, expected_counts, zipf_text

import ngramkit
from ngramkit import NgramkitError

COUNTS = {gram: n for gram, n in expected_counts(SAMPLE_TEXT, 2).items() if not {"<s>", "</s>"} & {*gram}}
WORDS = Counter({gram[0]: n for gram, n in COUNTS.items() if len(gram) == 1})


def test_stats(sample, here):
    found, ranked = ngramkit.stats(sample, top=2, plot="zipf.png"), sorted(WORDS.values(), reverse=True)
    assert found.tokens == WORDS.total()
    assert sum(ranked[: found.words_for_90 - 1]) < 0.9 * found.tokens <= sum(ranked[: found.words_for_90])
    assert found.orders[0].top == WORDS.most_common(2)
    assert found.orders[0].unseen_mass == ranked.count(1) / (found.tokens + found.sentences)
    assert found.orders[1].top[0] == ("of the", COUNTS["of", "the"])
    assert Path("zipf.png").read_bytes().startswith(b"\x89PNG")


def test_the_zipf_exponent_is_recovered(count_text):
    assert ngramkit.stats(count_text(zipf_text(100_000, words=1000))).zipf_exponent == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz"])
@pytest.mark.parametrize(("text", "context"), [("of the United", "the united"), ("Done. ", "<s>"), ("zzz", "zzz")])
def test_next_equals_ranking_every_word(count_text, smoothing, text, context):
    model = ngramkit.load(count_text(SAMPLE_TEXT, order=3), smoothing=smoothing)
    every = model.probability_many(f"{context} {word}" for word in [*WORDS, "</s>"])
    assert [found.probability for found in ngramkit.next_words(text, model, 15)] == pytest.approx(
        sorted(every)[:-16:-1]
    )


def test_completions(sample):
    found = ngramkit.next_words("the United Sta", sample, 50, complete=True)
    assert found[0].word == "states"
    assert {word for word, _ in found} == {word for word in WORDS if word.startswith("sta")}


@pytest.mark.parametrize(
    ("measure", "theirs"), [("llr", BigramAssocMeasures.likelihood_ratio), ("pmi", BigramAssocMeasures.pmi)]
)
def test_collocations_equal_nltk(sample, measure, theirs):
    finder = BigramCollocationFinder(
        FreqDist(WORDS), FreqDist({g: n for g, n in COUNTS.items() if len(g) == 2 and n >= 5})
    )
    expected = finder.score_ngrams(theirs)
    found = ngramkit.collocations(model=sample, measure=measure, top=15)
    assert [pair.score for pair in found] == pytest.approx([score for _, score in expected[:15]])
    assert [pair.score for pair in found] == pytest.approx([dict(expected)[tuple(pair.pair.split())] for pair in found])


def test_collocations_of_one_word(sample):
    assert ngramkit.collocations("United", sample)[0].pair == "united states"


def test_similar_words_share_their_company(count_text, here):
    rng = random.Random(0)
    kinds = {
        f"{a} {{}} {b}": words.split()
        for a, b, words in [("feed", "meat", "cat dog"), ("paint", "wall", "red blue"), ("sail", "home", "boat ship")]
    }
    model = count_text("\n".join(frame.format(rng.choice(words)) for frame, words in [*kinds.items()] * 50))
    model = model.rename(model.with_name("$x$"))
    assert ngramkit.similar("cat", model, plot="map.svg")[0].word == "dog"
    assert ">dog<" in Path("map.svg").read_text("utf-8")
    ngramkit.stats(model, plot="zipf.svg")
    assert "$x$<" in Path("zipf.svg").read_text("utf-8")


def test_what_a_model_lacks_is_named(sample, count_text):
    for ask in ngramkit.similar, ngramkit.collocations:
        with pytest.raises(NgramkitError, match="did you mean congress"):
            ask("congres", sample)
        with pytest.raises(NgramkitError, match="no bigrams"):
            ask("a", count_text("a b", order=1))
    with pytest.raises(NgramkitError, match="count more text"):
        ngramkit.similar("a", count_text("a"))
    assert ngramkit.next_words("a", count_text("a b b", order=1), 1)[0].word == "b"


def test_evaluate_ranks_the_smoothers():
    found = ngramkit.evaluate_split(SAMPLE, split=0.2)
    perplexities = {row.smoothing: row.perplexity for row in found.smoothers}
    assert perplexities["kneser-ney"] < perplexities["add-k"] < perplexities["maximum-likelihood"] == float("inf")
    assert found.accuracies[0].word_f1 > 0.8
    assert found == ngramkit.evaluate_split(SAMPLE, split=0.2) != ngramkit.evaluate_split(SAMPLE, split=0.2, seed=1)


def test_gold_pairs(sample, here):
    Path("cuts.tsv").write_text("wethepeople\twe the people\nunitedstates\tunit ed states\n")
    Path("typos.csv").write_text(
        "id,correction,typo\n1,congress,congres\n2,we the people,we the peeple\n3,estates,states\n"
    )
    cuts, typos = ngramkit.evaluate(model=sample, segment_gold="cuts.tsv", spell_gold="typos.csv").accuracies
    assert (cuts.exact, cuts.word_f1, typos.exact) == (0.5, 8 / 11, 2 / 3)


def test_the_learning_curve(here):
    points = ngramkit.learning_curve(SAMPLE, "curve.png", split=0.2)
    assert points[0].unknown_rate > points[-1].unknown_rate
    assert points[0].word_f1 < points[-1].word_f1
    assert Path("curve.png").stat().st_size
    assert len(Path("curve.png.tsv").read_text().splitlines()) == len(points) + 1
