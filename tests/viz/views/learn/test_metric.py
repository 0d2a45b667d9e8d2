from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import directed_hausdorff

from raolab.core.geometry.halfplane import distance
from raolab.core.geometry.normal import bayes_accuracy
from raolab.viz.views.learn.metric import NAMES
from raolab.viz.views.learn.parts import EUCLID, FISHER
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("metric")


def apart(first, second):
    return directed_hausdorff(first, second)[0]


def test_the_circle_shrinks_with_sigma_and_the_overlaps_stay(reader):
    overlaps = []
    for sigma in (1.5, 0.5):
        reader.put("metric-circle-centre", A=(1, sigma))
        assert reader.number("circle.highest") / sigma == pytest.approx(2.03, abs=0.01)
        assert sigma / reader.number("circle.lowest") == pytest.approx(2.03, abs=0.01)
        assert distance(reader.path("metric-circle-plane", FISHER), (1, sigma)) == pytest.approx(
            0.5**0.5
        )
        overlaps.append(
            [bayes_accuracy((1, sigma), at) for at in reader.part("metric-circle-rim").places]
        )
    assert overlaps[0] == pytest.approx(overlaps[1])


def test_doubling_the_gap_adds_little_to_the_geodesic(reader):
    for mu, straight, shortest in ((2.5, 10, 5.6), (5, 20, 7.5)):
        reader.put("metric-geodesic-ends", A=(-mu, 0.5), B=(mu, 0.5))
        assert reader.number("geodesic.straight") == pytest.approx(straight, abs=0.051)
        assert reader.number("geodesic.distance") == pytest.approx(shortest, abs=0.051)
        x, y = reader.path("metric-geodesic-plane", FISHER).T
        assert np.hypot(x / np.sqrt(2), y) == pytest.approx(
            reader.number("geodesic.summit"), abs=0.01
        )
    reader.put("metric-geodesic-ends", A=(-1.9, 0.2), B=(1.9, 0.2))
    near = reader.number("geodesic.distance")
    reader.put("metric-geodesic-ends", A=(-3.8, 0.2), B=(3.8, 0.2))
    assert reader.number("geodesic.distance") - near == pytest.approx(2, abs=0.05)


def test_equal_means_give_a_vertical_geodesic_in_equal_steps(reader):
    reader.put("metric-geodesic-ends", A=(1, 0.5), B=(1, 3))
    steps = reader.part("metric-geodesic-tenths").places
    assert steps[:, 0] == pytest.approx(1)
    assert distance(steps[1:], steps[:-1]) == pytest.approx(np.log(6) / 10)


def test_coordinates_change_euclid_and_not_fisher(reader):
    euclid, fisher, straight = set(), set(), {}
    for name, key in NAMES.items():
        reader.choose("metric-maps-coordinates", name)
        euclid.add(reader.says("maps.euclid"))
        fisher.add(reader.says("maps.fisher"))
        straight[key] = reader.path("metric-maps-plane", EUCLID)
    assert (len(euclid), len(fisher)) == (4, 1)
    for first, second in combinations(straight, 2):
        same = {first, second} == {"variance", "natural"}
        assert (apart(straight[first], straight[second]) < 0.1) == same


def test_four_ordinary_gradients_and_one_natural(reader):
    ordinary, natural = [], []
    for name in NAMES:
        reader.choose("metric-descent-coordinates", name)
        ordinary.append(reader.path("metric-descent-plane", EUCLID))
        natural.append(reader.path("metric-descent-plane", FISHER))
        assert ordinary[-1][-1] == pytest.approx([2, 0.8], abs=1e-3)
    assert min(apart(*two) for two in combinations(ordinary, 2)) > 0.1
    assert max(apart(*two) for two in combinations(natural, 2)) < 1e-4
    reader.put("metric-geodesic-ends", A=natural[0][0], B=(2, 0.8))
    assert apart(natural[0], reader.path("metric-geodesic-plane", FISHER)) > 0.1


def test_monkey(reader):
    assert reader.survives_a_monkey(40)
