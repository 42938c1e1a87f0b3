"""`tune`, and the weights that it stores."""

import json
import random
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from support import run, stored_rows

import ngramkit
from ngramkit import NgramkitError, Speller
from ngramkit.spelling import weights
from ngramkit.spelling.knowledge import network_of
from ngramkit.spelling.network import Network
from ngramkit.spelling.proofreading import EXAMPLES
from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import copy_files, write_extra
from ngramkit.storage.places import Place
from ngramkit.storage.stored import Stored
from ngramkit.strings import Strings
from ngramkit.tuning import fitting
from ngramkit.tuning.examples import NONE_OF_THEM, examples_of
from ngramkit.tuning.material import sampled

PAIRS = [("a peice of cake", "a piece of cake"), ("whatareyou doing", "what are you doing"), ("teh xqzt", "the dog")]


def language(words, seed):
    """Sentences of a made-up language, in which each word favours a few others after it."""
    rng = random.Random(0)
    vocabulary = [
        "".join(rng.choice("bdgklmnprst") + rng.choice("aeiou") for _ in range(rng.randint(1, 4))) for _ in range(6000)
    ]
    rng, lines = random.Random(seed), []
    for _ in range(words // 10):
        drawn = [int(len(vocabulary) ** rng.random()) - 1]
        for _ in range(9):
            drawn.append(
                (drawn[-1] * 7 + rng.randrange(3)) % 300
                if rng.random() < 0.5
                else int(len(vocabulary) ** rng.random()) - 1
            )
        lines.append(" ".join(vocabulary[k] for k in drawn).capitalize() + ".\n")
    return "".join(lines)


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made-up")
    (folder / "corpus.txt").write_text(language(60_000, 1))
    ngramkit.count(folder / "corpus.txt", folder / "model")
    return folder


def test_tuning_on_the_models_own_corpus_helps_on_fresh_text(made_up, here):
    done = run("tune", made_up / "corpus.txt", "-m", made_up / "model", "-o", "tuned", "--json")
    before, after = map(json.loads, done.stdout.splitlines())
    assert after["loss"] < before["loss"]
    assert stored_rows("tuned") == stored_rows(made_up / "model")
    fresh = language(20_000, 2).splitlines()
    assert sum(len(text.changes) for text in Speller("tuned").correct_many(fresh)) < 0.003 * 20_000

    ngramkit.tune(made_up / "corpus.txt", "again", model=made_up / "model")
    ngramkit.merge(["tuned", made_up / "model"], "sum")
    ngramkit.train_errors([("ba", "pa")], "with-edits", model="tuned")
    first = {name: network_of(ngramkit.load(name)).first for name in ("tuned", "again", "sum", "with-edits")}
    assert all(np.allclose(layer, first["tuned"]) for layer in first.values())
    assert not np.allclose(first["tuned"], network_of(ngramkit.load(made_up / "model")).first)


def test_a_users_pairs_teach_it(made_up, here):
    """These people add two letters to a long word, which the errors that `tune` makes seldom do."""
    words = sorted({word for word in language(60_000, 1).lower().split() if len(word) == 8 and word.isalpha()})
    Path("pairs.csv").write_text("typo,word\n" + "".join(f"{word}xx,{word}\n" for word in words[::2]))
    ngramkit.tune(made_up / "corpus.txt", "tuned", model=made_up / "model", pairs="pairs.csv")

    def confidence(model):
        found = Speller(model).suggest_many([f"{word}xx" for word in words[1::2]], 1)
        return np.mean(
            [best.probability * (best.word == word) for (best,), word in zip(found, words[1::2], strict=True)]
        )

    assert confidence("tuned") > max(0.9, confidence(made_up / "model"))


@pytest.mark.parametrize(
    ("text", "message"),
    [("We the people.\n" * 50_000, "3 words in distinct lines are too few"), ("Мы идём домой %d\n", "another script")],
    ids=["little", "foreign"],
)
def test_unfit_text_is_refused_and_nothing_is_written(here, text, message):
    Path("text.txt").write_text("".join(text % k for k in range(9000)) if "%" in text else text, "utf-8")
    with pytest.raises(NgramkitError, match=message):
        ngramkit.tune("text.txt", "tuned")
    assert not Path("tuned").exists()


def test_each_word_is_labelled_with_its_right_candidate():
    proofreader = Speller().proofreader
    rows, spellings, _ = proofreader.many(Strings.of(typed for typed, _ in PAIRS), EXAMPLES)
    examples = examples_of(PAIRS, proofreader)
    changed = examples.right > 0
    assert spellings.take((examples.offsets[:-1] + examples.right)[changed]).to_list() == [
        "piece",
        "what are you",
        "the",
    ]
    assert examples.right[-1] == NONE_OF_THEM

    scores = fitting._forward(list(proofreader.knowledge.network), examples)[-1]
    assert fitting._softmax(scores, examples.offsets)[0] == pytest.approx(rows["probability"], abs=1e-4)


def test_the_gradients_are_those_of_the_loss():
    examples, network = (
        examples_of(PAIRS, Speller().proofreader),
        Network(*(0.3 * layer for layer in fitting.by_chance())),
    )
    rng, step = np.random.default_rng(0), 1e-6
    for number, gradient in enumerate(fitting._gradients(list(network), examples)):
        direction = rng.normal(size=gradient.shape)
        moved = Network(*(layer + step * direction if k == number else layer for k, layer in enumerate(network)))
        slope = (fitting.loss(moved, examples) - fitting.loss(network, examples)) / step
        assert slope * len(examples.right) == pytest.approx((gradient * direction).sum(), rel=1e-2)


def test_a_sample_is_drawn_from_all_of_the_text():
    lines = sampled((f"{k:09}" for k in range(100_000)), 9000, random.Random(0))
    assert 800 < len(lines) <= 1000
    assert 45_000 < np.mean([*map(int, lines)]) < 55_000


@pytest.mark.parametrize(
    "change", [{"input": "of_the_future"}, {"weights": [1.0]}, {"layer": 9}, {"weights": [np.nan] * 32}]
)
def test_weights_of_another_kind_are_refused(sample, here, change):
    first, *rest = weights.as_table(fitting.by_chance()).to_pylist()
    with drafting(Place.parse("odd"), [], overwrite=False) as draft:
        manifest = copy_files(Stored.open(sample), draft.folder)
        write_extra(draft.folder, manifest, "weights", pa.Table.from_pylist([first | change, *rest]))
        draft.publish(manifest)
    with pytest.raises(NgramkitError, match="of another kind"):
        Speller("odd")
