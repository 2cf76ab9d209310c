import os
import subprocess
import sys
import time
from itertools import islice
from operator import length_hint

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import corpora
import nbclass
from corpora.samples import MESSAGES, TICKETS
from nbclass import accumulation, processes, reading, selection, training, workers
from nbclass.counts import ONE
from nbclass.features import Scheme

forking = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("corpora.document.SHARD_BYTES", 1000)
    monkeypatch.setattr(reading, "TASK_BYTES", 1000)
    monkeypatch.setattr(training, "SHARD_CHARACTERS", 2000)
    monkeypatch.setattr(training, "MOST_WAITING", 3)


@pytest.fixture
def folders(tmp_path, tickets):
    for number, (text, label) in enumerate(zip(*tickets, strict=True)):
        (tmp_path / "tickets" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "tickets" / label / f"{number}.txt").write_text(text)
    return tmp_path / "tickets"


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
    monkeypatch.setattr(accumulation, "MOST_FEATURES", 600)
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
    counts = training.tally(Scheme(), training.shards(texts, labels), 1).counts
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
    heavy = nbclass.train(["a", "b"] * 500, [0, 1] * 500, [1e6] * 1000)
    assert heavy.predict(["a", "b"]) == [0, 1]
    with pytest.raises(ValueError, match="counted exactly"):
        nbclass.merge([heavy] * 20)


RUNNERS = [workers.streamed, pytest.param(processes.forked, marks=forking)]


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("spread", RUNNERS)
def test_results_keep_their_order_and_do_not_pile_up(spread, live):
    def work(number):
        time.sleep(0.01 * (number % 3 == 0))
        return np.full(number, number)

    numbers = iter(range(30))
    results = spread(work, numbers, 2, live=live)
    assert [part.tolist() for part in islice(results, 10)] == [[n] * n for n in range(10)]
    time.sleep(0.05)
    assert length_hint(numbers) >= 15
    assert len(list(results)) == 20


@pytest.mark.parametrize("spread", RUNNERS)
def test_a_workers_error_is_raised_in_its_place(spread):
    results = spread(int, ["1", "2", "three", "4"], 2)
    assert list(islice(results, 2)) == [1, 2]
    with pytest.raises(ValueError, match="three"):
        next(results)


MISHAP = """
import os, signal, sys, time
import corpora.document, nbclass.reading
from nbclass.commands import main
corpora.document.SHARD_BYTES = nbclass.reading.TASK_BYTES = 1000
parent, read = os.getpid(), corpora.Shard.read
def mishap(shard):
    if os.getpid() != parent and shard.size:
        {}
        time.sleep(100)
    return read(shard)
corpora.Shard.read = mishap
main()
"""


@forking
@pytest.mark.parametrize(
    ("mishap", "status", "words"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", 1, "A worker process died"),
        ("os.killpg(0, signal.SIGINT)", 130, "Interrupted"),
    ],
)
def test_a_mishap_gets_a_sentence_and_leaves_the_model(mishap, status, words, model, folders):
    model.save(path := folders.parent / "old.nb")
    before = path.read_bytes()
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            MISHAP.format(mishap),
            "train",
            folders,
            "-o",
            path,
            "--force",
            "-j2",
        ],
        capture_output=True,
        text=True,
        timeout=90,  # a worker that was left behind would hold the pipes open for longer
        start_new_session=True,
    )
    assert (done.returncode, len(done.stderr.strip().splitlines())) == (status, 1)
    assert words in done.stderr
    assert path.read_bytes() == before
