"""The character cutter, against a plain one made of regular expressions and slices."""

import base64
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbclass.features import Scheme, chars
from nbclass.features.alphabet import table
from nbclass.features.keys import GROUP, NGRAMS, WORDS
from nbclass.features.texts import Part, Structured, pack


def words_of(text):
    batch = pack([text])
    folded, tokens = chars.plain_words(batch)
    spans = zip(folded.origins[tokens.starts], folded.origins[tokens.ends], strict=True)
    return [batch.text[start:end] for start, end in spans]


def plain_features(text):
    for word in text.split():
        yield WORDS, word
        padded = f" {word} "
        for end in range(2, len(padded) + 1):
            for length in range(1, min(end, chars.LONGEST) + 1):
                if padded[end - length : end] != " ":
                    yield NGRAMS + length - 1, padded[end - length : end]


@given(st.text("abñж ", max_size=30))
def test_keys_are_equal_exactly_where_the_ngrams_are(text):
    expected, features = list(plain_features(text)), chars.cut(pack([text]))
    keys = features.keys.tolist()
    assert [key & GROUP for key in keys] == [group for group, _ in expected]
    assert len(set(keys)) == len(set(expected)) == len(set(zip(keys, expected, strict=True)))
    spans = zip(features.starts, features.ends, strict=True)
    assert [text[start:end] for start, end in spans] == [name.strip() for _, name in expected]


def test_words_have_the_keys_that_the_word_cutter_gives_them():
    keys = [Scheme(kind, "multinomial").bags(["Größe 中"]).keys for kind in ("words", "chars")]
    assert keys[0].tolist() == keys[1][keys[1] & GROUP == WORDS].tolist()


def test_unspaced_characters_are_words_and_their_runs_give_ngrams():
    features = chars.cut(pack(["中国。人", "民"]))
    spans = zip(features.starts, features.ends, features.keys & GROUP, strict=True)
    named = [("中国。人民"[start:end], group) for start, end, group in spans]
    assert [name for name, group in named if group == WORDS] == list("中国人民")
    assert {name for name, _ in named if len(name) > 1} == {"中国"}


@pytest.mark.parametrize(
    "junk",
    [
        "https://example.org/the/page?of=things&to=do#here",
        "(http://ru.wikipedia.org/wiki/Москва)",
        "https://zh.wikipedia.org/wiki/中国",
        "www.example.museum",
        "news.example.co.uk/today",
        "jo_anne.smith+news@mail.example.org",
        "@some_user42 #throwback",
        '<a href="x" title="read more"></a><br/><!-- a comment -->',
        "<style>body { color: red }</style><script>if (a < b) go()</script>",
        "&amp; &nbsp; &#39; &#x27; [b][/b] [url=http://a.example][/url]",
        "😀 👨‍👩‍👧 ™ ℹ️ 🈵 :thumbs_up: :D ** __",
        "12,345.6 ٣٤ 550e8400-e29b-41d4-a716-446655440000 snake_case",
        base64.b64encode(random.Random(0).randbytes(300)).decode(),
    ],
)
def test_noise_is_passed_over(junk):
    assert words_of(f"un {junk} deux") == ["un", "deux"]
    assert words_of(junk.upper()) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fin.Alors oui", "fin Alors oui"),
        ("a < b et c > d", "a b et c d"),
        ("et/ou l'été, 3ème", "et ou l été ème"),
        ("_très_ **bien** [voir](http://a.example)", "très bien voir"),
        ("<p>un</p><p>deux</p>", "un deux"),
        ("看http://a.example/x很好", "看 很 好"),
        ("Q&A: oui", "Q A oui"),
    ],
)
def test_words_beside_noise_are_kept(text, words):
    assert words_of(text) == words.split()


def test_named_parts_are_passed_over():
    message = Structured.of([Part("mailer", "header", 5), Part("un"), Part("deux")])
    assert words_of(message) == ["un", "deux"]


@given(st.lists(st.text("ab1 <>/@#&;:.=_[]w中", max_size=20), max_size=4))
def test_erasing_is_the_same_compiled_and_never_crosses_texts(texts):
    def units(read, texts):
        batch = pack(texts)
        return read(batch.codes, *batch[1:], table())[0].units.tolist()

    alone = [unit for text in texts for unit in units(chars._read_words.interpreted, [text])]
    assert units(chars._read_words.compiled, texts) == alone


def test_stemming_is_refused():
    with pytest.raises(ValueError, match="leave out stem"):
        Scheme("chars", stem="english")
