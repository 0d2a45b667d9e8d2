import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from raolab.core import distance, geodesic
from raolab.core.geometry.charts.hyperbolic import (
    KleinDisk,
    PoincareDisk,
    lattice_rings,
    lattice_rows,
    within_disk,
)

ORIGIN = (0.5, 2.0)
DISKS = [PoincareDisk(ORIGIN), KleinDisk(ORIGIN)]


@pytest.mark.parametrize("chart", DISKS)
def test_round_trip(chart, scatter):
    points = scatter(20, 20)
    assert distance(chart.unproject(chart.project(points)), points).max() < 1e-9


@pytest.mark.parametrize("chart", DISKS)
def test_disks_keep_right_and_up(chart):
    middle, right, up = chart.project([ORIGIN, (1.5, 2), (0.5, 4)])
    assert_array_equal(middle, 0)
    assert right[0] > 0
    assert up[0] == 0 < up[1]


def test_poincare_distance_formula(scatter):
    points = scatter(2, 200)
    p, q = PoincareDisk(ORIGIN).project(points) @ [1, 1j]
    assert_allclose(2 * np.arctanh(abs((p - q) / (1 - p * q.conj()))), distance(*points), rtol=1e-9)


def test_klein_geodesics_are_straight(scatter):
    places = KleinDisk(ORIGIN).project(geodesic(*scatter(2, 100), np.linspace(0, 1, 9)[:, None]))
    offsets = (places - places[0]) @ [1, 1j]
    assert_allclose((offsets / offsets[-1]).imag, 0, atol=1e-11)


@pytest.mark.parametrize("chart", DISKS)
def test_places_past_the_edge_are_still_distributions(chart):
    points = chart.unproject([(0, 1), (0, -1), (1, 0), (5, 5)])
    assert (distance(points, ORIGIN) > 7).all()


def test_within_disk_moves_only_outsiders():
    assert_allclose(
        within_disk([(0, 0), (0.1, 0.2), (3, 4)], 0.5), [(0, 0), (0.1, 0.2), (0.3, 0.4)]
    )


ANCHOR = np.array([1.0, 2.0])


def gaps(centres):
    """Each centre's distance to its nearest neighbour."""
    return np.sort(distance(centres[:, None], centres), axis=1)[:, 1]


@pytest.mark.parametrize("radius", [0.15, 0.4, 1])
def test_rows_touch_without_overlap_and_cover_the_box(radius, rng):
    centres = lattice_rows(radius, (-10, 12), (0.5, 9), ANCHOR)
    assert_allclose(gaps(centres), 2 * radius)
    assert distance(centres, ANCHOR).min() == 0
    places = rng.uniform((-10, 0.5), (12, 9), (300, 1, 2))
    assert distance(places, centres).min(axis=1).max() < 2 * radius


@pytest.mark.parametrize("radius", [0.15, 0.4, 1])
def test_rings_do_not_overlap_and_stop_at_their_reach(radius):
    centres = lattice_rings(radius, 2.5, ANCHOR)
    assert 2 * radius - 1e-12 < gaps(centres).min() <= gaps(centres).max() < 2.5 * radius
    assert 2.5 - 2 * radius <= distance(centres, ANCHOR).max() <= 2.5
