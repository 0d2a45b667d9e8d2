"""G fitted by the exact marginal likelihood, which does not count sampling noise as dispersion."""

from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.halfplane import radial
from raolab.core.halfplane.centre import Cloud
from raolab.core.halfplane.geometry import exp_map, pair
from raolab.core.halfplane.marginal import marginal

# The search ends with a step shorter than this many standard errors.
_LAST_STEP = 0.05
_MOST_STEPS = 40
# Where the plain likelihood peaks at γ = 0, γ stops at this share of the sampling noise.
_LEAST_GAMMA = 0.01


@dataclass(frozen=True)
class MarginalFit:
    #: For each class and band.
    centres: Floats
    gammas: Floats
    #: The mean d² that sampling adds to a typical population of the class.
    noise: Floats


def without_noise(excess: Floats, noise: Floats, counts: Floats | Indices) -> Floats:
    """The likeliest dispersion under a prior ∝ γ: above 0, even where `excess` is not.

    `excess` is the mean d² of `counts` populations less their `noise`. In a flat plane this
    solves δ − (δ + noise)²/(2·counts·δ) = excess.
    """
    middle, lead = noise + counts * excess, 2 * counts - 1
    larger = np.abs(middle) + np.sqrt(middle**2 + lead * noise**2)
    return np.asarray(np.where(middle >= 0, larger / lead, noise**2 / larger))


def excess_over_noise(dispersions: Floats, noise: Floats, counts: Floats | Indices) -> Floats:
    """The inverse of `without_noise`."""
    return np.asarray(dispersions - (dispersions + noise) ** 2 / (2 * counts * dispersions))


def fit_marginal(
    points: Floats,
    labels: Indices,
    sizes: Floats,
    *,
    penalised: bool = True,
    weights: Floats | None = None,
) -> MarginalFit:
    """Fisher scoring for every class and band at once; points are (populations, bands, 2).

    If `penalised`, it maximises the likelihood times γ, which cannot peak at γ = 0.
    """
    order = np.argsort(labels, kind="stable")
    weights = np.ones(sizes.shape) if weights is None else weights[order]
    cloud, sizes = Cloud(points[order], weights, labels[order]), sizes[order]
    counts = np.add.reduceat(weights, np.cumsum(cloud.counts) - cloud.counts)
    each_noise = 1 / (sizes - 0.5)
    noise = cloud.mean(each_noise)
    least = _LEAST_GAMMA / np.sqrt(cloud.mean(sizes))

    def survey(centres: Floats, gammas: Floats) -> tuple[Floats, Floats, Floats]:
        """The objective, the step in (centre, ln γ), and that step in standard errors."""
        found = marginal(cloud.points, sizes, cloud.per_point(centres), cloud.per_point(gammas))
        square, expected = gammas**2, radial.mean_square_distance(gammas)
        signal = 1 / (1 + each_noise / cloud.per_point(2 * square))
        of_centre = counts * cloud.mean(signal) * expected / (2 * square**2)
        of_gamma = counts * cloud.mean(signal**2) * 2 * (expected / square + square)
        pull = pair(cloud.mean(found.pull[..., 0]), cloud.mean(found.pull[..., 1]))
        move = pull * (counts / square / of_centre)[..., None]
        slope = counts * (cloud.mean(found.mean_square) - expected) / square
        # Where noise outweighs γ the likelihood is a function of γ², and so curves by its slope.
        of_gamma = of_gamma + 2 * np.maximum(-slope, 0) * (1 - cloud.mean(signal))
        widen = np.maximum((slope + penalised) / of_gamma, np.log(least / gammas))
        errors = np.sqrt(of_centre * (move**2).sum(axis=-1) + of_gamma * widen**2)
        step = np.concatenate([move, widen[..., None]], axis=-1)
        step /= np.maximum(np.linalg.norm(step, axis=-1, keepdims=True), 1)
        return counts * cloud.mean(found.log_density) + penalised * np.log(gammas), step, errors

    centres, mean_squares = cloud.centre_of_mass()
    # The standard deviation of a small sample runs low.
    centres = pair(centres[..., 0], centres[..., 1] * np.exp(noise))
    gammas = radial.gamma_from_mean_square(without_noise(mean_squares - noise, noise, counts))
    height, step, errors = survey(centres, gammas)
    share = np.ones(gammas.shape)
    for _ in range(_MOST_STEPS):
        share[share * errors < _LAST_STEP] = 0
        if not share.any():
            break
        new_centres = exp_map(centres, share[..., None] * step[..., :2])
        new_gammas = gammas * np.exp(share * step[..., 2])
        new_height, new_step, new_errors = survey(new_centres, new_gammas)
        rose = new_height > height
        for values, new in (
            (centres, new_centres),
            (gammas, new_gammas),
            (height, new_height),
            (step, new_step),
            (errors, new_errors),
        ):
            values[rose] = new[rose]
        share[~rose] /= 2
    # Large populations say more about γ, so they count for more in the typical noise.
    dispersions = radial.mean_square_distance(gammas)
    precision = (cloud.per_point(dispersions) + each_noise) ** -2
    return MarginalFit(centres, gammas, cloud.mean(precision * each_noise) / cloud.mean(precision))
