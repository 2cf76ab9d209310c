"""A real scheduler on loopback, with workers in processes of their own."""

import os
import signal
import socket

import joblib
import pytest

import nbclass
from corpora.samples import TICKETS
from nbclass.commands import main
from nbclass.errors import WorkerError
from nbclass.parallel import cluster, shards
from nbclass.training import rows

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", silence_logs=50, **options) as local,
        distributed.Client(local) as client,
    ):
        yield client


def tasks_done(client):
    """How many of this package's tasks the scheduler has seen finished."""
    return client.run_on_scheduler(
        lambda dask_scheduler: sum(
            transition.key.startswith("nbclass") and transition.finish == "memory"
            for transition in dask_scheduler.transition_log
        )
    )


def test_the_commands_take_a_scheduler(client, tmp_path, monkeypatch, capfd, assert_same_counts):
    def run(*words):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, words)))
        assert not exit.value.code
        return capfd.readouterr().out

    monkeypatch.setattr("corpora.document.SHARD_BYTES", 3000)
    monkeypatch.setattr(shards, "TASK_BYTES", 1)
    monkeypatch.chdir(tmp_path)  # which is not the workers' folder
    there, before = ("--scheduler", client.scheduler.address), tasks_done(client)
    run("train", TICKETS, "-o", "here.nb")
    run("train", TICKETS, "-o", "there.nb", *there)
    assert before < (trained := tasks_done(client))
    assert_same_counts(*(nbclass.load(name).learned.counts for name in ("here.nb", "there.nb")))
    classify = "classify", TICKETS, "-m", "here.nb"
    assert run(*classify, *there) == run(*classify)
    assert trained < tasks_done(client)


def test_a_fit_outlives_a_worker(client, model, messages, monkeypatch, assert_same_counts):
    def texts():
        for number, text in enumerate(messages[0]):
            if number == len(messages[0]) // 2:
                os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
            yield text

    monkeypatch.setattr(rows, "SHARD_CHARACTERS", 2000)
    before = tasks_done(client)
    with joblib.parallel_config(backend="dask"):
        fitted = nbclass.TextClassifier(n_jobs=-1).fit(texts(), messages[1]).model_.learned
    assert tasks_done(client) > before + 10
    assert_same_counts(fitted.counts, model.learned.counts)
    assert (fitted.tuning.strengths == model.learned.tuning.strengths).all()


def test_no_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf, pytest.raises(WorkerError, match="No Dask scheduler"):
        deaf.bind(("127.0.0.1", 0))
        with cluster.connected(f"tcp://127.0.0.1:{deaf.getsockname()[1]}"):
            pass
