"""The families' mathematics, against SciPy, pyRiemann and geomstats."""

import json
from pathlib import Path

import numpy as np
from scipy import stats

from raolab.core import family
from support.results import Result, ratio_of, seconds_of

_ORACLES = Path(__file__).parents[1] / "core/families/oracle-values.json"
_POPULATIONS, _SAMPLED = 5000, 100
#: SciPy's fit of the same parameters.
_FITS = {
    "normal": stats.norm.fit,
    "lognormal": lambda x: stats.lognorm.fit(x, floc=0),
    "laplace": stats.laplace.fit,
    "logistic": stats.logistic.fit,
    "cauchy": stats.cauchy.fit,
    "student-t": lambda x: stats.t.fit(x, fdf=4),
    "gumbel": stats.gumbel_r.fit,
    "weibull": lambda x: stats.weibull_min.fit(x, floc=0),
    "gamma": lambda x: stats.gamma.fit(x, floc=0),
    "beta": lambda x: stats.beta.fit(x, floc=0, fscale=1),
    "exponential": lambda x: stats.expon.fit(x, floc=0),
}


def run(_data):
    yield from _fits()
    yield from _covariances()
    yield from _surfaces()


def _fits():
    """SciPy's loop is timed on a sample of the populations."""
    rng = np.random.default_rng(0)
    for name, peer in _FITS.items():
        laws = family(name)
        vectors = rng.normal(0, 0.4, (_POPULATIONS, 1, laws.manifold.dimension(laws.example)))
        samples = laws.rvs(laws.exp(laws.shaped(laws.example), vectors), (_POPULATIONS, 100), rng)
        ours = seconds_of(laws.fit, samples)
        theirs = seconds_of(lambda x, fit=peer: list(map(fit, x)), samples[:_SAMPLED])
        ratio = theirs * _POPULATIONS / _SAMPLED / ours
        yield Result(f"5,000 {name} fits in {1e3 * ours:.0f} ms", ratio, "× SciPy", at_least=20)


def _covariances():
    from pyriemann.geometry.mean import mean_riemann
    from pyriemann.geometry.tangentspace import tangent_space

    laws, rng = family("covariance"), np.random.default_rng(0)
    cases = (1000, 8, 0.1), (1000, 8, 0.4), (30, 3, 0.4), (200, 32, 0.05), (500, 8, 0.8)
    for count, channels, spread in cases:
        middle = np.cov(rng.normal(size=(channels, 3 * channels)))
        points = laws.exp(middle, rng.normal(0, spread, (count, channels * (channels + 1) // 2)))
        name, target = (
            f"{count:,} of {channels} channels, spread {spread}",
            1 if count == 1000 else None,
        )
        means = [mean(points) for mean in (laws.mean, mean_riemann)]
        errors = [np.linalg.norm(laws.log(each, points).mean(axis=0)) for each in means]
        ratio = ratio_of(lambda x=points: mean_riemann(x), lambda x=points: laws.mean(x))
        yield Result(f"{name}: the mean", ratio, "× pyRiemann", at_least=target)
        yield Result("  its gradient, over pyRiemann's", errors[0] / errors[1], "", at_most=1)
        ratio = ratio_of(
            lambda x=points, m=middle: tangent_space(x, m),
            lambda x=points, m=middle: laws.log(m, x),
        )
        yield Result("  the log maps", ratio, "× pyRiemann", at_least=target)


def _surfaces():
    """On the oracle's pairs, one at a time. geomstats names a gamma law as we do."""
    from geomstats.information_geometry.beta import BetaDistributions
    from geomstats.information_geometry.gamma import GammaDistributions

    oracles = json.loads(_ORACLES.read_text("utf-8"))
    for name, peer in (("gamma", GammaDistributions()), ("beta", BetaDistributions())):
        laws, ratios, errors = family(name), [], []
        for case in oracles[name]["pairs"]:
            ends = np.array([case["a"], case["b"]], float)
            ratios.append(seconds_of(peer.metric.dist, *ends) / seconds_of(laws.distance, *ends))
            found = laws.distance(*ends), float(np.ravel(peer.metric.dist(*ends))[0])
            errors.append(np.abs(np.divide(found, case["d"]) - 1))
        ours, theirs = np.transpose(errors)
        yield Result(f"{name} distances: the largest error", ours.max(), "", at_most=1e-9)
        yield Result("  geomstats' pairs that are off by over 1e-3", (theirs > 1e-3).sum(), "of 8")
        yield Result("  on the least favourable pair", min(ratios), "× geomstats", at_least=50)
