"""Mixtures for rows with point masses. The method is ours.

Rows that lie on the same masses form a stratum. Its components have no spread in those columns,
and are fitted to its other columns. A table without masses is a single stratum.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.elliptical.distributions import Degenerate, Elliptical
from raolab.core.elliptical.methods import fit_law, online_for, unless_failed
from raolab.core.elliptical.mixtures.fitting import HELD
from raolab.core.elliptical.mixtures.mixture import Mixture, model_for
from raolab.core.elliptical.mixtures.solving import FEW_ROWS, PARTED, Plan
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import BUDGET_USED, CONVERGED, Ending, Pulse, no_pulse
from raolab.core.elliptical.ties import PointMass, find_ties
from raolab.core.errors import InputError

_FEWEST_ROWS = 5
# A stratum with this share of the rows gets a component; a smaller one must earn it by BIC.
_LARGE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Outcome:
    mixture: Mixture
    ending: Ending
    events: tuple[str, ...]
    iterations: int


@dataclass(frozen=True, eq=False)
class Stratum:
    #: The numbers of its rows.
    members: Indices
    #: The columns in which they vary.
    free: Mask


def stratify(
    rows: Floats, masses: Sequence[PointMass], most: int, least_share: float = 0.0
) -> list[Stratum]:
    """At most so many strata: the largest on masses, and last, if any are left, the other rows."""
    n, m = rows.shape
    on = np.array([rows[:, mass.column] == mass.value for mass in masses], bool).reshape(-1, n)
    # Each row's masses, as one string of bytes, which sorts much faster than a row does.
    packed = np.ascontiguousarray(np.packbits(np.vstack([on, np.zeros(n, bool)]), axis=0).T)
    keys = packed.view(f"S{packed.shape[1]}").ravel()
    patterns, counts = np.unique(keys[on.any(0)], return_counts=True)
    largest = [i for i in (-counts).argsort(kind="stable") if counts[i] >= least_share * n]
    found = (_stratum(rows, np.flatnonzero(keys == patterns[i])) for i in largest[: 2 * most])
    strata = [each for each in found if each][:most]
    while strata:
        left = np.ones(n, dtype=bool)
        left[np.concatenate([each.members for each in strata])] = False
        if not left.any():
            return strata
        if len(strata) < most and (rest := _stratum(rows, np.flatnonzero(left))):
            return [*strata, rest]
        strata.pop()
    return [Stratum(np.arange(n), np.ones(m, dtype=bool))]


def _stratum(rows: Floats, members: Indices) -> Stratum | None:
    """None if these rows cannot have a component of their own."""
    own = rows[members]
    free = (own != own[0]).any(0) | (len(own) < _FEWEST_ROWS)
    try:
        if free.any():
            as_samples(own[:, free])
    except InputError:
        return None
    return Stratum(members, free)


class MixtureFitter:
    """Fits mixtures of any family and size to rows that `as_samples` has passed."""

    def __init__(self, rows: Floats, seed: int = 0, names: Sequence[str] | None = None) -> None:
        self.ties, self._seed, self._names = find_ties(rows), seed, names
        if self.ties.rounded.any() and len(rows) <= FEW_ROWS:
            rows = rows[np.lexsort(rows.T)]
        self._exact = rows
        #: With noise in the rounded columns. Fits are compared on these.
        self.rows = self.ties.dither(rows, np.random.default_rng(seed))
        self._fits: dict[tuple[Plan, bool, bytes], Outcome] = {}

    def fit(self, plan: Plan, pulse: Pulse = no_pulse, *, exact: bool = True) -> Outcome:
        """With `exact`, a Gaussian that is alone in its stratum is fitted without noise."""
        ties = self.ties
        if not ties.masses:
            return self._solve(plan, slice(None), np.ones(len(ties.steps), bool), pulse, exact)
        choices = [stratify(self._exact, ties.masses, plan.k, s) for s in (0, _LARGE_SHARE)]
        choices = choices[: 1 if len(choices[0]) == len(choices[1]) else 2]
        allotted = [(each, self._allot(plan, each, pulse)) for each in choices]
        possible = [(strata, sizes) for strata, sizes in allotted if sizes]
        if not possible:
            raise InputError(
                f"Too few rows lie off the point masses for {plan.k} components: ask for fewer."
            )

        def rank(choice: tuple[list[Stratum], list[int]]) -> tuple[bool, float]:
            outcome = self._joined(plan, *choice, pulse, False)
            return outcome.ending is HELD, outcome.mixture.bic(self.rows)

        outcome = self._joined(plan, *min(possible, key=rank), pulse, exact)
        notes = [self._describe(mass, outcome.mixture) for mass in ties.masses]
        return replace(outcome, events=(*notes, *outcome.events))

    def _describe(self, mass: PointMass, mixture: Mixture) -> str:
        own = any(
            law.loc[mass.column] == mass.value and not law.scatter[mass.column].any()
            for law in mixture.components
        )
        advice = "" if own else " It has no component of its own: ask for more."
        return mass.describe(self._names) + advice

    def _allot(self, plan: Plan, strata: list[Stratum], pulse: Pulse) -> list[int]:
        """A component for each stratum, and further ones where they gain most; [] if too many."""
        if len(strata) == 1:
            return [plan.k]

        def score(i: int, k: int) -> tuple[bool, float]:
            members, free = strata[i].members, strata[i].free
            rows = self.rows[members][:, free]
            fewer, more = (
                self._solve(replace(plan, k=size), members, free, pulse) for size in (k, k + 1)
            )
            return more.ending is HELD, more.mixture.bic(rows) - fewer.mixture.bic(rows)

        sizes = [1] * len(strata)
        limits = [
            len(each.members) // (model_for("mggd", m).unknowns + 1) if m else 1
            for each in strata
            for m in [int(each.free.sum())]
        ]
        for _ in range(plan.k - len(strata)):
            if not (roomy := [i for i, size in enumerate(sizes) if size < limits[i]]):
                return []
            sizes[
                roomy[0] if len(roomy) == 1 else min(roomy, key=lambda i: score(i, sizes[i]))
            ] += 1
        return sizes

    def _joined(
        self, plan: Plan, strata: list[Stratum], sizes: list[int], pulse: Pulse, exact: bool
    ) -> Outcome:
        weights, laws, parts = list[float](), list[Elliptical](), list[Outcome]()
        family = model_for(plan.family, 1).family.key
        for stratum, k in zip(strata, sizes, strict=True):
            members, free = stratum.members, stratum.free
            on_masses = family, self._exact[members[0]], free, self.ties.steps
            if not free.any():
                weights.append(len(members))
                laws.append(Degenerate(*on_masses, None))
                continue
            parts.append(part := self._solve(replace(plan, k=k), members, free, pulse, exact))
            weights += list(len(members) * part.mixture.weights)
            laws += [
                law if free.all() else Degenerate(*on_masses, law)
                for law in part.mixture.components
            ]
        endings = [part.ending for part in parts] or [CONVERGED]
        return Outcome(
            Mixture(np.array(weights), tuple(laws), plan.family == "gaussian"),
            next((each for each in (HELD, BUDGET_USED) if each in endings), endings[-1]),
            tuple(dict.fromkeys(event for part in parts for event in part.events)),
            max((part.iterations for part in parts), default=1),
        )

    def _solve(
        self, plan: Plan, members: Indices | slice, free: Mask, pulse: Pulse, exact: bool = False
    ) -> Outcome:
        """A mixture for the free columns of these rows."""
        rounded = bool(self.ties.rounded[free].any())
        noisy = rounded and not (exact and plan.k == 1 and plan.family == "gaussian")
        key = plan, noisy, b"" if isinstance(members, slice) else members.tobytes()
        if key not in self._fits:
            rows = (self.rows if noisy else self._exact)[members]
            outcome = self._new_fit(plan, rows if free.all() else rows[:, free], pulse)
            self._fits[key] = replace(outcome, events=(PARTED,) * noisy + outcome.events)
        return self._fits[key]

    def _new_fit(self, plan: Plan, rows: Floats, pulse: Pulse) -> Outcome:
        if plan.k == 1 and self.ties.masses and (ties := find_ties(rows)).masses:
            model, rng = model_for(plan.family, rows.shape[1]), np.random.default_rng(self._seed)
            online = online_for(model, "auto")
            state = unless_failed(fit_law(online, "auto", rows, ties, rng, pulse=pulse))
            mixture = Mixture(np.ones(1), (model.law(state.estimate),), plan.family == "gaussian")
            return Outcome(mixture, state.ending, (), state.iteration)
        last = plan.solve(rows, self._seed, pulse)
        assert last.ending is not None
        return Outcome(last.mixture, last.ending, last.events, last.iteration)
