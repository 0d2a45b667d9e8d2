"""A band of categories: each population's shares, and the half-plane points that stand for them."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import SQRT2, exp_map, log_map
from raolab.core.geometry.simplex import Simplex, shares_of

ORIGIN = np.array([0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Shares:
    names: tuple[str, ...]
    #: Of shape (populations, categories). A population without a value has a row of zeros.
    values: Floats
    #: The training populations' mean shares, and the principal axes of the log maps from there.
    centre: Floats
    axes: Floats
    #: The part of the training populations' spread that lies along each axis.
    explained: Floats
    #: In a new file, the categories that training lacks, and each population's share of them.
    unseen_names: tuple[str, ...] = ()
    unseen: Floats = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def of(cls, names: tuple[str, ...], counts: Floats) -> Self:
        values = _normalised(counts)
        centre = shares_of(np.sqrt(values).sum(axis=0))
        vectors = Simplex().log(centre, values[values.any(axis=1)])
        spreads, axes = np.linalg.eigh(vectors.T @ vectors)
        spreads, axes = spreads[::-1].clip(0), axes[:, ::-1]
        return cls(names, values, centre, axes, spreads / (spreads.sum() or 1))

    def matched(self, training: "Shares") -> "Shares":
        """The shares among the training file's categories, which are matched by name."""
        same = np.equal.outer(np.array(self.names, object), np.array(training.names, object))
        new = ~same.any(axis=1) & self.values.any(axis=0)
        return replace(
            training,
            values=_normalised(self.values @ same.astype(np.float64)),
            unseen_names=tuple(self.names[at] for at in np.flatnonzero(new)),
            unseen=self.values[:, new].sum(axis=1),
        )

    def coordinates(self, shares: Floats, planes: int = 1) -> Floats:
        """Fisher–Rao log maps along pairs of principal axes, as (populations, planes, 2)."""
        known = np.where(shares.any(axis=1, keepdims=True), shares, self.centre)
        found = Simplex().log(self.centre, known) @ self.axes[:, : 2 * planes]
        padded = np.pad(found, ((0, 0), (0, 2 * planes - found.shape[1])))
        return padded.reshape(len(shares), planes, 2)

    def at(self, point: Floats) -> Floats:
        """The shares that a point of the half-plane stands for."""
        axes = self.axes[:, :2]
        return Simplex().exp(self.centre, axes @ (SQRT2 * log_map(ORIGIN, point))[: axes.shape[1]])

    @property
    def points(self) -> Floats:
        """What stands for each population where only points of the half-plane can."""
        return in_half_plane(self.coordinates(self.values)[:, 0])


def in_half_plane(coordinates: Floats) -> Floats:
    """The points with these Fisher–Rao log maps from `ORIGIN`.

    Near it they are as far apart as the shares, and n rows give both the same noise, 1/n an axis.
    """
    return exp_map(ORIGIN, coordinates / SQRT2)


def _normalised(counts: Floats) -> Floats:
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1))
