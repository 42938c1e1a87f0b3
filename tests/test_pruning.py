"""A smaller model that fits a size."""

import re
from pathlib import Path

import pytest
from support import SAMPLE_TEXT, run, stored_counts

import ngramkit
from ngramkit import NgramkitError
from ngramkit.language.index import build_index, index_bytes


def size_of(folder):
    return sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file())


@pytest.fixture
def whole(count_text, here):
    return count_text(SAMPLE_TEXT, order=3)


def test_it_fits_and_sums_to_one(whole):
    perplexities = []
    for kilobytes in 20, 35:
        ngramkit.prune(whole, "small", size=f"{kilobytes}K", overwrite=True)
        assert 0.7 * kilobytes < size_of("small") / 1024 <= kilobytes
        model = ngramkit.load("small")
        assert stored_counts("small").items() <= stored_counts(whole).items()
        assert model.spellings.size == ngramkit.load(whole).spellings.size
        words = ["zzz", "</s>", *model.spellings.to_list()[2:]]
        for context in ["<s>"], ["of", "the"], ["zzz", "shall"]:
            assert sum(model.probability_many([[*context, word] for word in words])) == pytest.approx(1, abs=1e-4)
        assert model.count("united states") == 87
        perplexities.append(model.perplexity(SAMPLE_TEXT).perplexity)
    assert perplexities[0] > perplexities[1]


def test_too_small_a_size_says_what_the_least_is(whole):
    with pytest.raises(NgramkitError, match=r"give \d+K or more") as refusal:
        ngramkit.prune(whole, "small", size="1K")
    assert not Path("small").exists()
    least = re.search(r"give (\d+K)", str(refusal.value))[1]
    assert "its index" in run("prune", whole, "-o", "small", "--size", least).stderr
    assert ngramkit.Segmenter("small").segment("wethepeople") == ["we", "the", "people"]


def test_a_model_that_fits_stays_whole(whole):
    assert ngramkit.prune(whole, "same", size="1G").complete
    assert stored_counts("same") == stored_counts(whole)


def test_english_keeps_its_speller_and_weights(here):
    manifest = ngramkit.prune("english", "small", size="8M")
    assert size_of("small") <= 8 << 20
    assert sorted(manifest.extras.values()) == sorted(ngramkit.load().stored.manifest.extras.values())
    assert ngramkit.Segmenter("small").segment("cheapdealsandstuff") == ["cheap", "deals", "and", "stuff"]


def test_the_index_takes_what_is_reported(whole):
    model = ngramkit.load(whole)
    assert index_bytes(model.stored) == sum(array.nbytes for array in build_index(model.estimator()).values())
