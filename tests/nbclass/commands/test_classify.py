import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbclass
from nbclass.commands.results import as_json, csv_cell
from nbclass.commands.terminal import excerpt, width

CLASSIFY = [sys.executable, "-m", "nbclass", "classify", "-m", "spam.nb"]


def test_every_input_has_its_result_in_order(run, model):
    texts = ["win a free prize", "", "see you at lunch", "qqzzqq"]
    lines = run("classify -m spam.nb --lines --format jsonl", stdin="\n".join(texts)).lines
    assert [line["id"] for line in lines] == [1, 2, 3, 4]
    assert [line["label"] for line in lines] == ["spam", None, "ham", None]
    for line, text in zip(lines, texts, strict=True):
        assert line["probabilities"] == pytest.approx(model.classify(text).probabilities)
        assert line["probability"] == max(line["probabilities"].values())


def test_the_model_may_come_from_the_environment(run, monkeypatch):
    assert run("classify --text prize").failed_with("NBCLASS_MODEL")
    monkeypatch.setenv("NBCLASS_MODEL", "spam.nb")
    assert run("classify --text prize").out.splitlines()[1].startswith("spam ")


def test_an_unsure_text_gets_no_label(run, model):
    chance = model.classify("the").probability
    command = "classify -m spam.nb --text the --format jsonl --min-probability"
    assert run(command, str(chance - 1e-6)).lines[0]["label"] is not None
    assert run(command, str(chance + 1e-6)).lines[0]["label"] is None


def test_among_takes_labels_that_hold_commas(run):
    nbclass.train(["red", "green", "blue"], ["a, b", "c", "d"]).save("commas.nb")
    command = "classify -m commas.nb --text blue --format jsonl --among"
    assert set(run(command, "a, b, C").lines[0]["probabilities"]) == {"a, b", "c"}
    assert run(command, "e").failed_with("choose from")


def test_many_labels_give_the_best_few(run):
    nbclass.train([f"w{i}" for i in range(30)], range(30), event_model="multinomial").save("30.nb")
    (line,) = run("classify -m 30.nb --text w7 --format jsonl").lines
    assert (line["label"], next(iter(line["probabilities"]))) == (7, "7")
    assert len(line["probabilities"]) == 5
    (line,) = run("classify -m 30.nb --text w7 --format jsonl --top 30").lines
    assert sum(line["probabilities"].values()) == pytest.approx(1)


def test_csv_keeps_the_columns(run):
    given = list(csv.reader(io.StringIO(Path("tickets.csv").read_text())))
    out = run("classify -m spam.nb tickets.csv --format csv").out
    rows = list(csv.reader(io.StringIO(out)))
    assert [row[:-2] for row in rows] == given
    assert rows[0][-2:] == ["predicted_label", "predicted_probability"]
    Path("again.csv").write_text(out)
    header = run("classify -m spam.nb again.csv --format csv").out.splitlines()[0].split(",")
    assert len(set(header)) == len(header) == len(rows[0]) + 2


def test_csv_refuses_tables_of_different_columns(run):
    assert run("classify -m spam.nb tickets.csv messages.csv --format csv").failed_with("apart")


def test_csv_holds_no_formula(run):
    Path("t.csv").write_text("=amount,text\n-1.5,=cmd|calc\n+2, @SUM(A1)\n-1+1,-prize\n")
    rows = csv.reader(io.StringIO(run("classify -m spam.nb t.csv --format csv").out))
    assert [row[:2] for row in rows] == [
        ["'=amount", "text"],
        ["-1.5", "'=cmd|calc"],
        ["+2", "' @SUM(A1)"],
        ["'-1+1", "'-prize"],
    ]


@given(st.text(st.sampled_from("a1.,;\"'=+-@ \t\r\né")))
def test_a_cell_reads_back(text):
    assert next(csv.reader(io.StringIO(f"{csv_cell(text)},x", newline="")))[0] in (text, f"'{text}")


@given(st.text(st.characters(), max_size=60), st.integers(5, 30))
def test_any_text_is_shown_within_its_room(text, room):
    shown = excerpt(text, room)
    assert width(shown) <= room
    assert shown.replace("\u200c", "").replace("\u200d", "").isprintable()
    assert as_json(text).isprintable()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_no_control_codes_from_the_data(run):
    import pty

    nbclass.train(["red", "green"], ["\x1b]0;x\x07[bold]", "b\x9b"]).save("spam.nb")
    for form in ("table", "jsonl", "csv"):
        screen, terminal = pty.openpty()
        command = [*CLASSIFY, "-t", "red \x1b[2J\x9b", "--format", form]
        subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": "1"}, check=True)
        shown = os.read(screen, 10_000).decode()
        os.close(screen), os.close(terminal)
        assert "[bold]" in shown
        assert shown.replace("\r\n", "").isprintable()


def test_lone_surrogates_are_survived(run):
    for form in ("table", "jsonl", "csv"):
        done = run("classify -m spam.nb --format", form, "-t", "free prize \ud800")
        assert done.status == 0
        assert "spam" in done.out


def test_an_ascii_locale_changes_no_result(run):
    nbclass.train(["привет", "hello"], ["русский", "english"]).save("spam.nb")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    table, line = (
        subprocess.check_output([*CLASSIFY, "-t", "привет", "--format", form], env=ascii_only)
        for form in ("table", "jsonl")
    )
    assert table.isascii()
    assert json.loads(line)["label"] == "русский"


def test_one_text_imports_nothing_heavy(run):
    command = [sys.executable, "-X", "importtime", *CLASSIFY[1:], "-t", "a prize"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "sklearn", "scipy", "nltk", "rich", "joblib", "corpora"}


def test_a_pipe_is_answered_as_it_comes_and_may_be_closed(run):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*CLASSIFY, "--lines", "--format", "jsonl"], bufsize=0, **pipes) as child:
        for text, label in ((b"a free prize\n", "spam"), (b"see you at lunch\n", "ham")):
            child.stdin.write(text)
            assert json.loads(child.stdout.readline())["label"] == label
        child.stdout.close()
        child.stdin.write(b"more\n")
        assert (child.wait(30), child.stderr.read()) == (0, b"")
