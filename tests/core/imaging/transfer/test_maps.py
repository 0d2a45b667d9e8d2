import numpy as np
import pytest
from scipy import sparse, stats
from scipy.sparse.linalg import spsolve

from raolab.core import MGGD, StudentT
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.imaging.transfer.maps import (
    LEVELS,
    SLOPES,
    coupling,
    image_map,
    matching_radii,
    mixture_map,
    monge_matrix,
    tone_curve,
)
from raolab.core.imaging.transfer.states import FIDELITY, rebuild, screened_poisson
from raolab.core.steps import finish

SOURCE = MGGD([1, 2, 3], [[4, 1, 0], [1, 2, 0.5], [0, 0.5, 1]], 0.7)
SCATTER = [[9, -2, 1], [-2, 5, 0], [1, 0, 3]]
TARGETS = [MGGD([5, 0, -1], SCATTER, 1.6), StudentT([5, 0, -1], SCATTER, 5)]


def exact_map(source, target):
    """Draws of `source` become draws of `target`."""
    # The covariances' factors v cancel between the linear and the radial part.
    matrix = monge_matrix(source.scatter, target.scatter)

    def carry(x):
        delta = np.maximum(source.squared_radii(x), 1e-24)
        stretch = np.sqrt(matching_radii(source, target, delta) / delta)
        return np.asarray(target.loc + stretch[:, None] * ((x - source.loc) @ matrix))

    return carry


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (MGGD(np.zeros(3), np.eye(3), 0.5), [4.035107, 39.549365, 308.924973]),
        (StudentT(np.zeros(3), np.eye(3), 4), [0.475731, 3.877554, 59.058191]),
    ],
)
def test_radii_match_oracle_values(target, expected):
    radii = matching_radii(MGGD(np.zeros(3), np.eye(3), 1), target, np.array([0.5, 3, 12]))
    np.testing.assert_allclose(radii, expected, atol=1e-6)


@pytest.mark.parametrize("target", TARGETS)
def test_exact_map_gives_the_target_law_and_can_be_undone(target):
    x = SOURCE.rvs(50_000, 0)
    y = exact_map(SOURCE, target)(x)
    assert stats.kstest(target.squared_radii(y), target.radial_cdf).statistic < 0.007
    np.testing.assert_allclose(np.cov(y.T), target.covariance, atol=0.04 * target.covariance.max())
    np.testing.assert_allclose(exact_map(target, SOURCE)(y), x, atol=1e-7)


@pytest.mark.parametrize("target", TARGETS)
def test_tabulated_map_is_the_exact_one_between_the_tails(target):
    x = SOURCE.rvs(2000, 1)
    x = x[np.abs(SOURCE.radial_cdf(SOURCE.squared_radii(x)) - 0.5) < 0.499]
    np.testing.assert_allclose(
        image_map(SOURCE, target)(x), exact_map(SOURCE, target)(x), atol=0.01
    )


def test_stretch_is_capped():
    narrow, wide = (MGGD(np.zeros(3), scale * np.eye(3), 1) for scale in (1, 100))
    np.testing.assert_allclose(image_map(narrow, wide)(np.eye(3)), 4 * np.eye(3))


def test_components_go_to_their_neighbours_as_far_as_the_weights_allow():
    def mixture(weights, places):
        return Mixture(weights, tuple(MGGD([x, 0, 0], np.eye(3), 1) for x in places))

    source, target = mixture([0.6, 0.4], [0, 50]), mixture([0.5, 0.5], [60, 10])
    np.testing.assert_allclose(coupling(source, target), [[0.1, 0.5], [0.4, 0]], atol=1e-9)
    moved = mixture_map(source, target)(source.centres)
    np.testing.assert_allclose(moved[:, 0], [(0.1 * 60 + 0.5 * 10) / 0.6, 60])


def test_tone_curve_rises_within_its_slopes_to_the_target_mean():
    rng = np.random.default_rng(0)
    source, target = rng.normal(50, 8, 5000), rng.choice([10, 90], 5000) + rng.normal(size=5000)
    curve = tone_curve(source, target)
    assert SLOPES[0] - 1e-9 <= np.diff(curve).min() < np.diff(curve).max() <= SLOPES[1] + 1e-9
    assert np.interp(source, LEVELS, curve).mean() == pytest.approx(target.mean())
    np.testing.assert_allclose(tone_curve(source, source), LEVELS, atol=1e-9)


def test_screened_poisson_solves_the_least_squares_problem():
    height, width = 7, 9
    lightness, across, down = np.random.default_rng(0).normal(size=(3, height, width))
    dx = sparse.kron(np.eye(height), np.diff(np.eye(width), axis=0))
    dy = sparse.kron(np.diff(np.eye(height), axis=0), np.eye(width))
    normal = FIDELITY * sparse.eye(height * width) + dx.T @ dx + dy.T @ dy
    right = FIDELITY * lightness.ravel() + dx.T @ across[:, :-1].ravel() + dy.T @ down[:-1].ravel()
    solved = screened_poisson(lightness, across, down)
    np.testing.assert_allclose(solved.ravel(), spsolve(normal.tocsc(), right), atol=1e-10)


def test_rebuilding_keeps_an_unchanged_picture_and_strips_leave_no_seam():
    rgb = np.random.default_rng(0).integers(256, size=(200, 30, 3), dtype=np.uint8)
    np.testing.assert_array_equal(finish(rebuild(lambda x: x, rgb)), rgb)

    def soften(x):
        return x * np.float32([1, 1, 1, 0.3, 0.3])

    gaps = finish(rebuild(soften, rgb, strip=1500)).astype(int) - finish(rebuild(soften, rgb))
    assert np.abs(gaps).max() <= 1
    assert gaps.astype(bool).mean() < 0.001
