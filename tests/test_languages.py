"""Languages' settings, the ready models, Hunspell dictionaries, and counting scripts that have no spaces."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from support import SAMPLE_TEXT, expected_counts, run, stored_counts

import ngramkit
import ngramkit.spark
from ngramkit import NgramkitError
from ngramkit.locales.settings import settings_of
from ngramkit.spelling.variants import mere_variants

CHINESE = "我们今天去北京。他们明天来上海，我们很高兴。\n"


def manifest_of(model):
    return json.loads((model / "ngramkit.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("code", "typed", "right"),
    [
        ("de", "Ich habe ein Fahrad im Urlab gekauft.", "Ich habe ein Fahrrad im Urlaub gekauft."),
        ("de", "ein Weg fuer Fussgaenger", "ein Weg für Fußgänger"),
        ("de", "Die Strase ist gesperrt.", "Die Straße ist gesperrt."),
        ("fr", "il est dans l'etang du parc", "il est dans l'étang du parc"),
        ("es", "el nino come en la habitacion", "el niño come en la habitación"),
        ("tr", "cok guzel bir gun", "çok güzel bir gün"),
        ("fr", "L’histiore qu’il raconte", "L’histoire qu’il raconte"),
        ("tr", "İnsanlr geldi", "İnsanlar geldi"),
        ("tr", "BU İNSANLR DÜN GELDİ", "BU İNSANLAR DÜN GELDİ"),
    ],
)
def test_a_fix_is_spelled_as_the_language_writes_it(code, typed, right):
    assert ngramkit.Speller(code).correct(typed) == right


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Die Nebenkosten steigen."),
        ("de", "Die Ware liegt im Fahrradschuppenkeller, dass es jeder weiß."),
        ("de", "DIE GROSSE STRASSE IST GESPERRT"),
        ("fr", "Aujourd'hui, l'eau qu’il boit vient d'une source."),
        ("de", "Formularfeldbeschriftungen fehlen in der Verwaltungsoberflächenansicht."),
        ("da", "Indtast en gyldig e-mail-adresse."),
        ("fr", "L’installation s’est bien passée."),
        ("tr", "Dün González VW'nin Iğdır'daki fabrikasına gitti."),
        ("zh", "我们今天去北京。"),
    ],
)
def test_right_text_stays(code, text):
    assert ngramkit.Speller(code).correct(text) == ngramkit.Segmenter(code).respace(text) == text


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("fr", "le centre de la ville"),
        ("fr", "un verre d'eau"),
        ("fr", "aujourd'hui il pleut"),
        ("de", "schöne grüße aus münchen"),
        ("de", "schoene gruesse aus muenchen"),
        ("tr", "İSTANBUL ÇOK GÜZEL"),
        ("zh", "我们 今天 去 北京"),
        ("zh", "我們 今天 學習 漢語"),
    ],
)
def test_segmenting(code, words):
    assert ngramkit.Segmenter(code).segment(words.replace(" ", "")) == words.split()


def test_a_compounding_language_still_gets_its_lost_spaces_back():
    assert ngramkit.Segmenter("de").respace("Wir gehenheute mitdem Hund") == "Wir gehen heute mit dem Hund"


def test_an_optional_accent_is_neither_added_nor_taken_away(count_text):
    text = "пришел ёжик и пришел ёжик\n" * 200
    named, plain = (ngramkit.Speller(count_text(text, language=code), threshold=0) for code in ("ru", None))
    assert named.correct("и пришёл ежик") == "и пришёл ежик" != plain.correct("и пришёл ежик")


def test_a_code_names_a_model_unless_a_folder_has_that_name(here):
    assert run("segment", "-m", "de", "--url", "xn--bcherladen-9db.ch").stdout == "bücherladen\n"
    Path("text.txt").write_text("bücher laden", "utf-8")
    ngramkit.count("text.txt", "de")
    assert ngramkit.load("de").count("bücher laden") == 1


def test_a_ready_model_travels_by_its_code():
    sent = pickle.dumps(ngramkit.Segmenter("fr"))
    assert b"/" not in sent
    assert pickle.loads(sent).segment("bonnenuit") == ["bonne", "nuit"]


def test_the_list_of_languages_is_wordfreqs():
    import wordfreq

    listed = [line.split()[0] for line in run("languages").stdout.splitlines()[1:]]
    assert sorted(listed) == sorted(wordfreq.available_languages())


def test_without_the_extra_one_line_says_how_to_get_it():
    program = "import runpy, sys; sys.modules['wordfreq'] = None; runpy.run_module('ngramkit', run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", program, "segment", "-m", "de", "x"], capture_output=True, text=True)
    assert done.returncode
    assert done.stderr.count("\n") == 1
    assert "pip install 'ngramkit[languages]'" in done.stderr


def test_a_named_language_changes_the_tokens_and_the_format(count_text):
    named, plain = (count_text("L'étang d’Iris", language=language) for language in ("fra", None))
    assert {("l", "étang"), ("d", "iris")} <= stored_counts(named).keys()
    assert ("l'étang", "d'iris") in stored_counts(plain)
    assert (manifest_of(named)["format"], manifest_of(plain)["format"]) == (2, 1)
    assert ngramkit.load(named).count("l'étang") == 1
    assert ngramkit.load(named).perplexity(["l'étang"]).unknown_rate == 0


def test_turkish_capitals(count_text):
    model = count_text("IŞIK İçin ışık için", language="tr")
    assert stored_counts(model)["ışık", "için"] == 2
    assert ngramkit.load(model).count("IŞIK") == 2


def test_an_imported_table_gets_the_tokens_of_its_language(here):
    Path("table.tsv").write_text("l'eau\t5\neau\t2\n", "utf-8")
    ngramkit.import_counts("table.tsv", "model", language="fr")
    assert ngramkit.load("model").count_many(["eau", "l"]) == [7, 5]


def test_english_endings_need_english(count_text):
    text = "the songs of the year 1990 and s\n" * 5
    assert ngramkit.Segmenter(count_text(text, language="en")).segment("the1990s") == ["the", "1990s"]
    assert ngramkit.Segmenter(count_text(text, language="de")).segment("the1990er") == ["the", "1990er"]
    assert ngramkit.Segmenter(count_text(text)).segment("the1990er") == ["the", "1990", "er"]


def test_an_unknown_language_is_refused(count_text):
    with pytest.raises(NgramkitError, match="--language french"):
        count_text("bonjour", language="french")


def test_a_blend_keeps_its_first_parts_settings(count_text, here):
    corpus = count_text("der zwiebelturm steht schief\n" * 20)
    ngramkit.merge(["de", corpus], "blend", weights=[1, 1])
    blend = ngramkit.load("blend")
    assert blend.settings == settings_of("de")
    assert blend.probability("zwiebelturm steht") > 100 * ngramkit.load("de").probability("steht")


def test_variants_without_accents_are_no_words_unless_too_common():
    counts = {"à": 9000, "a": 5000, "été": 3000, "père": 2000, "mère": 1000, "ete": 60, "pere": 40, "mere": 20}
    assert mere_variants(counts, 5, settings_of("fr")) == {"ete", "pere", "mere"}
    assert not mere_variants({"ba": 10, "bà": 900, "bá": 500, "bò": 400, "bo": 4, "bó": 300}, 0, settings_of("vi"))


def test_a_hunspell_dictionary_makes_forms_and_compounds_right(count_text, here):
    Path("own.aff").write_text("SET UTF-8\nCOMPOUNDFLAG C\nSFX S Y 1\nSFX S 0 lar .\n", "utf-8")
    Path("own.dic").write_text("3\nkitap/SC\nmasa/SC\nbir\n", "utf-8")
    model = count_text(SAMPLE_TEXT + "bir kitap bir masa bir kitaplar\n" * 50 + "masalr")
    ngramkit.train_errors(None, "checked", model=model, lexicon="own.dic")
    speller = ngramkit.Speller("checked")
    assert [speller.suggest(word)[0].word for word in ("masalar", "kitapmasa", "kitaplr")] == [
        "masalar",
        "kitapmasa",
        "kitaplar",
    ]
    assert speller.correct("bir kitapmasa bir masalar") == "bir kitapmasa bir masalar"
    assert not speller.is_in_lexicon("masalr")


@pytest.mark.parametrize("text", [CHINESE, "今日はとても良い天気ですね。\n", "วันนี้อากาศดีมากเลยครับ\n"])
def test_a_corpus_without_spaces_is_refused(count_text, text):
    with pytest.raises(NgramkitError, match="--segment-with"):
        count_text(text * 20)


def test_a_corpus_with_a_little_such_text_is_counted(count_text):
    assert stored_counts(count_text("This is how one says it in the capital of China: " + CHINESE[:8]))["of", "china"]


def test_runs_are_cut_for_counting_and_for_scoring(count_text):
    model = count_text(CHINESE * 3 + "iPhone手机 2024年", segment_with="zh")
    assert stored_counts(model)["我们", "今天"] == 3
    assert ("iphone", "手机") in stored_counts(model)
    loaded = ngramkit.load(model)
    spaced = "我们 今天 去 北京"
    assert loaded.score(spaced.replace(" ", "")) == loaded.score(spaced) == pytest.approx(*loaded.score_many([spaced]))
    assert loaded.perplexity([CHINESE]).unknown_rate == 0


def test_a_model_of_spaced_text_cuts_only_raw_lines(count_text):
    model = ngramkit.load(count_text("我们 今天 去 北京\n他们 明天 来 上海\n"))
    raw, spaced, with_new_word = model.score_many(["我们今天去北京", "我们 今天 去 北京", "我们 去北京"])
    assert raw == spaced == pytest.approx(model.score("我们今天去北京"))
    assert with_new_word == pytest.approx(model.score("我们 unknown"))


def test_a_model_that_cannot_cut_runs_is_refused(count_text):
    with pytest.raises(NgramkitError, match="name zh, ja"):
        count_text(CHINESE, segment_with="english")


def test_spark_takes_languages_tokens_and_weights_as_the_embedded_engine_does(here, spark):
    Path("text.txt").write_text(CHINESE + "l'étang du parc", "utf-8")
    Path("log.csv").write_text("text,hits\nusb cable,7\nnever,0\nusb,2\n", "utf-8")
    ngramkit.count("text.txt", "spark", master="local[2]", segment_with="zh", language="fr")
    ngramkit.count("text.txt", "given", master="local[2]", tokens="spaces")
    ngramkit.count("log.csv", "log", master="local[2]", weight_field="hits")
    ngramkit.spark.count(spark.read.csv(str(here / "log.csv"), header=True), "frame", weight_field="hits")
    df = spark.createDataFrame([("bonnenuit",)], "text string")
    assert df.select(ngramkit.spark.segment("text", "fr")).first()[0] == ["bonne", "nuit"]
    ngramkit.count("text.txt", "local", segment_with="zh", language="fr")
    assert stored_counts("spark") == stored_counts("local")
    assert (CHINESE.strip(), "</s>") in stored_counts("given")
    assert stored_counts("log") == stored_counts("frame") == expected_counts("usb cable\n" * 7 + "usb\n" * 2, 2)
    assert ngramkit.load("spark").settings == ngramkit.load("local").settings
