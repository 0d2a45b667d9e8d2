"""Points that stand in where a band is constant or absent, so that no population is lost.

The published rules and the clusters need a (μ, σ) in every band. No stand-in looks at a label.

A constant population keeps its mean, and gets half of the band's least σ. One with no values in a
band borrows the point of a near neighbour, judged by the other bands. A new file takes its
stand-ins from the training file.
"""

from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats, Mask, row_blocks
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import distance
from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.shares import ORIGIN
from raolab.core.prose import listed

_MAX_DONORS = 200


def with_stand_ins(populations: PopulationSet, like: PopulationSet | None = None) -> PopulationSet:
    """The same populations with a point in every band. The stand-ins come from `like`, if given."""
    points, (constant, absent) = populations.points.copy(), populations.gaps
    source = populations if like is None else like
    for band in np.flatnonzero(constant.any(axis=0)):
        points[constant[:, band], band, 1] = _least_spread(source, int(band))
    points[absent] = ORIGIN
    donors, lacking = (points, absent) if like is None else (like.points, like.gaps[1])
    for band in np.flatnonzero(absent.any(axis=0) & ~lacking.all(axis=0)):
        some = np.random.default_rng(0).permutation(np.flatnonzero(~lacking[:, band]))[:_MAX_DONORS]
        takers = np.flatnonzero(absent[:, band])
        for block in row_blocks(len(takers), donors[some].size):
            rows = takers[block]
            shared = ~absent[rows, None] & ~lacking[some]
            squares = distance(points[rows, None], donors[some]) ** 2
            points[rows, band] = donors[some[_nearest(squares, shared)], band]
    return replace(populations, points=points)


def _nearest(squares: Floats, shared: Mask) -> np.ndarray:
    """For each population, the donor of least mean d² over the bands that both have."""
    means = (squares * shared).sum(axis=2) / np.maximum(shared.sum(axis=2), 1)
    return np.asarray(np.where(shared.any(axis=2), means, np.inf).argmin(axis=1))


def _least_spread(populations: PopulationSet, band: int) -> float:
    """Half the least measured σ, which follows the unit and stays near the other points.

    If no population varies, the spread of their levels gives the scale.
    """
    (means, sds), (constant, absent) = populations.points[:, band].T, populations.gaps
    if (measured := ~(constant | absent)[:, band]).any():
        return float(sds[measured].min() / 2)
    levels = means[~absent[:, band]]
    return float(levels.std() if np.ptp(levels) else abs(levels[0]) or 1)


def matched(others: PopulationSet, training: PopulationSet) -> PopulationSet:
    """A new file's populations, with the training file's categories and stand-ins."""
    if len(others.bands) != len(training.bands):
        raise InputError(f"Each population needs {len(training.bands)} band(s), as in the fit.")
    points, absent = others.points.copy(), others.gaps[1].copy()
    # A column that is blank throughout has no categories of its own.
    blank = {
        band: replace(own, values=np.zeros((len(others), len(own.names))))
        for band, own in training.shares.items()
        if absent[:, band].all()
    }
    found = blank | others.shares
    for band in found.keys() ^ training.shares.keys():
        kinds = ("categories", "numbers")[:: 1 if band in others.shares else -1]
        raise InputError(
            f"Band {training.bands[band]!r} holds {kinds[0]} in the new file, but {kinds[1]} in "
            "the training file."
        )
    shares = {band: own.matched(training.shares[band]) for band, own in found.items()}
    for band, own in shares.items():
        points[:, band], absent[:, band] = own.points, ~own.values.any(axis=1)
    return with_stand_ins(replace(others, points=points, absent=absent, shares=shares), training)


def stand_in_notes(populations: PopulationSet) -> list[str]:
    """What the user should know of the points that were not measured."""
    (constant, absent), notes = populations.gaps, []

    def note(which: Mask, states: tuple[str, str], consequence: str) -> None:
        if count := int(which.any(axis=1).sum()):
            bands = listed([populations.bands[at] for at in np.flatnonzero(which.any(axis=0))], 5)
            subject = f"{count:,} population{'s' * (count > 1)} {states[count > 1]} {bands}"
            notes.append(f"{subject}, and {'stay' if count > 1 else 'stays'}. {consequence}")

    throughout = constant & (constant | absent).all(axis=0)
    states = "is constant in", "are constant in"
    note(
        constant & ~throughout,
        states,
        "Figures and the published rules put half the band's least σ in place of σ = 0.",
    )
    note(throughout, states, "None varies there, so all get one σ, and only their levels count.")
    note(
        absent,
        ("has no usable value in", "have no usable value in"),
        "There the published rules borrow the point of the most similar population.",
    )
    for band, shares in populations.shares.items():
        if shares.unseen_names:
            notes.append(
                f"{populations.bands[band]} has categories that the training file lacks: "
                f"{listed(shares.unseen_names, 8)}. They tell no class, but count as odd."
            )
    return notes
