import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ngramkit.strings import Strings
from ngramkit.tokens import definition
from ngramkit.tokens.definition import normalize, sentences, tokens
from ngramkit.tokens.scan import are_tokens, scan
from ngramkit.tokens.vocabulary import BOUNDARY, UNKNOWN, Vocabulary, find_words, normalized

AWKWARD = st.sampled_from([*"aZé'’.,!?… \n\r19-_٣ΣЖ。।\u0301\u09be\u200d\u00ad\u2028😀中"])
TEXTS = st.text(AWKWARD | st.characters(codec="utf-8"), max_size=40)


def scanned(text):
    data, found = (text + "\n").encode(), [[]]
    for start, end in zip(*scan(np.frombuffer(data, np.uint8)), strict=True):
        found[-1].append(normalize(data[start:end].decode())) if start < end else found.append([])
    return found[:-1]


@given(TEXTS)
@settings(max_examples=600)
def test_the_kernel_matches_the_definition(text):
    assert scanned(text) == sentences(text)


@given(TEXTS)
def test_decomposed_text_gives_the_same_tokens(text):
    assert scanned(unicodedata.normalize("NFD", text)) == scanned(unicodedata.normalize("NFC", text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cafe\u0301 CAFÉ", [["café", "café"]]),
        ("Don’t 'quote' me", [["don't", "quote", "me"]]),
        ("МОСКВА — Столица", [["москва", "столица"]]),
        ("বাংলা ভাষা। น้ำ ผู้ใหญ่", [["বাংলা", "ভাষা"], ["น้ำ", "ผู้ใหญ่"]]),
        ("It cost 1,250.50 at example.com. Wow!", [["it", "cost", "1,250.50", "at", "example", "com"], ["wow"]]),
        ("hy\u00adphen\r\nmp3", [["hyphen"], ["mp", "3"]]),
    ],
)
def test_scripts(text, expected):
    assert scanned(text) == expected


@given(st.lists(TEXTS))
def test_are_tokens(texts):
    expected = [len(tokens(t)) == 1 and tokens(t)[0] == normalize(t) and t[0] != "\u00ad" for t in texts]
    usable = ["\u00ad" not in text for text in texts]
    assert are_tokens(Strings.of(texts))[usable].tolist() == np.array(expected, bool)[usable].tolist()


@given(st.lists(TEXTS.filter(lambda text: "\n" not in text)))
def test_arrow_normalises_alike(texts):
    assert normalized(pa.array(texts, pa.large_string())).to_pylist() == [normalize(text) for text in texts]


@given(st.lists(st.text("abé", max_size=20), max_size=80))
def test_a_vocabulary_is_a_dict(words):
    vocabulary, ids = Vocabulary(), {"": BOUNDARY}
    for part in words[:5], words[5:]:
        assert vocabulary.add(Strings.of(part)).tolist() == [ids.setdefault(word, len(ids) + 1) for word in part]
    assert vocabulary.words.to_list()[1:] == list(ids)
    assert find_words(vocabulary.table, Strings.of([*ids, "c"])).tolist() == [*ids.values(), UNKNOWN]


@given(text=st.text("aé1.,'’!…-\u0301。", max_size=12), rest=st.text("a1.,'", max_size=3), cut_bytes=st.integers(0, 2))
@settings(max_examples=600)
def test_a_cut_changes_no_token_and_no_sentence_end(text, rest, cut_bytes):
    def pieces(text):
        return definition.pattern(f"{definition.WORD}|{definition.NUMBER}|{definition.SENTENCE_END}").findall(text)

    data = (text + rest).encode()
    cut = definition.last_cut(data[: max(len(text.encode()) - cut_bytes, 0)])
    assert pieces(data[:cut].decode()) + pieces(data[cut:].decode()) == pieces(text + rest)


@given(text=st.text(st.sampled_from("aAΣσİé1’'.=\u00ad\u0301\u0338 \n") | st.characters(), max_size=12))
def test_normalising_a_text_is_normalising_its_tokens(text):
    parts = definition.pattern(definition.SENTENCE_END).split(definition.normalize_text(text))
    found = [definition.pattern(definition.TOKEN).findall(part) for part in parts]
    assert list(filter(None, found)) == definition.sentences(text)
