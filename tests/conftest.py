import gc
import os

import pytest

# As the `raolab` command does, and for the same reasons.
for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
gc.set_threshold(500_000)


@pytest.fixture
def quick_validation(monkeypatch):
    """One repeat, and a forest of three trees."""
    monkeypatch.setattr("raolab.core.populations.validation._TESTS", 1)
    monkeypatch.setattr("raolab.core.populations.feature_baselines.TREES", 3)
