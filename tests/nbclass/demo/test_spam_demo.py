"""`scripts/spam-demo`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def tour(tmp_path):
    """Run a copy of the script, on the nbclass that is already installed."""
    shutil.copy(ROOT / "scripts" / "spam-demo", tmp_path)
    (tmp_path / "environment").write_text("root=$ROOT bin=$BIN; prepare() { :; }")
    (scratch := tmp_path / "scratch").mkdir()
    places = {"ROOT": ROOT, "BIN": Path(sys.executable).parent, "TMPDIR": scratch}

    def run(*sources):
        command = [tmp_path / "spam-demo", *sources]
        done = subprocess.run(command, env=os.environ | places, capture_output=True, text=True)
        assert not list(scratch.iterdir())
        return done

    return run


def test_it_trains_evaluates_explains_and_queries(tour):
    done = tour()
    assert done.returncode == 0, done.stderr
    assert "240 documents" in done.stderr
    for sign in ("Confusion matrix", "ahead of ham", "P(meeting absent | label)"):
        assert sign in done.stdout


def test_it_stops_at_a_source_that_cannot_be_read(tour):
    done = tour("it's missing.csv")
    assert done.returncode == 1
    assert "it's missing.csv" in done.stderr
    assert "train 'it'\\''s missing.csv'" in done.stdout
    assert "Evaluate" not in done.stdout
