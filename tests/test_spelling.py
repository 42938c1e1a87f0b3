import base64
import pickle
import random
from collections import Counter

import pyarrow as pa
import pytest
from support import SAMPLE_TEXT, run, zipf_text

import ngramkit
from ngramkit import NgramkitError, Speller
from ngramkit.reading.pairs import read_pairs
from ngramkit.spelling.candidates import KEEP
from ngramkit.spelling.changes import styled_like
from ngramkit.spelling.features import NAMES
from ngramkit.spelling.proofreading import EXAMPLES
from ngramkit.strings import Strings
from ngramkit.tuning.typist import Typist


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
        ("Definately not what I expected.", "Definitely not what I expected."),
        ("Teh quick brown fox", "The quick brown fox"),
        ("what cpunty is austin in", "what county is austin in"),
        ("tbe brige ovr teh Wyre ner Garstang ws clsed", "the bridge over the Wyre near Garstang was closed"),
        ("recovery after a phlebotmoy", "recovery after a phlebotomy"),
        ("she trained as a phlebotomsit", "she trained as a phlebotomist"),
        ("collegue", "colleague"),
        ("blackshoe", "black shoe"),
        ("he had a sekretplan", "he had a secret plan"),
        ("that was sooooo baaaad", "that was so bad"),
        ("This is **definately** wrong.", "This is **definitely** wrong."),
        ("See [the documantation](https://example.org/a) now.", "See [the documentation](https://example.org/a) now."),
        ("The goverment's ﬁnal deﬁnitoin", "The government's ﬁnal definition"),
        ("He moved to oLndon with his famLly.", "He moved to London with his family."),
        ("a line that is wraped\nin the midle", "a line that is wrapped\nin the middle"),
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
        "For",
        "JSON Data",
        "import json",
        "It returns a dict of the values.",
        "access to built-in, extension, and other commands.",
        "There are two schemas, so we ran mypy and gzip on the repo.",
        "Pass an int, and the url is read from the env.",
        "Solve for y when x is zero.",
        "State law does not allow patents to restrict use.",
        "We could not ﬁnd the ofﬁce in Hong Kong.",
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


@pytest.mark.parametrize(
    ("guarded", "unguarded"),
    [
        pytest.param(
            "such policies and prac- tices have pushed", "such policies and prac tices have pushed", id="hyphen-broken"
        ),
        pytest.param("we beleive-\n", "we beleive\n", id="before a broken line"),
        pytest.param("we dis\u00ad\nbeleive it", "we\nbeleive it", id="after a soft hyphen"),
        pytest.param("an ef\ufffdcient methdo\ufffd", "an efcient methdo", id="beside U+FFFD"),
        pytest.param("we \x0cbeleive\x02 it", "we beleive it", id="beside a control character"),
        pytest.param(
            "(a) the first party; (fo) the second party", "the first party fo the second party", id="list label"
        ),
        pytest.param("one f the best n the world", "one fo the best ni the world", id="lone symbol"),
        pytest.param("The activation functionϕis applied", "The activation functionis applied", id="mixed scripts"),
        pytest.param("Run `git comit and beleive` now", "Run git comit and beleive now", id="span of code"),
        pytest.param("we beleive*x and re.beleive", "we beleive x", id="formula"),
        pytest.param("It raises TransportError or getUsreName", "It raises getusername", id="identifier"),
        pytest.param("the İnternet and the İsland", "the Ónternet and the Ósland", id="dotted capital"),
        pytest.param("we met Bárbara in Páris", "we met bárbara in páris", id="a name's accents"),
        pytest.param("it is an l'example of d'interest", "it is an lexample of dinterest", id="elision"),
        pytest.param("We BELEIVE in it", "WE BELEIVE IN IT", id="acronym"),
    ],
)
def test_guards(guarded, unguarded):
    speller = Speller(threshold=0)
    assert speller.correct(guarded) == guarded
    assert speller.correct(unguarded) != unguarded


def test_piped_lines_keep_a_word_that_is_broken_between_them():
    text = "such poli-\ncies and un-\n  beleivable acts\nbeleivable acts\n"
    assert run("correct", stdin=text).stdout == text.replace("\nbeleivable", "\nbelievable")


@pytest.mark.parametrize("typed", ["fucj", "fukcing", "shiit", "dicl", "asshoel", "bullshti", "bit ch", "fuckyou"])
def test_no_obscenity_is_offered(typed):
    offered = [found.word for found in ngramkit.suggest(typed, 200)] + [Speller(threshold=0).correct(f"oh {typed} no")]
    new_words = {word for text in offered for word in text.split()} - set(typed.split())
    assert not new_words & {"fuck", "fucking", "shit", "dick", "asshole", "bullshit", "bitch"}


def test_obscenities_are_those_of_the_models_language(count_text):
    german = Speller(count_text("der kater ist dick und faul. so eine scheiße. " * 20))
    assert german.suggest("dickk")[0].word == "dick"
    assert "scheiße" not in [found.word for found in german.suggest("scheißee")]


def test_the_more_slips_it_sees_the_readier_it_is():
    def confidence(text):
        (doubts,) = Speller().doubts([text])
        return sum(wrongness for change, wrongness in doubts if change.typed == "ner")

    clean = confidence("The old stone bridge over the river ner Garstang was closed for repairs")
    assert confidence("Teh old stoen brige ovr teh rivr ner Garstang ws clsed for repiars") > clean


def test_suggest_and_correct_agree_on_a_lone_word():
    speller, typist = Speller(threshold=0), Typist(Counter(SAMPLE_TEXT.lower()))
    words = [word for word in dict.fromkeys(SAMPLE_TEXT.split()) if word.isalpha()][:600]
    typed = words + [styled_like(word, typist.slipped(word.lower())) for word in words]
    typed = [word for word in typed if word.isalpha()]
    for top in 1, 5, 30:
        assert [found[0].word for found in speller.suggest_many(typed, top)] == speller.correct_many(typed)


def test_lengths_are_in_letters(count_text):
    latin, cyrillic = "abcdefghijklmnop", "абгдежзклмнпстфх"
    texts = [zipf_text(3000, 300).replace("é", "a"), "a bb ccd fgh ihg b kk ol"]
    found = []
    for letters in latin, cyrillic:
        corpus, typed = (text.translate(str.maketrans(latin, letters)) for text in texts)
        rows, _, features = Speller(count_text(corpus)).proofreader.many(Strings.of([typed]), EXAMPLES)
        keeps = rows["kind"] == KEEP
        found.append(
            dict(zip(rows["start"][keeps].tolist(), features[keeps, NAMES.index("length")].tolist(), strict=True))
        )
    assert found[0].items() & found[1].items()
    assert all(length == len(texts[1][start:].split()[0]) > 1 for own in found for start, length in own.items())


def test_a_long_text_and_many_suggestions_get_more_room():
    assert ngramkit.correct("a peice of cake. " * 30_000) == "a piece of cake. " * 30_000
    assert len({found.word for found in ngramkit.suggest("cet", 200)}) == 200


def test_changes_have_offsets_and_confidence():
    (change,) = ngramkit.correct("Café: a peice of cake").changes
    assert change[:4] == (8, 13, "peice", "piece")
    assert 0.9 < change.confidence <= 1


def test_the_threshold_holds_back_unsure_changes():
    text = "We went to the libary to borow one."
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


@pytest.fixture(scope="module")
def with_own_words():
    return Speller(words=["peice", "ngramkit", "collegue"], forbid=["colour", "restaurant"])


def test_own_words_are_protected_offered_and_forbidden(with_own_words):
    own = pickle.loads(pickle.dumps(with_own_words))
    assert own.correct("a peice of ngramkitt") == "a peice of ngramkit"
    assert "colour" not in [found.word for found in own.suggest("colour")]
    assert own.correct("the colour of it") == "the color of it"


def test_a_counted_model_corrects_its_own_typos_and_accents(count_text):
    speller = Speller(count_text(SAMPLE_TEXT * 3 + "\nThe Presidnet may. la canción que recibe el niño"))
    assert speller.correct("The presidnet shall be commander") == "The president shall be commander"
    assert speller.correct("La cancion que recibe el nino") == "La canción que recibe el niño"
    assert speller.correct("la cancio\u0301n") == "la cancio\u0301n"


def test_a_model_in_which_every_word_occurs_once(count_text):
    speller = Speller(count_text("быстрая рыжая лиса прыгает через ленивую собаку", order=1))
    assert speller.correct("Быстрая лиса пргыает") == "Быстрая лиса прыгает"


def test_errors_can_be_learned(count_text, here):
    model = count_text(SAMPLE_TEXT)
    pairs = [f"{word.replace('m', 'rn')};{word}\r\n" for word in ["time", "home", "name", "some"] * 5]
    (here / "pairs.csv").write_text("Typo;Correction\r\n" + "".join(pairs))
    ngramkit.train_errors("pairs.csv", "ocr", model=model)
    misread, meant = ["rnay", "rnade", "frorn", "arrnies"], ["may", "made", "from", "armies"]
    assert Speller(model).correct_many(misread) != meant == Speller("ocr").correct_many(misread)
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


def test_a_known_misspelling_gets_its_own_word_unless_the_user_says_otherwise(with_own_words):
    speller, typos = Speller(), {"resteraunt": "restaurant", "collegues": "colleagues", "excercize": "exercise"}
    assert {typo: speller.suggest(typo, 1)[0].word for typo in typos} == typos
    assert with_own_words.correct_many(["my collegue"]) == ["my collegue"]
    assert "restaurant" not in dict(with_own_words.suggest("resteraunt"))


@pytest.mark.parametrize(("typed", "meant"), [("restrant", "restaurant"), ("stiation", "situation")])
def test_a_word_that_sounds_the_same_is_offered_beside_a_nearer_one(typed, meant):
    assert meant in [suggestion.word for suggestion in Speller().suggest(typed)]


@pytest.mark.parametrize("text", ["teh list of IDs ws emty", "teh ClassDef tabel ws emty", "teh PairPos ws emty"])
def test_a_name_with_inner_capitals_stays_even_among_slips(text):
    (name,) = (word for word in text.split() if not word.islower())
    assert name in Speller().correct(text).split()


def test_a_stray_capital_beside_a_second_slip_is_mended():
    assert Speller().correct("teh objeWcs wre moved").lower() == "the objects were moved"


@pytest.mark.parametrize(("typed", "meant"), [("middlewre", "middleware"), ("docstrnig", "docstring")])
def test_a_programmers_term_is_offered(typed, meant):
    assert ngramkit.correct(f"Add the {typed} here.") == f"Add the {meant} here."


def test_a_right_word_is_replaced_only_at_odds_unless_the_text_is_noisy():
    speller = Speller()
    weights = speller.proofreader.knowledge.weights
    speller.proofreader = speller.proofreader.with_weights(weights._replace(odds_for_right_word=1e9))
    assert speller.correct("It is bigger then that.") == "It is bigger then that."
    assert speller.correct("A peice of choclate is bigger then that.") == "A piece of chocolate is bigger than that."
