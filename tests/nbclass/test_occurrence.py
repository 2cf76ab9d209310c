import math
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbclass
from nbclass import ModelError, UnknownWordWarning
from nbclass.features import EVENT_MODELS

WORDS = ["free", "meeting", "click", "lunch", "you", "the", "now"]


def exact(texts, labels, states):
    joint = {}
    for label in sorted(set(labels)):
        own = [
            set(re.findall(r"\w+", t.lower()))
            for t, of in zip(texts, labels, strict=True)
            if of == label
        ]
        joint[label] = Fraction(len(own), len(texts))
        for word, present in states.items():
            chance = Fraction(sum(word in text for text in own) + 1, len(own) + 2)
            joint[label] *= chance if present else 1 - chance
    return {label: float(share / sum(joint.values())) for label, share in joint.items()}, sum(
        joint.values()
    )


@pytest.fixture(scope="module", params=EVENT_MODELS)
def any_model(request, messages):
    return nbclass.train(*messages, event_model=request.param)


@given(states=st.dictionaries(st.sampled_from(WORDS), st.booleans()))
def test_query_equals_exact_fractions_and_elimination(any_model, messages, states):
    present, absent = ([word for word in states if states[word] is side] for side in (True, False))
    expected, z = exact(*messages, states)
    assert any_model.query(present, absent) == pytest.approx(expected, abs=1e-12)

    evidence = {word: "present" if side else "absent" for word, side in states.items()}
    belief = any_model.network(WORDS).query("<label>", evidence, method="elimination")
    assert {label: belief[label] for label in expected} == pytest.approx(expected, abs=1e-12)

    steps = any_model.derive(present, absent)
    assert math.exp(steps.log_z) == pytest.approx(float(z))
    product = steps.prior["spam"] * math.prod(f.likelihoods["spam"] for f in steps.factors)
    assert product / float(z) == pytest.approx(expected["spam"])


def test_a_word_is_looked_up_as_the_tokeniser_cuts_it(model):
    expected = model.query(["free", "prize"])
    for terms in (["FREE!", "Ｐｒｉｚｅ"], ["free prize"], ["free", "Free", "pri\u00adze"]):
        assert model.query(terms) == expected
    assert model.query("free") == model.query(["free"])
    assert [factor.word for factor in model.derive(["FREE!", "!"]).factors] == ["free", "!"]


def test_unspaced_words_and_stems():
    model = nbclass.train(
        ["免费奖品 winning", "明天开会 meetings"], ["spam", "ham"], stem="english"
    )
    assert [factor.word for factor in model.derive(["免费"]).factors] == ["免费"]
    assert model.query(["免费"])["spam"] == model.query(["wins"])["spam"] == pytest.approx(2 / 3)


def test_an_unknown_word_is_reported_and_tells_nothing(model):
    assert model.derive(["free", "zzzq", " "], ["qqqz", ""]).unknown == ["zzzq", " ", "qqqz", ""]
    with pytest.warns(UnknownWordWarning, match="zzzq"):
        assert model.query(["free", "zzzq"]) == model.query(["free"])
    with pytest.warns(UnknownWordWarning, match="zzzq"):
        belief = model.network(["zzzq"]).query("<label>", {"zzzq": "present"})
    np.testing.assert_allclose(belief.values, model.knowledge.prior)


def test_a_word_cannot_be_both_present_and_absent(model):
    with pytest.raises(ModelError, match="'free' cannot be both"):
        model.query(["free"], ["FREE"])


def test_among(tickets):
    model = nbclass.train(*tickets)
    whole, some = model.query(["the"]), model.labels[1:3]
    total = sum(whole[label] for label in some)
    assert model.query(["the"], among=some) == pytest.approx({x: whole[x] / total for x in some})


def test_suggestions_are_the_words_that_would_tell_the_most(model):
    def entropy(chances):
        return -sum(p * math.log2(p) for p in chances.values())

    def gain(word):
        present = math.exp(model.derive(["free", word]).log_z - model.derive(["free"]).log_z)
        after = present * entropy(model.query(["free", word]))
        return (
            entropy(model.query(["free"]))
            - after
            - (1 - present) * entropy(model.query(["free"], [word]))
        )

    best = model.suggest(["free"], most=3)
    assert [each.bits for each in best] == pytest.approx([gain(each.word) for each in best])
    assert best[0].bits == pytest.approx(max(map(gain, model.knowledge.words - {"free"})))
