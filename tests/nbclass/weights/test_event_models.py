import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

import nbclass
from bncore import Network, Node
from nbclass import TextClassifier
from nbclass.counts import ONE
from nbclass.features.keys import GROUP
from nbclass.weights import LONG_LEAD, tuned
from nbclass.weights.index import UNKNOWN, Index, find

TEXT = st.lists(st.sampled_from(["a", "b", "cc", "D", "e1", "f", "g", "!"]), max_size=12).map(
    " ".join
)
PEERS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB}


@given(
    st.lists(st.tuples(TEXT, st.integers(0, 7), st.integers(1, 12)), max_size=15),
    st.lists(TEXT, min_size=1, max_size=4),
    st.sampled_from(list(PEERS)),
    st.floats(1e-6, 10),
)
def test_textbook_models_equal_scikit_learns(rows, asked, event_model, alpha):
    texts, labels, quarters = zip(*rows, ("a", 0, 4), ("b b", 1, 4), strict=True)
    weights, vectorizer = np.array(quarters) / 4, CountVectorizer(token_pattern=r"\w+")
    theirs = PEERS[event_model](alpha=alpha).fit(vectorizer.fit_transform(texts), labels, weights)
    ours = TextClassifier(event_model=event_model, alpha=alpha).fit(texts, labels, weights)
    expected = theirs.predict_log_proba(vectorizer.transform(asked))
    np.testing.assert_allclose(ours.predict_proba(asked), np.exp(expected), rtol=0, atol=1e-9)
    np.testing.assert_allclose(ours.predict_log_proba(asked), expected, rtol=0, atol=1e-7)


@pytest.mark.parametrize("event_model", PEERS)
def test_textbook_models_with_a_prior_on_real_text(tickets, event_model):
    texts, labels = [text.encode("ascii", "ignore").decode() for text in tickets[0]], tickets[1]
    prior, counts = [0.1, 0.2, 0.3, 0.4], CountVectorizer(token_pattern=r"\w+").fit_transform(texts)
    known = counts[::2].sum(axis=0).A1 > 0
    theirs = PEERS[event_model](class_prior=prior).fit(counts[::2][:, known], labels[::2])
    ours = TextClassifier(event_model=event_model, class_prior=prior).fit(texts[::2], labels[::2])
    expected = theirs.predict_proba(counts[:, known])
    np.testing.assert_allclose(ours.predict_proba(texts), expected, rtol=0, atol=1e-9)


def soft_evidence(learned, text):
    """The tuned model as the manual states it, on dense arrays: a log likelihood a feature."""
    counts, tuning = learned.counts, learned.tuning
    scales, table, rows = tuned.Scales.of(counts), counts.features, []
    known = [key for key in counts.scheme.bags([text]).keys if key in table.keys]
    for key in known:
        own, group = table.keys == key, key & GROUP
        rates = np.bincount(table.labels[own], table.mass[own], len(counts.labels))
        rates *= scales.rates[group]
        likelihood = np.log1p(rates / 0.3)
        complement = np.log((rates.sum() + 0.15) / (rates.sum() - rates + 0.15))
        rare = (table.documents[own].sum() / ONE) ** -0.25
        terms = [rare * likelihood, (1 - rare) * likelihood, rare * complement]
        terms += [(1 - rare) * complement, scales.log_sizes[group]]
        damping = (1 + sum(other & GROUP == group for other in known)) ** 0.75
        rows.append(tuning.strengths[group] @ terms / damping)
    return np.array([*rows, [tuning.biases[label] for label in counts.labels]])


@pytest.mark.parametrize("text", ["I was charged twice, twice for order 1234", "app crashes"])
def test_classify_is_a_network_query_with_each_feature_as_soft_evidence(tickets, text):
    model = nbclass.train(*tickets)
    learned, labels = model.learned, model.labels
    rows, log_prior = soft_evidence(learned, text), np.log(learned.prior)
    second, best = np.sort(rows.sum(axis=0) + log_prior)[-2:]
    scale, power = learned.tuning.tempering
    factor = scale * 100 / (100 + 8) * (1 + (best - second) / LONG_LEAD) ** -power
    evidence = dict(enumerate(np.exp([*(factor * rows), (factor - 1) * log_prior])))

    copies = [Node(i, labels, np.eye(len(labels)), parents=["label"]) for i in evidence]
    network = Network([Node("label", labels, learned.prior), *copies])
    expected = network.query("label", likelihoods=evidence, method="elimination").values
    np.testing.assert_allclose(model.classify(text).values, expected, rtol=1e-5)


def test_weights_derived_for_one_text_equal_those_of_the_whole_model(model, messages):
    for text in messages[0][::40]:
        bags = model.knowledge.scheme.bags([text + " unheardof"])
        few = tuned.derive(model.learned.only(bags.keys), model.learned.tuning)
        np.testing.assert_array_equal(few.score(bags)[0], model.learned.weights.score(bags)[0])


@given(st.sets(st.integers(0, 2**63 - 1)), st.lists(st.integers(0, 2**63 - 1)))
def test_finding_keys_equals_a_dictionary(keys, others):
    rows, wanted = {key: row for row, key in enumerate(sorted(keys))}, [*keys, *others] * 3
    found = find(np.array(wanted, np.int64), Index.of(np.array(sorted(keys), np.int64)))
    assert found.tolist() == [rows.get(key, UNKNOWN) for key in wanted]
