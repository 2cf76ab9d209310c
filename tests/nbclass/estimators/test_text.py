"""scikit-learn's contract, which its own checks hardly test for an estimator on strings."""

import enum

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from nbclass import TextClassifier
from nbclass.features import EVENT_MODELS

ASKED = ["claim your free prize", "lunch tomorrow?", ""]
Kind = enum.Enum("Kind", ["HAM", "SPAM"])


@pytest.fixture(scope="module")
def fitted(messages):
    return TextClassifier().fit(*messages)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_parameters_and_tags():
    check_estimator(TextClassifier())
    given = TextClassifier(alpha=2, class_prior=[0.5, 0.5], stem="german", n_jobs=3)
    assert clone(given).get_params() == given.get_params()
    assert is_classifier(given)
    for method in (given.predict, given.predict_proba, given.predict_log_proba):
        with pytest.raises(NotFittedError):
            method(ASKED)


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        iter,
        np.array,
        lambda values: np.array(values, object)[:, None],
        lambda values: pd.Series(values, index=range(len(values), 0, -1)),
        lambda values: pd.Series(values, dtype="category"),
        lambda values: pd.DataFrame({"text": values}),
    ],
)
def test_every_container_gives_the_same_model(messages, fitted, container):
    other = TextClassifier().fit(*map(container, messages))
    np.testing.assert_array_equal(
        other.predict_proba(container(ASKED)), fitted.predict_proba(ASKED)
    )


@pytest.mark.parametrize(
    ("ham", "spam"),
    [
        (0, 1),
        (10, -1),
        (False, True),
        (0.5, 1.5),
        ("é", "z"),
        (1, "a"),
        ((1, 2), (1, 3)),
        tuple(Kind),
    ],
)
def test_any_label_type_comes_back_as_it_went_in(messages, ham, spam):
    texts, labels = messages
    clf = TextClassifier().fit(texts, [spam if label == "spam" else ham for label in labels])
    predicted = clf.predict(ASKED[:2])
    assert [(x, type(x)) for x in predicted.tolist()] == [(spam, type(spam)), (ham, type(ham))]
    assert clf.classes_[clf.predict_proba(ASKED[:2]).argmax(axis=1)].tolist() == [spam, ham]


@pytest.mark.parametrize("event_model", EVENT_MODELS)
def test_a_weight_is_so_many_copies(messages, event_model):
    texts, labels = map(np.array, messages)
    weights = np.random.default_rng(0).integers(4, size=len(texts))
    weighted = TextClassifier(event_model=event_model).fit(texts, labels, weights)
    copied = clone(weighted).fit(texts.repeat(weights), labels.repeat(weights))
    np.testing.assert_array_equal(weighted.predict_proba(texts), copied.predict_proba(texts))


@pytest.mark.parametrize("prior", [[0.1, 0.9], {"spam": 9, "ham": 1}])
def test_class_prior_replaces_the_prior_and_nothing_else(messages, fitted, prior):
    expected = fitted.predict_proba(ASKED) / fitted.predict_proba([""]) * [0.1, 0.9]
    chances = TextClassifier(class_prior=prior).fit(*messages).predict_proba(ASKED)
    np.testing.assert_allclose(chances, expected / expected.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("event_model", EVENT_MODELS[1:])
def test_partial_fits_add_up_to_one_fit(tickets, event_model):
    rows = sorted(zip(*tickets, strict=True), key=lambda row: row[1], reverse=True) * 2
    clf = TextClassifier(event_model=event_model)
    for start in range(0, len(rows), 7):
        clf.partial_fit(*zip(*rows[start : start + 7], strict=True))
    whole = clone(clf).fit(*zip(*rows, strict=True))
    assert clf.classes_.tolist() == whole.classes_.tolist()
    np.testing.assert_array_equal(clf.predict_proba(tickets[0]), whole.predict_proba(tickets[0]))


def test_partial_fit_takes_new_words_and_labels_and_keeps_the_tuning(messages):
    clf = TextClassifier().fit(*messages)
    tuning = clf.model_.learned.tuning
    clf.partial_fit(["quokka wombat numbat"] * 5, ["animals"] * 5)
    assert clf.classes_.tolist() == ["animals", "ham", "spam"]
    assert clf.predict(["quokka wombat numbat", *ASKED[:2]]).tolist() == ["animals", "spam", "ham"]
    assert clf.model_.learned.tuning is tuning
    assert clf.fit(*messages).classes_.tolist() == ["ham", "spam"]


def test_classes_that_are_declared_but_unseen_have_columns_of_zeros():
    clf = TextClassifier().partial_fit(["a"], [2], classes=np.array([1, 2, 3]))
    assert clf.predict_proba(["a"]).tolist() == [[0, 1, 0]]
    assert clf.partial_fit(["b"], [3]).predict(["a", "b"]).tolist() == [2, 3]


def test_in_scikit_learns_own_machinery(messages):
    texts, labels = messages
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["text"])), TextClassifier())
    assert cross_val_score(pipeline, frame, labels, cv=3, scoring="roc_auc").min() > 0.9
    grid = {"event_model": ["multinomial", "bernoulli"], "alpha": [0.3, 1e6]}
    search = GridSearchCV(TextClassifier(), grid, cv=2, n_jobs=2).fit(texts, labels)
    assert search.best_params_["alpha"] == 0.3
    assert (
        CalibratedClassifierCV(TextClassifier(), cv=2).fit(texts, labels).score(texts, labels) > 0.9
    )


def test_joblib_dump(fitted, tmp_path):
    joblib.dump(fitted, tmp_path / "clf")
    loaded = joblib.load(tmp_path / "clf")
    np.testing.assert_array_equal(loaded.predict_proba(ASKED), fitted.predict_proba(ASKED))


def test_a_model_mapped_read_only_still_learns(fitted, tmp_path, either_way):
    joblib.dump(fitted, tmp_path / "clf")
    loaded = joblib.load(tmp_path / "clf", mmap_mode="r")
    assert loaded.partial_fit(["xyzzy plugh"], ["magic"]).predict(["xyzzy plugh"]) == ["magic"]


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({}, ([], []), "no documents"),
        ({}, (["a", "b"], ["x", "x"]), "another label"),
        ({}, ("ab", ["x", "y"]), "put it in a list"),
        ({}, (["a", None], ["x", "y"]), "must be a string"),
        ({}, (pd.Series(["a", None], dtype="string"), ["x", "y"]), "fillna"),
        ({}, (["a", "b"], ["x", None]), "label is missing"),
        ({}, (["a", "b"], [0.0, np.nan]), "label is missing"),
        ({}, (["a", "b"], [["x"], ["y"]]), "one label"),
        ({}, (["a", "b"], ["x"]), "2 texts but 1 label"),
        ({}, (iter(["a", "b"]), ["x", "y", "z"]), "labels"),
        ({}, (["a", "b"], ["x", "y"], [1, -1]), "sample_weight"),
        ({}, (["a", "b"], ["x", "y"], [1]), "sample_weight"),
        ({"event_model": "gauss"}, (["a", "b"], ["x", "y"]), "choose from tuned"),
        ({"alpha": 0}, (["a", "b"], ["x", "y"]), "alpha"),
        ({"class_prior": [1]}, (["a", "b"], ["x", "y"]), "class_prior"),
        ({"n_jobs": 0}, (["a", "b"], ["x", "y"]), "cannot be 0"),
    ],
)
def test_bad_input_gets_a_clear_error(options, arguments, message):
    with pytest.raises(ValueError, match=message):
        TextClassifier(**options).fit(*arguments)
