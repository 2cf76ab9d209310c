"""The built-in language model, and models that users train on chars."""

import base64
import gzip
import json
import math
import random
import subprocess
import sys

import numpy as np
import pytest

import nbclass
from nbclass import ModelError, UnknownWordWarning, storage
from nbclass.features.chars import ngrams, plain_words
from nbclass.features.texts import pack
from nbclass.languages import backoff
from nbclass.languages.names import NAMES

SENTENCES = {
    "la": "Gallia est omnis divisa in partes tres",
    "en": "Where did you leave the keys last night?",
    "fr": "Nous avons mangé chez ma grand-mère hier soir.",
    "de": "Die Straßenbahn fährt heute leider nicht.",
    "tr": "Kapıyı açık bırakmışsın, içerisi ısınmıyor.",
    "ru": "Вчера мы долго гуляли по берегу реки.",
    "uk": "Вчора ми довго гуляли берегом річки.",
    "el": "Πού άφησες τα κλειδιά χθες το βράδυ;",
    "ar": "ذَهَبَ الوَلَدُ إلى المدرسة في الصباح",
    "hi": "कल रात तुमने चाबियाँ कहाँ रखी थीं?",
    "zh": "你昨天晚上把鑰匙放在哪裡了？",
    "ja": "昨日の夜、鍵をどこに置きましたか。",
    "ko": "어젯밤에 열쇠를 어디에 두었어요?",
    "th": "เมื่อคืนคุณวางกุญแจไว้ที่ไหน",
    "sw": "Uliacha wapi funguo jana usiku?",
}


@pytest.fixture(scope="module")
def model():
    return nbclass.load("language")


def development(data, name):
    with gzip.open(data / "language" / f"{name}.dev.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    return [row["text"] for row in rows], np.array([row["label"] for row in rows], object)


def test_it_is_small_credited_and_named(model):
    path = storage.locate("language")
    assert path.stat().st_size <= 20_000_000
    assert "CC BY-SA 4.0" in path.with_suffix(".NOTICE").read_text()
    assert model.labels == list(NAMES)
    assert len(NAMES) >= 120


def test_everyday_sentences(model):
    assert model.predict(SENTENCES.values()) == list(SENTENCES)
    assert min(model.classify(text).probability for text in SENTENCES.values()) > 0.9


@pytest.mark.parametrize(
    "dress",
    [
        str.upper,
        str.title,
        "@the_news_desk {} https://example.org/what-the-world-is-reading 😀 #breaking".format,
        '<div class="the main text"><b>{}</b>&nbsp;</div>'.format,
    ],
)
def test_dress_changes_no_probability(model, dress):
    plain = model.predict_proba(SENTENCES.values())
    assert (model.predict_proba(map(dress, SENTENCES.values())) == plain).all()


def test_no_known_language_has_no_label(model):
    secrets = [random.Random(size).randbytes(size) for size in range(12, 200)]
    texts = ["", " \n", "https://example.org/about", "12 345,67", "😀!", "qzxv jkkqw xzzvbq"]
    texts += ["ᚠᚢᚦᚨᚱ ᚲᚷᚹ", "ᠮᠣᠩᠭᠣᠯ ᠪᠢᠴᠢᠭ", "𐌰𐍄𐍄𐌰 𐌿𐌽𐍃𐌰𐍂 " * 500 + "amen"]
    texts += [base64.b64encode(secret).decode() for secret in secrets]
    assert set(model.predict(texts)) == {None}
    assert model.classify("12345", among=["en", "fr"]).label is None


def test_among_renormalises(model):
    everything, few = (model.classify("est", among).probabilities for among in (None, "en,fr,la"))
    total = sum(everything[label] for label in few)
    assert few == pytest.approx({label: everything[label] / total for label in ("en", "fr", "la")})


def test_confidence_grows_with_the_text(model):
    words = SENTENCES["la"].split()
    assert model.classify(words[0]).probability < 0.9 < model.classify(SENTENCES["la"]).probability


def test_one_word_in_a_script_of_its_own_is_certain(model):
    assert model.classify("Καλημέρα").probability > 0.99


def plain_scores(weights, text):
    """The scorer's sum, by dictionaries and without its short cut."""

    def row(key, index, rows):
        dense, at = np.zeros(weights.width), np.searchsorted(index.keys, np.uint32(key >> 31))
        if at == len(index.keys) or index.keys[at] != key >> 31:
            return None
        entries = slice(*rows.starts[at : at + 2])
        whole = entries.stop - entries.start == weights.width
        dense[slice(None) if whole else rows.labels[entries]] = rows.values[entries]
        return dense

    folded, tokens = plain_words(pack([text]))
    total, words = np.zeros(weights.width), 0
    for at, key in enumerate(tokens.keys.tolist()):
        if (own := row(key, weights.words, weights.word_rows)) is None:
            keys, _ = ngrams(folded.units, tokens.starts[at : at + 1], tokens.ends[at : at + 1])
            parts = (row(key, weights.ngrams, weights.ngram_rows) for key in keys.tolist())
            spelt = sum(part for part in parts if part is not None)
            if spelt.max() <= 0:
                continue
            own = (spelt - spelt.max() + backoff.MOST_EVIDENCE).clip(0)
        total, words = total + own, words + 1
    scale = backoff.STRENGTH / backoff.STEPS / words**backoff.DAMPING
    return scale * total + backoff.SPOKEN_FOR * (total > 0)


@pytest.mark.parametrize("text", ["est", "hobbitses qzxvk", "in flumbergastingly", "перепрыгуны"])
def test_the_kernels_agree_with_a_plain_sum(model, text):
    expected = plain_scores(model.knowledge.weights, text)
    assert model.knowledge.score([text])[0][0] == pytest.approx(expected)


@pytest.mark.parametrize("text", [*SENTENCES.values(), "est est flumbergast", "καλημέρα", "42"])
def test_explanations_add_up(model, text):
    found, result = model.explain(text), model.classify(text)
    assert found.baseline + sum(s.weight for s in found.shares) == pytest.approx(found.log_odds)
    chances = result.probabilities
    assert found.log_odds == pytest.approx(math.log(chances[found.label] / chances[found.rival]))


def test_query_equals_elimination(model):
    among = ["en", "fr", "la"]
    answer = model.query(["est"], ["the"], among)
    exact = model.network(["est", "the"]).query(
        "<label>",
        {"est": "present", "the": "absent"},
        likelihoods={"<label>": [label in among for label in model.labels]},
        method="elimination",
    )
    assert answer == pytest.approx({label: exact[label] for label in among}, rel=1e-9)
    assert answer["en"] < 0.01 < min(answer["fr"], answer["la"])


def test_query_speaks_of_twenty_words(model):
    """About one English word in twenty is "the", so 1 - 0.95 ** 20 of such texts have it."""
    (factor,) = model.derive(["the"]).factors
    assert factor.likelihoods["en"] == pytest.approx(0.64, abs=0.08)
    with pytest.warns(UnknownWordWarning):
        model.query(["flumbergastingly", "42"])
    assert model.suggest(among=["en", "fr"])[0].bits > 0.3


def test_it_saves_but_does_not_learn(model, tmp_path):
    model.save(tmp_path / "copy.nb")
    copy = nbclass.load(tmp_path / "copy.nb")
    assert (copy.predict_proba(SENTENCES.values()) == model.predict_proba(SENTENCES.values())).all()
    with pytest.raises(ModelError, match="without its counts"):
        copy.learn(["ciao"], ["it"])


def test_a_new_process_gives_the_same_answer_without_numba(model):
    code = (
        f"import sys, nbclass; result = nbclass.load('language').classify({SENTENCES['la']!r});"
        "print(result.label, round(result.probability, 12), 'numba' in sys.modules)"
    )
    model.warm()
    expected = f"la {round(model.classify(SENTENCES['la']).probability, 12)} False\n"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == expected


@pytest.mark.parametrize(("name", "least"), [("words", 76), ("pairs", 89.5), ("sentences", 96.5)])
def test_accurate_and_calibrated_on_development_data(model, data, name, least):
    texts, labels = development(data, name)
    verdicts = model.classify_many(texts, among=set(labels), keep=1)
    right, chances = verdicts.labels == labels, verdicts.probabilities[:, 0]
    gaps = np.bincount(np.minimum(15 * chances, 14).astype(int), chances - right)
    assert 100 * right.mean() >= least
    assert np.abs(gaps).sum() / len(texts) < 0.03


def test_chars_learns_from_any_corpus(tmp_path):
    texts = [
        *["kissa istuu talossa", "koira juoksee metsässä", "lapsi nukkuu sängyssä"],
        *["the cat is sitting", "the dog is running", "the child is sleeping"],
    ]
    nbclass.train(texts, ["fi"] * 3 + ["en"] * 3, features="chars").save(tmp_path / "own.nb")
    own = nbclass.load(tmp_path / "own.nb")
    assert own.predict(["kaupungissa", "walking"]) == ["fi", "en"]
    found = own.explain("kaupungissa")
    assert ("ssa", "3-gram") in [(share.feature, share.kind) for share in found.shares]
    assert found.baseline + sum(s.weight for s in found.shares) == pytest.approx(found.log_odds)
    exact = own.network(["the", "kissa"]).query("<label>", {"the": "present", "kissa": "absent"})
    assert own.query(["the"], ["kissa"])["en"] == pytest.approx(exact["en"])


def test_a_script_without_spaces_does_not_attract_other_text(data):
    """Such a label must have n-grams of its own, or its few Latin words pass for all of them."""
    texts, labels = development(data, "sentences")
    own = nbclass.train(texts[::2], labels[::2], features="chars")
    assert own.classify("I will be late tonight. Ne m'attendez pas.").label in ("en", "fr")
