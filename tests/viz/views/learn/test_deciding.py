import numpy as np
import pytest
from scipy import stats
from scipy.integrate import trapezoid
from scipy.special import gamma as gamma_function

from raolab.core import family
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import circle, distance, log_map
from raolab.core.geometry.regions import inside
from raolab.core.simulations.small_populations import trial
from raolab.viz.scene.layers import Area, Lines
from raolab.viz.views.learn.deciding import _contest
from raolab.viz.views.plane.presets import PRESETS
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("deciding")


def painted(reader, plot, places):
    """The colour on top at each place."""
    colours = np.full(len(places), -1)
    for area in reader.layers(plot, Area):
        colours[sum(inside(places, ring) for ring in area.paths) % 2 == 1] = area.colour
    return colours


def test_the_nearest_centre_wins(reader):
    reader.drag("deciding-cells-plane-1", (-1, 1.5))
    for place in np.random.default_rng(0).uniform((-6, 0.5), (6, 4), (8, 2)):
        reader.drag("deciding-cells-plane-probe", place)
        away = distance(place, reader["cells"].centres)
        assert reader.says("cells.nearest") == "ABCDE"[away.argmin()]
        assert reader.number("cells.distance") == pytest.approx(2**0.5 * away.min(), rel=0.005)
        assert painted(reader, "deciding-cells-plane", place[None]) == [away.argmin()]


@pytest.mark.parametrize("place", [(0.1, -0.4), (0.99, 0), (0, 0)])
def test_the_polygons_of_the_klein_disk_are_the_cells(reader, place):
    reader.drag("deciding-cells-disk-1", place)
    points = circle((0, 2), np.linspace(0.2, 3, 15)).reshape(-1, 2)
    nearest = distance(points[:, None], reader["cells"].centres).argmin(axis=1)
    places = family("normal").charts(np.array([0.0, 2]), "")["klein"].project(points)
    assert np.array_equal(painted(reader, "deciding-cells-disk", places), nearest)


@pytest.mark.parametrize("place", [(0, 3.2), (1e30, 1e-30), (0, 1e30)])
def test_centres_that_coincide_or_lie_on_the_rim_can_be_drawn(reader, place):
    reader["cells"].centres = np.array([place, place, (0, 3.2), (1, 1), (2, 2)])
    areas = reader.layers("deciding-cells-disk", Area)
    assert areas and all(np.isfinite(area.paths[0]).all() for area in areas)


def test_equal_dispersions_give_the_nearest_centre(reader):
    for place in [(3.6, 1.5), (-1, 1), (1, 4), (6, 1)]:
        reader.drag("deciding-island-plane-probe", place)
        nearer = reader.number("island.to_first") < reader.number("island.to_second")
        assert reader.says("island.winner") == ("first" if nearer else "second")


def test_a_tight_class_is_an_island(reader):
    assert reader.says("island.winner") == "second"
    reader.set("deciding-island-gamma", 0.17)
    assert reader.says("island.winner") == "first"
    assert reader.number("island.to_second") < reader.number("island.to_first")
    home = reader["island"].centres[1]
    assert set(painted(reader, "deciding-island-plane", circle(home, 0.7))) == {0}
    reader.drag("deciding-island-plane-probe", home)
    assert reader.says("island.winner") == "second"


def test_the_priors_agree_on_tight_classes_and_part_on_wide_ones(reader):
    def oval():
        ring = reader.layers("deciding-priors-conjugate", Lines)[1].paths[0]
        return np.ptp(distance(ring, reader["priors"].centres[0])) / reader["priors"].gamma

    assert reader.number("priors.differ") < 0.03 * reader.number("priors.fresh")
    assert any(
        area.hatched and area.paths for area in reader.layers("deciding-priors-conjugate", Area)
    )
    reader.set("deciding-priors-gamma", 0.15)
    tight = oval()
    assert (
        reader.number("priors.riemannian")
        == reader.number("priors.conjugate")
        == reader.number("priors.fresh")
    )
    reader.set("deciding-priors-gamma", 1.4)
    assert reader.number("priors.differ") > 0.1 * reader.number("priors.fresh")
    assert oval() > 2 * tight


def test_the_shortcut_takes_noise_for_dispersion(reader):
    assert 2 * 0.283 < reader.number("small.shortcut") < 0.7
    assert reader.number("small.exact") == pytest.approx(0.28, abs=0.04)
    assert trial(5).shortcut.centre[1] < 0.9 < trial(5).exact.centre[1]
    reader.set("deciding-small-size", 100)
    assert reader.number("small.shortcut") == pytest.approx(0.28, abs=0.031)
    assert reader.number("small.shortcut") ** 2 - 0.08 == pytest.approx(1 / 100, abs=0.008)


@pytest.mark.parametrize("name", ["cells", "island", "priors"])
def test_links_open_the_readers_own_classes(reader, name):
    reader.set("deciding-island-gamma", 0.2)
    reader.drag(f"deciding-{name}-{'conjugate' if name == 'priors' else 'plane'}-0", (-1, 1))
    there, here = reader.follow(name).views["classify"].now, reader[name]
    rule = there.rule("riemannian")
    assert rule.centres[:, 0] == pytest.approx(here.centres, abs=1e-6)
    assert rule.gammas[:, 0] == pytest.approx(here.gammas)


def test_the_conjugate_priors_integral_has_the_closed_form_as_written():
    x, m, kappa, a, b = np.array([0.3, 1.9, -0.4]), 0.2, 1.5, 3.0, 2.0
    mu, tau = np.linspace(-8, 8, 401)[:, None], np.linspace(1e-3, 12, 401)
    prior = stats.gamma.pdf(tau, a, scale=1 / b) * stats.norm.pdf(mu, m, (kappa * tau) ** -0.5)
    likelihood = stats.norm.pdf(x[:, None, None], mu, tau**-0.5).prod(axis=0)
    integral = trapezoid(trapezoid(prior * likelihood, tau), mu[:, 0])

    def c(kappa, a, b):
        return np.sqrt(2 * np.pi / kappa) * gamma_function(a) / b**a

    n = len(x)
    later = b + n * x.var() / 2 + kappa * n * (x.mean() - m) ** 2 / (2 * (kappa + n))
    written = c(kappa + n, a + n / 2, later) / (2 * np.pi) ** (n / 2) / c(kappa, a, b)
    assert written == pytest.approx(integral, rel=1e-4)


def accuracies(reader, data, size):
    contest = reader["contest"]
    contest.data, contest.size = data, size
    reader.ask()
    reader.wait()
    return {key: round(100 * share, 1) for key, share in contest.quantities().items()}


def test_on_its_own_draws_the_riemannian_prior_leads_only_with_few_examples(reader):
    many, few = (accuracies(reader, "drawn", size) for size in (192, 5))
    assert abs(many["riemannian"] - many["quadratic"]) < 0.5
    assert round(few["riemannian"] - few["quadratic"]) == 6
    assert abs(few["nearest"] - few["riemannian"]) < 1
    assert many["riemannian"] - many["forest"] > 3


def test_ordinary_classifiers_win_on_the_photographs(reader):
    many, few = (accuracies(reader, "textures", size) for size in (192, 5))
    assert (max(many.values()), many["quadratic"], many["riemannian"]) == (96.4, 96.4, 93.0)
    assert (
        min(many[x] for x in ("conjugate", "neighbours", "svm", "forest")) > many["riemannian"] + 1
    )
    assert sorted(few, key=few.get)[-2:] == ["linear", "forest"]
    real = PRESETS["Texture patches"]().arrangement
    assert (real.held_out.sum(), len(real.kinds)) == (384, 6)
    offsets = [log_map(real.centres[k], real.points[real.labels == k]) for k in range(6)]
    assert np.median([np.linalg.cond(np.cov(each.T)) for each in offsets]) > 2


def test_a_measured_point_strays_by_one_over_n_and_by_more_when_n_is_small():
    def scaled_variance(n):
        x = np.random.default_rng(0).normal(size=(20_000, n))
        mu, sigma = x.mean(axis=1), x.std(axis=1)
        squares = 2 * np.arccosh(1 + (mu**2 / 2 + (sigma - 1) ** 2) / (2 * sigma)) ** 2
        return n * squares.mean() / 2

    assert scaled_variance(50) == pytest.approx(1, abs=0.1)
    assert scaled_variance(5) > 1.5
    assert len(trial(5).points) == 600


@pytest.mark.parametrize("data", ["drawn", "textures"])
@pytest.mark.parametrize("size", [5, 15])
def test_few_examples_come_in_twelve_separate_sets(data, size):
    sets = _contest(data)[0].training_sets(size)
    assert len(sets) == 12
    assert len(np.unique(sets)) == np.size(sets)


def test_the_exercises_answers(reader):
    law = RiemannianGaussian((0, 1), 2**-0.5)
    for r in (1.4, 2.4):
        first, second = np.exp(law.logpdf([(0, np.exp(x / 2**0.5)) for x in (1, r)]))
        assert first / (first + second) == pytest.approx(1 / (1 + np.exp((1 - r**2) / 2)))
    assert trial(4).shortcut.gamma > 2 * trial(40).shortcut.gamma
    assert trial(4).shortcut.gamma > 2 * trial(4).exact.gamma
    assert reader.number("island.to_first") > reader.number("island.to_second")
    reader.set("deciding-island-gamma", 1.2)
    reader.drag("deciding-island-plane-probe", (-3, 0.7))
    assert reader.number("island.to_first") < reader.number("island.to_second")
    assert reader["island"].quantities()["second_chance"] > 0.5
