import ast
import subprocess
import sys
from pathlib import Path

import pytest

import nbclass

ROOT = Path(__file__).parents[1]
HEAVY = {"numba", "sklearn", "nltk", "scipy", "networkx", "opt_einsum", "rich", "joblib", "pandas"}


def imported_by(package):
    names = set()
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize(("package", "other"), [("bncore", "corpora"), ("corpora", "bncore")])
def test_the_lower_packages_stand_alone(package, other):
    assert package in imported_by(package)
    assert not imported_by(package) & {other, "nbclass"}


@pytest.mark.parametrize("built_in", [None, "language", "spam"])
def test_classifying_one_text_imports_nothing_heavy(tmp_path, built_in):
    nbclass.train(["win a prize", "see you at noon"], ["spam", "ham"]).save(tmp_path / "model.nb")
    command = ["classify", "-m", built_in or tmp_path / "model.nb", "--text", "A prize for you!"]
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "nbclass", *command],
        capture_output=True,
        text=True,
        check=True,
    )
    modules = {line.split("|")[-1].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "numpy" in modules
    assert not modules & HEAVY
