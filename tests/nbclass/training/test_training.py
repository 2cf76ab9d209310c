import os

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import corpora
import nbclass
from corpora.samples import MESSAGES, TICKETS
from nbclass.counts import ONE
from nbclass.features import Scheme
from nbclass.training import selection
from nbclass.training.rows import checked
from nbclass.training.tally import tally


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("corpora.document.SHARD_BYTES", 1000)
    monkeypatch.setattr("nbclass.parallel.shards.TASK_BYTES", 1000)
    monkeypatch.setattr("nbclass.training.rows.SHARD_CHARACTERS", 2000)
    monkeypatch.setattr("nbclass.training.tally.MOST_WAITING", 3)


@pytest.mark.parametrize("jobs", [1, 2, 3])
def test_the_model_is_the_same_for_any_workers(jobs, tickets, folders, request, assert_same_counts):
    whole = nbclass.train(*tickets).learned
    request.getfixturevalue("small_shards")
    for source in (TICKETS, folders):
        corpus = corpora.read(source)
        parts = nbclass.train(corpus, jobs=jobs).learned
        assert_same_counts(parts.counts, whole.counts)
        assert (parts.tuning.strengths == whole.tuning.strengths).all()
        assert (parts.words, corpus.report.documents) == (whole.words, 100)


def test_generators_are_streamed(small_shards, model, messages, assert_same_counts):
    trained = nbclass.train(*map(iter, messages))
    assert_same_counts(trained.learned.counts, model.learned.counts)


def test_a_small_corpus_starts_no_workers(monkeypatch, folders):
    monkeypatch.delattr(os, "fork", raising=False)
    assert len(nbclass.train(corpora.read(folders, MESSAGES), jobs=4).labels) == 6


def test_past_the_cap_the_rarest_features_go(small_shards, monkeypatch):
    monkeypatch.setattr("nbclass.training.running_sum.MOST_FEATURES", 600)
    texts = [f"{'red' if i % 2 else 'blue'} unique{i}" for i in range(3000)]
    model = nbclass.train(texts, [i % 2 for i in range(3000)], event_model="multinomial")
    counts = model.learned.counts
    assert counts.pruned
    assert len(counts.features.rows()) - 1 <= 600
    assert np.sort(counts.features.documents)[-2:].tolist() == [1500 * ONE] * 2
    assert counts.totals[1].sum() == counts.features.documents.sum()
    assert model.predict(["blue", "red"]) == [0, 1]


def test_information_is_mutual_information(tickets):
    texts, labels = tickets
    counts = tally(Scheme(), checked(texts, labels), 1).counts
    keys, bounds, _ = Scheme().bags(texts)
    bags = [set(bag) for bag in np.split(keys, bounds[1:-1])]
    some = counts.features.keys[counts.features.rows()[:-1]][::40]
    expected = [mutual_info_score(labels, [key in bag for bag in bags]) for key in some]
    np.testing.assert_allclose(selection.information(counts)[::40], expected, atol=1e-12)


def test_max_features_keeps_the_informative():
    texts = [f"the {'red' if i % 2 else 'blue'} x{'y' * (i % 7)}" for i in range(70)]
    labels = [i % 2 for i in range(70)]
    options = {"max_features": 2, "event_model": "bernoulli"}
    for model in (
        nbclass.train(texts, labels, **options),
        nbclass.TextClassifier(**options).fit(texts, labels).model_,
    ):
        assert [model.classify(word).label for word in ("blue", "red", "the")] == [0, 1, None]
    with pytest.raises(ValueError, match="max_features"):
        nbclass.train(texts, labels, max_features=0)


def test_many_labels_cost_only_what_they_use():
    texts = [f"own{i} shared" for i in range(10_000)]
    model = nbclass.train(texts, range(10_000), event_model="multinomial")
    assert model.learned.counts.features.size == 20_000
    assert model.predict(texts[::1000]) == list(range(0, 10_000, 1000))


def test_weights_that_could_overflow_are_refused():
    with pytest.raises(ValueError, match="divide every weight"):
        nbclass.train(["a", "b"] * 5000, [0, 1] * 5000, [1e6] * 10_000)
    heavy = nbclass.train(["a", "b"] * 300, [0, 1] * 300, [1e6] * 600)
    assert heavy.predict(["a", "b"]) == [0, 1]
    with pytest.raises(ValueError, match="counted exactly"):
        nbclass.merge([heavy] * 40)
