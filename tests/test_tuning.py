"""`tune`, and the weights that it stores."""

import json
import random
from operator import eq
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from support import run, stored_rows

import ngramkit
from ngramkit import NgramkitError, Segmenter, Speller
from ngramkit.network import Network
from ngramkit.respacing.weights import learned_of
from ngramkit.segmentation.weights import weights_of
from ngramkit.spelling import knowledge, weights
from ngramkit.spelling.company import AFTER, BEFORE, ITSELF, NAME, no_company
from ngramkit.spelling.features import NAMES
from ngramkit.spelling.proofreading import EXAMPLES
from ngramkit.storage.draft import drafting
from ngramkit.storage.extras import copy_files, write_extra
from ngramkit.storage.places import Place
from ngramkit.storage.stored import Stored
from ngramkit.strings import Strings
from ngramkit.tuning import fitting
from ngramkit.tuning.company import tally_company, with_tallies
from ngramkit.tuning.examples import examples_of
from ngramkit.tuning.fitting import NONE_OF_THEM
from ngramkit.tuning.material import sampled
from ngramkit.tuning.tune import task_of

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
    rows = [*map(json.loads, done.stdout.splitlines())]
    assert [row["task"] for row in rows[::2]] == ["segment", "respace", "correct"]
    assert [row["weights"] for row in rows[4:]] == ["before", "after"]
    assert rows[1]["fixed"] >= rows[0]["fixed"]  # The neutral weights space this language about as well as any.
    assert stored_rows("tuned") == stored_rows(made_up / "model")
    fresh = language(20_000, 2).splitlines()
    assert sum(len(text.changes) for text in Speller("tuned").correct_many(fresh)) < 0.003 * 20_000
    squashed = [line.replace(" ", "") for line in fresh]
    neutral, tuned = (Segmenter(model).respace_many(squashed + fresh) for model in (made_up / "model", "tuned"))
    assert sum(map(eq, tuned, fresh * 2)) >= sum(map(eq, neutral, fresh * 2))

    ngramkit.tune(made_up / "corpus.txt", "again", model=made_up / "model", only=["correct", "segment"])
    ngramkit.merge(["tuned", made_up / "model"], "sum")
    ngramkit.train_errors([("ba", "pa")], "with-edits", model="tuned")
    tuned, *copies, neutral = (
        knowledge.weights_of(ngramkit.load(name)) for name in ("tuned", "again", "sum", "with-edits", made_up / "model")
    )
    assert all(np.allclose(copy.network.first, tuned.network.first) for copy in copies)
    assert all(np.array_equal(copy.company, tuned.company) for copy in copies)
    assert not np.allclose(tuned.network.first, neutral.network.first)
    assert not neutral.company.any()
    assert np.array_equal(*(weights_of(ngramkit.load(name)) for name in ("tuned", "again")))
    assert Segmenter("sum").tables.weights["word"].tolist() == Segmenter("tuned").tables.weights["word"].tolist()
    assert np.array_equal(*(learned_of(ngramkit.load(name)).windows for name in ("tuned", "sum")))


def test_a_users_pairs_teach_it(made_up, here):
    """These people add two letters to a long word, which the errors that `tune` makes seldom do."""
    words = sorted({word for word in language(60_000, 1).lower().split() if len(word) == 8 and word.isalpha()})
    Path("pairs.csv").write_text("typo,word\n" + "".join(f"{word}xx,{word}\n" for word in words[::2]))
    ngramkit.tune(made_up / "corpus.txt", "tuned", model=made_up / "model", pairs="pairs.csv", only="correct")

    def confidence(model):
        found = Speller(model).suggest_many([f"{word}xx" for word in words[1::2]], 1)
        return np.mean(
            [best.probability * (best.word == word) for (best,), word in zip(found, words[1::2], strict=True)]
        )

    assert confidence("tuned") > max(0.9, confidence(made_up / "model"))


def test_a_users_pairs_teach_where_their_spaces_go(made_up, here):
    """These people put a space before a full stop."""
    lines = language(40_000, 3).splitlines()
    Path("spaced.txt").write_text("\n".join(line.replace(".", " .") for line in lines[:3000]))
    Path("lines.tsv").write_text("".join(f"{line}\t{line.replace('.', ' .')}\n" for line in lines[:3000]))
    ngramkit.tune("spaced.txt", "tuned", model=made_up / "model", pairs="lines.tsv", only="respace")
    for model, least, most in (made_up / "model", 0, 0.01), ("tuned", 0.9, 1):
        assert least <= np.mean([line.endswith(" .") for line in Segmenter(model).respace_many(lines[3000:])]) <= most


@pytest.mark.parametrize(
    ("rows", "task"),
    [
        ([("ChooseSpain", "choose spain"), ("valr", "valr"), ("#top10", "top 10")], "segment"),
        ([("Itwas late.", "It was late."), ("Fine.", "Fine.")], "respace"),
        ([("Itwaslate.", "It was late."), ("Yes,it", "Yes, it")], "respace"),
        ([("x = 1", "x = 1")], "respace"),
        ([("teh", "the"), ("alot", "a lot"), ("fine", "fine")], "correct"),
    ],
)
def test_pairs_go_to_the_task_that_they_are_for(rows, task):
    assert task_of(rows) == task


def test_pairs_for_a_task_that_is_left_out_are_refused(here):
    Path("pairs.tsv").write_text("teh\tthe\n")
    with pytest.raises(NgramkitError, match=r"pairs\.tsv: its pairs are for `correct`"):
        ngramkit.tune("text.txt", "tuned", pairs="pairs.tsv", only="segment")
    with pytest.raises(NgramkitError, match="--only spell: choose from"):
        ngramkit.tune("text.txt", "tuned", only="spell")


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

    scores = fitting._forward(list(proofreader.knowledge.weights.network), examples)[-1]
    assert fitting._softmax(scores, examples.offsets)[0] == pytest.approx(rows["probability"], abs=1e-4)


def test_the_gradients_are_those_of_the_loss():
    examples, network = (
        examples_of(PAIRS, Speller().proofreader),
        Network(*(0.3 * layer for layer in fitting.by_chance(len(NAMES)))),
    )
    rng, step = np.random.default_rng(0), 1e-6
    for number, gradient in enumerate(fitting._gradients(list(network), examples)):
        direction = rng.normal(size=gradient.shape)
        moved = Network(*(layer + step * direction if k == number else layer for k, layer in enumerate(network)))
        slope = (fitting.loss(moved, examples) - fitting.loss(network, examples)) / step
        assert slope * len(examples.right) == pytest.approx((gradient * direction).sum(), rel=1e-2)


def test_a_words_case_and_company_are_counted():
    speller = Speller()
    lines = ["We left Hull near York. They saw her dog in Japan, and her cat."] * 20
    tallies = tally_company(speller.proofreader, lines)
    near, her, japan, they, unseen = speller.model.ids(["near", "her", "japan", "they", "table"])
    assert tallies[near, [BEFORE, AFTER], NAME].tolist() == [20, 20]
    assert tallies[her, BEFORE].tolist() == [40, 0, 0, 0]
    assert not tallies[they].any()  # A capital that opens a sentence tells nothing.
    company = with_tallies(no_company(), tallies)
    assert company[near, AFTER, NAME] > 0 > company[her, AFTER, NAME]
    assert company[japan, ITSELF, NAME] > 0 > company[her, ITSELF, NAME]
    assert not company[unseen].any()
    assert np.array_equal(with_tallies(company, no_company()), company)


@pytest.mark.parametrize("table", [{"word": ["the"]}, {"word": ["the"], "other_before": [np.nan]}])
def test_company_of_another_kind_is_refused(sample, here, table):
    with drafting(Place.parse("odd"), [], overwrite=False) as draft:
        manifest = copy_files(Stored.open(sample), draft.folder)
        write_extra(draft.folder, manifest, "company", pa.table(table))
        draft.publish(manifest)
    with pytest.raises(NgramkitError, match="of another kind"):
        Speller("odd")


def test_a_sample_is_drawn_from_all_of_the_text():
    lines = sampled((f"{k:09}" for k in range(100_000)), 9000, random.Random(0))
    assert 800 < len(lines) <= 1000
    assert 45_000 < np.mean([*map(int, lines)]) < 55_000


@pytest.mark.parametrize(
    "change", [{"input": "of_the_future"}, {"weights": [1.0]}, {"layer": 9}, {"weights": [np.nan] * 32}]
)
def test_weights_of_another_kind_are_refused(sample, here, change):
    first, *rest = weights.network_table(fitting.by_chance(len(NAMES))).to_pylist()
    with drafting(Place.parse("odd"), [], overwrite=False) as draft:
        manifest = copy_files(Stored.open(sample), draft.folder)
        write_extra(draft.folder, manifest, "weights", pa.Table.from_pylist([first | change, *rest]))
        draft.publish(manifest)
    with pytest.raises(NgramkitError, match="of another kind"):
        Speller("odd")


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("segmenter", {"name": ["of_the_future"], "weights": [[1.0] * 9]}),
        ("segmenter", {"name": ["word"], "weights": [[np.nan] * 9]}),
        ("windows", {"log_odds": pa.array([1, 2], pa.int8())}),
        ("first-look", {"layer": [1], "input": ["of_the_future"], "weights": [[1.0] * 32]}),
    ],
)
def test_weights_for_spaces_of_another_kind_are_refused(sample, here, kind, table):
    with drafting(Place.parse("odd"), [], overwrite=False) as draft:
        manifest = copy_files(Stored.open(sample), draft.folder)
        write_extra(draft.folder, manifest, kind, pa.table(table))
        draft.publish(manifest)
    with pytest.raises(NgramkitError, match="of another kind"):
        Segmenter("odd").respace("wethe people")
