import math
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bncore import jit

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora and networks that may stand beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return folder


@pytest.fixture(params=["compiled", "interpreted"])
def either_way(request, monkeypatch):
    """Run a test with the kernels in each of their forms."""
    monkeypatch.setattr(jit, "PATIENCE", 0 if request.param == "compiled" else math.inf)
