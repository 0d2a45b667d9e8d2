import numpy as np
import pytest

from raolab.core.geometry.coordinates import COORDINATES
from raolab.core.geometry.halfplane import distance, geodesic
from raolab.core.geometry.normal import kl_divergence
from raolab.core.geometry.paths import mixture_path

PAIRS = np.random.default_rng(0).uniform([-3.8, 0.2], [3.8, 3.8], (12, 2, 2))
EXTREMES = np.array(
    [[[-6.8, 0.2], [6.8, 0.2]], [[3.8, 3.8], [-3.8, 0.2]], [[3.8, 0.2], [-3.8, 3.8]]]
)
pytestmark = pytest.mark.parametrize("system", COORDINATES.values(), ids=COORDINATES)


def test_a_geodesic_has_its_length_in_any_coordinates(system):
    for a, b in [*PAIRS, *EXTREMES]:
        path = geodesic(a, b, np.linspace(0, 1, 1001))
        assert system.length(path) == pytest.approx(distance(a, b), rel=1e-4)


def test_descent_follows_the_numerical_gradient_to_the_target(system):
    for start, target in [*PAIRS, *EXTREMES]:
        path = system.descent(start, target)
        assert distance(path[-1], target) < 1e-3
        assert distance(path[1:], path[:-1]).max() < 0.5
        places = system.place(path)
        at = np.argmax(distance(path, start) > 0.05)
        middle, nudges = places[at : at + 2].mean(axis=0), 1e-6 * np.eye(2)
        up, down = (kl_divergence(target, system.point(middle + s * nudges)) for s in (1, -1))
        step = places[at + 1] - places[at]
        assert step @ (down - up) > 0.999 * np.linalg.norm(step) * np.linalg.norm(down - up)


def test_natural_descent_is_the_m_geodesic(system):
    for start, target in [*PAIRS, *EXTREMES]:
        path = system.descent(start, target, natural=True)
        t = np.clip((path[:, 0] - start[0]) / (target[0] - start[0]), 0, 1)
        assert distance(path, mixture_path(start, target, t)).max() < 1e-3
