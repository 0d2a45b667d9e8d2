import numpy as np
import pytest
from scipy.special import expit, rel_entr

from raolab.core.geometry.mirror_descent import mirror_step, plain_step
from raolab.core.simulations import logistic_race as lr
from raolab.viz.scene.layers import Area, Lines
from raolab.viz.views.learn.parts import EUCLID, FISHER
from support.reader import Reader

MODEL = lr.example()


@pytest.fixture
def reader():
    return Reader("natural")


def arrivals(view):
    return [run.arrival for run in view.runs.values()]


def test_the_race_is_as_the_prose_describes_it(reader):
    assert MODEL.features.shape == (60, 2) and np.corrcoef(MODEL.features.T)[0, 1] > 0.5
    assert (len(lr.STEP_SIZES), *lr.STEP_SIZES[[0, -1]]) == pytest.approx((21, 0.01, 100))
    assert arrivals(reader["race"]) == [18, 40, 3]
    reader.set("natural-race-factor", 10)
    assert arrivals(reader["race"]) == [101, 48, 3]
    assert reader.says("race.plain") == "more than 100"


def test_a_factor_of_ten_gives_one_weight_a_hundred_times_the_step():
    seen = MODEL.recoded(lr.rescaling(10))
    step = seen.gradient(lr.START / [1, 10]) * [1, 10]
    assert step == pytest.approx(MODEL.gradient(lr.START) * [1, 100])


def test_the_shading_is_the_classifiers_decision(reader):
    reader.set("natural-race-factor", 3)
    weights = reader["race"].runs["plain"].weights[10] / [1, 3]
    for area in reader.layers("natural-race-regions", Area):
        assert (area.paths[0].mean(axis=0) @ weights > 0) == area.colour
        assert area.paths[0][:2] @ weights == pytest.approx([0, 0])


def test_a_squared_fisher_length_is_twice_the_kl():
    step = np.array([1e-3, -2e-3])
    p, q = (expit(MODEL.features @ w) for w in (lr.START, lr.START + step))
    kl = (rel_entr(p, q) + rel_entr(1 - p, 1 - q)).mean()
    assert step @ MODEL.fisher(lr.START) @ step == pytest.approx(2 * kl, rel=0.01)


@pytest.mark.parametrize("colour", [EUCLID, FISHER])
def test_each_spoke_ends_where_the_slope_is_best_on_its_ring(reader, colour):
    lines = reader.layers("natural-rulers-rulers", Lines)
    ring, spoke = (x.paths[0] for x in lines if x.colour == colour and not x.dash)
    slope = MODEL.gradient(spoke[0])
    assert spoke[1] @ slope == pytest.approx((ring @ slope).min(), abs=1e-3)


@pytest.mark.parametrize("factor", [0.1, 1, 10])
def test_whitened_gradient_descent_ties(reader, factor):
    reader.set("natural-fair-factor", factor)
    reader.set("natural-fair-whiten", True)
    assert arrivals(reader["fair"])[::2] == [3, 3]
    assert np.cov((MODEL.features @ MODEL.whitening()).T, ddof=0) == pytest.approx(np.eye(2))


def test_the_exercises(reader):
    coin = lr.LogisticRegression(np.ones((10, 1)), 1.0 * (np.arange(10) < 7))
    assert -coin.natural_gradient(np.zeros(1)) == pytest.approx(4 * 0.7 - 2)
    change, size = np.array([[1.0, 1], [1, -1]]), np.array([0.1])
    mixed = MODEL.recoded(change), np.linalg.solve(change, lr.START), size
    doubled = lr.gradient_descent(MODEL, lr.START, 2 * size)
    assert lr.gradient_descent(*mixed) @ change.T == pytest.approx(doubled)
    assert not np.allclose(lr.adam(*mixed) @ change.T, lr.adam(MODEL, lr.START, size), atol=0.1)
    reader.set("natural-race-factor", 0.1)
    plain, adam, _ = arrivals(reader["race"])
    assert adam < plain
    assert mirror_step(np.full(2, 0.5), np.array([1.5, 0]))[0] == pytest.approx(expit(-1.5))


def test_a_whole_step_helps_at_the_start_and_harms_a_classifier_that_is_too_sure(reader):
    def loss(weights):
        return np.logaddexp(0, (1 - 2 * MODEL.labels) * (MODEL.features @ weights)).mean()

    view = reader["rulers"]
    ways = np.array([view.landing - view.start, -MODEL.gradient(view.start)])
    natural, plain = ways @ (MODEL.best - view.start) / np.hypot(*ways.T)
    assert natural > plain and loss(view.landing) < loss(view.start)
    reader.drag("natural-rulers-start", [5, 2])
    assert view.quantities()["after"] == pytest.approx(loss(view.landing))
    assert loss(view.landing) > 3 * loss(view.start) and view.landing[1] < -7


def test_whitened_gradient_descent_falls_behind_on_later_digits():
    runs = lr.race(1, True)
    plain, natural = ((runs[key].excess > 1e-10).sum() for key in ("plain", "natural"))
    assert plain > natural


def nearest_on_the_triangle(point):
    """Lower every share by one amount, stopping at 0, so that the sum is 1."""
    amount = ((np.sort(point)[::-1].cumsum() - 1) / [1, 2, 3]).max()
    return (point - amount).clip(min=0)


@pytest.mark.parametrize("step_size", [0.1, 0.8, 1])
@pytest.mark.parametrize("start", [[0.7, 0.25, 0.05], [0.96, 0.02, 0.02], [0.02, 0.96, 0.02]])
def test_projected_descent_reaches_the_corner_that_mirror_descent_approaches(start, step_size):
    move = step_size * np.array([1, 0.3, 0])
    projected = mirrored = np.array(start)
    for _ in range(round(16 / step_size)):
        stepped = plain_step(projected, move)
        projected, mirrored = nearest_on_the_triangle(stepped), mirror_step(mirrored, move)
        # It is the nearest point: no corner lies at an acute angle to the way back.
        assert ((np.eye(3) - projected) @ (stepped - projected)).max() < 1e-12
    assert list(projected[:2]) == [0, 0] and projected[2] == pytest.approx(1)
    assert mirrored.min() > 0 and mirrored.argmax() == 2


def test_the_best_weights_and_the_corners_do_no_harm(reader):
    for place in (MODEL.best, [9, 9], [-9, -9], [9, -9], [-9, 9]):
        reader.drag("natural-rulers-start", place)
        reader.drag("natural-routes-start", place)
        assert np.isfinite(reader.number("rulers.after"))
        assert reader["routes"]._paths()["plain"][-1].min() < 0
