import json
import shutil
import sys
from typing import NamedTuple

import pytest

from corpora.samples import MESSAGES, TICKETS
from nbclass.commands import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def failed_with(self, words):
        """Whether it ended in one sentence of error that has these words."""
        last = self.err.splitlines()[-1]
        return self.status != 0 and last.startswith("Error: ") and words in last


@pytest.fixture
def run(capfd, monkeypatch, tmp_path, model):
    """Run a command in a folder that holds the samples, and `spam.nb` trained on the messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NBCLASS_MODEL", raising=False)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    for sample in (MESSAGES, TICKETS):
        shutil.copy(sample, tmp_path)
    model.save("spam.nb")

    def run(words, *more, stdin=""):
        (tmp_path / ".stdin").write_text(stdin, encoding="utf-8")
        with (tmp_path / ".stdin").open() as file, pytest.raises(SystemExit) as exit:
            monkeypatch.setattr(sys, "stdin", file)
            main([*words.split(), *more])
        return Run(exit.value.code or 0, *capfd.readouterr())

    return run
