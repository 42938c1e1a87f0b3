import math
import pickle
from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE_TEXT, expected_counts, zipf_text

import ngramkit
from ngramkit import NgramkitError
from ngramkit.tokens.definition import sentences

PROPER = ["kneser-ney", "katz", "witten-bell", "absolute", "add-k", "add-0.01", "maximum-likelihood"]
TEXT = zipf_text(1500, words=120)


def vocabulary(model):
    return [model.word(k) for k in range(model.spellings.size)]


def contexts(text):
    a, b, *_ = max(sentences(text), key=len)
    return [[], ["<s>"], [a], [a, b], ["<s>", a], [b, b], ["unseen"], ["unseen", a]]


@pytest.mark.parametrize("smoothing", PROPER)
@pytest.mark.parametrize(
    ("text", "counting", "loading"),
    [
        (TEXT, {"order": 1}, {}),
        (TEXT, {"order": 3}, {}),
        (TEXT, {"order": 3, "min_count": [2, 2, 3]}, {}),
        (TEXT, {"order": 3}, {"min_count": 3}),
        (TEXT, {"order": 2}, {"max_words": 10}),
        (TEXT, {"order": 3, "min_count": [1, 900]}, {}),
        ("The cat sat. The dog ran. A cat ran. Dogs bark.", {"order": 5}, {}),
        ("a a", {"order": 2}, {}),
    ],
    ids=["unigram", "trigram", "pruned", "pruned on loading", "capped", "no bigrams", "tiny", "one word"],
)
def test_every_distribution_sums_to_one(count_text, smoothing, text, counting, loading):
    model = ngramkit.load(count_text(text, **counting), smoothing=smoothing, **loading)
    for context in contexts(text):
        probabilities = model.probability_many([*context, word] for word in vocabulary(model))
        assert sum(probabilities) == pytest.approx(1, abs=1e-4)
        assert min(probabilities) > 0 or smoothing == "maximum-likelihood"


def reference_kneser_ney(text, order):
    """Chen and Goodman's equations, with dictionaries."""
    counts = expected_counts(text, order)
    del counts["<s>",]
    preceders = Counter(gram[1:] for gram in counts)
    adjusted = {g: n if len(g) == order or g[0] == "<s>" else preceders[g] for g, n in counts.items()}

    def discount(length, count):
        n, k = Counter(a for gram, a in adjusted.items() if len(gram) == length), min(count, 3)
        return k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]

    discounts = {(length, k): discount(length, k) for length in range(1, order + 1) for k in (1, 2, 3)}

    def probability(gram):
        if not gram:
            return 1 / (1 + sum(len(g) == 1 for g in counts))
        after = {g: a for g, a in adjusted.items() if g[:-1] == gram[:-1]}
        kept, total = {g: a - discounts[len(g), min(a, 3)] for g, a in after.items()}, sum(after.values())
        lower = probability(gram[1:])
        return (kept.get(gram, 0) + (total - sum(kept.values())) * lower) / total if total else lower

    return probability


def test_kneser_ney_equals_its_equations(count_text):
    model, reference = ngramkit.load(count_text(SAMPLE_TEXT, order=3)), reference_kneser_ney(SAMPLE_TEXT, 3)
    for gram in (
        "of the united",
        "<s> the congress",
        "<s> the",
        "the united people",
        "states of zzz",
        "zzz zzz of",
        "law </s>",
    ):
        assert model.probability(gram) == pytest.approx(reference(tuple(gram.split())), rel=1e-5)


@pytest.mark.parametrize(
    ("smoothing", "gram", "expected"),
    [
        ("maximum-likelihood", "a b", 2 / 3),
        ("maximum-likelihood", "b a", 0),
        ("add-k", "a b", (2 + 1) / (3 + 5)),
        ("add-0.5", "b a", 0.5 / (2 + 2.5)),
        ("witten-bell", "a b", (2 + 2 * (2 + 4 / 5) / (9 + 4)) / (3 + 2)),
        ("stupid-backoff", "a c", 1 / 3),
        ("stupid-backoff", "b a", 0.4 * 3 / 9),
    ],
)
def test_the_formulas_by_hand(count_text, smoothing, gram, expected):
    assert ngramkit.load(count_text("a b. a b. a c"), smoothing=smoothing).probability(gram) == pytest.approx(
        expected, rel=1e-5
    )


def test_katz_discounts_by_good_turing(sample):
    counts = {gram: n for gram, n in expected_counts(SAMPLE_TEXT, 2).items() if len(gram) == 2}
    n, model = Counter(counts.values()), ngramkit.load(sample, smoothing="katz")
    common = 6 * n[6] / n[1]
    assert counts["the", "blessings"] == 1
    expected = (2 * n[2] / n[1] - common) / (1 - common) / model.count("the")
    assert model.probability("the blessings") == pytest.approx(expected, rel=1e-5)


def test_scores_are_sums_of_log_probabilities(count_text):
    model = ngramkit.load(count_text(SAMPLE_TEXT + "\nÉté chaud", order=3))
    texts = ["We the People. Of the Unyted States!", "", "ÉTÉ chaud", "..."]
    padded = [[["<s>", *words, "</s>"] for words in sentences(text)] for text in texts]
    expected = [
        sum(math.log10(model.probability(s[: i + 1])) for s in text for i in range(1, len(s))) for text in padded
    ]
    assert [model.score(text) for text in texts] == pytest.approx(expected)
    assert model.score_many(pa.array([*texts, None])).to_pylist() == pytest.approx([*expected, None])
    measured = model.perplexity(texts)
    assert (measured.tokens, measured.unknown_rate) == (12, 1 / 9)
    assert measured.perplexity == pytest.approx(10 ** (-sum(expected) / 12))


@given(texts=st.lists(st.text("ΟΣοςİßÉée\u0301\u00ad’' .1\ud800", max_size=12), max_size=8))
def test_a_text_scores_the_same_alone_and_in_a_batch(accented, texts):
    assert [accented.score(text) for text in texts] == pytest.approx(accented.score_many(texts))


@pytest.fixture(scope="module")
def accented(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accented")
    (folder / "text.txt").write_text("ος οσ ο é é e ß İ é'e 11 1.1 ée", "utf-8")
    ngramkit.count(folder / "text.txt", folder / "model")
    return ngramkit.load(folder / "model")


def test_counts_can_be_asked_for(sample):
    counts, model = expected_counts(SAMPLE_TEXT, 2), ngramkit.load(sample)
    assert model.count_many(["United States", "the", "states united", "zzz the"]) == [
        counts["united", "states"],
        counts["the",],
        0,
        0,
    ]
    with pytest.raises(NgramkitError, match="--order"):
        model.count("the united states")


def test_an_index_built_on_disk_is_the_same(count_text):
    model = ngramkit.load(count_text(TEXT, order=3))
    assert replace(model, memory=0, is_cached=False).score(TEXT) == model.score(TEXT)


def test_a_model_is_immutable_and_pickles_small(sample):
    model = ngramkit.load(sample, smoothing="katz")
    with pytest.raises(AttributeError):
        model.min_count = 2
    assert len(pickle.dumps(model)) < 400
    assert pickle.loads(pickle.dumps(model)).score("we the people") == model.score("we the people")


def test_an_unknown_smoother(sample):
    with pytest.raises(NgramkitError, match="choose one of"):
        ngramkit.load(sample, smoothing="add--1")
