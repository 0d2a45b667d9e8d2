from itertools import combinations

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.spatial.distance import directed_hausdorff
from scipy.special import polygamma
from scipy.stats import norm

from raolab.core.arithmetic import evaluate
from raolab.core.geometry.halfplane import distance
from raolab.core.geometry.normal import bayes_accuracy
from raolab.viz.scene.layers import Label, Lines
from raolab.viz.views.learn.metric import NAMES
from raolab.viz.views.learn.parts import EUCLID, FISHER
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("metric")


def route(reader):
    return reader.layers("metric-geodesic-plane", Lines)[-1].paths[0]


def length(path):
    """The sum of a path's small steps in the Fisher metric."""
    steps, heights = np.diff(path, axis=0), (path[1:, 1] + path[:-1, 1]) / 2
    return np.sum(np.sqrt(steps**2 @ [1, 2]) / heights)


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
        x, y = route(reader).T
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
    assert apart(natural[0], route(reader)) > 0.1


def test_the_printed_formula_is_the_length_of_the_half_ellipse(reader):
    reader.put("metric-geodesic-ends", A=(-2, 0.7), B=(3, 2))
    formula = 2**0.5 * np.arccosh(1 + (5**2 + 2 * 1.3**2) / (4 * 0.7 * 2))
    assert length(route(reader)) == pytest.approx(formula, rel=1e-3)
    assert reader.number("geodesic.distance") == pytest.approx(formula, abs=0.006)
    centre = (3**2 - 2**2 + 2 * (2**2 - 0.7**2)) / 10
    mu, sigma = reader.layers("metric-geodesic-plane", Lines)[1].paths[0].T
    assert (mu - centre) ** 2 / 2 + sigma**2 == pytest.approx((3 - centre) ** 2 / 2 + 4)


@pytest.mark.parametrize(("rival", "far", "chance"), [((4, 1), 3.24, 97.7), ((0, 30), 4.81, 96.1)])
def test_the_nearer_rival_is_the_easier(rival, far, chance):
    x = np.linspace(-10, 14, 24_001)
    shared = np.trapezoid(np.minimum(norm.pdf(x), norm.pdf(x, *rival)), x)
    assert round(100 - 50 * shared, 1) == chance
    assert round(2**0.5 * float(distance((0, 1), rival)), 2) == far


def test_the_angles_follow_the_laws_of_cosines_and_add_up_as_printed(reader):
    for side in (0.5, 2.4, 3.14):
        reader.set("metric-angles-side", side)
        for key, cosine in (("sphere", np.cos(side / 2)), ("plane", np.cosh(side / 2**0.5))):
            angle = np.degrees(np.arccos(cosine / (1 + cosine)))
            assert reader.number(f"angles.{key}_sum") == pytest.approx(3 * round(angle, 1))
        printed = [float(x.text[:-1]) for x in reader.layers("metric-angles-gamma", Label)]
        assert sum(printed) == pytest.approx(reader.number("angles.gamma_sum"))


def test_the_gammas_curvature_runs_from_a_quarter_to_a_half(reader):
    for k, limit in ((0.05, -0.25), (20, -0.5)):
        reader.set("metric-angles-shape", k)
        exact = (polygamma(1, k) + k * polygamma(2, k)) / (4 * (k * polygamma(1, k) - 1) ** 2)
        assert reader.number("angles.gamma_curvature") == pytest.approx(exact, abs=6e-4)
        assert exact == pytest.approx(limit, abs=0.03)


def test_the_exercises(reader):
    upward, area, _, _ = reader.view.script.exercises
    assert evaluate(upward.answer, {"r": 7}) == pytest.approx(quad(lambda s: 2**0.5 / s, 1, 7)[0])
    # By Green's theorem, the area ∫∫ √2 dμ dσ / σ² is the integral of √2 dμ / σ round the edge.
    mu, sigma = reader.path("metric-angles-plane", FISHER).T
    enclosed = abs(np.trapezoid(2**0.5 / sigma, mu))
    angle = reader.number("angles.plane_sum") / 3
    assert evaluate(area.answer, {"a": angle}) == pytest.approx(enclosed, rel=0.01)
    assert reader.number("geodesic.straight") < 4 * reader.number("geodesic.distance")
    reader.put("metric-geodesic-ends", A=(-5, 0.2), B=(5, 0.2))
    assert reader.number("geodesic.straight") == 50
    assert round(reader.number("geodesic.distance"), 1) == 10.1


def test_two_ends_in_one_place_are_no_distance_apart(reader):
    reader.put("metric-geodesic-ends", A=(1, 1), B=(1, 1))
    assert reader.number("geodesic.distance") == 0


def test_the_natural_path_blends_the_moments_and_is_vertical_for_equal_means(reader):
    """Descent on KL(T ‖ guess) is straight in the averages of x and x². The other order is not."""
    mu, sigma = reader.path("metric-descent-plane", FISHER).T
    line = np.interp(mu, [-2, 2], [4 + 2.5**2, 4 + 0.8**2])
    assert mu**2 + sigma**2 == pytest.approx(line, abs=0.05)
    reader.put("metric-descent-fit", S=(1, 2.5), T=(1, 0.8))
    assert reader.path("metric-descent-plane", FISHER)[:, 0] == pytest.approx(1, abs=1e-3)
