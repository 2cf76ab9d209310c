import numpy as np
import pandas as pd
import pytest


@pytest.fixture(params=["star", "tree"])
def structure(request):
    return request.param


@pytest.fixture
def mail():
    """A complete frame with a column of each kind but text, and its labels."""
    rng = np.random.default_rng(0)
    spam = rng.random(300) < 0.4
    failed = rng.random(300) < 0.1 + 0.6 * spam
    frame = pd.DataFrame(
        {
            "spf": np.where(failed, "fail", rng.choice(["pass", "none"], 300)),
            "signed": rng.random(300) < 0.9 - 0.7 * failed,
            "hops": rng.integers(3, size=300) + spam,
            "age": rng.normal(400 - 150 * spam, 90).round().astype(int),
            "score": rng.normal(spam, 1),
        }
    )
    return frame, np.where(spam, "spam", "ham")


@pytest.fixture
def gappy(mail):
    """The same with a third of its cells missing."""
    frame, labels = mail
    return frame.mask(np.random.default_rng(1).random(frame.shape) < 1 / 3), labels
