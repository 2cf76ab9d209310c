"""What NaiveBayes answers, against scikit-learn, enumeration and sums written out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import bncore
from nbclass import NaiveBayes, TextClassifier

DISCRETE = ["spf", "signed", "hops"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_every_estimator_check(structure):
    results = check_estimator(NaiveBayes(structure=structure))
    assert sum(result["status"] == "passed" for result in results) > 50


@given(st.integers(0, 10_000), st.sampled_from([0.1, 1.0]))
def test_complete_discrete_data_gives_scikit_learns_answer(seed, alpha):
    rng = np.random.default_rng(seed)
    y, weights = np.arange(20) % 3, rng.random(20) + 0.1
    codes = rng.integers([0, 1, 0, 2, 0], [2, 6, 12, 3, 1], (20, 5))  # holes and constants too
    flags = rng.random((20, 4)) < [0, 0.3, 0.6, 1]
    for X, peer in (codes, CategoricalNB), (flags, BernoulliNB), (flags * 1.0, BernoulliNB):
        ours, theirs = (m(alpha=alpha).fit(X, y, weights) for m in (NaiveBayes, peer))
        assert_allclose(ours.predict_log_proba(X), theirs.predict_log_proba(X), rtol=0, atol=1e-9)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_complete_measurements_give_scikit_learns_answer(load):
    X, y = load(return_X_y=True)
    X = np.column_stack([X, np.ones(len(X))])
    ours, theirs = (model.fit(X, y).predict_proba(X) for model in (NaiveBayes(), GaussianNB()))
    assert_allclose(ours, theirs, rtol=0, atol=1e-9)


def test_a_star_multiplies_the_cells_that_are_there(gappy):
    frame, y = gappy
    joint = []
    for _, rows in frame.groupby(y):
        factors = [np.full(len(frame), len(rows))]
        for name in DISCRETE:
            shares = (rows[name].value_counts().reindex(frame[name].dropna().unique())).fillna(
                0
            ) + 1
            factors.append(frame[name].map((shares / shares.sum()).to_dict()).astype(float))
        for name in "age", "score":
            factors.append(stats.norm.pdf(frame[name], rows[name].mean(), rows[name].std(ddof=0)))
        joint.append(np.nanprod(factors, axis=0))
    clf = NaiveBayes(var_smoothing=1e-18).fit(frame, y)
    assert_allclose(clf.predict_proba(frame), (joint / np.sum(joint, axis=0)).T, atol=1e-12)


def test_predictions_and_queries_equal_enumeration_of_the_network(gappy, structure):
    frame, y = gappy[0][DISCRETE], gappy[1]
    clf = NaiveBayes(structure=structure).fit(frame, y)
    net = clf.network()
    for (_, row), predicted in zip(frame[:25].iterrows(), clf.predict_proba(frame), strict=False):
        known = row.dropna().to_dict()
        assert_allclose(predicted, net.query("<label>", known, method="enumeration").values)
        for evidence in known, known | {"<label>": "spam"}:
            for target in net:
                exact = dict(net.query(target, evidence, method="enumeration"))
                assert clf.query(evidence, target) == pytest.approx(exact)


def test_an_unseen_category_is_summed_out(mail, structure):
    clf = NaiveBayes(structure=structure).fit(*mail)
    unseen = clf.predict_proba(mail[0].assign(spf="softfail", hops=99, signed=2))
    assert_allclose(unseen, clf.predict_proba(mail[0].assign(spf=None, hops=np.nan, signed=pd.NA)))
    assert_allclose(clf.predict_proba([{}])[0], clf.class_count_ / 300)


def test_suggestions_are_the_expected_fall_in_entropy(gappy, structure):
    clf, known = NaiveBayes(structure=structure).fit(*gappy), {"signed": False, "age": 300}

    def entropy(evidence):
        return stats.entropy(list(clf.query(evidence).values()), base=2)

    bits = dict(clf.suggest(known))
    assert set(bits) == {"spf", "hops", "score"}
    assert list(bits.values()) == sorted(bits.values(), reverse=True)
    for name in "spf", "hops":
        after = sum(p * entropy(known | {name: s}) for s, p in clf.query(known, name).items())
        assert bits[name] == pytest.approx(entropy(known) - after)


def test_a_measurement_can_be_asked_for(mail):
    frame, y = mail
    clf = NaiveBayes().fit(frame, y)
    for known, ages in ({}, frame.age), ({"<label>": "spam"}, frame.age[y == "spam"]):
        age = clf.query(known, "age")
        assert (age.mean, age.std) == pytest.approx((ages.mean(), ages.std(ddof=0)))
    assert clf.query({"age": 12}, "age").mean == pytest.approx(12)


def test_a_class_that_gaps_left_one_value_or_none_is_no_spike():
    X = np.array([[1.5, 2.5, 3.5, 2.25, np.nan, np.nan, np.nan, np.nan, np.nan]]).T
    (chances,) = NaiveBayes().fit(X, list("aaabbbccc")).predict_proba([[2.3]])
    assert_allclose(chances, 1 / 3, atol=0.05)


def test_a_text_is_evidence_and_an_empty_one_is_none(mail, structure):
    frame, y = mail
    texts = np.array(
        [f"{'win cash' if s == 'spam' else 'lunch'} n{i}" for i, s in enumerate(y)], "O"
    )
    texts[:100] = [None, "", " ", np.nan] * 25
    text, rest = (
        TextClassifier(event_model="multinomial", alpha=50),
        NaiveBayes(structure=structure),
    )
    both = NaiveBayes(structure=structure, kinds={"body": "text"}, text=text)
    chances = both.fit(frame.assign(body=texts), y).predict_proba(frame.assign(body=texts))
    expected = rest.fit(frame, y).predict_proba(frame)
    expected[100:] *= text.fit(texts[100:], y[100:]).predict_proba(texts[100:])
    expected[100:] /= np.unique(y[100:], return_counts=True)[1]
    assert_allclose(chances, expected / expected.sum(axis=1, keepdims=True))
    assert both.query({"body": "win cash"}, "spf")["fail"] > both.query({}, "spf")["fail"]


def test_the_tree_finds_a_chain_through_gaps():
    rng = np.random.default_rng(0)
    y, X = rng.integers(2, size=2000), rng.integers(3, size=(2000, 5)).astype(float)
    for parent, child in (0, 3), (3, 1), (1, 4), (4, 2):
        X[:, child] = np.where(rng.random(2000) < 0.7, (X[:, parent] + y) % 3, X[:, child])
    X[rng.random(X.shape) < 0.4] = np.nan
    net = NaiveBayes(structure="tree").fit(X, y).network()
    assert [net[j].parents[1:] for j in range(5)] == [(), (3,), (4,), (0,), (1,)]


@pytest.mark.parametrize(
    ("name", "target", "limit"), [("alarm", "INTUBATION", 0.45), ("hepar2", "Cirrhosis", 0.9)]
)
def test_the_tree_beats_imputation(data, name, target, limit):
    net = bncore.read(data / "networks" / f"{name}.bif.gz")
    codes, column = net.sample(15_000, seed=0).codes, net.variables.index(target)
    X, y = np.delete(codes, column, axis=1).astype(float), codes[:, column]
    X[np.random.default_rng(0).random(X.shape) < 0.4] = np.nan
    imputation = make_pipeline(SimpleImputer(strategy="most_frequent"), CategoricalNB())
    ours, theirs = (
        log_loss(y[10_000:], model.fit(X[:10_000], y[:10_000]).predict_proba(X[10_000:]))
        for model in (NaiveBayes(structure="tree"), imputation)
    )
    assert ours < limit * theirs


def test_the_network_can_be_saved_and_drawn(gappy, structure, tmp_path):
    net = NaiveBayes(structure=structure).fit(*gappy).network()
    assert len(net) == {"star": 4, "tree": 6}[structure]
    bncore.write(net, path := tmp_path / "mail.bif")
    for saved, node in zip(bncore.read(path).nodes, net.nodes, strict=True):
        assert_allclose(saved.table, node.table)
    assert "spf" in bncore.to_svg(net)
