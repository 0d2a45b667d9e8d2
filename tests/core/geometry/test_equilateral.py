import numpy as np
import pytest

from raolab.core import family
from raolab.core.geometry.equilateral import equilateral

PLACES = [
    ("categorical", (1 / 3,) * 3, np.pi / 2),
    ("normal", (0.0, 1.0), -np.pi / 2),
    *(("gamma", (shape, 1.0), -np.pi / 2) for shape in (0.05, 0.3, 2, 20)),
]


@pytest.mark.parametrize("side", [0.5, 1.7, 3.14])
@pytest.mark.parametrize(("name", "centre", "heading"), PLACES)
def test_all_three_sides_have_the_length(name, centre, heading, side):
    corners = equilateral(family(name).manifold, np.array(centre), side, heading).corners
    assert family(name).distance(corners, corners[[1, 2, 0]]) == pytest.approx(side, abs=1e-8)


@pytest.mark.parametrize(("name", "centre", "heading"), PLACES)
def test_a_small_triangles_excess_is_its_curvature_times_its_area(name, centre, heading):
    surface, centre = family(name).manifold, np.array(centre)
    excess = np.radians(equilateral(surface, centre, 0.1, heading).angles.sum()) - np.pi
    assert excess / (3**0.5 / 4 * 0.1**2) == pytest.approx(surface.curvature(centre), rel=2e-3)
