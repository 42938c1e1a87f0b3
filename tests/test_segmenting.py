import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
import pytest
from support import SAMPLE_TEXT

import ngramkit
from ngramkit import Segmenter


@pytest.mark.parametrize(
    "words",
    [
        "hello world",
        "choose spain",
        "exhilarate",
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
    common = " ".join(chr(0x5000 + k) * 9 for k in range(40))  # Pushes these letters out of the thirty commonest.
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
    ("damaged", "mended"),
    [
        ("Salesrose$42million,or17.5%,lastyear.", "Sales rose $42 million, or 17.5%, last year."),
        ("Accordingto the guide(2004),we spendtoo much", "According to the guide (2004), we spend too much"),
        ("They met inLondon and atKing Street", "They met in London and at King Street"),
        ("Pro f i t in the year 2020", "Profit in the year 2020"),
        ('Hesaid"stop"onMay5,2010.', 'He said "stop" on May 5, 2010.'),
    ],
)
def test_respace_mends(damaged, mended):
    assert ngramkit.respace(damaged) == mended


@pytest.mark.parametrize(
    "text",
    [
        "Write to info@example.org or see https://example.org/mainpage.",
        "  Two  spaces,\ta tab, 1,250.50 km, an mp3 and pre- and post-war years. ",
        "Call os.path.join(a,b) in my_module.py with the iPhone.",
        "JavaScript",
        "Call InitWordTables and then getUserName, as <nettle/arcfour.h> says.",
        "a1b2c3d4e5f6a7b8c9d0e1f2a3b4c5d6e7f8a9b0",
        "我们喜欢北京的秋天因为天气非常好而且风景很美",
        "ฉันเลือกที่จะพยายามด้วยวิธีการที่ไม่ผิดต่อศีลธรรม",
        "",
    ],
)
def test_respace_leaves_clean_text(text):
    assert ngramkit.respace(text) == text
