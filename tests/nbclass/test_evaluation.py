import numpy as np
import pytest
from sklearn import metrics

import nbclass
from nbclass import evaluation
from nbclass.features import Scheme
from nbclass.training import Recipe
from nbclass.training.rows import Rows


@pytest.fixture(scope="module")
def judged(tickets):
    texts, labels = tickets
    model = nbclass.train(texts[:40], labels[:40])
    texts, labels = texts[40:], labels[40:]
    return (
        evaluation.evaluate(model, texts, labels),
        labels,
        model.predict(texts),
        model.predict_proba(texts),
    )


def test_the_measures_are_scikit_learns(judged):
    result, truth, predicted, chances = judged
    assert result.accuracy == metrics.accuracy_score(truth, predicted) < 1
    assert result.log_loss == pytest.approx(metrics.log_loss(truth, chances))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    expected = metrics.precision_recall_fscore_support(truth, predicted, average=None)
    np.testing.assert_allclose(list(result.scores.values()), np.transpose(expected))
    matrix = [[result.confusion[a, b] for b in result.labels] for a in result.labels]
    assert matrix == metrics.confusion_matrix(truth, predicted).tolist()


def test_the_mistakes_are_the_most_confident_first(judged):
    result, truth, predicted, chances = judged
    wrong = [i for i in np.argsort(-chances.max(axis=1)) if truth[i] != predicted[i]]
    assert [mistake.id for mistake in result.mistakes] == wrong


def test_calibration_and_coverage():
    confidence = np.array([0.55, 0.55, 0.95, 1.0])
    result = evaluation.Evaluation(list("aaaa"), list("abab"), confidence, confidence, [])
    assert result.calibration_error == pytest.approx((2 * 0.05 + 2 * 0.475) / 4)
    assert [(s.documents, s.accuracy) for s in result.coverage([0, 0.95, 1, 2])] == [
        (4, 0.5),
        (2, 0.5),
        (1, 0),
    ]


def test_batches_change_nothing(model, messages, monkeypatch):
    texts, labels = messages[0], messages[1][::-1]
    whole = evaluation.evaluate(model, texts, labels)
    monkeypatch.setattr(evaluation, "CELLS_AT_ONCE", 10)
    parts = evaluation.evaluate(model, texts, labels)
    assert (parts.confusion, parts.mistakes) == (whole.confusion, whole.mistakes)


def test_a_label_that_the_model_lacks_is_a_mistake(model):
    result = evaluation.evaluate(model, ["a free prize"] * 2, ["Spam", "eggs"])
    assert result.accuracy == 0.5
    assert 15 < result.log_loss < np.inf


def test_copies_share_a_fold_and_labels_are_spread(tickets):
    texts, labels = tickets
    folds = evaluation.assign_folds(
        Scheme(), Rows(texts + [t.upper() for t in texts], labels * 2), 5
    )
    assert (folds[:100] == folds[100:]).all()
    for label in set(labels):
        assert np.bincount(folds[:100][np.array(labels) == label]).tolist() == [5] * 5


def test_each_fold_is_judged_by_a_model_of_the_others(tickets):
    texts, labels = map(np.array, tickets)
    folds = evaluation.assign_folds(Scheme(), Rows(*tickets), 3)
    for fold, result in enumerate(evaluation.by_folds(*tickets, 3, Recipe(Scheme()))):
        model = nbclass.train(texts[folds != fold], labels[folds != fold])
        expected = model.predict_proba(texts[folds == fold]).max(axis=1)
        np.testing.assert_allclose(result.confidence, expected)
