import numpy as np
import pytest
from scipy.integrate import quad

from raolab.core.geometry.halfplane import distance
from raolab.viz.scene.layers import Dots, Lines
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("gaussian")


def moment(gamma, power):
    return quad(lambda r: r**power * np.exp(-(r**2) / (2 * gamma**2)) * np.sinh(r), 0, 40)[0]


@pytest.mark.parametrize("gamma", [0.05, 0.4, 1.5])
def test_contours_are_circles_that_hold_their_share(reader, gamma):
    reader.set("gamma", gamma)
    radii = distance(reader.layers("cloud-plane", Lines)[0].paths, (0, 1))
    draws = reader.layers("cloud-plane", Dots)[0].places
    assert np.ptp(radii, axis=1).max() < 1e-9
    held = (distance(draws, (0, 1)) <= radii[:, :1]).mean(axis=1)
    masses = np.array([0.5, 0.9, 0.99])
    assert (np.abs(held - masses) < 3 * np.sqrt(masses * (1 - masses) / len(draws))).all()
    assert reader.number("inside") == pytest.approx(100 * held[1])


def test_moving_the_centre_changes_only_the_unit_and_the_zero(reader):
    before = reader.layers("cloud-bells", Lines)[0].paths
    reader.drag("centre", (2, 0.25))
    after = reader.layers("cloud-bells", Lines)[0].paths
    assert after == pytest.approx(before * (0.25, 4) + (2, 0))


def test_about_three_draws_in_ten_are_wider_than_the_centre(reader):
    reader.set("gamma", 1)
    assert 25 < reader.number("wider") < 35


@pytest.mark.parametrize("gamma", [0.1, 1, 2.5])
def test_the_normaliser_adds_up_the_circles(reader, gamma):
    reader.set("breadth", gamma)
    assert reader.number("normaliser") == pytest.approx(2 * np.pi * moment(gamma, 0), rel=0.005)
    assert reader.number("ratio") == pytest.approx(moment(gamma, 0) / gamma**2, rel=0.005)


def test_a_tight_cloud_is_flat_and_a_wide_one_is_hollow(reader):
    reader.set("breadth", 0.1)
    flat, curved = (line.paths[0] for line in reader.layers("radii", Lines))
    assert np.abs(flat - curved).max() < 0.01 * flat[:, 1].max()
    reader.set("breadth", 2.5)
    radii, density = reader.layers("radii", Lines)[1].paths[0].T
    assert density[radii < 1].sum() < 0.02 * density.sum()


def test_the_fit_expects_the_spread_that_is_seen_and_the_flat_rule_says_more(reader):
    gaps = []
    for truth in (0.3, 0.8, 1.5):
        reader.set("truth", truth)
        sample = reader.layers("fit-plane", Dots)[0].places
        seen = np.mean(distance(sample, reader.numbers("fitted_centre")) ** 2)
        gamma = reader.number("fitted")
        assert reader.number("mean_square") == pytest.approx(seen, rel=0.01)
        assert moment(gamma, 2) / moment(gamma, 0) == pytest.approx(seen, rel=0.02)
        gaps.append(reader.number("flat") - gamma)
    assert 0 < gaps[0] < gaps[1] < gaps[2]


def test_few_draws_fit_loosely_and_too_tight(reader):
    def fits(size):
        reader.set("size", size)
        return [reader.send("redraw", "press") or reader.number("fitted") for _ in range(30)]

    few, many = fits(5), fits(500)
    assert np.mean(few) < 0.48
    assert np.std(few) > 5 * np.std(many)
    assert many == pytest.approx([0.5] * 30, abs=0.04)


def test_the_link_opens_the_same_fit(reader):
    reader.set("size", 400)
    assert len(reader.view.links()["fit"]) < 2000
    fitted = reader.follow("fit").views["classify"].now.prior(0)
    assert fitted.gamma == pytest.approx(reader.number("fitted"), abs=0.001)


def test_no_sequence_of_moves_breaks_the_lesson(reader):
    assert reader.survives_a_monkey()
