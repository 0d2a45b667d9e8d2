import numpy as np
import pytest
from scipy import integrate, stats

from raolab.core import family
from raolab.core.geometry.charts.simplex import Triangle
from support.reader import Reader

distance = family("categorical").distance


@pytest.fixture
def reader():
    return Reader("simplex")


def put(reader, **forecasts):
    for name, chances in forecasts.items():
        reader.drag(f"simplex-clerk-{name}", Triangle().project(np.array(chances)))


def coin_length(start, end):
    return integrate.quad(lambda p: np.sqrt(1 / p + 1 / (1 - p)), start, end)[0]


def test_one_point_counts_four_times_as_much_near_the_edge():
    even, rare = coin_length(0.5, 0.51), coin_length(0.01, 0.02)
    assert (round(even, 3), round(rare, 3), round(rare / even)) == (0.020, 0.083, 4)


def test_the_shortest_way_has_the_stated_length_and_bends_towards_the_sun(reader):
    path = family("categorical").geodesic(*reader["globe"].ends, np.linspace(0, 1, 501))
    length = np.sqrt((np.diff(path, axis=0) ** 2 / ((path[1:] + path[:-1]) / 2)).sum(axis=1)).sum()
    assert reader.number("globe.distance") == round(length, 2)
    assert path[[0, 250, -1], 2].round(2).tolist() == [0.25, 0.31, 0.25]
    assert distance([1, 0, 0], [0, 0.5, 0.5]) == pytest.approx(np.pi)


def test_merging_lengthens_only_the_euclidean_distance(reader):
    assert reader.number("clerk.after") < reader.number("clerk.before")
    assert reader.number("clerk.after") == round(coin_length(0.2, 0.65), 2)
    assert reader.number("clerk.euclid_after") > reader.number("clerk.euclid_before")


@pytest.mark.parametrize(
    ("b", "is_free"),
    [((0.3, 0.1, 0.6), 0), ((0.2, 0.6, 0.2), 1), ((0.1, 0.6, 0.3), 0), ((0.3, 0.5, 0.2), 0)],
)
def test_only_equal_ratios_merge_at_no_cost(reader, b, is_free):
    put(reader, A=(0.1, 0.3, 0.6), B=b)
    found = reader["clerk"].quantities()
    assert np.isclose(found["before"], found["after"]) == is_free


def test_the_goal_can_be_reached(reader):
    assert reader.number("clerk.after") > 0.1
    put(reader, A=(0.7, 0.1, 0.2), B=(0.1, 0.7, 0.2))
    assert (reader.number("clerk.before"), reader.number("clerk.after")) == (1.51, 0)


def test_the_priors_give_rare_sun_8_and_20_percent(reader):
    for option, (weight, percent) in enumerate([(1, 8), (0.5, 20)]):
        reader["belief"].prior = ("flat", "jeffreys")[option]
        exact = stats.beta.cdf(0.04, weight, 2 * weight)
        assert reader["belief"].quantities()["marked"] == pytest.approx(exact, abs=1e-3)
        assert round(100 * exact) == percent


def test_the_numbers_of_the_exercises():
    for p in (0.1, 0.5, 0.9):
        assert coin_length(p, 1) == pytest.approx(2 * np.arccos(np.sqrt(p)))
    assert np.linalg.det(np.diag([1 / 0.2, 1 / 0.3]) + 1 / 0.5) == pytest.approx(1 / 0.03)
    p = np.array([0.2, 0.3, 0.5])
    assert p.prod() ** -0.5 / stats.dirichlet.pdf(p, [0.5] * 3) == pytest.approx(2 * np.pi)


def test_equal_forecasts_in_a_corner_can_be_drawn(reader):
    put(reader, A=(0, 0, 1), B=(0, 0, 1))
    assert np.isfinite(reader.path("simplex-clerk-lengths", 2)).all()


def test_neither_the_green_curve_nor_the_sum_of_absolute_changes_ever_rises(reader):
    for a, b in np.random.default_rng(0).dirichlet([1, 1, 1], (10, 2)):
        put(reader, A=a, B=b)
        assert np.diff(reader.path("simplex-clerk-lengths", 2)[:, 1]).max() < 1e-6
        rain, cloud, sun = a - b
        moved = cloud * np.linspace(0, 1, 11)
        assert np.diff(abs(rain + moved) + abs(cloud - moved) + abs(sun)).max() < 1e-12
