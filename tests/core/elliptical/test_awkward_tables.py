"""Small, awkward tables give a fit or a refusal, and never another exception or a warning."""

import numpy as np
import pytest

from raolab.core import EllipticalEstimator, EllipticalMixture
from raolab.core.errors import InputError

FLAWS = {
    "near-collinear": lambda x, rng: np.c_[
        x, x[:, 0] + 10 ** -rng.uniform(3, 6) * rng.random(len(x))
    ],
    "huge or tiny": lambda x, rng: x * 10.0 ** rng.choice([-170, -60, 60, 90], x.shape[1]),
    "few distinct rows": lambda x, rng: x[rng.integers(4, size=len(x))],
    "an outlier": lambda x, rng: np.r_[x, x[:1] * 10.0 ** rng.choice([5, 15, 60])],
    "mostly zeros": lambda x, rng: x * (rng.random(x.shape) > 0.7),
    "a far origin": lambda x, rng: x + 1e15,
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("family", ["mggd", "student-t"])
def test_a_fit_or_a_refusal(flaw, family):
    rng, fitted = np.random.default_rng(0), 0
    for shape in ((5, 1), (9, 2), (40, 1), (40, 3)):
        rows = FLAWS[flaw](rng.normal(size=shape), rng)
        for fit in (EllipticalEstimator(family).partial_fit, EllipticalMixture(2, family).fit):
            try:
                assert np.isfinite(fit(rows).score_samples(rows)).any()
                fitted += 1
            except InputError as refusal:
                assert "scatter must" not in str(refusal)
    assert fitted


@pytest.mark.parametrize(
    ("column", "cause"),
    [([1e-170, 3e-170, 4e-170], "less than 1e-100"), ([1e-60, 3e-60, 4e-60, 1e90], "Row 4")],
)
def test_scales_that_floats_cannot_square_are_named(column, cause):
    with pytest.raises(InputError, match=cause):
        EllipticalMixture().fit(np.c_[column])
