"""`respace` and `unwrap`."""

import random
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from support import SAMPLE_TEXT, run

import ngramkit
from ngramkit import Segmenter
from ngramkit.native.jit import interpretable
from ngramkit.respacing import guards
from ngramkit.respacing.characters import CHARACTER, MARGIN, kinds_of, read_line
from ngramkit.segmentation.evidence import Weights


@pytest.mark.parametrize(
    ("damaged", "mended"),
    [
        ("Salesrose$42million,or17.5%,lastyear.", "Sales rose $42 million, or 17.5%, last year."),
        ("Accordingto the guide(2004),we spendtoo much", "According to the guide (2004), we spend too much"),
        ("They met inLondon and atKing Street", "They met in London and at King Street"),
        ("Pro f i t in the year 2020", "Profit in the year 2020"),
        ('Hesaid"stop"onMay5,2010.', 'He said "stop" on May 5, 2010.'),
        ("She moved to NewZealand in 19 69 with28others.", "She moved to New Zealand in 1969 with 28 others."),
        ("The doctor ' s report is late.", "The doctor's report is late."),
        (
            "Each layer has its own weightswhichhavetogetlearned.",
            "Each layer has its own weights which have to get learned.",
        ),
        ("Seethe notes at example.org/lastweek andreply", "See the notes at example.org/lastweek and reply"),
        ("Oneof the lines\r\n\r\nand an other onetoo\n", "One of the lines\r\n\r\nand another one too\n"),
    ],
)
def test_respace_mends(damaged, mended):
    assert ngramkit.respace(damaged) == mended


@pytest.mark.parametrize(
    "text",
    [
        "Write to info@example.org or see https://example.org/mainpage.",
        "Open s3://mybucket/trainingdata/parttwo now",
        "Visit thedailynews.ca today",
        "Use pathlib.Path and chunkLength here",
        "git add . && git commit",
        "  Two  spaces,\ta tab, 1,250.50 km, an mp3 and pre- and post-war years. ",
        "Call os.path.join(a,b) in my_module.py with the iPhone.",
        "JavaScript",
        "~~~~~~~~~~~~~~~~~~~~~~~~",
        "The counts were 1 2 3 4 and 61 67 69 63 in c++ • see below",
        "Call InitWordTables and then getUserName, as <nettle/arcfour.h> says.",
        "a1b2c3d4e5f6a7b8c9d0e1f2a3b4c5d6e7f8a9b0",
        "Suppose that g is even and that H is a subgroup of G.",
        "Благодарю вас за это заявление.",
        "Tôi là sinh viên ở Hà Nội",
        "Včera jsem byl v kině a moc se mi to líbilo.",
        "Nie wiem, czy on to zrobi na czas i jak to się skończy.",
        "Ik heb het gisteren niet meer kunnen doen, omdat het regende.",
        "Hier, nous sommes allés au marché : il y avait beaucoup de monde !",
        "我们喜欢北京的秋天因为天气非常好而且风景很美",
        "ฉันเลือกที่จะพยายามด้วยวิธีการที่ไม่ผิดต่อศีลธรรม",
        "",
    ],
)
def test_respace_leaves_right_text(text):
    assert ngramkit.respace(text) == text


def read(text):
    data, line = text.encode(), np.zeros(len(text) + 2 * MARGIN, CHARACTER)
    stop = read_line(data, 0, len(data), interpretable(kinds_of(ngramkit.load())), interpretable(line))
    return data, line, stop


@pytest.mark.parametrize(
    ("guard", "guarded", "others"),
    [
        (
            guards.is_in_another_alphabet,
            ["и в то же время", "Καλή σας μέρα", "Tôi là sinh viên ở Hà Nội"],
            ["where α and β are real", "Antonín Dvořák was born in a village to the north of Prague"],
        ),
        (
            guards.is_line_of_code,
            ["make && make", "$ ls .", ">>> f (x)", "ls --all .", "if a == b :", "main() {", "print (x);", "    a= 1"],
            ["Tom & Jerry -- a film", "$ 5 is a lot", "so a = b"],
        ),
    ],
)
def test_the_guards_of_whole_lines(guard, guarded, others):
    lines = {text: read(text) for text in guarded + others}
    assert [text for text, (_, line, stop) in lines.items() if guard(interpretable(line), stop)] == guarded


@pytest.mark.parametrize(
    "span",
    [
        *("s3://mybucket/parttwo", "thedailynews.ca", "first.last@example.org", "/usr/mylocal", "C:\\mydocuments"),
        *("src/mainpage/index", "my_lastword", "#bestday", "std::lastword", "getall()", "`for  thewin or not`"),
        *("3c1f7a9e52d44b08", "aGVsbG8gd29yb3xkZ2V0", "и в то же время", "getUserName", "size=2", "-x"),
    ],
)
def test_a_guarded_span_stays_even_in_a_damaged_line(span):
    data, line, stop = read(f"see {span} now")
    guards.guard_spans(data, interpretable(line), stop)
    assert line["is_fixed"][MARGIN + 4 : stop - 3].all()
    assert not line["is_fixed"][[MARGIN + 1, stop - 1]].any()
    assert ngramkit.respace(f"Itwas inthe {span} allthe time") == f"It was in the {span} all the time"


def test_a_row_of_numbers_is_guarded():
    _, line, stop = read("a 1 2 b 3 4 5 c")
    guards.guard_tables(interpretable(line), stop)
    assert line["is_fixed"][MARGIN + 1 : stop].tolist() == [False, False, False, False, True, True, False]


def test_two_numbers_alone_on_a_line_are_guarded():
    for text, is_guarded in ("20 19", True), ("in 20 19", False):
        _, line, stop = read(text)
        guards.guard_tables(interpretable(line), stop)
        assert line["is_fixed"][stop - 2] == is_guarded


def test_respace_honours_the_segmenters_settings():
    text = "We ranthe nightbuild and sold a bitcoin onthe way"
    assert ngramkit.respace(text) == "We ran the night build and sold a bitcoin on the way"
    own = Segmenter(words=["nightbuild"], forbid=["bitcoin"])
    assert own.respace(text) == "We ran the nightbuild and sold a bit coin on the way"
    assert (ngramkit.unwrap("a night-\nbuild"), own.unwrap("a night-\nbuild")) == ("a night-build", "a nightbuild")
    assert Segmenter(weights=Weights(word=-60)).respace("wespendtoomuchonit") != ngramkit.respace("wespendtoomuchonit")


def test_a_model_with_neutral_weights_mends_its_own_text_and_no_other(sample):
    segmenter = Segmenter(sample)
    assert segmenter.respace("We thePeople of theUnited Sta tes") == "We the People of the United States"
    assert segmenter.respace("Мы идём домой и в кино") == "Мы идём домой и в кино"


def test_every_way_of_calling_agrees():
    rng, segmenter = random.Random(0), Segmenter()
    texts = ["".join(c for c in line if c != " " or rng.random() < 0.8) for line in SAMPLE_TEXT.splitlines()[:60]]
    texts += [" ".join(texts), "\n".join(texts)]
    mended = segmenter.respace_many(texts)
    assert mended == [*map(segmenter.respace, texts)] == segmenter.respace_many(pa.array(texts)).to_pylist()
    assert mended[-1] == "\n".join(mended[:-2]) != texts[-1]


@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        ("the infor-\nmation is well-\nknown", "the information is well-known"),
        ("the infor- mation is well- known", "the information is well-known"),
        ("more infor-mation on how to co-operate by e-mail", "more information on how to co-operate by e-mail"),
        ("in pre- and post-war years, or pre-\nand post-war", "in pre- and post-war years, or pre- and post-war"),
        ("a state-of-\nthe-art, Anglo-\nSaxon, 20-\nyear plan", "a state-of-the-art, Anglo-Saxon, 20-year plan"),
        ("the e\ufb03cient \ufb01rst of\u00ad\n\ufb01ce in Lon\u00addon", "the efficient first office in London"),
        ("THE GOVERN-\nMENT OF INDIA", "THE GOVERNMENT OF INDIA"),
        ("at https://example.org/main-\ntain now", "at https://example.org/main-tain now"),
        ("it rose -\nand fell—\nagain in 1990–\n95", "it rose - and fell—again in 1990–95"),
        ("\ufeff  One  para-  \r\n  graph\r\n \r\n\r\n\fAnd thenext\r\none\r\n", "One paragraph\nAnd the next one"),
        ("我们喜欢\n北京", "我们喜欢北京"),
        ("\n\n", ""),
    ],
)
def test_unwrap(wrapped, whole):
    assert ngramkit.unwrap(wrapped) == whole


def test_unwrap_reads_files_and_standard_input(here):
    Path("a.txt").write_bytes("\ufeffThe govern-\r\nment\r\n\r\nmet on\r\nMonday".encode())
    Path("b.txt").write_text("A second\nfile\n")
    Path("c.pdf").write_bytes(b"%PDF-1.7\n")
    assert run("unwrap", "a.txt", "b.txt").stdout == "The government\nmet on Monday\nA second file\n"
    assert run("unwrap", stdin="infor-\nmation\n").stdout == "information\n"
    refused = run("unwrap", "c.pdf")
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "extract its text first" in refused.stderr
