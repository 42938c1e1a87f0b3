"""Floors under the English model's accuracy, a few rows below what it gets. `accuracy/README.md` describes the sets."""

from pathlib import Path

import pytest

import ngramkit


def lines(name):
    return (Path(__file__).parent / "accuracy" / name).read_text("utf-8").splitlines()


def squashed(name):
    return [(line.replace(" ", ""), line) for line in lines(name)]


def unchanged(name):
    return [(line, line) for line in lines(name)]


def pairs(name):
    return [line.split("\t") for line in lines(name)]


@pytest.mark.parametrize(
    ("answer", "rows", "floor"),
    [
        pytest.param(lambda text: " ".join(ngramkit.segment(text)), squashed("phrases.txt"), 0.9, id="segment"),
        pytest.param(ngramkit.respace, squashed("sentences.txt"), 0.9, id="respace"),
        pytest.param(ngramkit.respace, unchanged("sentences.txt"), 1.0, id="respace clean text"),
        pytest.param(lambda word: ngramkit.suggest(word)[0].word, pairs("misspellings.tsv"), 0.9, id="suggest"),
        pytest.param(ngramkit.correct, pairs("slips.tsv"), 0.9, id="correct"),
        pytest.param(ngramkit.correct, unchanged("sentences.txt"), 1.0, id="correct clean text"),
    ],
)
def test_the_share_that_is_exactly_right(answer, rows, floor):
    wrong = [(typed, given) for typed, right in rows if (given := answer(typed)) != right]
    assert 1 - len(wrong) / len(rows) >= floor, wrong
