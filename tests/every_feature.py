"""Use every feature in the current folder, and print the answers and the kernels that were never called, as JSON."""

import json
from pathlib import Path

import pyarrow as pa
from support import SAMPLE_TEXT, stored_rows, zipf_text

import ngramkit
from ngramkit.native.jit import KERNELS
from ngramkit.strings import Strings

LINES = [
    *(line[:90] for line in SAMPLE_TEXT.splitlines()[:40:4]),
    "We the peeple of teh Unitedstates, in or der to form a more perfect Unoin",
    "ÉTÉ’s ﬁrst 3rd h2o 1,250.5 ½ Привет 我们 😀 dont",
    "",
]


def models():
    text = SAMPLE_TEXT[:6000] + zipf_text(300) + "\n".join(LINES)
    quoted = (line.replace('"', '""') for line in text.splitlines())
    Path("text.csv").write_text("id,text\n" + "".join(f'{k},"{line}"\n' for k, line in enumerate(quoted)), "utf-8")
    ngramkit.count("text.csv", "model", order=3, dedupe=True)
    ngramkit.count("text.csv", "pruned", order=4, min_count=[1, 2])
    ngramkit.merge(["model", "pruned"], "sum")
    ngramkit.export("model", "model.arpa", format="arpa")
    ngramkit.import_counts("model.arpa", "imported")
    return [Path("model.arpa").read_text("utf-8"), *map(stored_rows, ["model", "pruned", "sum", "imported"])]


def queries(model):
    squashed, words = [line.replace(" ", "")[:60] for line in LINES], LINES[-3].split()
    answers = [model.score_many(LINES), [*map(model.score, LINES)], model.count("of the"), model.probability("of the")]
    for own in {}, {"words": ["peeple"], "forbid": ["union", "nowhere"]}:
        segmenter, speller = ngramkit.Segmenter(model, **own), ngramkit.Speller(model, **own)
        answers += [
            [*map(segmenter.segment, squashed)],
            segmenter.segment_many(pa.array(squashed)).to_pylist(),
            [block.tobytes().decode() for block in segmenter.segment_lines(Strings.of(squashed))],
            [*map(segmenter.segmentations, squashed)],
            segmenter.respace_many(LINES + squashed),
            [*map(segmenter.respace, squashed), segmenter.unwrap("the Govern-\nment")],
            [text.changes for text in speller.correct_many(LINES)],
            [*map(speller.suggest, words)],
            speller.suggest_many(words),
        ]
    return [*answers, ngramkit.next_words("of the", model)]


if __name__ == "__main__":
    answers = [models(), queries(ngramkit.load("model"))]
    idle = [kernel.function.__name__ for kernel in KERNELS if not kernel.microseconds]
    print(json.dumps({"answers": answers, "idle": idle}))
