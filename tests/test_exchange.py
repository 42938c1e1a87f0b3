import gzip
import random
from collections import Counter
from pathlib import Path

import pytest
from support import SAMPLE_TEXT, expected_counts, needs_kenlm, stored_counts, stored_rows, zipf_text
from symspellpy import SymSpell

import ngramkit
from ngramkit import NgramkitError, engines
from ngramkit.counting import local, sums

COUNTS = {("new",): 30, ("york",): 12, ("new", "york"): 10}
TABLES = {
    "norvig": "new\t20\nNew\t10\nyork\t12\nnew york\t10\n",
    "symspell": "\ufeffnew 30\r\nyork 12\r\n\r\nnew york 10",
    "web-1t": gzip.compress(b"NEW\t30\nYork\t12\n,\t99\nNew York\t10\nYork ,\t4\n"),
    "books-v2": "new\t1990\t10\t3\nnew\t1991\t20\t3\nnew_ADJ\t1990\t10\t3\nyork\t1990\t12\t1\n"
    "new york\t1990\t10\t1\nnew _NOUN_\t1990\t10\t1\n",
    "books-v3": "new\t1990,10,3\t1991,20,3\nyork_NOUN\t1990,12,1\nyork\t1990,12,1\nnew york\t1990,10,1\n",
    "csv": 'rank,word,count\n1,new,30\n2,york,12\n3,"new york",10\n',
    "spreadsheet": "My counts\r\n\r\nFrequency;W1;W2\r\n30;new;\r\n12.0;york;\r\n;;\r\n10;new;york\r\n".encode(
        "utf-16"
    ),
    "total": "word,count\nnew,3.0E+01\nyork,12\nnew york,10\nTotal,52\n",
    "quoted": '"new"\t"30"\n"york"\t"12.0"\n"new york"\t"10"\n',
    "no header": "new,30\nyork,12\nnew york,10\n",
    "uniq -c": "     30 new\n     12 york\n     10 new york\n      4 \n",
    "count first": "30\tnew\n12\tyork\n10\tnew york\n",
    "ranks": "1 new 30\n2 york 12\n3 new york 10\n",
    "ranks with commas": "1,new,30\n2,york,12\n3,new york,10\n",
    "quoted ranks": '"1"\t"new"\t"30"\n"2"\t"york"\t"12"\n"3"\t"new york"\t"10"\n',
    "leipzig": "1\t!\t5\n101\tnew\t30\n102\tyork\t12\n103\tNew York\t10\n",
    "n for the rank": "n,word,count\n1,new,30\n2,york,12\n3,new york,10\n",
    "n for the count": "word,n\nnew,30\nyork,12\nnew york,10\n",
    "queries": "query,count\nnew,30\nyork,12\nnew york,10\n",
    "another name": "lemma\tFreq\nnew\t30\nyork\t12\nnew york\t10\n",
    "other columns": "text,word,frequency,count\nx,new,0.5,30\ny,york,0.2,12\nz,new york,0.1,10\n",
    "spaced header": "word count\nnew 30\nyork 12\nnew york 10\n",
    "json": gzip.compress(b'{"new": 20, "New": 10,\n"york": 12.0, "new york": 10}'),
}


def imported(data, **options):
    Path("table").write_bytes(data.encode() if isinstance(data, str) else data)
    ngramkit.import_counts("table", "model", **options)
    return "model"


@pytest.mark.parametrize("name", TABLES)
def test_tables(here, name):
    assert stored_counts(imported(TABLES[name])) == COUNTS


@pytest.mark.parametrize(
    ("table", "counts"),
    [
        ("北京 30 ns\n喜欢 12 v\n我们 3\n", {"北京": 30, "喜欢": 12, "我们": 3}),
        ("word 3 n\n", {"word": 3}),
        ("      5 1990\n      7 2000\n", {"1990": 5, "2000": 7}),
        ("1990 5\n2000 7\n", {"1990": 5, "2000": 7}),
        ("count\t120000\nword\t7\n", {"count": 120000, "word": 7}),
        ("10 years 5\n10 days 7\nten years 2\n", {"10 years": 5, "10 days": 7, "ten years": 2}),
    ],
)
def test_a_columns_role_follows_from_all_its_rows(here, table, counts):
    longest = max(len(key.split()) for key in counts)
    assert {" ".join(key): n for key, n in stored_counts(imported(table)).items() if len(key) == longest} == counts


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("10 years 5\n10 days 7\n", "choose --format numbered or symspell or uniq"),
        ("120\tthe\t35\n80\tof\t30\n", "give a header"),
        ("the 120 35\nof 80 30\n", "give a header"),
        ("1. the\n2. of\n3. and\n", "--format ranked"),
        ("n,word\n1,the\n2,of\n3,and\n", "unclear which holds the counts"),
        ("first,second,count\na,b,1\n", "unclear which hold the words"),
        ("3\nrun/SG\nwalk/SGD\nthe\n", "Hunspell"),
        ('{"the": 0.5}', "'the' is not a whole number"),
        ('{"word": "the"}\n{"word": "of"}', "line 2: not one JSON object"),
        (b"PK\3\4", "unpack"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(here, table, message):
    with pytest.raises(NgramkitError, match=message):
        imported(table)


TOO_CHEAP = pytest.mark.xfail(strict=True, reason="With so short a list, the neutral weights make `isatest` too cheap")


@pytest.mark.parametrize("size", [pytest.param(30_000, marks=TOO_CHEAP), 126_000])  # The second is wordninja's.
def test_a_ranked_list_segments_short_words(here, size):
    english = ngramkit.load()
    model = imported("\n".join(english.word(k) for k in range(2, size)), format="ranked")
    assert ngramkit.Segmenter(model).segment("thisisatest") == ["this", "is", "a", "test"]


def test_a_ranked_list_keeps_its_ranks(here):
    english = ngramkit.load()
    words = [english.word(k) for k in range(2, 30_000)]
    with pytest.raises(NgramkitError, match="--format ranked, or --format words"):
        imported("\n".join(words))
    model = ngramkit.load(imported("\n".join(words), format="ranked"))
    assert model.count(words[0]) == 10 * model.count(words[9])
    for unranked in sorted(words), random.Random(0).sample(words, len(words)):
        assert ngramkit.load(imported("\n".join(unranked), overwrite=True)).count("the") == 1


def test_a_word_list_makes_a_working_model(here):
    assert ngramkit.Segmenter(imported("Apple\npie\ncherry\n")).segment("cherryapplepie") == ["cherry", "apple", "pie"]


def test_web_1t_unigrams_are_not_taken_twice(here):
    (here / "1gms").mkdir()
    for name in "vocab.gz", "vocab_cs.gz":
        (here / "1gms" / name).write_bytes(gzip.compress(b"<S>\t7\n</S>\t7\nnew\t30\n"))
    (here / "1gms" / "total").write_text("44\n")
    ngramkit.import_counts("1gms", "model")
    assert stored_counts("model") == {("new",): 30, ("<s>",): 7, ("</s>",): 7}


@pytest.mark.parametrize(
    "table",
    [
        "a\t1\r\nb\t2\r\nc\tmany\r\n",
        "a 1\n\nc -3\n",
        "a\t1\nb\t2\nc\n",
        "word,count\na,1\nc,1.500\n",
        f"a\t1\nb\t1\nc\t{'9' * 30}\n",
    ],
)
def test_a_bad_row_is_named(here, table):
    with pytest.raises(NgramkitError, match="table, line 3"):
        imported(table)


@pytest.mark.parametrize(
    "table", ["a\t9\nb\t9\nc\t9\na b\t5\n", "a\t9\nb\t9\nc\t9\na b\t500\nb c\t90\n", "a b c\t5\nb a\t2\n"]
)
def test_truncated_tables_sum_to_one_and_leave_room(here, table):
    model = ngramkit.load(imported(table))
    for context in "a", "b", "a b":
        probabilities = model.probability_many(f"{context} {word}" for word in ["a", "b", "c", "</s>", "<unk>"])
        assert sum(probabilities) == pytest.approx(1, abs=1e-5)
        assert min(probabilities) > 0
    with pytest.raises(NgramkitError, match="kneser-ney needs"):
        ngramkit.load("model", smoothing="kneser-ney")


@pytest.mark.parametrize("order", [1, 2, 4])
def test_a_merge_equals_counting_together(count_text, here, order):
    halves = SAMPLE_TEXT[:6000], SAMPLE_TEXT[6000:12000]
    merged = ngramkit.merge([count_text(half, order=order) for half in halves], "merged")
    whole = count_text("\n".join(halves), order=order)
    assert stored_rows("merged") == stored_rows(whole)
    assert merged.complete
    assert ngramkit.load("merged").score(SAMPLE_TEXT) == pytest.approx(ngramkit.load(whole).score(SAMPLE_TEXT))


def test_pruned_models_add_up(count_text, here):
    ngramkit.merge([count_text("a b a b c", min_count=2), count_text("a b", order=1)], "merged")
    assert ngramkit.load("merged").count_many(["a", "c", "a b"]) == [3, 0, 2]


def test_tables_are_summed_alike_however_little_memory_there_is(here, monkeypatch):
    counts = expected_counts(zipf_text(2000, words=200), 3)
    listed = {gram: n for gram, n in counts.items() if n % 3 and not {"<s>", "</s>"} & set(gram)}
    expected = {gram: 2 * n for gram, n in listed.items()}
    for order in 3, 2:  # What is not listed is counted from the n-grams that it begins, or from those that it ends.
        longer = {gram: n for gram, n in expected.items() if len(gram) == order}
        begins, ends = Counter(), Counter()
        for gram, n in longer.items():
            begins[gram[:-1]] += n
            ends[gram[1:]] += n
        expected = dict(begins | ends) | expected
    monkeypatch.setattr(local, "TASK_BYTES", 9000)
    monkeypatch.setattr(local, "MAX_BUCKETS", 2)
    monkeypatch.setattr(sums, "FAN_OUT", 4)
    monkeypatch.setattr(engines, "DEFAULT_MEMORY", 50_000)
    rows = [f"{' '.join(gram)}\t{n}\n" for gram, n in listed.items()]
    assert stored_counts(imported("".join(rows * 2))) == expected
    ngramkit.merge(["model", "model"], "twice")
    assert stored_counts("twice") == {gram: 2 * n for gram, n in expected.items()}


def test_a_total_is_dropped_from_a_table_that_is_large_enough_to_split(here, monkeypatch):
    monkeypatch.setattr(local, "TASK_BYTES", 20)
    assert stored_counts(imported("new\t30\nyork\t12\nnew york\t10\nTotal\t52\n")) == COUNTS


def test_counts_that_would_overflow_are_refused(here):
    with pytest.raises(NgramkitError, match="scale them down"):
        imported(f"a\t{'9' * 18}\n" * 10)


def test_a_blend_follows_its_weights_and_keeps_bigrams(count_text, here):
    pairs, words = count_text("a b " * 500), imported("a\t1\nc\t1\n")
    ngramkit.merge([pairs, words], "blend", weights=[3, 1])
    model = ngramkit.load("blend")
    assert model.probability("c") == pytest.approx(1 / 8, rel=0.01)
    assert model.probability("a b") > 0.95
    with pytest.raises(NgramkitError, match="2 positive numbers"):
        ngramkit.merge([pairs, words], "other", weights=[1])
    with pytest.raises(NgramkitError, match="give --weights"):
        ngramkit.merge([pairs, "blend"], "other")


def test_a_small_corpus_blends_with_english(count_text, here):
    ngramkit.merge(["english", count_text("give zorbatinib daily. zorbatinib helps")], "blend", weights=[99, 1])
    assert ngramkit.Segmenter("blend").segment("takezorbatinibwithwater") == ["take", "zorbatinib", "with", "water"]
    assert ngramkit.Speller("blend").correct("a peice of zorbatinb, basicly") == "a piece of zorbatinib, basically"


SENTENCES = ["we the people of the united states", "the zzz shall be law", "of"]


@pytest.fixture(params=[(2, "kneser-ney"), (4, "kneser-ney"), (3, "katz"), (2, "add-k")], ids=str)
def exported(request, count_text, here):
    """A model, which is in model.arpa too."""
    order, smoothing = request.param
    counted = count_text(SAMPLE_TEXT[:20_000], order=order, min_count=[1, 1, 2][:order])
    ngramkit.export(model := ngramkit.load(counted, smoothing=smoothing), "model.arpa", format="arpa")
    return model


@needs_kenlm
def test_arpa_scores_alike_in_kenlm(exported):
    import kenlm

    theirs = kenlm.Model("model.arpa")
    assert [theirs.score(line) for line in SENTENCES] == pytest.approx(exported.score_many(SENTENCES), abs=1e-4)


def test_arpa_comes_back(exported):
    saved = b"Made by some tool\r\n\r\n" + Path("model.arpa").read_bytes().replace(b"\n", b"\r\n")
    back = ngramkit.load(imported(saved))
    assert back.score_many(SENTENCES) == pytest.approx(exported.score_many(SENTENCES), abs=1e-4)
    ngramkit.export(back, "again.arpa.gz", format="arpa")
    assert sorted(gzip.decompress(Path("again.arpa.gz").read_bytes()).split(b"\n")) == sorted(
        Path("model.arpa").read_bytes().split(b"\n")
    )


ARPA = (
    "\\data\\\nngram 1=4\nngram 2=2\n\n"
    "\\1-grams:\n-99 <s> -0.3\n-0.5 </s>\n-0.5 A -0.2\n-0.5 B\n\n"
    "\\2-grams:\n-0.1 <s> A\n-0.2 A B\n\n\\end\\\n"
)


def test_an_arpa_preamble_may_quote_the_headings(here):
    preamble = "Data mark: \\data\\\nngram 1=nr # how many\n\\1-grams:\np_1 wd_1\n\\end\\\n\\data\\\nngram 2=nr\n\n"
    assert ngramkit.load(imported(preamble + ARPA)).score("A B") == pytest.approx(-0.1 - 0.2 - 0.5)


def test_arpa_in_capitals(here):
    assert ngramkit.load(imported(ARPA, tokens="words")).score("a b") == pytest.approx(-0.1 - 0.2 - 0.5)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("-0.2 A B", "-0.2 A", "line 13"),
        ("-0.2 A B", "x A B", "line 13"),
        ("-0.2 A B", "-0.2 A C", "line 13.*not listed"),
        ("-0.5 B", "-0.5 A", "line 9.*twice"),
        ("\\end\\\n", "", "line 13.*cut short"),
        ("ngram 2=2", "ngram 2=3", "line 3.*lists 2"),
        ("\\2-grams:", "\\9-grams:", "line 11"),
    ],
)
def test_malformed_arpa(here, right, wrong, message):
    with pytest.raises(NgramkitError, match=message):
        imported(ARPA.replace(right, wrong))


def test_count_exports_load_elsewhere(sample, here):
    model, theirs = ngramkit.load(sample), SymSpell()
    for order in 1, 2:
        ngramkit.export(sample, f"{order}.txt", format="symspell", order=order)
        ngramkit.export(sample, f"{order}.tsv", format="tsv", order=order)
    assert theirs.load_dictionary("1.txt", 0, 1)
    assert theirs.load_bigram_dictionary("2.txt", 0, 2)
    assert [theirs.words["people"], theirs.bigrams["united states"]] == model.count_many(["people", "united states"])
    norvig = dict(line.split("\t") for line in Path("2.tsv").read_text().splitlines())
    assert int(norvig["<s> the"]) == model.count("<s> the")
    with pytest.raises(NgramkitError, match="--overwrite"):
        ngramkit.export(sample, "1.txt", format="tsv")


def test_an_arpa_header_counts_only_the_imported_rows_that_stay(tmp_path):
    (tmp_path / "counts.txt").write_text("a\t90\nb\t90\nc\t90\na b\t2\nb c\t50\na b c\t40\nb c b\t40\nc b\t45\n")
    ngramkit.import_counts(tmp_path / "counts.txt", tmp_path / "model")
    ngramkit.export(ngramkit.load(tmp_path / "model", min_count=10), tmp_path / "model.arpa", format="arpa")
    imported = ngramkit.import_counts(tmp_path / "model.arpa", tmp_path / "back")
    assert [order.rows for order in imported.orders[1:]] == [2, 1]


def test_arpa_bigrams_may_all_hold_the_unknown_word(tmp_path):
    unigrams = "".join(f"-1\t{word}\t0\n" for word in ("<unk>", "</s>", "a", "b", "c"))
    bigrams = "".join(f"-0.5\t{word} <unk>\n" for word in "abc")
    (tmp_path / "model.arpa").write_text(
        f"\\data\\\nngram 1=5\nngram 2=3\n\\1-grams:\n{unigrams}\\2-grams:\n{bigrams}\\end\\\n"
    )
    ngramkit.import_counts(tmp_path / "model.arpa", tmp_path / "model")
    assert ngramkit.load(tmp_path / "model").probability_many(["a z", "b z", "c z"]) == pytest.approx([10**-0.5] * 3)


def test_a_cap_that_drops_one_imported_word_drops_its_bigrams(tmp_path):
    (tmp_path / "counts.txt").write_text("a\t90\nb\t80\nc\t10\na b\t20\na c\t5\nc b\t5\n")
    ngramkit.import_counts(tmp_path / "counts.txt", tmp_path / "model")
    ngramkit.export(ngramkit.load(tmp_path / "model", max_words=2), tmp_path / "model.arpa", format="arpa")
    assert "ngram 2=1\n" in (tmp_path / "model.arpa").read_text()
