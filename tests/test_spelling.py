import base64
import pickle
import random

import pyarrow as pa
import pytest

import ngramkit
from ngramkit import NgramkitError, Speller
from ngramkit.reading.pairs import read_pairs


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("basicly", "basically"),
        ("my collegue", "my colleague"),
        ("a peice of cake", "a piece of cake"),
        ("the seige ended", "the siege ended"),
        ("A bycycle", "A bicycle"),
        ("Send it to this adress.", "Send it to this address."),
        ("It is a new, innovaive, and useful anayysis.", "It is a new, innovative, and useful analysis."),
        ("whatareyou doing", "what are you doing"),
        ("THE NEWW SEAASON", "THE NEW SEASON"),
        ("It is bigger then that.", "It is bigger than that."),
        ("Teh cat ate bread adn butter", "The cat ate bread and butter"),
        ("The cat sat adn slept.", "The cat sat and slept."),
        ("Recieve it today", "Receive it today"),
        ("The gover nment fell.", "The government fell."),
        ("It dosen’t  matter\tto me", "It doesn’t  matter\tto me"),
    ],
)
def test_slips_are_fixed(typed, meant):
    assert ngramkit.correct(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        "It isn't here.",
        "Our desk is open 24/7, great!",
        "Order 3c1f7a9e-52d4-4b08 in Category 1a",
        "The colour of my neighbour's iPhone",
        "They finalised the kilometres and the color.",
        "See https://example.org/recieve, teh@example.org, get_adress or --verbos.",
        "They took up candlemaking and bonefishing.",
        "We met Tarjei Vesaas at the NCSA.",
        "Привет, как дела? 我们喜欢北京",
        base64.b64encode(random.Random(0).randbytes(300)).decode(),
        "a" * 10_000,
        "😀 \ud800 \0",
        "",
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_all_else_stays(text):
    assert ngramkit.correct(text) == text


def test_changes_have_offsets_and_confidence():
    (change,) = ngramkit.correct("Café: a peice of cake").changes
    assert change[:4] == (8, 13, "peice", "piece")
    assert 0.9 < change.confidence <= 1


def test_the_threshold_holds_back_unsure_changes():
    text = "It is bigger then that, my collegue."
    unsure, sure = sorted(change.confidence for change in ngramkit.correct(text).changes)
    assert len(Speller(threshold=(unsure + sure) / 2).correct(text).changes) == 1


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("peice", "piece"),
        ("Recieve", "Receive"),
        ("form", "form"),
        ("DOESN’TT", "DOESN’T"),
        ("cafés", "cafés"),
        (" peice ", "piece"),
        ("bitcoin", "bitcoin"),
        ("nessesery", "necessary"),
        ("x86_64", "x86_64"),
        ("привет", "привет"),
    ],
)
def test_suggest(typed, first):
    ranked = ngramkit.suggest(typed)
    assert ranked[0].word == first
    assert [found.probability for found in ranked] == sorted((found.probability for found in ranked), reverse=True)
    assert Speller().suggest_many([typed, None, ""]) == [ranked, None, []]


def test_arrow_batches():
    speller, texts = Speller(), pa.array(["peice", None])
    assert [row and row[0]["word"] for row in speller.suggest_many(texts, top=1).to_pylist()] == ["piece", None]
    assert speller.correct_many(texts).to_pylist() == ["piece", None]


def test_own_words_are_protected_offered_and_forbidden():
    own = pickle.loads(pickle.dumps(Speller(words=["peice", "ngramkit"], forbid=["colour"])))
    assert own.correct("a peice of ngramkitt") == "a peice of ngramkit"
    assert "colour" not in [found.word for found in own.suggest("colour")]
    assert own.correct("the colour of it") == "the color of it"


def test_a_counted_model_corrects_its_own_typos_and_accents(count_text):
    speller = Speller(count_text("la canción que recibe es buena. " * 100 + "la canción que recibbe es buena. el niño"))
    assert speller.correct("La cancion que recibbe el nino") == "La canción que recibe el niño"
    assert speller.correct("la cancio\u0301n") == "la cancio\u0301n"


def test_a_model_in_which_every_word_occurs_once(count_text):
    speller = Speller(count_text("быстрая рыжая лиса прыгает через ленивую собаку", order=1))
    assert speller.correct("Быстрая лиса прыгаеть") == "Быстрая лиса прыгает"


def test_errors_can_be_learned(count_text, here):
    model = count_text("modem. " * 10 + "modern. " * 10 + "comer. " * 10 + "corer. " * 10 + "barn. burn. horn")
    (here / "pairs.csv").write_text(
        "Typo;Correction\r\n" + "".join(f"{w.replace('m', 'rn')};{w}\r\n" for w in ["time", "home", "name", "some"] * 5)
    )
    ngramkit.train_errors("pairs.csv", "ocr", model=model)
    assert Speller(model).suggest("corner")[0].word == "corer"
    assert Speller("ocr").suggest("corner")[0].word == "comer"
    (here / "bad.tsv").write_text("teh\tthe\nlonely\n")
    with pytest.raises(NgramkitError, match=r"bad\.tsv, line 2"):
        ngramkit.train_errors("bad.tsv", "other", model=model)
    (here / "none.txt").write_text("\n")
    with pytest.raises(NgramkitError, match=r"none\.txt: it holds no words"):
        ngramkit.train_errors("pairs.csv", "other", model=model, lexicon="none.txt")


def test_errors_are_learned_from_a_list_of_pairs(sample, here):
    ngramkit.train_errors([("tirne", "time"), ("narne", "name")], "ocr", model=sample)
    assert ngramkit.Speller("ocr").suggest("sarne")[0].word == "same"


@pytest.mark.parametrize(
    "table",
    [
        "id,ocr,truth\n1,tirne,time\n2,narne,name\n",
        "no,seen,meant\n1,tirne,time\n2,narne,name\n",
        "1,tirne,time\n2,narne,name\n",
        "page-a\ttirne\ttime\npage-b\tnarne\tname\n",
        "tirne;time;12\nnarne;name;3\n",
        "Truth,OCR\ntime,tirne\nname,narne\n",
        "correction,scanned\ntime,tirne\nname,narne\n",
        "source,typo,correction\nbook,tirne,time\nweb,narne,name\n",
        "tirne->time\nnarne->name\n",
    ],
)
def test_the_columns_of_a_pair_file(here, table):
    (here / "pairs").write_text(table)
    assert read_pairs("pairs") == [("tirne", "time"), ("narne", "name")]


def test_a_hunspell_dictionary_is_no_word_list(sample, here):
    (here / "en.dic").write_text("2\nrun/SG\nthe\n")
    with pytest.raises(ngramkit.NgramkitError, match="Hunspell"):
        ngramkit.train_errors([("tirne", "time")], "out", model=sample, lexicon="en.dic")


def test_an_id_is_never_an_input(here):
    (here / "pairs").write_text("id,truth\n1,time\n2,name\n")
    with pytest.raises(ngramkit.NgramkitError, match="line 2: it has no second column"):
        read_pairs("pairs")
