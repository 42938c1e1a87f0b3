import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
import pytest
from support import SAMPLE_TEXT, run

import ngramkit
from ngramkit import Segmenter
from ngramkit.segmentation.long_texts import places_to_cut
from ngramkit.segmentation.search import segment_texts
from ngramkit.strings import Strings, gather


@pytest.mark.parametrize(
    "words",
    [
        "hello world",
        "choose spain",
        "league of legends",
        "thank you very much",
        "exhilarate",
        "nevertheless",
        "metastable",
        "bitcoin",
        "decarbonization",
        "the Palaeoloxodon is extinct",
        "dont stop believing",
        "don’t stop now",
        "top 10 songs of the 1990s",
        "the café is closed",
        "the cafe\u0301 is closed",
        "WHAT ARE YOU DOING",
        "Karp's team",
        "the kombuchas are cold",
        "the ﬁrst ofﬁce",
        "up 17.5 on the 3rd",
        "add ½ cup of milk",
        "bake for 1½ hours",
        "Henry Ⅳ of France",
    ],
)
def test_words_come_back_as_typed(words):
    assert ngramkit.segment(words.replace(" ", "")) == words.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cheapdealsandstuff.com", "cheap deals and stuff com"),
        ("particle tree", "particle tree"),
        ("#blacklivesmatter", "black lives matter"),
        ("#HarbourFestival", "Harbour Festival"),
        ("#ChooseSpain2024", "Choose Spain 2024"),
        ("parseHTTPResponse_body", "parse HTTP Response body"),
        ("", ""),
        ("😀good\0luck\ud800now", "good luck now"),
    ],
)
def test_separators_cut(text, words):
    assert ngramkit.segment(text) == words.split()


def test_the_best_few_have_offsets_and_probabilities():
    ranked = Segmenter().segmentations("é #nowhere", 3)
    assert [found.words[1:] for found in ranked[:2]] == [["nowhere"], ["no", "where"]]
    assert ranked[1].offsets == [(0, 1), (3, 5), (5, 10)]
    assert 0.9 < sum(found.probability for found in ranked) <= 1
    assert Segmenter().segmentations("", 3)[0].words == []


def test_own_words_are_added_and_forbidden():
    own = Segmenter(words=["ngramkit", "web3", "ᏣᎳᎩ"], forbid=["nowhere", "bitcoin"])
    assert (
        ngramkit.segment("trythengramkitweb3app")
        != own.segment("trythengramkitweb3app")
        == ["try", "the", "ngramkit", "web3", "app"]
    )
    assert own.segment_many(["nowhere", "Bitcoin", "inᏣᎳᎩnow"]) == [
        ["now", "here"],
        ["Bit", "coin"],
        ["in", "ᏣᎳᎩ", "now"],
    ]


@pytest.mark.parametrize(
    "corpus",
    [
        "ฉัน กิน ข้าว\nเขา กิน น้ำ\nฉัน รัก เขา",
        "我们 喜欢 北京\n他 喜欢 学习\n我们 学习 中文",
        "Мой дом\nтвой кот\nэто мой ёж",
    ],
)
def test_any_script(count_text, corpus):
    common = " ".join(chr(0x1200 + k) * 9 for k in range(40))  # Pushes these letters out of the thirty commonest.
    lines = [line.split() for line in corpus.split("\n")]
    for text in corpus, f"{corpus}\n{common}":
        assert Segmenter(count_text(text)).segment_many(["".join(line) for line in lines]) == lines


@pytest.mark.parametrize("smoothing", ["katz", "add-k", "stupid-backoff", "maximum-likelihood"])
def test_any_smoother(sample, smoothing):
    words = Segmenter(ngramkit.load(sample, smoothing=smoothing)).segment("wethepeoplexqzoftheunitedstates")
    assert words[-4:] == ["of", "the", "united", "states"]


def test_trigrams_decide_what_bigrams_cannot(count_text):
    text = "red fox now here. " * 30 + "old fox nowhere. " * 30
    segmenter = Segmenter(count_text(text, order=3))
    assert segmenter.segment_many(["redfoxnowhere", "oldfoxnowhere"]) == [
        ["red", "fox", "now", "here"],
        ["old", "fox", "nowhere"],
    ]


def test_batches_keep_their_form_and_nulls():
    segmenter, texts, words = Segmenter(), ["helloworld", None, ""], [["hello", "world"], None, []]
    assert segmenter.segment_many(texts) == segmenter.segment_many(pd.Series(texts)) == words
    assert segmenter.segment_many(pa.array(["x", *texts])[1:]).to_pylist() == words
    assert segmenter.segment_many(pa.chunked_array([texts, texts])).to_pylist() == words * 2
    assert segmenter.segment_many(pa.array([], pa.string())).to_pylist() == segmenter.segment_many([]) == []
    with pytest.raises(ngramkit.NgramkitError, match="not valid UTF-8"):
        segmenter.segment_many(pa.array([b"\xf7\xbf\xbf\xbf"]).view(pa.string()))
    for wrong in "one string", [1]:
        with pytest.raises(TypeError):
            segmenter.segment_many(wrong)


def test_a_long_run_of_one_letter():
    assert "".join(ngramkit.segment("a" * 1_000_000)) == "a" * 1_000_000


def test_threads_and_spawned_processes():
    segmenter, texts = Segmenter(), [line.replace(" ", "") for line in SAMPLE_TEXT.splitlines()]
    expected = segmenter.segment_many(texts)
    assert len(pickle.dumps(segmenter)) < 400
    with ThreadPoolExecutor(4) as threads, ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert list(threads.map(segmenter.segment, texts * 5)) == expected * 5
        assert list(processes.map(segmenter.segment, texts[:9])) == expected[:9]


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("https://www.cheapflights.co.uk/last%20minute", "cheap flights last minute"),
        ("WWW.ChooseSpain.COM.", "Choose Spain"),
        ("ftp://user:secret@files.bigshop.com.au:8080/summersale?page=2#top", "files big shop summer sale page 2 top"),
        ("xn--caf-dma.fr/caf%C3%A9", "café café"),
        ("xn--e1afmkfd.xn--p1ai", "пример"),
        ("mygarden.github.io", "my garden github"),
        ("gov.uk", "gov"),
        ("www.news", "www"),
        ("http://mailserver.localdomain", "mail server local domain"),
        ("http://[::1]:80/%zz", "1 zz"),
        ("", ""),
    ],
)
def test_urls(url, words):
    segmenter = Segmenter()
    assert ngramkit.segment(url, url=True) == segmenter.segmentations(url, url=True)[0].words == words.split()
    assert segmenter.segment_many(pa.array([url, None]), url=True).to_pylist() == [words.split(), None]


def test_a_url_on_the_command_line(count_text):
    model = count_text("der bücherladen\nein bücherladen\ndie bücher")
    assert run("segment", "-m", model, "--url", "xn--bcherladen-9db.ch").stdout == "bücherladen\n"
    row = json.loads(run("segment", "--url", "--json", "www.choosespain.com").stdout)
    assert (row["url"], row["text"], row["offsets"]) == ("www.choosespain.com", "choosespain", [[0, 6], [6, 11]])


def test_a_string_of_no_known_word_has_runners_up():
    ranked = Segmenter().segmentations("lawxq", 3)
    assert len(ranked) == 3
    assert ranked[0].probability < 0.99


def test_a_corpus_of_hashtags_does_not_make_them_words(count_text):
    model = count_text("black lives matter here. we say black lives matter. #blacklivesmatter\n" * 20)
    assert Segmenter(model).segment("blacklivesmatter") == ["black", "lives", "matter"]


def test_a_very_long_text_is_searched_in_pieces_with_the_same_words():
    segmenter, text = Segmenter(), "".join(SAMPLE_TEXT.lower().replace(" the ", " é ").split()) * 8
    in_one_search = segment_texts(texts := Strings.of([text]), segmenter.tables)
    expected = gather(texts.data, in_one_search.starts, in_one_search.ends).to_list()
    assert len(list(places_to_cut(texts))) >= 2
    assert segmenter.segment(text) == expected
    found = segmenter.find(Strings.of(["", text, "", "wethepeople"]))
    assert found.offsets.tolist() == [0, 0, len(expected), len(expected), len(expected) + 3]


def test_a_very_long_line_is_respaced_in_pieces():
    sentence = "We spendtoo much in the café. "
    assert Segmenter().respace_many([sentence * 12_000, "", "a b"]) == [
        "We spend too much in the café. " * 12_000,
        "",
        "a b",
    ]


def test_json_lines_hold_the_segmentations():
    texts = ['say"no\\where"', "", "!?", "café\tx3.14", "the"]
    rows = map(json.loads, run("segment", "--json", "--top", "3", *texts).stdout.splitlines())
    for text, row in zip(texts, rows, strict=True):
        assert row["text"] == text
        for shown, own in zip([row, *row["others"]], Segmenter().segmentations(text, 3), strict=True):
            assert (shown["words"], shown["offsets"]) == (own.words, [*map(list, own.offsets)])
            assert (shown["score"], shown["probability"]) == pytest.approx((own.score, own.probability))


def test_a_very_long_text_is_respaced_in_whole_lines():
    line = "$ echo done. Then we spendtoo much\n"  # Its second half is no line of code.
    assert Segmenter().respace(line * 12_000) == line * 12_000
