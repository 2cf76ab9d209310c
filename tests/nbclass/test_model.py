import pickle

import numpy as np
import pytest

import nbclass
from nbclass import Model, ModelError, NltkClassifier
from nbclass.features import EVENT_MODELS

ASKED = ["Refund the second charge, refund it", "app crashes at login", "", "zzz", "a\ud800 🙂"]


@pytest.fixture(scope="module", params=EVENT_MODELS)
def sorter(request, tickets):
    return nbclass.train(*tickets, event_model=request.param)


def test_every_way_of_asking_agrees(sorter):
    chances, many = sorter.predict_proba(ASKED), sorter.classify_many(ASKED, keep=2)
    np.testing.assert_allclose(np.exp(sorter.predict_log_proba(ASKED)), chances)
    assert sorter.predict(ASKED) == [sorter.labels[i] for i in chances.argmax(axis=1)]
    for i, text in enumerate(ASKED):
        result = sorter.classify(text)
        assert result.probabilities == dict(zip(sorter.labels, chances[i], strict=True))
        assert result.probability == chances[i].max()
        assert many.labels[i] == result.label
        assert many.probabilities[i].tolist() == list(result.best(2).values())


def test_no_evidence_gives_no_label(model):
    for text in ("", " \n", "zzzqq"):
        result = model.classify(text)
        assert result.label is None
        np.testing.assert_allclose(result.values, model.knowledge.prior)


def test_among_conditions_on_some_labels(sorter):
    first, _, third, _ = sorter.labels
    whole = sorter.predict_proba(ASKED) * [1, 0, 1, 0]
    narrowed = sorter.predict_proba(ASKED, among=[third, first])
    np.testing.assert_allclose(narrowed, whole / whole.sum(axis=1, keepdims=True))
    assert set(sorter.predict(ASKED, among=[third, first])) <= {first, third}
    assert set(sorter.classify(ASKED[0], among=[first, third]).probabilities) == {first, third}
    with pytest.raises(ModelError, match=f"no label 'nope'.*{first}"):
        sorter.classify("x", among=["nope"])


@pytest.mark.parametrize("text", ASKED)
def test_shares_add_up_to_the_decision(sorter, text):
    why, chances = sorter.explain(text), sorter.classify(text).probabilities
    assert [chances[why.label], chances[why.rival]] == list(chances.values())[:2]
    assert why.log_odds == pytest.approx(np.log(chances[why.label] / chances[why.rival]))
    assert why.baseline + sum(s.weight for s in why.shares) == pytest.approx(why.log_odds, abs=1e-9)


def test_shares_are_named_from_the_text(model):
    text = "Claim your FREE prize, free"
    shares = {(share.feature, share.kind): share for share in model.explain(text).shares}
    assert [text[a:b] for a, b in shares["free", "word"].spans] == ["FREE", "free"]
    assert shares["claim", "word"].weight > 0
    assert ("claim your", "pair") in shares


def test_many_batches_keep_their_order(model, messages):
    texts = messages[0] * 30
    expected = np.tile(model.predict_proba(messages[0]), (30, 1))
    np.testing.assert_array_equal(Model(model.knowledge, jobs=3).predict_proba(texts), expected)


def test_no_texts(model):
    assert model.predict([]) == []
    assert model.predict_proba([]).shape == (0, 2)


def test_a_very_long_text_neither_underflows_nor_overflows(sorter):
    result = sorter.classify("refund my invoice, I was charged twice. " * 50_000)
    assert result.label == "billing"
    assert sum(result.probabilities.values()) == pytest.approx(1)


def test_a_model_pickles_without_its_weights(model):
    expected = model.predict_proba(ASKED * 999)
    copy = pickle.loads(pickle.dumps(model))
    assert "weights" not in vars(copy.knowledge)
    np.testing.assert_array_equal(copy.predict_proba(ASKED * 999), expected)


def test_as_an_nltk_classifier(model, messages):
    from nltk.classify import accuracy

    classifier = NltkClassifier(model)
    assert accuracy(classifier, list(zip(*messages, strict=True))) > 0.95
    belief = classifier.prob_classify(["claim", "your", "prize"])
    assert belief.prob("spam") == model.classify("claim your prize").probabilities["spam"]


def test_the_weights_alone_give_the_same_answers(model, messages):
    model.learn(["a prize for the meeting"], ["ham"])
    light = nbclass.Model(model.knowledge.for_scoring())
    assert light.learned.counts.features.size == 0
    for ours, whole in zip(*(m.classify_many(messages[0]) for m in (light, model)), strict=True):
        np.testing.assert_array_equal(ours, whole)
