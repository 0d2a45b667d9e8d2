"""The half-plane core against geomstats, in processor time on one thread.

geomstats does each job in each of its three models of the plane, and the ratios are against the
fastest. Its change of coordinates is not timed, and its descents stop as early as the error allows.
"""

import time
from functools import partial

import numpy as np
from geomstats.geometry.hyperbolic import Hyperbolic
from geomstats.learning.frechet_mean import FrechetMean
from threadpoolctl import threadpool_limits

from raolab.core import RiemannianGaussian, distance
from raolab.core.geometry.halfplane import SQRT2, pair
from raolab.core.populations.rules import fit_rule
from support.results import Result
from support.simulated import draw

MODELS = {"half-space": "half-space", "ball": "ball", "extrinsic": "hyperboloid"}
ERROR = 1e-8
# In two of its models, geomstats' batched descent stalls at 3e-8.
BATCH_ERROR = 1e-7


class Peer:
    def __init__(self, coordinates):
        self.coordinates = coordinates
        self.space = Hyperbolic(2, coords_type=coordinates)
        self.dist = self.space.metric.dist

    def given(self, points):
        flat = (points / [SQRT2, 1]).reshape(-1, 2)
        return self.space.from_coordinates(flat, "half-space").reshape(*points.shape[:-1], -1)

    def returned(self, points):
        return self.space.to_coordinates(points, "half-space") * [SQRT2, 1]

    def distances(self, rows, columns):
        """A column a call, which stays in the cache. dist_pairwise makes a call a pair."""
        return np.array([self.dist(rows, column) for column in columns])

    def descent(self, points, method, wanted, error):
        """The descent with the loosest stopping rule that ends within `error` of `wanted`."""
        for epsilon in 10.0 ** np.arange(-8, -20, -1):
            mean = FrechetMean(self.space, method=method).set(epsilon=epsilon)
            if distance(self.returned(mean.fit(points).estimate_), wanted).max() < error:
                break
        return lambda: mean.fit(points).estimate_


def run(_data):
    with threadpool_limits(1):
        for job in (pairwise, centre_of_mass, class_fits, grid):
            yield from job(np.random.default_rng(0))


def pairwise(rng):
    points = RiemannianGaussian((0, 1), 0.5).rvs(2000, rng)

    def ways(peer):
        given = peer.given(points)
        yield partial(peer.distances, given, given)
        yield partial(peer.dist, given[:, None], given)

    def ours():
        return distance(points[:, None], points)

    # geomstats takes an arccosh near 1, which leaves close points half their digits.
    yield from race(
        "2,000 × 2,000 distances", None, ours, ways, lambda _, a, b: abs(a - b).max(), 1e-6
    )


def centre_of_mass(rng):
    points = RiemannianGaussian((0, 1), 0.5).rvs(100_000, rng)

    def ours():
        return RiemannianGaussian.fit(points).centre

    def ways(peer):
        yield peer.descent(peer.given(points), "default", ours(), ERROR)

    yield from race("centre of mass of 100,000", None, ours, ways, centres_apart, ERROR)
    # Half the mean squared distance curves by at least 1, so its gradient bounds the error.
    peer = Peer("extrinsic")
    pull = peer.space.metric.log(peer.given(points), peer.given(ours())).mean(axis=0)
    error = np.linalg.norm(pull)  # at least the hyperboloid's norm, which can round below 0
    yield Result("  our error, bounded by geomstats' gradient", error, at_most=ERROR)


def class_fits(rng):
    """We fit γ too. geomstats finds only the centres."""
    classes, bands, each = 40, 24, 8
    points, labels, _ = draw(rng, [0.3] * classes, each, bands)
    points[..., 0] -= 0.95 * labels[:, None]  # near the origin, where geomstats keeps its digits
    batch = points.reshape(classes, each, bands, 2).swapaxes(0, 1).reshape(each, -1, 2)

    def ours():
        return fit_rule("riemannian", points, labels, 0).centres.reshape(-1, 2)

    def ways(peer):
        yield peer.descent(peer.given(batch), "batch", ours(), BATCH_ERROR)

    yield from race("960 class fits of 8 points", 5, ours, ways, centres_apart, BATCH_ERROR)


def grid(rng):
    points, labels, _ = draw(rng, [0.2, 0.3, 0.4, 0.3, 0.5], 400)
    rule = fit_rule("riemannian", points, labels)
    cells = pair(np.linspace(-2, 6, 512), np.linspace(0.1, 4, 512)[:, None]).reshape(-1, 1, 2)
    offsets = np.array([[rule.class_score(k, centre)] for k, centre in enumerate(rule.centres)])

    def ways(peer):
        given, centres = peer.given(cells[:, 0]), peer.given(rule.centres[:, 0])
        yield lambda: (offsets - (peer.distances(given, centres) / rule.gammas) ** 2 / 2).argmax(0)

    ours = partial(rule.decide, cells)
    yield from race(
        "5 classes on a 512×512 grid", None, ours, ways, lambda _, a, b: (a != b).sum(), 0
    )


def centres_apart(peer, ours, theirs):
    return distance(ours, peer.returned(theirs)).max()


def race(title, target, ours, ways, difference, tolerance):
    """Everyone runs in turn, five times, and keeps their least time."""
    entrants = [(peer, way) for peer in map(Peer, MODELS) for way in ways(peer)]
    calls = [ours, *(way for _, way in entrants)]
    own, *theirs = np.min([[seconds(call) for call in calls] for _ in range(5)], axis=0)
    yield Result(title, 1000 * own, "ms")
    for coordinates, name in MODELS.items():
        among = [peer.coordinates == coordinates for peer, _ in entrants]
        yield Result(f"  geomstats, {name}", np.array(theirs)[among].min() / own, "× as long")
    yield Result(f"{title}: against the fastest", min(theirs) / own, "× faster", at_least=target)
    answer = ours()
    largest = max(difference(peer, answer, way()) for peer, way in entrants)
    yield Result(f"{title}: answers differ by", largest, at_most=tolerance)


def seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start
