import json
import shlex

import pytest
from click.testing import CliRunner

import bncore
from bncore import Network, Node
from bncore.command import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("query alarm B --given J=T", "B=T  0.0162837\n"),
        ("query alarm B --likelihood J=0,1", "B=T  0.0162837\n"),
        ("query two-coins X1 X2 -g X3=yes", "X1=T X2=T  0.5\n"),
        ("query alarm B --method weighting --seed 0", " ± "),
        ("marginals sprinkler", "W=T  0.6471\n"),
        ("joint student I=high G=a S=high", "0.1776\n"),
        ("joint student G=a --given I=high", "0.74\n"),
        ("most-probable sprinkler -g W=T", "C=T\nS=F\nR=T\nW=T\n"),
        ("separated alarm B,E J,M --given A", "Yes"),
        ("separated alarm B E --given J", "B -> A <- E is open"),
        ("separated alarm", "B E\n"),
        ("sample two_coins -n 1 -g X1=H -g X3=no", "X1,X2,X3\nH,T,no\n"),
        ("draw alarm -g J=T", "1.6%"),
        ("draw alarm --format dot", '"A" -> "J"'),
    ],
)
def test_answers(run, line, expected):
    result = run(line)
    assert result.exit_code == 0
    assert expected in result.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("query alarm X", "'B', 'E', 'A', 'J', 'M'"),
        ("query alarm B -g J=yes", "'F', 'T'"),
        ("query alarm B -g J", "VARIABLE=STATE"),
        ("query alarm B -g J=T -g J=F", "both"),
        ("query alarm B --likelihood J=a,b", "numbers"),
        ("query alrm B", "'alarm'"),
        ("query . B", "directory"),
        ("query asia asia -g either=no -g lung_cancer=yes", "impossible"),
        ("convert asia out.net", "Only BIF"),
        ("convert asia nowhere/out.bif", "nowhere/out.bif: No such file"),
        ("draw asia -o out.png", "Only SVG and DOT"),
    ],
)
def test_mistakes_get_one_line(run, line, message):
    result = run(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_a_file_is_replaced_only_by_force(run):
    assert run("convert asia n.bif").exit_code == 0
    assert "--force" in run("convert alarm n.bif").stderr
    assert bncore.read("n.bif") == bncore.examples.asia()
    run("convert alarm n.bif --force")
    assert bncore.read("n.bif") == bncore.examples.alarm()


def test_states_with_signs_in_them(run):
    bncore.write(Network([Node("age", [">=7", "=1+1"], [0.5, 0.5])]), "n.bif")
    answer = json.loads(run("query n.bif age -g age=>=7 --format jsonl").stdout)
    assert answer["probabilities"] == {">=7": 1, "=1+1": 0}
    assert run("sample n.bif -n 1 -g age==1+1").stdout == "age\n'=1+1\n"
