import gzip
import json

import numpy as np
import pytest

import nbclass
from corpora import parse_message
from nbclass import storage
from nbclass.counts import ONE


@pytest.fixture(scope="module")
def starter():
    return nbclass.load("spam")


def test_it_judges_text_and_mail(starter, spam, ham):
    texts = ["Win a free prize now! Click here", "Are we still on for lunch tomorrow?"]
    assert starter.predict(texts) == starter.predict(map(parse_message, [spam, ham]))
    assert starter.predict(texts) == ["spam", "ham"]


def test_it_is_small_and_knows_no_addresses(starter):
    assert storage.locate("spam").stat().st_size < 3_000_000
    assert starter.learned.counts.features.documents_by_row().min() >= 5 * ONE
    message = parse_message(b"From: jm@jmason.org\nTo: fork@xent.com\n\nrssfeeds@jmason")
    assert starter.explain(message).shares == []


def test_it_loses_next_to_no_ham_from_elsewhere(starter, data):
    with gzip.open(data / "text" / "enron" / "test.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    spam = np.array([row["label"] == "spam" for row in rows])
    called = starter.predict_proba([row["text"] for row in rows])[:, 1] >= 0.99
    assert called[~spam].mean() < 0.001
    assert called[spam].mean() > 0.2
