"""The commands that make and change models."""

from pathlib import Path

import pytest

import nbclass


def counts(path):
    return nbclass.load(path).learned.counts


def test_train_says_what_it_read(run, tickets, assert_same_counts):
    done = run("train tickets.csv -o t.nb")
    assert (done.status, done.out) == (0, "")
    for words in ("comma-separated", "'subject' + 'description'", "100 documents", "billing 25"):
        assert words in done.err
    assert_same_counts(counts("t.nb"), nbclass.train(*tickets).learned.counts)


def test_train_passes_its_options_on(run):
    run("train tickets.csv -o t.nb --event-model multinomial --alpha 0.5 --max-features 40")
    (facts,) = run("info -m t.nb --format jsonl").lines
    assert (facts["event_model"], facts["alpha"], facts["vocabulary"]) == ("multinomial", 0.5, 40)


def test_the_model_remembers_its_stemmer(run):
    run("train tickets.csv -o t.nb --stem english")
    assert run("classify -m t.nb -t refunding --format jsonl").lines[0]["label"] == "billing"
    assert run("train tickets.csv -o u.nb --stem klingon").failed_with("english")


def test_spellings_of_a_label_are_one_label(run):
    Path("t.csv").write_text("text,label\nwin,Spam\nprize,spam\ncash,spam\nlunch,ham\n")
    assert "Merged 'Spam'" in run("train t.csv -o t.nb").err
    assert nbclass.load("t.nb").learned.sizes.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("spam.nb", "--force"),
        ("tickets.csv --force", "also a source"),
        ("nowhere/t.nb", "does not exist"),
        (". --force", "is a folder"),
        ("spam", "built-in"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(run, monkeypatch, output, words):
    monkeypatch.delattr("nbclass.commands.train.tally_files")
    assert run(f"train tickets.csv -o {output}").failed_with(words)


def test_a_failed_run_leaves_the_model(run):
    before = Path("spam.nb").read_bytes()
    Path("bad.jsonl").write_text(
        '{"text": "a", "label": "x"}\n{"text": "b", "label": "y"}\n{oops\n'
    )
    assert run("train bad.jsonl -o spam.nb --force").failed_with("line 3")
    assert run("train only=tickets.csv -o spam.nb --force").failed_with("another label")
    assert Path("spam.nb").read_bytes() == before


def test_force_says_how_many_taught_messages_it_discards(run):
    run("learn -m spam.nb --lines spam=-", stdin="one thing\nanother thing\n")
    assert run("train messages.csv -o spam.nb").failed_with("2 messages")
    assert "Discarded 2 taught messages" in run("train messages.csv -o spam.nb --force").err


def test_train_says_when_the_vocabulary_was_capped(run, monkeypatch):
    monkeypatch.setattr("nbclass.training.running_sum.MOST_FEATURES", 1000)
    monkeypatch.setattr("nbclass.parallel.shards.TASK_BYTES", 1)
    assert "the rarest went" in run("train tickets.csv messages.csv -o t.nb -j 1").err
    assert len(counts("t.nb").features.rows()) <= 1000


def test_learning_can_be_undone(run, assert_same_counts):
    before, text = counts("spam.nb"), "a brand new message"
    assert "Learnt 1 document." in run("learn -m spam.nb spam=-", stdin=text).err
    assert "1 known already" in run("learn -m spam.nb Spam=-", stdin=text).err
    assert "moved 1" in run("learn -m spam.nb ham=-", stdin=text).err
    assert "Forgot 1 document." in run("forget -m spam.nb -", stdin=text).err
    assert_same_counts(counts("spam.nb"), before)


def test_learn_starts_a_model_only_when_told(run):
    assert run("learn -m new.nb messages.csv").failed_with("--create")
    assert run("learn -m new.nb --create spam=-").failed_with("no documents")
    assert not Path("new.nb").exists()
    run("learn -m new.nb --create spam=-", stdin="a prize")
    assert run("classify -m new.nb -t prize --format jsonl").lines[0]["label"] is None
    run("learn -m new.nb messages.csv")
    assert run("classify -m new.nb -t prize --format jsonl").lines[0]["label"] == "spam"


def test_tune_is_due_until_it_is_run(run, assert_same_counts):
    run("learn -m new.nb --create messages.csv")
    before = counts("new.nb")
    assert "nbclass tune -m new.nb" in run("info -m new.nb").out
    assert run("tune -m new.nb messages.csv").status == 0
    assert "nbclass tune" not in run("info -m new.nb").out
    assert_same_counts(counts("new.nb"), before)


def test_merged_counts_are_those_of_the_whole(run, assert_same_counts):
    for name, sources in (
        ("a", "tickets.csv"),
        ("b", "messages.csv"),
        ("ab", "tickets.csv messages.csv"),
    ):
        run(f"train {sources} -o {name}.nb --event-model multinomial")
    assert run("merge a.nb b.nb -o sum.nb").status == 0
    assert_same_counts(counts("sum.nb"), counts("ab.nb"))
    assert run("merge a.nb spam.nb -o bad.nb").failed_with("multinomial in one, tuned in another")
    assert run("tune -m sum.nb messages.csv").failed_with("no tuning")


def test_a_merged_model_inherits_the_tuning_and_the_spellings(run, model):
    nbclass.train(["zebra", "yak"], ["Spam", "eggs"]).save("other.nb")
    assert "Tuning is due" in run("merge other.nb spam.nb -o sum.nb").err
    merged = nbclass.load("sum.nb")
    assert merged.labels == ["eggs", "ham", "spam"]
    assert (merged.learned.tuning.strengths == model.learned.tuning.strengths).all()
