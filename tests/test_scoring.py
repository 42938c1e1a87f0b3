"""Tokens as given, each word's score, interpolation, and a score for each record."""

import gzip
import json
from collections import Counter
from itertools import pairwise, product
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE_TEXT, needs_kenlm, run, stored_counts, wet

import ngramkit
from ngramkit import NgramkitError
from ngramkit.tokens.definition import tokens
from ngramkit.tokens.tokenizers import WORDS

CASED = SAMPLE_TEXT[:12_000].replace(",", " ,") + "\n▁The ▁ca t 's no\xa0break\xa0 . U.S. ,\n"
LINES = ["We the People of the United States ,", "▁The ▁ca t zzz . the", "no\xa0break\xa0", "we"]
ARPA = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-1.0 <UNK>
-99 <s> -0.5
-0.6 </s>
-0.7 {} -0.25
-0.4 {}

\\2-grams:
-0.1 <s> {}
-0.2 {} {}

\\end\\
"""


def imported(first, second, **options):
    Path("two.arpa").write_text(ARPA.format(first, second, first, first, second), "utf-8")
    ngramkit.import_counts("two.arpa", "two", overwrite=True, **options)
    return ngramkit.load("two")


@pytest.fixture(scope="module")
def cased(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cased")
    (folder / "text.txt").write_text(CASED, "utf-8")
    ngramkit.count(folder / "text.txt", folder / "model", order=3, tokens="spaces")
    return ngramkit.load(folder / "model")


def test_tokens_are_what_lies_between_spaces(count_text):
    model = count_text("USB-C cable.  Two\r\n\r\nusb-c <s> </s>\t<unk>", tokens="spaces")
    lines = [["<s>", "USB-C", "cable.", "Two", "</s>"], ["<s>", "usb-c", "\\<s>", "\\</s>", "\\<unk>", "</s>"]]
    bigrams = {gram: count for gram, count in stored_counts(model).items() if len(gram) == 2}
    assert bigrams == Counter(pair for line in lines for pair in pairwise(line))
    assert json.loads((model / "ngramkit.json").read_bytes())["format"] == 2
    loaded = ngramkit.load(model)
    assert loaded.count_many(["USB-C cable.", "Usb-c", "<s> usb-c"]) == [1, 0, 1]
    assert [score.order for score in loaded.word_scores("usb-c <s> </s>")] == [2, 2, 2, 1]
    assert ngramkit.next_words("USB-C", loaded, top=1)[0].word == "cable."
    assert ngramkit.next_words("US", loaded, top=1, complete=True)[0].word == "USB-C"


@given(
    st.lists(st.sampled_from([*CASED.split()[:30], "<s>", "</s>", "<unk>", "é", "\n", "\xa0", "."])),
    st.booleans(),
    st.booleans(),
)
def test_every_way_to_score_agrees(cased, sample, typed, bos, eos):
    text = " ".join(typed)
    for model in cased, ngramkit.load(sample):
        scores = model.word_scores(text, bos=bos, eos=eos)
        (document,) = model.score_documents([text], bos=bos, eos=eos)
        total = pytest.approx(sum(score.log_prob for score in scores))
        assert total == model.score(text, bos=bos, eos=eos)
        assert total == model.score_many(["", text], bos=bos, eos=eos)[1] == document.log_prob
        assert (document.tokens, document.unknown) == (len(scores), sum(score.is_unknown for score in scores))


@needs_kenlm
def test_each_word_scores_as_in_kenlm(cased, here):
    import kenlm

    ngramkit.export(cased, "model.arpa", format="arpa")
    ngramkit.import_counts("model.arpa", "back")
    theirs = kenlm.Model("model.arpa")
    for model, line, bos, eos in product([cased, ngramkit.load("back")], LINES, [True, False], [True, False]):
        ours = [score[1:] for score in model.word_scores(line, bos=bos, eos=eos)]
        assert ours == [pytest.approx(score, abs=1e-4) for score in theirs.full_scores(line, bos=bos, eos=eos)]


@pytest.mark.parametrize("words", [("The", "the"), ("a", ","), ("▁a", "b"), ("e-mail", "x")])
def test_an_arpa_file_keeps_tokens_that_are_no_words(here, words):
    model = imported(*words)
    assert model.score(" ".join(words)) == pytest.approx(-0.1 - 0.2 - 0.6)
    assert model.score(words[0], bos=False, eos=False) == pytest.approx(-0.7)
    assert model.word_scores("<s>", eos=False) == [("\\<s>", pytest.approx(-1.5), 1, True)]
    assert (words[1] in model, "other" in model) == (True, False)


def test_an_arpa_file_of_words_takes_ordinary_text(here):
    assert imported("good", "day").score("Good day!") == pytest.approx(-0.9)
    assert imported("GOOD", "DAY", tokens="words").score("Good day!") == pytest.approx(-0.9)
    with pytest.raises(NgramkitError, match="drop --tokens"):
        imported("The", "the", tokens="words")


@given(st.text(st.sampled_from("aAßẞİıΣσς'’\u00ad\u0301\u0307\u0345\u200dǅΩÅ\u0958\u0344ﬁ1٣.,ʼ ")))
def test_a_model_of_words_could_have_produced_its_own_words(text):
    """So its export comes back as a model of words."""
    words = pa.array(tokens(text), pa.large_string())
    normal, is_word = WORDS.of_table(words)
    assert normal.equals(words)
    assert is_word.all()


def test_a_table_keeps_its_tokens(here):
    Path("table.tsv").write_text("USB-C\t5\nusb-c\t2\nUSB-C ,\t3\n", "utf-8")
    ngramkit.import_counts("table.tsv", "model", tokens="spaces")
    assert ngramkit.load("model").count_many(["USB-C", "usb-c", "USB-C ,"]) == [5, 2, 3]


def test_models_with_other_tokens_are_not_merged(cased, sample, here):
    with pytest.raises(NgramkitError, match="--tokens words"):
        ngramkit.merge([sample, cased.stored.folder], "both")
    ngramkit.merge([cased.stored.folder] * 2, "twice")
    assert ngramkit.load("twice").count("the People") == 2 * cased.count("the People") > 0


def test_arpa_models_are_interpolated(count_text, here):
    texts = SAMPLE_TEXT[:1500], SAMPLE_TEXT[1500:3000]
    first, second = (
        ngramkit.load(count_text(text, order=n, min_count=[1, 1, 2][:n])) for text, n in zip(texts, (3, 2), strict=True)
    )
    ngramkit.export(first, "first.arpa", format="arpa")
    ngramkit.import_counts("first.arpa", "first")
    ngramkit.merge(["first", second.stored.folder], "both", weights=[3, 1])
    both = ngramkit.load("both")
    for gram in "of the", "of the united", "<s> the":
        assert both.probability(gram) == pytest.approx(
            0.75 * first.probability(gram) + 0.25 * second.probability(gram) * (gram.split()[-1] in second), rel=1e-4
        )
    words = ["<unk>", "</s>", *both.spellings.to_list()[2:]]
    for context in [], ["<s>"], ["the"], ["of", "the"], ["<s>", "the"], ["zzz", "of"]:
        assert sum(both.probability_many([[*context, word] for word in words])) == pytest.approx(1, abs=1e-4)


DOCUMENTS = {"a": "We the people.\nOf the United States", "b": "", "c\td": "zzz of", "e": None}


def write_documents(name):
    rows = [{"Meta": {"key": key}, "body": text} for key, text in DOCUMENTS.items()]
    if name.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(rows), name, row_group_size=3)
    elif name.endswith("csv"):
        lines = (f'"{key}";"{text or ""}"\r\n' for key, text in DOCUMENTS.items())
        Path(name).write_text("".join(["\ufeffmeta.key;Body\r\n", *lines]), "utf-8", newline="")
    else:
        text = json.dumps(rows, indent=1) if name.endswith("json") else "\n\n".join(map(json.dumps, rows))
        Path(name).write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.json", "a.parquet", "a.csv"])
def test_a_row_for_each_record(sample, here, name):
    write_documents(name)
    options = "-m", sample, "--text-field", "body", "--id-field", "meta.key"
    rows = [*map(json.loads, run("score", name, *options, "--json").stdout.splitlines())]
    assert [row["id"] for row in rows] == [*DOCUMENTS]
    whole = ngramkit.load(sample).perplexity(DOCUMENTS["a"]).perplexity
    assert [row["perplexity"] and row["unknown_rate"] for row in rows] == [0, None, 0.5, None]
    assert rows[0]["perplexity"] == pytest.approx(whole)
    piped = run("score", *options, stdin=Path(name).read_bytes()).stdout.splitlines()
    assert piped[2] == f'"c\\td"\t{rows[2]["log_prob"]:.4f}'
    missing = run("score", name, *options[:-1], "url")
    assert (missing.returncode, missing.stderr.count("\n")) == (2, 1)
    assert "no field 'url'" in missing.stderr


def test_piped_records_need_no_options(sample):
    alone = run("score", "-m", sample, stdin="We the people\n").stdout
    assert run("score", "-m", sample, stdin='{"id": 7, "text": "We the people"}\n').stdout == alone
    crawl = wet(("eng", "We the people\n"), ("eng", "We the people\n"))
    assert run("score", "-m", sample, stdin=crawl).stdout == 2 * alone
    assert "has no fields" in run("score", "-m", sample, "--id-field", "id", stdin="We\n").stderr


def test_each_word_on_the_command_line(sample):
    row = json.loads(run("score", "-m", sample, "--per-word", "--no-eos", stdin="The zzz\n").stdout)
    assert [(word["word"], word["order"], word["is_unknown"]) for word in row["words"]] == [
        ("the", 2, False),
        ("zzz", 1, True),
    ]


def test_documents_in_arrow(sample):
    model, texts = ngramkit.load(sample), [*DOCUMENTS.values()]
    listed = [score and score._asdict() for score in model.score_documents(texts)]
    assert model.score_documents(pa.array(texts)).to_pylist() == listed
