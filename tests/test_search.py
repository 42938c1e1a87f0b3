"""The segmenter's and the speller's searches, against enumeration."""

import math
import re
from functools import cache
from itertools import pairwise, product

import plain_segmenter
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import zipf_text

import ngramkit
from ngramkit.segmentation.evidence import Weights
from ngramkit.spelling.entries import nearby_all
from ngramkit.spelling.knowledge import dictionary_of
from ngramkit.spelling.nearby import Breadth

FOUR_LETTERS = str.maketrans("efghijklmnopé", "abcdabcdabcda")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("four-letters")
    (folder / "text.txt").write_text(zipf_text(1500, words=400).translate(FOUR_LETTERS))
    for order in 2, 3:
        ngramkit.count(folder / "text.txt", folder / f"model-{order}", order=order)
    return [ngramkit.load(folder / f"model-{order}") for order in (2, 3)]


@pytest.fixture(scope="module")
def model(models):
    return models[0]


def enumerated(text, segmenter):
    """The score of every way to cut `text`."""
    (readings, ending), scores = plain_segmenter.formulas(text, segmenter), {}
    for cuts in product([False, True], repeat=len(text) - 1):
        words = tuple(text[a:b] for a, b in pairwise([0, *(i + 1 for i, cut in enumerate(cuts) if cut), len(text)]))
        paths = [(history, 0.0) for history in plain_segmenter.OPENINGS]
        for piece in words:
            paths = [(later, total + own) for history, total in paths for later, own in readings(history, piece)]
        scores[words] = max(total + ending(history) for history, total in paths)
    return scores


@given(text=st.text("abcd", min_size=1, max_size=30), which=st.integers(0, 1))
def test_with_the_beam_off_the_search_equals_the_plain_segmenter(models, text, which):
    segmenter = ngramkit.Segmenter(models[which], weights=Weights(beam=math.inf))
    score, words = plain_segmenter.segment(text, segmenter)
    best, *others = segmenter.segmentations(text, 2)
    assert best.score == pytest.approx(score, abs=1e-3)
    if not others or others[0].score < score - 1e-2:  # Not a tie.
        assert segmenter.segment(text) == best.words == list(words)


@given(text=st.text("abcd", min_size=1, max_size=7), which=st.integers(0, 1), top=st.sampled_from([1, 5, 20, 100]))
def test_with_the_beam_off_the_best_few_equal_enumeration(models, text, which, top):
    segmenter = ngramkit.Segmenter(models[which], weights=Weights(beam=math.inf))
    scores, ranked = enumerated(text, segmenter), segmenter.segmentations(text, top)
    given_scores = [found.score for found in ranked]
    assert given_scores == pytest.approx(sorted(scores.values(), reverse=True)[:top], abs=1e-3)
    assert given_scores == pytest.approx([scores[tuple(found.words)] for found in ranked], abs=1e-3)
    assert len({tuple(found.words) for found in ranked}) == len(ranked)


@given(text=st.text("abcdAB1' ", max_size=40), beam=st.sampled_from([0, 1, 4]))
def test_the_first_of_the_best_few_is_what_segment_gives(models, text, beam):
    segmenter = ngramkit.Segmenter(models[1], weights=Weights(beam=beam))
    assert segmenter.segmentations(text, 3)[0].words == segmenter.segment(text)


@given(texts=st.lists(st.text(st.sampled_from("abAB1'’ .\u0301ß\ud800") | st.characters(), max_size=30), max_size=30))
def test_no_letter_is_lost_one_by_one_or_in_a_batch(model, texts):
    segmenter, speller = ngramkit.Segmenter(model), ngramkit.Speller(model)
    found = segmenter.segment_many(texts)
    assert found == [segmenter.segment(text) for text in texts]
    for text, words, mended, fixed in zip(
        texts, found, segmenter.respace_many(texts), speller.correct_many(texts), strict=True
    ):
        assert [c for c in "".join(words) if c.isalpha()] == [c for c in text if c.isalpha()]
        assert mended.replace(" ", "") == text.replace(" ", "")
        assert all(text[change.start : change.end] == change.typed for change in fixed.changes)
        assert fixed == speller.correct(text)


def distance(a, b):
    @cache
    def d(i, j):
        if not (i and j):
            return i + j
        swapped = i > 1 and j > 1 and (a[i - 1], a[i - 2]) == (b[j - 2], b[j - 1])
        return min(
            d(i - 1, j) + 1,
            d(i, j - 1) + 1,
            d(i - 1, j - 1) + (a[i - 1] != b[j - 1]),
            d(i - 2, j - 2) + 1 if swapped else 99,
        )

    return d(len(a), len(b))


@given(data=st.data())
def test_candidates_equal_a_full_scan(model, data):
    dictionary = dictionary_of(model, (), ())
    words = dictionary.spellings.to_list()
    typed = data.draw(st.sampled_from(words))
    for _ in range(2):
        at, letters = data.draw(st.integers(0, len(typed))), data.draw(st.sampled_from(["", "a", "d", "swap"]))
        piece, gone = (typed[at : at + 2][::-1], 2) if letters == "swap" else (letters, data.draw(st.integers(0, 1)))
        typed = typed[:at] + piece + typed[at + gone :] or "a"
    typed = re.sub(r"(.)\1\1+", r"\1\1", typed)  # As the search reads a letter that is drawn out.
    (found,) = nearby_all([typed], len(words), dictionary.entries, Breadth(len(words), math.inf, reach=2))
    reach = {word: 2 if entry < dictionary.entries.in_lexicon else 1 for entry, word in enumerate(words)}
    near = {
        word: d for word in words if abs(len(word) - len(typed)) <= 2 and (d := distance(word, typed)) <= reach[word]
    }
    assert {words[c["entry"]]: c["distance"] for c in found if c["entry"] >= 0} == near
