"""A shop's log of queries: weights, codes, its own typos, and completion."""

import json
import random
import string
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import run, stored_counts, stored_rows

import ngramkit
from ngramkit import NgramkitError

LOG = {
    **{"laptop": 50, "laptop bag": 31, "labtop": 9, "laptops": 8, "USB-C cable": 70, "usb-c charger": 20, "table": 6},
    **{"PS5 controller": 90, "ps5": 40, "Sony WH-1000XM5": 30, "sony wh-1000xm4 case": 5, "Logitech mouse": 25},
    **{"wireless mouse": 44, "wireless charger": 12, "never": 0, "two\nlines": 2},
}


def write_log(path, log=LOG):
    path, rows = Path(path), [{"query": query, "hits": hits} for query, hits in log.items()]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=2)
    elif path.suffix == ".csv":
        lines = (f'"{query}";{"" if hits is None else hits}\r\n' for query, hits in log.items())
        path.write_text("".join(["\ufeffQuery;Hits\r\n", *lines]), "utf-8", newline="")
    else:
        path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
    return path


def count(log, output, **options):
    return ngramkit.count(log, output, text_field="query", weight_field="hits", tokens="spaces", **options)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    count(write_log(folder / "log.csv"), folder / "model")
    return ngramkit.load(folder / "model")


@pytest.mark.parametrize("name", ["log.csv", "log.jsonl", "log.parquet"])
def test_a_weight_is_so_many_copies(here, count_text, name):
    count(write_log(name), "model", order=3)
    copies = count_text("".join(f"{query}\n" * hits for query, hits in LOG.items()), order=3, tokens="spaces")
    assert stored_rows("model") == stored_rows(copies)


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz", "witten-bell"])
def test_weighted_counts_sum_to_one(shop, smoothing):
    model = ngramkit.load(shop.stored.folder, smoothing=smoothing)
    words = ["zzz", "</s>", *model.spellings.to_list()[2:]]
    for context in "<s>", "wireless", "zzz":
        assert sum(model.probability_many([[context, word] for word in words])) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(("name", "place"), [("log.csv", "line 4"), ("log.jsonl", "line 3"), ("log.parquet", "row 3")])
@pytest.mark.parametrize(("weight", "fault"), [(-1, "is '-1"), (2.5, "is '2.5'"), (None, "is missing")])
def test_a_bad_weight_is_named_with_its_place(here, name, place, weight, fault):
    write_log(name, {"a": 1, "b": 2, "c": weight})
    with pytest.raises(NgramkitError, match=f"{name}, {place}: its weight {fault}"):
        count(name, "model")
    assert count(name, "model", skip_bad=True).skipped == {"bad records": 1}
    assert stored_counts("model")["b", "</s>"] == 2


def test_a_title_and_empty_rows_change_nothing(here):
    Path("log.csv").write_bytes(b"Search report\r\n\r\nQuery;Hits\r\nps5 pad;9\r\n;\r\nusb-c;4\r\n;\r\n")
    count("log.csv", "model")
    assert ngramkit.load("model").count_many(["ps5 pad", "usb-c"]) == [9, 4]


def test_a_row_of_totals_is_no_query_and_a_thousands_point_is_refused(here):
    count(write_log("log.csv", {"pad": 9, "total": 2, "case": 4, "Total": 15}), "model")
    assert ngramkit.load("model").count_many(["pad", "total", "Total"]) == [9, 2, 0]
    count(write_log("log.csv", {"pad": 9, "total": 9, "case": 4}), "tied")
    assert ngramkit.load("tied").count_many(["pad", "total", "case"]) == [9, 9, 4]
    with pytest.raises(NgramkitError, match=r"line 2: its weight is '2\.000'.*no thousands separator"):
        count(write_log("log.csv", {"pad": "2.000"}), "other")


def test_weights_need_a_table_and_no_cleaning(here):
    Path("plain.txt").write_text("some words\n")
    assert "drop --weight-field" in run("count", "plain.txt", "-o", "model", "--weight-field", "hits").stderr
    with pytest.raises(NgramkitError, match="drop --dedupe"):
        count(write_log("log.csv"), "model", dedupe=True)


@pytest.mark.parametrize(
    "words", ["ps5 controller", "PS5 Controller", "usb-c cable", "sony wh-1000xm5 case", "logitech mouse usb-c"]
)
def test_codes_are_words_to_the_segmenter(shop, words):
    segmenter, typed = ngramkit.Segmenter(shop), words.replace(" ", "")
    assert segmenter.segment(typed) == segmenter.segmentations(typed)[0].words == words.split()
    assert segmenter.segment_many(["", typed]) == [[], words.split()]


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("sony wh-100xm5 case", "sony wh-1000xm5 case"),
        ("WH1000XM5, please", "WH-1000XM5, please"),
        ("sp5 contrloler", "ps5 controller"),
        ("usbc cable", "usb-c cable"),
        ("labtop bag", "laptop bag"),
        ("logitehc mouse", "logitech mouse"),
    ],
)
def test_slips_are_mended(shop, typed, right):
    speller = ngramkit.Speller(shop)
    assert speller.correct(typed) == right == speller.correct_many([typed])[0]


@pytest.mark.parametrize(
    "text",
    ["Usb-C CABLE", "wh-1000xm4", "ps4 controller", "rtx-4090 2024", "laptops table", "see x.com/sp5", "logitech"],
)
def test_known_codes_and_far_ones_stay(shop, text):
    assert ngramkit.Speller(shop).correct(text) == text


SIBLINGS = {
    **{"python3": "python2", "python3.11": "python3.12", "windows10": "windows7", "h264": "h265", "gpt-4": "gpt-4o"},
    **{"rtx-4090": "rtx-3080", "usb-c": "usb-a", "t-shirt": "t-shirts", "node.js": "nodes.js", "shop1.com": "shop.com"},
}
OWN_CODES = [*SIBLINGS, "wh-1000xm5"]  # One list for all tests, as each list gets an index.


@pytest.mark.parametrize("typed", SIBLINGS.values())
def test_a_known_code_does_not_draw_its_siblings(typed):
    speller = ngramkit.Speller(words=OWN_CODES)
    assert speller.correct(f"we use {typed} here") == f"we use {typed} here"
    assert speller.suggest(typed)[0].word == typed


def test_only_a_corpus_makes_another_digit_of_a_long_number_a_slip(shop):
    assert ngramkit.Speller(shop).correct("wh-1900xm5 or wh-1000xm3") == "wh-1000xm5 or wh-1000xm3"
    assert ngramkit.Speller(words=OWN_CODES).correct("wh-1900xm5") == "wh-1900xm5"


def test_check_finds_a_mistyped_code_unless_it_recurs(here):
    Path("a.md").write_text("Buy the wh-1000mx5 with pyhton3.\n\n" + "We like pyhton3.\n\n" * 5)
    found = ngramkit.check("a.md", words=OWN_CODES)
    assert [(own.typed, own.replacement) for own in found] == [("wh-1000mx5", "wh-1000xm5")]


def test_suggestions_for_codes(shop):
    speller = ngramkit.Speller(shop)
    assert [own.word for own in speller.suggest("wh-1000xm")] == ["wh-1000xm5", "wh-1000xm4"]
    assert [own[0].word for own in speller.suggest_many(["Ps5", "p5", "labtop", "zz-99"])] == [
        "Ps5",
        "ps5",
        "laptop",
        "zz-99",
    ]


def test_most_mistyped_model_numbers_are_mended(here):
    rng = random.Random(0)
    codes = [f"{''.join(rng.choices(string.ascii_lowercase, k=2))}-{rng.randrange(100, 9999)}x" for _ in range(500)]
    count(write_log("log.csv", {code: rng.randint(1, 50) for code in codes}), "model")
    typed = [code[: (at := rng.randrange(len(code)))] + code[at + 1 :] for code in codes]
    assert sum(map(str.__eq__, ngramkit.Speller("model").correct_many(typed), codes)) >= 0.95 * len(codes)


def test_the_users_codes_work_with_any_model():
    segmenter, speller = ngramkit.Segmenter(words=OWN_CODES), ngramkit.Speller(words=OWN_CODES)
    assert segmenter.segment("newwh-1000xm5withusb-c") == ["new", "wh-1000xm5", "with", "usb-c"]
    assert speller.correct("a well-known wh-1000mx5 with usb-c") == "a well-known wh-1000xm5 with usb-c"
    assert speller.suggest("usb_c")[0].word == "usb-c"
    for make in ngramkit.Segmenter, ngramkit.Speller:
        with pytest.raises(NgramkitError, match="'c\\+\\+' can match no text"):
            make(words=["c++"])


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("la", ["laptop", "laptops"]),
        ("lab", ["laptop", "laptops", "table"]),
        ("wireless chra", ["charger"]),
        ("sony wh", ["wh-1000xm4", "WH-1000XM5"]),
    ],
)
def test_completion_forgives_a_slip_and_offers_no_typo(shop, typed, words):
    offered = [own.word for own in ngramkit.next_words(typed, shop, complete=True)]
    assert offered[0] == words[0]
    assert set(words) <= set(offered)
    assert "labtop" not in offered
