"""The commands that only look, and the group itself."""

import hashlib
import math
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

import corpora
from corpora.downloads import Download, Published
from nbclass.commands import SUBCOMMANDS, options


def test_query_is_the_models_own(run, model):
    done = run("query -m spam.nb --present free --absent lunch --present qqzz --format jsonl")
    assert done.lines[0]["probabilities"] == model.query(["free"], ["lunch"])
    assert done.lines[0]["unknown"] == ["qqzz"]
    assert "never saw 'qqzz'" in done.err


def test_the_steps_multiply_out(run):
    out = run("query -m spam.nb --present free --absent lunch --steps").out
    rows = [[float(cell) for cell in line.split()[-2:]] for line in out.splitlines()[6:-1]]
    *terms, product, posterior = rows
    assert len(terms) == 3
    assert product == pytest.approx(
        [math.prod(column) for column in zip(*terms, strict=True)], 1e-2
    )
    z = float(out.splitlines()[-1].split()[2].rstrip(","))
    assert posterior == pytest.approx([each / z for each in product], 1e-2)


def test_suggestions_are_shown(run, model):
    out = run("query -m spam.nb --present free --suggest 2").out
    words = [line.split()[0] for line in out.splitlines()[-2:]]
    assert words == [each.word for each in model.suggest(["free"], most=2)]


def test_an_explanation_adds_up(run):
    text = "claim your free prize at lunch today"
    (line,) = run("explain -m spam.nb --format jsonl", stdin=text).lines
    total = line["baseline"] + sum(share["weight"] for share in line["shares"])
    assert total == pytest.approx(line["log_odds"], abs=1e-4)
    out = run("explain -m spam.nb --top 3 --text", text).out
    *weights, odds = [float(word) for word in out.split() if word[0] in "+-"]
    assert len(weights) == 5
    assert sum(weights) == pytest.approx(odds, abs=0.005)
    assert "no label" in run("explain -m spam.nb --text qqzz").out


def test_evaluate_by_folds(run):
    (figures,) = run("evaluate --folds 3 messages.csv --format jsonl").lines
    assert figures["documents"] == sum(cell["documents"] for cell in figures["confusion"]) == 240
    assert 0.8 < figures["accuracy"] < 1


def test_evaluate_says_what_would_mislead(run):
    assert "flatter" in run("evaluate -m spam.nb messages.csv").err
    done = run("evaluate -m spam.nb tickets.csv")
    assert "lacks the labels account, billing" in done.err
    assert "flatter" not in done.err
    assert "0 of 100" in done.out


def test_evaluate_draws(run):
    pytest.importorskip("matplotlib")
    Path("t.csv").write_text("text,label\nprize,spam\nlunch,$\\frac$\n")
    assert run("evaluate -m spam.nb t.csv --plot p.svg").status == 0
    assert "Accuracy against coverage" in Path("p.svg").read_text()


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("evaluate -m spam.nb messages.csv --plot p.png", "plot"),
        ("train messages.csv -o t.nb --scheduler somewhere", "cluster"),
    ],
)
def test_a_missing_extra_is_named(run, monkeypatch, command, extra):
    monkeypatch.setattr(options, "find_spec", lambda _: None)
    assert run(command).failed_with(f'pip install ".[{extra}]"')


def test_fetch_prints_a_source_and_its_credit(run, monkeypatch, tmp_path):
    digest = hashlib.sha256(Path("tickets.csv").read_bytes()).hexdigest()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        download = Download(f"http://127.0.0.1:{server.server_port}/tickets.csv", digest)
        monkeypatch.setitem(
            corpora.PUBLISHED, "mine", Published("Some", "Its makers.", (download,))
        )
        monkeypatch.setenv("NBCLASS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        done = run("fetch mine")
    assert Path(done.out.strip()).read_bytes() == Path("tickets.csv").read_bytes()
    assert "Credit: Its makers." in done.err
    assert "mine" in run("fetch").out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("trian", "No such command"),
        ("train messages.csv", "--output"),
        ("train missing.csv -o t.nb", "does not exist"),
        ("train messages.csv -o t.nb --jobs 0", "cannot be 0"),
        ("classify -m missing.nb -t a", "does not exist"),
        ("classify -m messages.csv -t a", "not an nbclass model"),
        ("classify -m spam.nb tickets.csv --text-column nope", "subject"),
        ("query -m spam.nb --present free --absent free", "both"),
        ("evaluate messages.csv", "--folds"),
        ("evaluate -m spam.nb --folds 3 messages.csv", "leave out -m"),
        ("evaluate -m spam.nb --stem english messages.csv", "--stem"),
        ("evaluate --folds 999 messages.csv", "999 folds"),
        ("learn -m spam messages.csv", "built-in"),
        ("fetch nothing", "choose one of"),
    ],
)
def test_a_mistake_gets_one_sentence(run, command, words):
    done = run(command)
    assert done.failed_with(words)
    assert (done.out, len(done.err.splitlines())) == ("", 1)


def test_help_lists_every_subcommand(run):
    listed = run("--help").out.partition("Commands:\n")[2]
    assert [line.split()[0] for line in listed.splitlines()] == list(SUBCOMMANDS)
