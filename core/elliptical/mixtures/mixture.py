"""A mixture, its parameters as the algorithms hold them, and its posterior on a batch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from raolab.core.arrays import Floats, Indices, Seed
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.families import FAMILIES
from raolab.core.elliptical.model import Estimate, Model, squared_distance
from raolab.core.elliptical.scores import Scores
from raolab.core.errors import InputError, check_choice

FAMILY_KEYS = (*FAMILIES, "gaussian")
NAMES = {"gaussian": "Gaussian", "mggd": "MGGD", "student-t": "Student-t"}
#: Stands for ln 0, where a far point's density underflows in every component.
LEAST_LOG = -1e300
# An exponential that underflows takes eight times as long.
_LEAST_EXPONENT = -600


def model_for(family: str, m: int) -> Model:
    """The family "gaussian" is the MGGD with β known to be 1."""
    check_choice("family", family, FAMILY_KEYS)
    if family == "gaussian":
        return Model(FAMILIES["mggd"], m, beta=1.0)
    return Model(FAMILIES[family], m)


@dataclass(frozen=True, eq=False)
class Mixture:
    """The density ∑ w_k p_k. A `gaussian` one keeps β = 1 when it is fitted."""

    weights: Floats
    components: tuple[Elliptical, ...]
    gaussian: bool = False

    def __post_init__(self) -> None:
        weights, components = np.array(self.weights, dtype=np.float64), tuple(self.components)
        if weights.shape != (len(components),) or not (np.isfinite(weights) & (weights > 0)).all():
            raise InputError("A mixture needs one weight above 0 for each component.")
        if len({(each.family, each.dimension) for each in components}) != 1:
            raise InputError("A mixture needs components of one family and one dimension.")
        weights /= weights.sum()
        weights.flags.writeable = False
        object.__setattr__(self, "weights", weights)
        object.__setattr__(self, "components", components)

    @property
    def family(self) -> str:
        return "gaussian" if self.gaussian else self.components[0].family

    @property
    def dimension(self) -> int:
        return self.components[0].dimension

    @property
    def centres(self) -> Floats:
        return np.array([each.loc for each in self.components])

    @cached_property
    def model(self) -> Model:
        return model_for(self.family, self.dimension)

    @cached_property
    def parameters(self) -> "Parameters":
        return Parameters(self.weights, Estimate.stack([Estimate.of(c) for c in self.components]))

    @property
    def unknowns(self) -> int:
        """A point mass has one in each of its columns: its place."""
        ranks = [each.rank for each in self.components]
        shapes = sum(model_for(self.family, rank).unknowns for rank in ranks if rank)
        return shapes + sum(self.dimension - rank + 1 for rank in ranks) - 1

    def heaviest_first(self) -> "Mixture":
        order = (-self.weights).argsort(kind="stable")
        return Mixture(self.weights[order], tuple(self.components[k] for k in order), self.gaussian)

    def log_joint(self, x: ArrayLike) -> Floats:
        """ln w_k + ln p_k, as (n, K)."""
        logs = np.maximum([each.logpdf(x) for each in self.components], LEAST_LOG)
        return np.asarray(np.moveaxis(logs, 0, -1) + np.log(self.weights))

    def logpdf(self, x: ArrayLike) -> Floats:
        joint = self.log_joint(x)
        peak = joint.max(-1)
        return np.asarray(peak + np.log(np.exp(joint - peak[..., None]).sum(-1)))

    def responsibilities(self, x: ArrayLike) -> Floats:
        return np.asarray(special.softmax(self.log_joint(x), axis=-1))

    def bic(self, x: ArrayLike) -> float:
        logs = self.logpdf(x)
        return float(self.unknowns * np.log(logs.size) - 2 * logs.sum())

    def draw(self, size: int, random_state: Seed = None) -> tuple[Floats, Indices]:
        """Points in random order, and the component of each."""
        rng = np.random.default_rng(random_state)
        labels = rng.choice(len(self.components), size, p=self.weights)
        points = np.empty((size, self.dimension))
        for k, component in enumerate(self.components):
            points[labels == k] = component.rvs(int((labels == k).sum()), rng)
        return points, labels


@dataclass(frozen=True, eq=False)
class Parameters:
    """The weights (K), and the components along the leading axis of one estimate."""

    weights: Floats
    estimate: Estimate

    def mixture(self, model: Model) -> Mixture:
        laws = tuple(model.law(self.estimate[k]) for k in range(len(self.weights)))
        return Mixture(self.weights, laws, model.gaussian)


class Posterior:
    """The E step on a batch. Nothing is computed until it is asked for."""

    def __init__(self, model: Model, at: Parameters, batch: Floats) -> None:
        self.at, self.scores = at, Scores(model, at.estimate, batch)

    @cached_property
    def _joint(self) -> tuple[Floats, Floats, Floats]:
        """w_k p_k over each row's greatest, as (K, n); its sum over k; and that greatest's log."""
        joint = np.fmax(self.scores.log_density, LEAST_LOG)
        joint += np.log(self.at.weights)[:, None]
        peak = joint.max(0)
        joint -= peak
        np.exp(np.maximum(joint, _LEAST_EXPONENT, out=joint), out=joint)
        return joint, joint.sum(0), peak

    @cached_property
    def responsibilities(self) -> Floats:
        """R, as (K, n)."""
        joint, total, _ = self._joint
        return np.multiply(joint, 1 / total, out=joint)

    @cached_property
    def cost(self) -> float:
        """−⟨ln f⟩."""
        _, total, peak = self._joint
        return -float(np.mean(peak + np.log(total)))

    @cached_property
    def shares(self) -> Floats:
        """⟨R⟩."""
        return np.asarray(self.responsibilities.mean(1))


def matched_error(model: Model, reference: Parameters, fitted: Parameters) -> float:
    """4|r − r*|² + ∑ w*_k d_F², with w = r² and the components matched to make it least."""
    from scipy.optimize import linear_sum_assignment

    true = reference.estimate
    column = Estimate(true.loc[:, None], true.whitener[:, None], true.beta[:, None])
    weights = reference.weights[:, None]
    costs = weights * squared_distance(model, column, fitted.estimate)
    costs += 4 * (np.sqrt(weights) - np.sqrt(fitted.weights)) ** 2
    return float(costs[linear_sum_assignment(costs)].sum())
