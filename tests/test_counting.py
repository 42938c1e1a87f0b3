import json
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SAMPLE_TEXT, expected_counts, run, stored_counts, stored_rows, zipf_text

import ngramkit
from ngramkit import engines
from ngramkit.counting import job, local, sums, tally
from ngramkit.counting.pieces import Piece, deal
from ngramkit.reading import content


@given(text=st.text("abÉé' .\n1", min_size=1, max_size=60), order=st.integers(1, 5))
@settings(max_examples=40)
def test_counts_equal_a_counter(count_text, text, order):
    assert stored_counts(count_text("a " + text, order=order)) == expected_counts("a " + text, order)


@pytest.mark.parametrize("order", [1, 2, 4])
def test_rows_do_not_depend_on_how_the_work_is_split(count_text, monkeypatch, order):
    text = SAMPLE_TEXT[:9000] + "one very long line " * 100
    whole = count_text(text, order=order, min_count=[1, 2][:order])
    monkeypatch.setattr(content, "BLOCK", 61)
    monkeypatch.setattr("ngramkit.reading.text.BLOCK", 61)
    monkeypatch.setattr(local, "TASK_BYTES", 700)
    monkeypatch.setattr(job, "BUCKET_ROWS", 150)
    monkeypatch.setattr(tally, "BATCH", 50)
    monkeypatch.setattr(sums, "FAN_OUT", 4)
    monkeypatch.setattr(engines, "DEFAULT_MEMORY", 20_000)  # So that tables fill, and buckets are split twice.
    monkeypatch.setattr(local, "MAX_BUCKETS", 2)
    pieces = count_text(text, order=order, min_count=[1, 2][:order])
    assert len(list((pieces / "1grams").iterdir())) > 8
    assert stored_rows(pieces) == stored_rows(whole)


def test_min_count_prunes_after_the_statistics_are_taken(count_text):
    text = zipf_text(4000)
    model, counts = count_text(text, order=3, min_count=[2, 2, 3]), expected_counts(text, 3)
    assert stored_counts(model) == {gram: n for gram, n in counts.items() if n >= [2, 2, 3][len(gram) - 1]}

    preceders = Counter(gram[1:] for gram in counts if len(gram) == 3)
    pruned = Counter(gram[:2] for gram, n in counts.items() if len(gram) == 3 and n < 3)
    for row in pq.read_table(model / "2grams").to_pylist():
        assert row["pruned_followers"] == pruned[row["w1"], row["w2"]]
        assert row["w1"] == "<s>" or row["preceders"] == preceders[row["w1"], row["w2"]]
    trigrams = json.loads((model / "ngramkit.json").read_text())["orders"][2]
    tallies = Counter(n for gram, n in counts.items() if len(gram) == 3)
    assert trigrams["count_of_counts"] == [tallies[n] for n in range(1, 7)]


def test_other_programs_see_plain_columns(sample):
    assert [str(kind) for kind in pq.read_table(sample / "2grams").schema.types] == ["string", "string", "int64"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 6}, "choose 1 to 5"),
        ({"min_count": [3, 2]}, "never falling"),
        ({"min_count": 1000}, "lower --min-count"),
        ({"memory": "lots"}, "such as 4G"),
        ({"encoding": "klingon"}, "unknown"),
    ],
)
def test_bad_options(count_text, options, message):
    with pytest.raises(ngramkit.NgramkitError, match=message):
        count_text("a b c", **options)


def test_count_and_stats_agree_on_the_tokens(here):
    Path("a.txt").write_text("One two. Three 4\nfive")
    assert "Counted 5 tokens" in run("count", "a.txt", "-o", "model").stderr
    assert ngramkit.stats("model").tokens == 5


@pytest.mark.parametrize("word", ["{}", "{:0500}"])
def test_no_table_and_no_piece_outgrows_its_memory(word):
    memory, words = 1 << 20, pa.array([word.format(k) for k in range(20_000)], pa.large_string())
    whole = Piece(words, np.arange(20_000, dtype=np.int32)[:, None], np.ones((20_000, 1), np.int64))
    pieces = [piece for _ in range(2) for _, piece in deal(whole, 1, memory)]
    parts = list(sums.summed(iter(pieces), memory))
    assert max(piece.nbytes for piece in pieces) <= memory // 32
    assert max(part.nbytes for part in parts) <= memory // 4
    totals = [
        (part.words[k].as_py(), n) for part in parts for k, n in zip(part.grams[:, 0], part.values[:, 0], strict=True)
    ]
    assert sorted(totals) == sorted((word, 2) for word in words.to_pylist())
