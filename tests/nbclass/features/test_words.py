import re
import sys
import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bncore.jit import Kernel
from nbclass.features import Scheme, alphabet
from nbclass.features.keys import GROUP, GROUP_NAMES, WORDS, key_of
from nbclass.features.texts import LONGEST_TEXT, Part, Structured, as_texts, pack, split

TUNED, TEXTBOOK = Scheme(), Scheme(event_model="multinomial")
# Assigned long ago, so that every Python agrees on them. Iota subscript has no stable capital.
CHARACTERS = st.characters(max_codepoint=0x33F) | st.sampled_from(
    "ΣςЖёहिंদো한글ガｶﾞ漢ﬁ…①Ａ\u200b\u0323"
)


def pieces(text, scheme=TUNED, group="word"):
    cut = scheme.cut(pack([text]))
    spans = zip(cut.keys, cut.starts, cut.ends, strict=True)
    return [text[a:b] for key, a, b in spans if GROUP_NAMES[key & GROUP] == group]


def keys(text, scheme=TUNED):
    return scheme.cut(pack([text])).keys.tolist()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't pay $1,000!", ["Don", "'", "t", "pay", "$", "1", ",", "000", "!"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("বাংলা ভাষা", ["বাংলা", "ভাষা"]),
        ("免费的", ["免", "费", "免费", "的", "费的"]),
        ("免 费", ["免", "费"]),
        ("iPhoneを買", ["iPhone", "を", "買", "を買"]),
        ("ที่ดี", ["ที่", "ดี", "ที่ดี"]),
        ("무료 상품", ["무료", "상품"]),
        ("fr\u200bee mo\u00adney", ["fr\u200bee", "mo\u00adney"]),
        ("a\ud800b\0c", ["a", "b", "c"]),
        ("\u0301", []),
    ],
)
def test_words_of_every_script(text, words):
    assert pieces(text) == words


def test_the_other_groups():
    text = "one two three four five six seven eight nine 07700"
    assert pieces(text, group="pair")[:2] == ["one two", "two three"]
    assert pieces(text, group="opening")[-2:] == ["eight", "seven eight"]
    assert pieces(text, group="shape") == ["07700"]
    assert keys("call 07700")[-1] == keys("ring 12345")[-1] != keys("ring 1234")[-1]
    groups = Counter(GROUP_NAMES[key & GROUP] for key in TUNED.bags(["a a a b"]).keys)
    assert (groups["word"], groups["repeat"]) == (2, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ＦＲＥＥ", "free"),
        ("STRASSE", "straße"),
        ("İSTANBUL ISPARTA", "istanbul ısparta"),
        ("ΟΔΟΣ", "οδος"),
        ("𝐟𝐫𝐞𝐞", "free"),
        ("don’t\u00a0go", "don't go"),
        ("f\u200dr\ufeffe\u2060e", "free"),
        ("a\r\nb", "a\nb"),
    ],
)
def test_spellings_of_one_text(first, second):
    assert keys(first) == keys(second)


def test_accents_tell_words_apart():
    words = ["ma", "má", "mà", "mả", "mã", "mạ", "mấ", "mầ", "ám", "mȧ"]
    assert len({keys(word)[0] for word in words}) == len(words)


@given(st.text(CHARACTERS), st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_case_and_normal_form_do_not_matter(text, form):
    assert keys(unicodedata.normalize(form, text)) == keys(text)
    assert keys(text.upper()) == keys(text.lower()) == keys(text)


@given(st.lists(st.text("abAB_19 .\n", max_size=30), max_size=5))
def test_bags_equal_a_regular_expression(texts):
    bags = TEXTBOOK.bags(texts)
    for i, text in enumerate(texts):
        own = slice(*bags.bounds[i : i + 2])
        expected = Counter(keys(word, TEXTBOOK)[0] for word in re.findall(r"\w+", text.lower()))
        assert dict(zip(bags.keys[own], bags.repeats[own], strict=True)) == expected


@given(st.lists(st.text(st.characters(), max_size=40), max_size=4))
def test_interpreted_and_compiled_kernels_agree(texts):
    results = []
    for form in (Kernel.interpreted, lambda kernel, *args: kernel.compiled(*args)):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Kernel, "__call__", form)
            results.append([*TUNED.cut(pack(texts)), *TUNED.bags(texts)])
    for plain, compiled in zip(*results, strict=True):
        np.testing.assert_array_equal(plain, compiled)


def test_a_named_part_counts_apart_from_running_text():
    plain, subject, sender = (
        set(TUNED.bags([Structured.of([Part("free", name)])]).keys)
        for name in ("", "subject", "from")
    )
    assert plain == set(keys("free"))
    assert len(plain | subject | sender) == len(plain) + 2


def test_stemming_joins_forms_of_a_word_in_every_group():
    stemmed = Scheme(stem="english")
    assert keys("Running dogs, 12", stemmed) == keys("runs DOG, 12", stemmed)
    assert keys("running dogs") != keys("runs dog")
    assert keys("running", stemmed)[0] == key_of("run", WORDS)
    with pytest.raises(ValueError, match=r"no stemmer for 'elvish'.*english"):
        keys("x", Scheme(stem="elvish"))


@pytest.mark.skipif(unicodedata.unidata_version != "14.0.0", reason="the table is Python 3.11's")
def test_the_shipped_alphabet_is_what_its_builder_makes(monkeypatch):
    from scripts.builders.alphabet import build

    monkeypatch.setattr(sys, "maxunicode", 0x1FFFF)  # the rest is ideographs and empty space
    built, shipped = build()[:0x20000], alphabet.table()[:0x20000]
    single = shipped & alphabet.KIND != alphabet.SEVERAL
    np.testing.assert_array_equal(built & alphabet.KIND, shipped & alphabet.KIND)
    np.testing.assert_array_equal(built[single], shipped[single])


@given(st.lists(st.text("a", max_size=30), max_size=40), st.integers(1, 50), st.integers(1, 9))
def test_runs_cover_a_list_in_order(texts, size, overhead):
    runs = [texts[run] for run in split(texts, size, overhead)]
    assert [text for run in runs for text in run] == texts
    assert all(run and sum(len(text) + overhead for text in run[1:]) < size for run in runs)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one string", "put it in a list"),
        (None, "put it in a list"),
        (["a", None], "fillna"),
        ([float("nan")], "fillna"),
        ([b"bytes"], "convert it to str"),
        (np.array([["a", "b"]]), "one column"),
    ],
)
def test_what_is_not_a_list_of_texts(texts, message):
    with pytest.raises(ValueError, match=message):
        as_texts(texts)


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="over the limit"):
        as_texts(["a" * (LONGEST_TEXT + 1)])
