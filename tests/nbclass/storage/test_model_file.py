import enum
import multiprocessing
import os
import random
import resource
import signal
import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

import nbclass
from nbclass import ModelFile, ModelFileError, TextClassifier, storage
from nbclass.features import EVENT_MODELS
from nbclass.features.texts import Part, Structured

ASKED = ["claim your free prize", "lunch tomorrow?", ""]
fork = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture
def path(tmp_path, model):
    model.save(tmp_path / "a model?.nb")
    return tmp_path / "a model?.nb"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize("event_model", EVENT_MODELS)
def test_a_saved_model_is_the_same_model(tmp_path, messages, assert_same_counts, event_model):
    options = {"alpha": 0.5, "stem": "english", "class_prior": [0.9, 0.1]}
    numbers = [int(label == "spam") for label in messages[1]]
    model = TextClassifier(event_model=event_model, **options).fit(messages[0], numbers).model_
    model.save(tmp_path / "model")
    loaded = nbclass.load(tmp_path / "model")
    assert_same_counts(loaded.learned.counts, model.learned.counts)
    assert loaded.labels == [0, 1]
    np.testing.assert_array_equal(loaded.predict_proba(ASKED), model.predict_proba(ASKED))
    assert loaded.suggest(["prizes"]) == model.suggest(["prizes"])
    assert [file.name for file in tmp_path.iterdir()] == ["model"]


def test_labels_that_json_lacks_are_stored_as_they_print(tmp_path):
    kind = enum.Enum("Kind", ["Z", "A"])
    nbclass.train(["a", "b"], [kind.Z, kind.A]).save(tmp_path / "model")
    assert nbclass.load(tmp_path / "model").predict(["a", "b"]) == ["Kind.Z", "Kind.A"]


def test_the_file_holds_no_text(tmp_path, messages):
    texts, labels = messages
    nbclass.train([*texts, "password swordfish"], [*labels, "ham"]).save(tmp_path / "model")
    ModelFile(tmp_path / "model").learn(["another secretword"], ["ham"])
    content = (tmp_path / "model").read_bytes()
    assert b"\nfree\n" in content
    assert not any(text in content for text in (b"swordfish", b"secretword", b"your account"))


def test_a_model_of_mail_is_for_its_owner_alone(tmp_path, path):
    mail = [Structured.of([Part(text)]) for text in ASKED[:2]]
    assert path.stat().st_mode & 0o044
    ModelFile(path).learn(mail[:1], ["spam"])
    nbclass.train(mail, ["spam", "ham"]).save(tmp_path / "mail")
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "does not exist"),
        (lambda path: os.truncate(path, 0), "cut short"),
        (lambda path: os.truncate(path, 50), "cut short"),
        (lambda path: os.truncate(path, 5 * 8192), "cut short"),
        (lambda path: os.truncate(path, path.stat().st_size - 1), "cut short"),
        (lambda path: path.write_text("label,text\n" * 99), "not an nbclass model"),
        (lambda path: sql(path, "PRAGMA application_id = 7"), "not an nbclass model"),
        (lambda path: sql(path, "PRAGMA user_version = 99"), "version 99.*upgrade"),
        (lambda path: sql(path, "DELETE FROM records"), "corrupt"),
        (lambda path: sql(path, "DELETE FROM chunks WHERE number = 3"), "corrupt"),
        (lambda path: sql(path, "UPDATE chunks SET data = zeroblob(length(data))"), "corrupt"),
    ],
)
def test_each_kind_of_bad_file_has_its_own_error(path, model, spoil, message):
    spoil(path)
    with pytest.raises(ModelFileError, match=message):
        nbclass.load(path)
    if path.exists():
        with pytest.raises(ModelFileError, match=message):
            ModelFile(path, create=True).learn(["x"], ["ham"])
    model.save(path)
    assert nbclass.load(path).labels == model.labels


@pytest.mark.parametrize("record", [1, 2, 3])
def test_a_lost_record_is_noticed(path, record):
    for text in ("one", "two"):
        ModelFile(path).learn([text], ["ham"])
    sql(path, f"DELETE FROM records WHERE id = {record}")
    with pytest.raises(ModelFileError, match="corrupt"):
        nbclass.load(path)


def test_a_flipped_bit_is_an_error_or_changes_nothing(path, model, assert_same_counts):
    content, chance, noticed = path.read_bytes(), random.Random(0), 0
    pages = range(0, len(content), 8192)
    places = [*range(100), *(p + d for p in pages[:6] for d in (*range(12), *range(8150, 8192)))]
    for place in [*places, *chance.sample(range(len(content)), 60)]:
        spoilt = bytearray(content)
        spoilt[place] ^= 1 << chance.randrange(8)
        path.write_bytes(spoilt)
        try:
            assert_same_counts(nbclass.load(path).learned.counts, model.learned.counts)
        except ModelFileError:
            noticed += 1
    assert noticed > 60


def test_learning_appends_until_the_log_is_folded_in(path, model, monkeypatch, assert_same_counts):
    monkeypatch.setattr(storage, "LONGEST_LOG", 3)
    reader, records = ModelFile(path), []
    for i in range(6):
        ModelFile(path).learn([f"lesson {i}"], ["ham"])
        model.learn([f"lesson {i}"], ["ham"])
        assert_same_counts(reader.read().learned.counts, model.learned.counts)
        records.append([id for (id,) in sql(path, "SELECT id FROM records")])
    assert records == [[1, 2], [1, 2, 3], [1, 2, 3, 4], [5], [5, 6], [5, 6, 7]]
    assert len(reader.read().learned.taught) == 6


def test_a_reader_sees_a_model_that_replaced_its_own(path, tickets):
    reader, inode = ModelFile(path), path.stat().st_ino
    reader.read()
    nbclass.train(*tickets).save(path)
    assert "billing" in reader.read().labels
    assert path.stat().st_ino == inode


def test_built_in_models_cannot_be_written(model):
    with pytest.raises(ModelFileError, match=r"built-in.*spam\.nb"):
        model.save("spam")


def teach(path, name, lessons):
    file = ModelFile(path, create=True)
    for i in range(lessons):
        file.learn([f"{name} lesson {i}"], [["ham", "spam"][i % 2]])


def test_eight_learners_lose_nothing_and_break_no_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "LONGEST_LOG", 10)
    path, sizes = tmp_path / "model", [0]
    teach(tmp_path / "rehearsal", "a", 12)  # so that the learners inherit compiled kernels
    learners = [fork.Process(target=teach, args=(path, f"n{i}", 8)) for i in range(8)]
    for learner in learners:
        learner.start()
    while any(learner.is_alive() for learner in learners):
        if path.exists():
            sizes.append(nbclass.load(path).learned.counts.documents)
        time.sleep(0.01)
    assert [learner.exitcode for learner in learners] == [0] * 8
    assert sizes == sorted(sizes)
    assert nbclass.load(path).learned.counts.documents == 64


def test_a_kill_at_any_moment_leaves_a_whole_model(path, model, monkeypatch, assert_same_counts):
    monkeypatch.setattr(storage, "LONGEST_LOG", 2)
    teach(path, "rehearsal", 4)
    for attempt in range(12):
        expected = nbclass.load(path)
        learner = fork.Process(target=teach, args=(path, f"n{attempt}", 10_000))
        learner.start()
        time.sleep(0.02 + 0.007 * attempt)
        learner.kill()
        learner.join()
        found = nbclass.load(path).learned.counts
        for i in range(int(found.documents - expected.learned.counts.documents)):
            expected.learn([f"n{attempt} lesson {i}"], [["ham", "spam"][i % 2]])
        assert_same_counts(found, expected.learned.counts)


@pytest.mark.parametrize("write", ["learn", "save", "save anew"])
def test_a_full_disk_leaves_the_old_model(path, model, tickets, assert_same_counts, write):
    larger = nbclass.train(
        tickets[0] + [f"word{i}" for i in range(3000)], tickets[1] + ["x"] * 3000
    )

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size, resource.RLIM_INFINITY))
        with pytest.raises(ModelFileError, match="disk"):
            if write == "learn":
                ModelFile(path).learn(tickets[0][:20], ["ham"] * 20)
            else:
                larger.save(path if write == "save" else path.with_name("new"))

    writer = fork.Process(target=fill)
    writer.start()
    writer.join()
    assert writer.exitcode == 0
    assert_same_counts(nbclass.load(path).learned.counts, model.learned.counts)
    assert list(path.parent.iterdir()) == [path]
