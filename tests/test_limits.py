"""What does not fit in 32 bits is refused, or gets 64."""

import pyarrow as pa
import pytest

import ngramkit
from ngramkit import NgramkitError, batches
from ngramkit.strings import Strings
from ngramkit.tokens import vocabulary


def test_a_text_past_the_limit_is_not_scored(sample):
    model, text = ngramkit.load(sample), "we " * (batches.MAX_TEXT_BYTES // 3 + 1)
    for call in model.score, model.perplexity, lambda text: model.score_many([text]):
        with pytest.raises(NgramkitError, match="over the limit of 32 MB"):
            call(text)


def test_a_vocabulary_stops_before_its_offsets_wrap(monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_VOCABULARY_BYTES", 20)
    words = vocabulary.Vocabulary()
    assert words.add(Strings.of(["fifteen letters"])).tolist() == [vocabulary.FIRST_WORD]
    with pytest.raises(NgramkitError, match="--max-words"):
        words.add(Strings.of(["more"]))


def test_a_large_arrow_result_gets_large_types(sample, monkeypatch):
    segmenter, speller, texts = ngramkit.Segmenter(sample), ngramkit.Speller(sample), pa.array(["wethepeople", None])
    calls = segmenter.segment_many, segmenter.respace_many, speller.suggest_many
    usual = [call(texts) for call in calls]
    monkeypatch.setattr(batches, "MAX_ARROW_BYTES", 5)
    large = [call(texts) for call in calls]
    assert [result.to_pylist() for result in large] == [result.to_pylist() for result in usual]
    assert [result.type for result in large[:2]] == [pa.large_list(pa.large_string()), pa.large_string()]
