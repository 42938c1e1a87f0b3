"""Oracles that are too simple to be wrong, and small helpers."""

import gzip
import json
import os
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from ngramkit.tokens.definition import sentences

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "data" / "sample"
SAMPLE_TEXT = "".join(path.read_text("utf-8") for path in sorted(SAMPLE.glob("*.txt")))
COMMAND = [sys.executable, "-m", "ngramkit"]


def expected_counts(text, order):
    """Every n-gram up to `order`, by `collections.Counter`."""
    padded = [["<s>", *words, "</s>"] for words in sentences(text)]
    return Counter(tuple(s[i : i + n]) for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))


def stored_rows(model):
    """Every row of every table, read as any program would read it."""
    tables = (pq.read_table(folder) for folder in sorted(Path(model).glob("?grams")))
    return sorted((tuple(row.values()) for table in tables for row in table.to_pylist()), key=repr)


def stored_counts(model):
    rows = [
        (tuple(v for v in row if isinstance(v, str)), next(v for v in row if not isinstance(v, str)))
        for row in stored_rows(model)
    ]
    assert len(dict(rows)) == len(rows), "an n-gram has two rows"
    return dict(rows)


def zipf_text(tokens, words=2000, seed=0):
    """Sentences of made-up words with a long tail."""
    rng = random.Random(seed)
    vocabulary = ["".join(rng.choices("abcdefghijklmnopé", k=rng.randint(1, 12))) for _ in range(words)]
    drawn = rng.choices(vocabulary, [1 / rank for rank in range(1, words + 1)], k=tokens)
    return "".join(word + rng.choice([" "] * 10 + [". ", "\n"]) for word in drawn) + "\n"


def repetitive_lines(count):
    """Lines that are often repeated, or differ only in case or quotes, and are often short."""
    distinct = [line for line in zipf_text(count * 2, words=100).replace(". ", "\n").splitlines() if line]
    distinct += [line.upper() for line in distinct[:9]] + [f'say "{line}"' for line in distinct[:9]]
    return random.Random(0).choices(distinct, k=count)


def wet(*records):
    def member(kind, language, text):
        head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Identified-Content-Language: {language}\r\n"
        return gzip.compress(f"{head}Content-Length: {len(text.encode())}\r\n\r\n{text}\r\n\r\n".encode())

    return member("warcinfo", "", "made: here") + b"".join(member("conversion", *record) for record in records)


def run(*arguments, stdin=b"", **options):
    """The command line, in a process of its own."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=data, capture_output=True, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def every_feature(folder, **environment):
    """What `every_feature.py` prints, in a new folder."""
    folder.mkdir()
    script = [sys.executable, ROOT / "tests" / "every_feature.py"]
    output = subprocess.check_output(script, cwd=folder, env=os.environ | environment)
    return json.loads(output, parse_float=lambda text: f"{float(text):.12g}")  # Powers differ in their last bit.


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


needs_kenlm = pytest.mark.skipif(
    not find_spec("kenlm"), reason="needs kenlm, which takes a C++ compiler and Python 3.12 or older; CI runs it"
)
