"""Values that were worked out by other methods, in more digits. The file says how."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from raolab.core import InputError, RiemannianGaussian, family
from raolab.core.families.kinds.location_scale import LocationScale, concave_fit
from raolab.core.families.weibull import Gumbel

VALUES = json.loads((Path(__file__).parent / "oracle-values.json").read_text("utf-8"))
CLOSE = {"rtol": 1e-9, "atol": 0}


class PowerLaw(LocationScale):
    """exp(−|z|^β), as a user would add it."""

    beta = 4.0

    @property
    def metric(self):
        beta = self.beta
        return beta**2 * math.gamma(2 - 1 / beta) / math.gamma(1 / beta), 0, beta

    def _standard_logpdf(self, z):
        return -(np.abs(z) ** self.beta) - math.log(2 * math.gamma(1 + 1 / self.beta))

    def _standard_draws(self, shape, rng):
        return rng.gamma(1 / self.beta, size=shape) ** (1 / self.beta) * rng.choice([-1, 1], shape)

    def _location_scale(self, rows):
        def slopes(z):
            power = self.beta * np.abs(z) ** (self.beta - 2)
            return power * z, (self.beta - 1) * power

        return concave_fit(rows, slopes, 1.5)


def named(name):
    others = {
        "student_t_4": family("student-t", df=4),
        "gumbel_max": family("gumbel"),
        "gumbel_min": type("Minima", (Gumbel,), {"side": -1.0})(),
        "gen_gaussian_4": PowerLaw(),
        "gen_gaussian_1.5": type("Lighter", (PowerLaw,), {"beta": 1.5})(),
        "binomial,": family("binomial", trials=10),
    }
    return others.get(name.split()[0]) or family(name.split()[0])


@pytest.mark.parametrize("case", VALUES["location_scale"]["families"], ids=lambda x: x["family"])
def test_location_and_scale(case):
    laws = named(case["family"])
    assert_allclose(laws.fisher((5, 1)).ravel(), [case[key] for key in "ABBC"], **CLOSE)
    assert_allclose(laws.curvature((5, 3)), case["curvature"], **CLOSE)
    wanted = case["d_0_1_to_3_2"], case["d_0_1_to_minus3_2"]
    assert_allclose(laws.distance((0, 1), [(3, 2), (-3, 2)]), wanted, **CLOSE)


@pytest.mark.parametrize("case", VALUES["ml_fits"]["fits"], ids=lambda x: x["family"])
def test_fits(case):
    name, *wanted = case.values()
    sample = np.array(VALUES["ml_fits"]["sample"]) / (10 if name.startswith("beta") else 1)
    assert_allclose(named(name).fit(sample), wanted, **CLOSE)


PAIRS = [
    *(("weibull", case) for case in VALUES["location_scale"]["weibull"]),
    *((case["family"], case) for case in VALUES["flat"]["pairs"]),
    *((name, case) for name in ("categorical", "gamma", "beta") for case in VALUES[name]["pairs"]),
    *(("covariance", case) for case in VALUES["spd"]["pairs"]),
]


@pytest.mark.parametrize(("name", "case"), PAIRS)
def test_distances_and_midpoints(name, case):
    a, b = (case[key] for key in ("pq" if "p" in case else "ab"))
    # The decimals of the closest shares are not floats, which costs that pair two digits.
    assert_allclose(named(name).distance(a, b), case["d"], rtol=1e-9, atol=1e-15)
    if "midpoint" in case:
        assert_allclose(named(name).geodesic(a, b, 0.5), case["midpoint"], **CLOSE)


def test_alpha_paths():
    case, laws = VALUES["categorical"]["alpha_paths"], family("categorical")
    for alpha, point in (each.values() for each in case["points"]):
        # The file's point for α = 0 is on the shortest path, but not at a constant speed.
        share = laws.distance(case["p"], point) / laws.distance(case["p"], case["q"])
        found = laws.geodesic(case["p"], case["q"], case["t"] if alpha else share, alpha)
        assert_allclose(found, point, **CLOSE)


@pytest.mark.parametrize("name", ["categorical", "gamma", "beta", "spd"])
def test_centres_of_mass(name):
    case, laws = VALUES[name]["frechet_mean"], family(name.replace("spd", "covariance"))
    assert_allclose(centre := laws.mean(case["points"]), case["mean"], **CLOSE)
    if "mean_square_distance" in case:
        found = (laws.distance(centre, case["points"]) ** 2).mean()
        assert_allclose(found, case["mean_square_distance"], **CLOSE)


def test_curvatures():
    for case in VALUES["gamma"]["curvature"]:
        assert_allclose(family("gamma").curvature((case["shape"], 3)), case["K"], **CLOSE)
    for case in VALUES["beta"]["curvature"]:
        assert_allclose(family("beta").curvature((case["a"], case["b"])), case["K"], atol=1e-11)


def test_the_embedding_of_means():
    def embedded(mean, covariance):
        column = np.append(mean, 1)
        return np.outer(column, column) + np.pad(covariance, (0, 1))

    for case in VALUES["spd"]["calvo_oller"]:
        a, b = (embedded(case[f"mean_{end}"], case[f"cov_{end}"]) for end in "ab")
        assert_allclose(family("covariance").distance(a, b), case["d"], **CLOSE)


@pytest.mark.parametrize(
    ("name", "error"), [("categorical", 1e-9), ("gamma", 5e-4), ("beta", 5e-4)]
)
def test_the_normaliser_of_g(name, error):
    """On the gamma and the beta surface it is the hyperbolic plane's, by design."""
    for case in VALUES[name]["log_Z"]:
        law = RiemannianGaussian(case["centre"], case["gamma"], family(name).manifold)
        assert -law.logpdf(case["centre"]) == pytest.approx(case["log_Z"], abs=error)


def test_g_on_covariances_is_for_two_channels():
    manifold = family("covariance").manifold
    for case in (each for each in VALUES["spd"]["log_Z"] if each["m"] == 2):
        law = manifold.radial_law(np.array([2, 0.5, 0.5, 1]))
        found = law.log_normaliser(case["gamma"]), law.mean_square_distance(case["gamma"])
        assert_allclose(found, [case["log_Z"], case["mean_square_distance"]], **CLOSE)
    with pytest.raises(InputError, match="two channels"):
        RiemannianGaussian(np.eye(3).ravel(), 1, manifold).rvs(3)
