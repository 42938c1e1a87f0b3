"""What a user's type checker sees."""

import ast

from mypy import api
from support import ROOT

import ngramkit

PROGRAM = """
from typing import assert_type
import ngramkit

segmenter, speller, model = ngramkit.Segmenter(), ngramkit.Speller(), ngramkit.load()
with_nulls: list[str | None] = []
assert_type(segmenter.segment_many(["a"]), list[list[str]])
assert_type(segmenter.segment_many(with_nulls), list[list[str] | None])
assert_type(segmenter.respace_many(text for text in "ab"), list[str])
assert_type(segmenter.segmentations("a"), list[ngramkit.Segmentation])
assert_type(speller.correct_many(["a"]), list[ngramkit.Corrected])
assert_type(speller.correct("a").changes[0], ngramkit.Change)
assert_type(speller.suggest_many(["a"], top=1), list[list[ngramkit.Suggestion]])
assert_type(model.score_many(with_nulls), list[float | None])
assert_type(model.perplexity("a"), ngramkit.Perplexity)
assert_type(ngramkit.count("corpus", "model"), ngramkit.Manifest)
segmenter.segment_many([1])  # type: ignore
ngramkit.segmnet  # type: ignore
"""


def test_results_are_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    (program := tmp_path / "program.py").write_text(PROGRAM)
    report, _, status = api.run(["--follow-imports=silent", f"--cache-dir={tmp_path}", str(program)])
    assert status == 0, report


def test_the_stub_lists_the_names_that_there_are():
    stub = ast.parse((ROOT / "ngramkit" / "__init__.pyi").read_bytes())
    listed = {alias.name: node.module for node in stub.body for alias in node.names if alias.name != "spark"}
    assert listed == {name: getattr(ngramkit, name).__module__ for name in dir(ngramkit)}
