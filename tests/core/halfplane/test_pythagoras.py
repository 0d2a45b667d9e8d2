import numpy as np
import pytest

from raolab.core.halfplane.geometry import log_map
from raolab.core.halfplane.normal import kl_divergence
from raolab.core.halfplane.paths import exponential_path, mixture_path
from raolab.core.halfplane.pythagoras import corner_angle, perpendicular

TRIANGLES = np.random.default_rng(0).uniform([-3, 0.3], [3, 3], (20, 3, 2))


def test_divergences_add_along_the_perpendicular():
    for p, q, _ in TRIANGLES:
        r = perpendicular(p, q, 41)
        assert kl_divergence(p, r) == pytest.approx(kl_divergence(p, q) + kl_divergence(q, r))


def test_the_angle_is_that_between_the_first_steps():
    for p, q, r in TRIANGLES:
        m, e = log_map(q, mixture_path(q, p, 1e-8)), log_map(q, exponential_path(q, r, 1e-8))
        expected = np.degrees(np.arccos(m @ e / np.linalg.norm(m) / np.linalg.norm(e)))
        assert corner_angle(p, q, r) == pytest.approx(expected, abs=1e-2)
    assert np.isnan(corner_angle(p, q, q))
