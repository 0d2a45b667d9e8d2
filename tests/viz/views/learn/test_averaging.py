import numpy as np
import pytest
from scipy.optimize import minimize

from raolab.core.geometry.halfplane import distance, exp_map
from raolab.core.geometry.normal import kl_divergence
from raolab.viz.scene.layers import Dots
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("averaging")


def step_slider(reader):
    return reader.all("Slider")[0]["id"]


def test_equally_wide_normals_have_a_wider_centre(reader):
    assert reader.numbers("pair.plain") == [0, 1]
    assert reader.numbers("pair.middle") == pytest.approx([0, 3**0.5], abs=0.005)


def test_normals_of_one_mean_average_to_the_geometric_mean(reader):
    reader.drag("averaging-pair-B", (-2, 4))
    assert reader.numbers("pair.middle") == [-2, 2]
    assert reader.numbers("pair.plain") == [-2, 2.5]


@pytest.mark.parametrize("guess", [(3.5, 3.5), (-4, 0.3), (0, 6)])
def test_the_pull_vanishes_where_the_cost_is_least(reader, guess):
    reader.drag("averaging-centre-guess", guess)
    points = reader.layers("averaging-centre-pull", Dots)[0].places
    assert len(points) == 30
    assert reader.number("centre.cost") == pytest.approx(
        2 * np.mean(distance(points, guess) ** 2), rel=0.005
    )
    assert reader.number("centre.cost") > reader.number("centre.least")
    for _ in range(12):
        reader.send("averaging-centre-follow", "press")
    assert reader.number("centre.pull") == 0
    assert reader.says("centre.cost") == reader.says("centre.least")


@pytest.mark.parametrize(
    ("step", "outcome"), [(0.8, "converges"), (1.7, "oscillates"), (2.3, "diverges")]
)
def test_a_step_that_a_flat_plane_allows_is_too_long(reader, step, outcome):
    reader.set(step_slider(reader), step)
    assert outcome in reader.says("centre.outcome")
    error = reader["centre"].descents.constant.errors[-1]
    assert (error <= 1e-6) == (step < reader.number("centre.limit"))
    assert (error > 30) == (step > 2)


@pytest.mark.parametrize("r", [0.1, 1, 4])
def test_a_band_pulls_back_harder_by_r_over_tanh_r(r):
    """r is in the paper's scale here, and is the lesson's s."""
    aside = exp_map((0, 1), (1e-3, 0))
    # In a flat plane, the squared distance would grow by just the square of the step.
    back = (distance(aside, (0, np.exp(r))) ** 2 - r**2) / 1e-6
    assert back == pytest.approx(r / np.tanh(r), rel=1e-3)


def test_a_far_point_lowers_the_limit_and_newton_still_arrives(reader):
    before = reader.number("centre.limit")
    assert reader.number("centre.newton_steps") < reader.number("centre.outcome")
    reader.drag("averaging-centre-points", (4, 0.02), item=2)
    assert reader.number("centre.limit") < before
    assert reader["centre"].descents.newton.errors[-1] <= 1e-6


def test_links_open_the_readers_own_scenes(reader):
    reader.drag("averaging-pair-A", (-1, 2))
    reader.drag("averaging-centre-start", (3, 2))
    reader.set(step_slider(reader), 1.7)
    assert reader.follow("pair").views["two"].ends == pytest.approx(reader["pair"].ends)
    view = reader.follow("centre").views["centre"]
    assert (view.step, list(view.start)) == (1.7, [3, 2])


COSTS = {
    "centre": lambda p, q: distance(p, q) ** 2,
    "barycentre": lambda p, q: np.sum((p - q) ** 2, axis=-1),
    "eta": kl_divergence,
    "theta": lambda p, q: kl_divergence(q, p),
}


def least(key, points):
    def cost(x):
        return COSTS[key](np.array(points, float), np.array([x[0], np.exp(x[1])])).mean()

    mu, log_sigma = minimize(cost, [0, 0]).x
    return [mu, np.exp(log_sigma)]


def averages(reader, **places):
    reader.put("averaging-four-three", **places)
    found = reader["four"].quantities()
    return {key: [found[f"{key}_mu"], found[f"{key}_sigma"]] for key in COSTS}


@pytest.mark.parametrize("c", [(2.5, 1), (2.5, 0.2), (-3, 2.5)])
def test_each_average_makes_its_own_cost_least(reader, c):
    for key, point in averages(reader, C=c).items():
        assert point == pytest.approx(least(key, reader["four"].three), abs=1e-4)
        assert reader.numbers(f"four.{key}") == pytest.approx(point, abs=0.006)


def test_the_centroids_pool_the_bottles_and_weigh_by_precision(reader):
    found, (mu, sigma) = averages(reader), reader["four"].three.T
    assert found["eta"][1] ** 2 == pytest.approx(np.mean(sigma**2) + mu.var())
    precision = sigma**-2
    assert found["theta"] == pytest.approx(
        [np.average(mu, weights=precision), precision.mean() ** -0.5]
    )


def test_two_averages_are_as_steady_as_equally_steady_machines(reader):
    found = averages(reader, A=(-2.5, 0.6), B=(0.8, 0.6), C=(2.5, 0.6))
    assert found["theta"] == pytest.approx(found["barycentre"])
    assert found["theta"][1] == pytest.approx(0.6)
    assert 1 < found["centre"][1] < found["eta"][1]


def test_the_widest_average_stays_in_the_plot(reader):
    found = averages(reader, A=(-9, 9), B=(9, 9), C=(9, 9))
    assert found["eta"][1] < reader.part("averaging-four-plane").box.top


def test_the_theta_centroid_can_lie_where_no_machine_fills_a_bottle(reader):
    found = averages(reader, A=(-3, 0.3), B=(3, 0.3), C=(3, 0.3))
    assert found["theta"] == pytest.approx([1, 0.3])


def test_the_exercises_answers(reader):
    for m in (1.5, 4):
        assert least("eta", [(-m, 1), (m, 1)])[1] == pytest.approx(np.hypot(1, m), rel=1e-4)
    widths = {key: round(least(key, [(0, 1), (0, 4)])[1], 2) for key in COSTS}
    assert widths == {"theta": 1.37, "centre": 2, "barycentre": 2.5, "eta": 2.92}
    start, end = averages(reader), averages(reader, A=(-3, 2), B=(-2.6, 2.3), C=(3, 0.3))
    assert start["theta"][0] < start["barycentre"][0] + 3
    assert end["theta"][0] > max(end["barycentre"][0] + 3, 2.7)
