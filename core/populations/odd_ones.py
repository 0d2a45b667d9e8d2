"""The outlier test on a table's populations, whose bands may be constant, absent or categories."""

from typing import Self

import numpy as np
from scipy.special import betainc

from raolab.core.arrays import Floats, Indices, Mask, take
from raolab.core.populations.diagnostics import heavy_bands
from raolab.core.populations.outliers import OutlierTest
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.shares import in_half_plane
from raolab.core.steps import Steps, part

_MAX_PLANES = 6
# Shares lie on a lattice. So much of their sampling noise is added, to keep its gaps from counting.
_BLUR = 0.7
# To be constant is ordinary in a band where at least so many, and such a share, of them are.
_FEWEST_CONSTANT, _LEAST_CONSTANT = 2, 0.02
_FEWEST_JUDGED = 3


class TableOutlierTest:
    """One `OutlierTest` for the bands that all populations have, and one for each other band.

    A population is not judged in a band that it lacks, nor where it is constant as many are. The
    tests share the rate of false alarms by their numbers of bands, as Bonferroni's rule allows.
    """

    @classmethod
    def fit_steps(cls, populations: PopulationSet, labels: Indices) -> Steps[Self]:
        """It is fitted to the populations that have a label, and has their p-values."""
        self = cls()
        yield from self._fit(populations, labels)
        return self

    def _fit(self, populations: PopulationSet, labels: Indices) -> Steps[None]:
        rows = np.flatnonzero(labels != UNLABELLED)
        labels = labels[rows]
        least = max(_FEWEST_CONSTANT, _LEAST_CONSTANT * len(rows))
        constant, absent = (each[rows] for each in populations.gaps)
        # Where none varies, the stand-ins are alike, and the levels can be judged.
        self._often_constant = (constant.sum(axis=0) >= least) & ~(constant | absent).all(axis=0)
        self._unseen_rates = {band: _unseen_rate(populations, band) for band in populations.shares}
        points, sizes, judged, bands = self._planes(populations, rows)
        heavy, whole = heavy_bands(populations), judged.all(axis=0)
        groups = [np.flatnonzero(whole), *np.flatnonzero(~whole)[:, None]]
        self._tests: list[tuple[Indices, OutlierTest]] = []
        self.training_p_values, self.own_p_values = found = np.ones((2, len(rows)))
        self._count = len(bands) + len(self._unseen_rates)
        for number, planes in enumerate(groups):
            some = np.flatnonzero(judged[:, planes].all(axis=1))
            if len(planes) and len(some) >= min(_FEWEST_JUDGED, len(rows)):
                at = np.ix_(some, planes)
                tails = None if heavy is None else heavy[bands[planes]]
                steps = OutlierTest.fit_steps(points[at], labels[some], _part(sizes, at), tails)
                test = yield from part(steps, number, len(groups))
                self._tests.append((planes, test))
                own = np.array([test.training_p_values, test.own_p_values])
                found[:, some] = np.minimum(found[:, some], own * self._count / len(planes))

    def p_values(self, populations: PopulationSet, rows: Indices) -> Floats:
        """The p-values of populations that the test was not fitted to."""
        (points, sizes, judged, _), found = self._planes(populations, rows), np.ones(len(rows))
        for planes, test in self._tests:
            # One that lacks a band which training never did is judged there by its stand-in.
            if len(some := np.flatnonzero(judged[:, planes].any(axis=1))):
                at = np.ix_(some, planes)
                own = test.p_values(points[at], _part(sizes, at))
                found[some] = np.minimum(found[some], own * self._count / len(planes))
        for band, rate in self._unseen_rates.items():
            n = _rows_in(populations, band)
            unseen = (n * populations.shares[band].unseen)[rows]
            tail = betainc(np.maximum(unseen, 1), n[rows] - unseen + 1, rate)
            found = np.minimum(found, np.where(unseen > 0, tail * self._count, 1))
        return found

    def _planes(
        self, populations: PopulationSet, rows: Indices
    ) -> tuple[Floats, Floats | None, Mask, Indices]:
        """Points, their sizes, which are judged, and their bands. Shares may fill several."""
        (constant, absent), sizes = populations.gaps, take(populations.effective_sizes, rows)
        planes = np.ones(len(populations.bands), np.intp)
        for band, shares in populations.shares.items():
            planes[band] = min(len(shares.names) // 2, _MAX_PLANES)
        bands = np.arange(len(planes)).repeat(planes)
        points = populations.points[np.ix_(rows, bands)]
        for band, shares in populations.shares.items():
            places = shares.coordinates(shares.values[rows], planes[band])
            noise = _BLUR / np.sqrt(_rows_in(populations, band)[rows, None, None])
            points[:, bands == band] = in_half_plane(np.random.default_rng(0).normal(places, noise))
        judged = ~(absent | constant & self._often_constant)[np.ix_(rows, bands)]
        return points, None if sizes is None else sizes[:, bands], judged, bands


def _part(sizes: Floats | None, at: tuple[Indices, ...]) -> Floats | None:
    return None if sizes is None else sizes[at]


def _rows_in(populations: PopulationSet, band: int) -> Floats:
    """Each population's n. Shares that come without one are taken to be of 1,000 rows."""
    sizes = populations.sizes
    return np.full(len(populations), 1000.0) if sizes is None else sizes[:, band]


def _unseen_rate(populations: PopulationSet, band: int) -> float:
    """The chance of a row in a new category: that of the categories which one population has."""
    counts = populations.shares[band].values * _rows_in(populations, band)[:, None]
    alone = (counts > 0).sum(axis=0) == 1
    return float((counts[:, alone].sum() + 1) / (counts.sum() + 2))
