import numpy as np
import pytest
from scipy.integrate import dblquad, quad
from scipy.special import erf

from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import distance
from raolab.viz.scene.layers import Dots, Lines
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("gaussian")


def moment(gamma, power):
    def density(r):
        return np.exp(-(r**2) / (2 * gamma**2)) * 2**0.5 * np.sinh(r / 2**0.5)

    return quad(lambda r: r**power * density(r), 0, 40)[0]


@pytest.mark.parametrize("gamma", [0.05, 0.4, 1.5])
def test_contours_are_circles_that_hold_their_share(reader, gamma):
    reader.set("gaussian-cloud-gamma", gamma)
    radii = distance(reader.layers("gaussian-cloud-plane", Lines)[0].paths, (0, 1))
    draws = reader.layers("gaussian-cloud-plane", Dots)[0].places
    assert np.ptp(radii, axis=1).max() < 1e-9
    held = (distance(draws, (0, 1)) <= radii[:, :1]).mean(axis=1)
    masses = np.array([0.5, 0.9, 0.99])
    assert (np.abs(held - masses) < 3 * np.sqrt(masses * (1 - masses) / len(draws))).all()
    assert reader.number("cloud.inside") == pytest.approx(100 * held[1])


def test_moving_the_centre_changes_only_the_unit_and_the_zero(reader):
    before = reader.layers("gaussian-cloud-bells", Lines)[0].paths
    reader.drag("gaussian-cloud-centre", (2, 0.25))
    after = reader.layers("gaussian-cloud-bells", Lines)[0].paths
    assert after == pytest.approx(before * (0.25, 4) + (2, 0))


def test_about_three_draws_in_ten_are_wider_than_the_centre(reader):
    reader.set("gaussian-cloud-gamma", 1.4)
    assert 25 < reader.number("cloud.wider") < 35


@pytest.mark.parametrize("gamma", [0.1, 1, 2.5])
def test_the_normaliser_adds_up_the_circles(reader, gamma):
    reader.set("gaussian-room-gamma", gamma)
    assert reader.number("room.normaliser") == pytest.approx(
        2 * np.pi * moment(gamma, 0), rel=0.005
    )
    written = 2 * np.pi**1.5 * gamma * np.exp(gamma**2 / 4) * erf(gamma / 2)
    assert written == pytest.approx(2 * np.pi * moment(gamma, 0))
    assert reader.number("room.ratio") == pytest.approx(moment(gamma, 0) / gamma**2, rel=0.005)


def test_a_tight_cloud_is_flat_and_a_wide_one_is_hollow(reader):
    reader.set("gaussian-room-gamma", 0.1)
    flat, curved = (line.paths[0] for line in reader.layers("gaussian-room-radii", Lines))
    assert np.abs(flat - curved).max() < 0.01 * flat[:, 1].max()
    reader.set("gaussian-room-gamma", 3.5)
    radii, density = reader.layers("gaussian-room-radii", Lines)[1].paths[0].T
    assert density[radii < 1].sum() < 0.02 * density.sum()


def test_the_fit_expects_the_spread_that_is_seen_and_the_flat_rule_says_more(reader):
    gaps = []
    for truth in (0.3, 0.8, 1.5):
        reader.set("gaussian-fit-truth", truth)
        sample = reader.layers("gaussian-fit-plane", Dots)[0].places
        seen = 2 * np.mean(distance(sample, reader.numbers("fit.centre")) ** 2)
        gamma = reader.number("fit.gamma")
        assert reader.number("fit.mean_square") == pytest.approx(seen, rel=0.01)
        assert moment(gamma, 2) / moment(gamma, 0) == pytest.approx(seen, rel=0.02)
        gaps.append(reader.number("fit.flat_gamma") - gamma)
    assert 0 < gaps[0] < gaps[1] < gaps[2]


def test_few_draws_fit_loosely_and_too_tight(reader):
    def fits(size):
        reader.set("gaussian-fit-size", size)
        return [
            reader.send("gaussian-fit-redraw", "press") or reader.number("fit.gamma")
            for _ in range(30)
        ]

    few, many = fits(5), fits(500)
    assert np.mean(few) < 0.67
    assert np.std(few) > 5 * np.std(many)
    assert many == pytest.approx([0.7] * 30, abs=0.06)


def test_the_link_opens_the_same_fit(reader):
    reader.set("gaussian-fit-size", 400)
    fitted = reader.follow("fit").views["classify"].now.prior(0)
    assert 2**0.5 * fitted.gamma == pytest.approx(reader.number("fit.gamma"), abs=0.001)


def test_the_density_adds_up_to_one_over_the_area_as_written():
    def density(u, t):
        """In t = ln σ and u = μ/σ, the area √2 dμ dσ/σ² is √2 du dt."""
        sigma = np.exp(t)
        away = 2**0.5 * np.arccosh(1 + ((u * sigma) ** 2 / 2 + (sigma - 1) ** 2) / (2 * sigma))
        return 2**0.5 * np.exp(-(away**2) / (2 * 0.5**2))

    total = dblquad(density, -3, 3, -25, 25, epsabs=1e-6)[0]
    assert total == pytest.approx(2 * np.pi * moment(0.5, 0), rel=1e-5)


def test_twice_and_half_the_width_are_equally_odd(reader):
    radius = 2**0.5 * np.log(2)
    tail = quad(lambda r: np.exp(-2 * r**2) * 2**0.5 * np.sinh(r / 2**0.5), radius, 20)[0]
    for sigma in (2, 0.5):
        reader.drag("gaussian-odd-new", (0, sigma))
        assert reader.number("odd.distance") == round(radius, 2)
        assert reader.number("odd.beyond") == round(100 * tail / moment(0.5, 0), 1)


def test_a_machine_at_the_centre_is_not_odd(reader):
    reader.drag("gaussian-odd-new", (0, 1))
    assert reader.number("odd.beyond") == 100


def test_the_true_share_that_is_wider_than_the_centre_is_three_in_ten():
    def weight(r):
        """Of a circle of radius r, the arc above the centre's σ is arccos(tanh(r/2√2))/π."""
        above = np.arccos(np.tanh(r / 8**0.5)) / np.pi
        return above * np.exp(-(r**2) / (2 * 1.4**2)) * 2**0.5 * np.sinh(r / 2**0.5)

    assert round(quad(weight, 0, 40)[0] / moment(1.4, 0), 1) == 0.3


def test_the_exercises_answers(reader):
    law = RiemannianGaussian((0, 1), 2**-0.5)
    for s in (1.5, 4):
        assert law.logpdf((0, s)) - law.logpdf((0, 1)) == pytest.approx(-(np.log(s) ** 2))
    grams = law.rvs(20, 0)
    assert law.fit(1000 * grams).gamma == pytest.approx(law.fit(grams).gamma)
    assert reader.number("odd.beyond") > 5
    reader.drag("gaussian-odd-new", (0, 0.38))
    assert 2 < reader.number("odd.beyond") < 5
