import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from raolab.core import distance, exp_map, geodesic, log_map
from raolab.core.geometry.halfplane import carry, circle


def textbook_distance(a, b):
    with mpmath.workdps(60):
        (m1, s1), (m2, s2) = map(mpmath.mpf, a), map(mpmath.mpf, b)
        return float(mpmath.acosh(1 + ((m1 - m2) ** 2 / 2 + (s1 - s2) ** 2) / (2 * s1 * s2)))


def test_distances_match_the_oracle(oracle):
    for case in oracle["distance"]:
        assert_allclose(distance(case["a"], case["b"]), case["d"], rtol=1e-9)
        assert_allclose(np.hypot(*log_map(case["a"], case["b"])), case["d"], rtol=1e-9)


@pytest.mark.parametrize(
    ("a", "b", "d"),
    [
        ((101325, 50), (101400, 60), 0.949264130),
        ((0, 1), (0, 1e12), 27.631021116),
        ((0, 1e-9), (0, 2e-9), 0.693147181),
    ],
)
def test_distances_in_awkward_units(a, b, d):
    assert_allclose(distance(a, b), d, rtol=1e-9)


def test_distance_matches_the_textbook_formula_near_and_far(scatter, rng):
    a = scatter(100)
    b = exp_map(a, rng.normal(size=(100, 2)) * np.geomspace(1e-12, 30, 100)[:, None])
    assert_allclose(distance(a, b), list(map(textbook_distance, a, b)), rtol=1e-12)


def test_distance_is_a_metric(scatter):
    a, b, c = scatter(3, 2000)
    assert_array_equal(distance(a, a), 0)
    assert_allclose(distance(a, b), distance(b, a), rtol=1e-14)
    assert (distance(a, c) <= distance(a, b) + distance(b, c)).all()


def test_isometries_keep_distances(scatter):
    def invert(points):
        z = -1 / (points[..., 0] / np.sqrt(2) + 1j * points[..., 1])
        return np.stack([z.real * np.sqrt(2), z.imag], axis=-1)

    points = scatter(2, 500)
    for moved in (
        invert(points),
        points * [-1, 1],
        points * 1e-9,
        points * 1e6 + [1e7, 0],
        carry(points, (1, 2), (-40, 0.3)),
    ):
        assert_allclose(distance(*moved), distance(*points), rtol=1e-10)
    assert_allclose(carry((1, 2), (1, 2), (-40, 0.3)), (-40, 0.3))


def test_exp_and_log_undo_each_other(scatter, rng):
    a, b = scatter(2, 2000)
    assert distance(exp_map(a, log_map(a, b)), b).max() < 1e-11
    v = rng.normal(0, 3, (2000, 2))
    assert_allclose(log_map(a, exp_map(a, v)), v, atol=1e-10)
    assert_array_equal(log_map(a, a), 0)
    assert_array_equal(exp_map(a, (0, 0)), a)


@pytest.mark.parametrize("v", [(0, 30), (0, -30), (1e-9, 25), (-1e-13, 30), (0, 600), (300, 0)])
def test_long_and_nearly_vertical_vectors(v):
    assert_allclose(log_map((0, 1), exp_map((0, 1), v)), v, rtol=1e-10, atol=1e-12 * abs(v[0]))


def test_log_is_minus_the_gradient_of_half_the_squared_distance(scatter):
    a, b = scatter(2, 50)
    for axis, unit in enumerate(np.diag([np.sqrt(2), 1])):
        nudge = 1e-6 * unit * a[:, 1:]
        slope = (distance(a + nudge, b) ** 2 - distance(a - nudge, b) ** 2) / 4e-6
        assert_allclose(log_map(a, b)[:, axis], -slope, atol=1e-7)


def test_geodesics_have_constant_speed_and_exact_ends(scatter):
    a, b = scatter(2, 100)
    t = np.linspace(-0.5, 1.5, 21)[:, None]
    points = geodesic(a, b, t)
    assert_allclose(distance(a, points), np.abs(t) * distance(a, b), atol=1e-10)
    assert_allclose(distance(b, points), np.abs(1 - t) * distance(a, b), atol=1e-10)
    assert_array_equal(geodesic(a, b, [[0], [1]]), [a, b])


def test_geodesic_across_three_hundred_decades():
    assert_allclose(geodesic((0, 1e-150), (0, 1e150), 0.5), (0, 1), rtol=1e-11)


@pytest.mark.parametrize("radius", [1e-4, 0.5, 3, 20])
def test_circles_are_closed_and_equidistant(scatter, radius):
    centres = scatter(5)
    rings = circle(centres, radius, vertices=16)
    assert rings.shape == (5, 33, 2)
    assert_allclose(distance(rings, centres[:, None]), radius, rtol=1e-9)
    assert distance(rings[:, 0], rings[:, -1]).max() < 1e-6
    assert_allclose(rings[..., 1].min(axis=1), centres[:, 1] * np.exp(-radius))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: distance((0, 0), (0, 1)), "above 0"),
        (lambda: log_map((0, 1), (0, -2)), "above 0"),
        (lambda: distance((np.nan, 1), (0, 1)), "NaN"),
        (lambda: distance((0, 1, 2), (0, 1)), "pair"),
        (lambda: exp_map((0, 1), (np.inf, 0)), "tangent vector"),
        (lambda: exp_map((0, 1), (800, 0)), "too long"),
        (lambda: exp_map((0, 1e-300), (0, -100)), "too long"),
        (lambda: geodesic((0, 1), (1, 1), np.nan), "fraction"),
        (lambda: circle((0, 1), -1), "radius"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "shapes", [((300, 1), (170,)), ((40_001,), ()), ((2, 1), (20_000,)), ((9000, 3), (9000, 3))]
)
def test_large_arrays_of_distances_match_the_textbook_formula(shapes):
    rng = np.random.default_rng(0)
    a, b = (rng.uniform(0.5, 3, (*shape, 2)) for shape in shapes)
    cosh = 1 + ((a - b) ** 2 @ [0.5, 1]) / (2 * a[..., 1] * b[..., 1])
    np.testing.assert_allclose(np.cosh(distance(a, b)), cosh, rtol=1e-13)


@pytest.mark.parametrize("length", [1e-15, 300, 400, 700])
def test_a_vertical_distance_is_the_logarithm_of_the_ratio_at_any_length(length):
    low, high = np.exp([-length / 2, length / 2])
    assert_allclose(distance((0, low), (0, high)), np.log(high) - np.log(low), rtol=1e-14)
