"""--dedupe and --min-words, against a set and a list."""

import json
import random
from pathlib import Path

import pytest
from support import expected_counts, repetitive_lines, run, stored_counts

import ngramkit
from ngramkit import engines
from ngramkit.counting import local, sums
from ngramkit.reading import content
from ngramkit.tokens.definition import tokens


@pytest.mark.parametrize(("dedupe", "min_words"), [(True, 0), (False, 3), (True, 3)])
@pytest.mark.parametrize("files", [1, 3])
def test_cleaning_does_not_depend_on_how_the_input_is_split(here, monkeypatch, dedupe, min_words, files):
    lines = repetitive_lines(400)
    long = [line for line in lines if len(tokens(line)) >= min_words]
    kept = set(long) if dedupe else long
    if files == 1:
        Path("0.txt").write_text("\n".join(lines))
    else:
        random.Random(0).shuffle(lines)
        Path("0.txt").write_text("\r\n\r\n".join(lines[0::3]), newline="")
        Path("1.jsonl").write_text(json.dumps({"text": "\n".join(lines[1::3])}))
        Path("2.csv").write_text(
            "id,text\n" + "".join('1,"{}"\n'.format(line.replace('"', '""')) for line in lines[2::3])
        )
        monkeypatch.setattr(content, "BLOCK", 61)
        monkeypatch.setattr(local, "TASK_BYTES", 700)
        monkeypatch.setattr(local, "MAX_BUCKETS", 2)
        monkeypatch.setattr(sums, "FAN_OUT", 4)
        monkeypatch.setattr(engines, "DEFAULT_MEMORY", 50_000)
    manifest = ngramkit.count("?.*", "model", dedupe=dedupe, min_words=min_words)
    assert stored_counts("model") == expected_counts("\n".join(kept), 2)
    removed = {"repeated lines": len(long) - len(kept), "lines of under 3 words": len(lines) - len(long)}
    assert manifest.skipped == {what: number for what, number in removed.items() if number}


def test_a_line_longer_than_a_block_stays_whole(count_text):
    line = "word " * 500_000
    assert stored_counts(count_text(f"{line}\n{line}\n{line}end", dedupe=True, min_words=2))["word",] == 1_000_000


def test_the_summary_says_what_each_removed(here):
    done = run("count", "-o", "model", "--dedupe", "--min-words", 2, stdin="Home | \nwe vote\n\nEdit\nwe vote\nEdit\n")
    assert done.stderr.endswith("Skipped lines of under 2 words: 3. Skipped repeated lines: 1.\n")
    assert (
        "no words found (1 lines of under 9 words" in run("count", "-o", "none", "--min-words", 9, stdin="a b").stderr
    )
