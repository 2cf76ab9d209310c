import numpy as np
import pytest

import corpora
import nbclass
from corpora.samples import MESSAGES, TICKETS


@pytest.fixture(scope="session")
def messages():
    """The bundled spam and ham, as texts and labels."""
    return corpora.read(MESSAGES).load()


@pytest.fixture(scope="session")
def tickets():
    """The bundled support tickets, in four categories."""
    return corpora.read(TICKETS).load()


@pytest.fixture(scope="session")
def _trained(messages):
    return nbclass.train(*messages).knowledge


@pytest.fixture
def model(_trained):
    """A model of the bundled messages, which a test may teach."""
    return nbclass.Model(_trained)


@pytest.fixture(scope="session")
def assert_same_counts():
    def check(first, second):
        assert first.labels == second.labels
        for counts in ("features", "ledger"):
            for mine, theirs in zip(getattr(first, counts), getattr(second, counts), strict=True):
                np.testing.assert_array_equal(mine, theirs)
        np.testing.assert_array_equal(first.totals, second.totals)
        np.testing.assert_array_equal(first.sizes, second.sizes)

    return check


@pytest.fixture
def folders(tmp_path, tickets):
    for number, (text, label) in enumerate(zip(*tickets, strict=True)):
        (tmp_path / "tickets" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "tickets" / label / f"{number}.txt").write_text(text)
    return tmp_path / "tickets"
