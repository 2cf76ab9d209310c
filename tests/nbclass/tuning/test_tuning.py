import gzip
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbclass
from nbclass.counts import count
from nbclass.features import Scheme
from nbclass.tuning import sample
from nbclass.tuning.regression import Fit
from nbclass.tuning.sample import Sample
from nbclass.tuning.trial import Trial
from nbclass.weights import Tempering, tuned


def topics(size, labels, seed, *, length=12, noise=0.75):
    """Texts that mix their label's twenty words with everyone's."""
    random = np.random.default_rng(seed)
    drawn = random.choice(len(labels), size, p=np.array(labels) / sum(labels))
    owners = np.where(
        random.random((size, length)) < noise,
        random.integers(len(labels), size=(size, length)),
        drawn[:, None],
    )
    words = owners * 20 + random.integers(20, size=(size, length))
    return [" ".join(f"w{word}x" for word in row) for row in words], drawn.tolist()


def test_leaving_out_equals_counting_without_the_document_and_its_copies(tickets):
    texts, labels = (column[:45] for column in tickets)  # too few for any feature to be common
    texts, labels = [*texts, texts[0], texts[0]], [*labels, labels[0], labels[-1]]
    counts, digests = count(Scheme(), texts, labels)
    trial = Trial(counts, Sample.of(digests[:1], texts[:1], labels[:1]), jobs=1)
    strengths = np.random.default_rng(0).random(tuned.DEFAULT_STRENGTHS.shape)
    fit = Fit(strengths[trial.groups].ravel(), np.zeros(4))
    examples = trial.examples(fit)

    without = replace(count(Scheme(), texts[1:-2], labels[1:-2])[0], totals=counts.totals)
    weights = tuned.derive(
        replace(without, sizes=counts.sizes), tuned.Tuning(strengths, documents=1)
    )
    expected = weights._replace(tempering=Tempering()).score(Scheme().bags(texts[:1]))[0][0][
        examples.labels[0]
    ]
    scores = examples.scores(fit, np.zeros(4))[0]
    np.testing.assert_allclose(scores, expected - expected[0], atol=1e-4)


@given(st.lists(st.integers(0, 30), max_size=40), st.randoms())
def test_the_sample_is_the_same_however_the_corpus_is_cut_up(digests, random):
    def sampled(part, cutoff=(1 << 63) - 1):
        return Sample.of(np.array(part, np.int64), ["x" * d for d in part], [0] * len(part), cutoff)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sample, "CHARACTERS", 8 * sample.OVERHEAD)
        whole = sampled(digests)
        random.shuffle(digests)
        cut = random.randint(0, len(digests))
        first = sampled(digests[:cut])
        assert Sample.sum([first, sampled(digests[cut:], first.cutoff)]).texts == whole.texts
    assert whole.digests.tolist() == sorted(set(digests))[: len(whole.texts)]
    assert min(len(set(digests)), 7) <= len(whole.texts) <= 8


def test_the_model_depends_on_neither_order_nor_threads(messages, monkeypatch, assert_same_counts):
    texts, labels = messages
    one = nbclass.train(texts, labels, jobs=1)
    monkeypatch.setattr("nbclass.training.rows.SHARD_CHARACTERS", 2000)
    other = nbclass.train(iter(texts[::-1]), iter(labels[::-1]), jobs=3)
    assert_same_counts(one.learned.counts, other.learned.counts)
    np.testing.assert_array_equal(one.predict_proba(texts), other.predict_proba(texts))
    assert one.learned.words == other.learned.words


def test_the_ledger_holds_the_weight_that_tuning_added(assert_same_counts):
    texts, labels = topics(400, [1, 1], seed=1, noise=0.5)
    counts = nbclass.train(texts, labels).learned.counts
    assert counts.ledger.mass.sum() > counts.ledger.documents.sum()
    entries = np.searchsorted(counts.ledger.keys, count(Scheme(), texts, labels)[1])
    assert_same_counts(count(Scheme(), texts, labels, None, counts.ledger.mass[entries])[0], counts)


@pytest.mark.parametrize(
    ("shares", "copies"),
    [([1, 1], 1), ([1, 1], 4), ([100, 1], 1), ([5, 3, 1, 1], 1), ([1] * 60, 1)],
)
def test_probabilities_mean_what_they_say(shares, copies):
    texts, labels = topics(3000, shares, seed=0)
    model = nbclass.train(texts * copies, labels * copies)
    new_texts, truth = topics(4000, shares, seed=1)
    chances = model.predict_proba(new_texts)
    right = chances.argmax(axis=1) == truth
    assert right.mean() >= max(max(shares) / sum(shares) - 0.002, 0.6)
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.03)
    assert chances[:, -1].mean() == pytest.approx(shares[-1] / sum(shares), rel=0.3)


def test_noise_gives_no_confidence():
    model = nbclass.train(*topics(1000, [1, 1], seed=0, noise=1))
    assert model.predict_proba(topics(500, [1, 1], seed=1, noise=1)[0]).max(axis=1).mean() < 0.58


@pytest.mark.parametrize("hams", [1, 2, 200])
def test_two_examples_of_a_label_are_enough(hams):
    texts = [f"lunch at the office on day {i}" for i in range(hams)]
    model = nbclass.train(
        [*texts, "win a free prize now", "free prize waiting, claim now"],
        ["ham"] * hams + ["spam"] * 2,
    )
    assert 0.6 < model.classify("claim your free prize now").probabilities["spam"] < 1
    assert 0.6 < model.classify("lunch at the office").probabilities["ham"] <= 1


def test_a_handful_of_texts_gives_little_confidence():
    model = nbclass.train(*topics(6, [1, 1], seed=0, noise=1))
    assert model.predict_proba(topics(500, [1, 1], seed=1, noise=1)[0]).max(axis=1).mean() < 0.7


def test_texts_with_no_features_leave_the_prior():
    model = nbclass.train(["", " ", ""], ["a", "a", "b"])
    np.testing.assert_allclose(model.predict_proba(["anything"]), [[2 / 3, 1 / 3]])


@pytest.mark.parametrize(
    ("corpus", "accuracy", "calibration"),
    [("sms", 0.986, 0.02), ("polarity", 0.773, 0.02), ("20news", 0.863, 0.05)],
)
def test_public_corpora(data, corpus, accuracy, calibration):
    def read(half):
        with gzip.open(data / "text" / corpus / f"{half}.jsonl.gz", "rt", encoding="utf-8") as file:
            return zip(*((row["text"], row["label"]) for row in map(json.loads, file)), strict=True)

    model, (texts, truth) = nbclass.train(*read("train")), read("test")
    chances = model.predict_proba(texts)
    right, confidence = np.array(model.labels)[chances.argmax(axis=1)] == truth, chances.max(axis=1)
    gaps = np.bincount(np.minimum(confidence * 15, 14).astype(int), confidence - right)
    assert right.mean() >= accuracy
    assert np.abs(gaps).sum() / len(right) <= calibration
