"""Whole fits of mixtures: choosing a start, allowing for point masses, and comparing by BIC.

Rows that lie on the same point masses form a stratum. Its components have no spread in those
columns, and are fitted to its other columns. A table without masses is a single stratum. The
strata are our own method.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask, Seed
from raolab.core.elliptical.distributions import Degenerate, Elliptical
from raolab.core.elliptical.methods import MODES, LawFitter, unless_failed
from raolab.core.elliptical.mixtures.algorithms import HELD, METHODS, final_state, iterate
from raolab.core.elliptical.mixtures.mixture import FAMILY_KEYS, Mixture, model_for
from raolab.core.elliptical.mixtures.starts import STARTS, check_components, start_mixture
from raolab.core.elliptical.starts import as_samples, without_strays
from raolab.core.elliptical.states import BUDGET_USED, CONVERGED, Termination
from raolab.core.elliptical.ties import PointMass, find_ties
from raolab.core.errors import InputError, check_choice
from raolab.core.steps import Steps, part

#: Up to this many rows "auto" is EM, and the order of the rows has no effect at all.
FEW_ROWS = 20_000
_PILOT_ROWS = 3000
# A stochastic method reads at least this many rows, if need be in many passes.
_LEAST_READ, _LEAST_READ_BY_AUTO = 50_000, 300_000
# After a pilot fit, the small batches of the first 25th of the rows would only add noise.
_HEAD_START = 25
PARTED = "Repeated values were parted by noise as wide as their rounding."
_STRAYS = "Rows left out of the fit, as they lie far from all the others: {}."
_FEWEST_ROWS = 5
# A stratum with this share of the rows gets a component; a smaller one must earn it by BIC.
_LARGE_SHARE = 0.25
TOO_NARROW = Termination(
    "narrower than the rounding",
    "A component is narrower than the rounding, so it describes only the noise: try fewer.",
)


def _alike(one: Mixture, other: Mixture) -> bool:
    """Whether the centres pair off within half a deviation, so that EM would end alike."""
    near = np.array([each.squared_radii(other.centres) for each in one.components]) < 0.25
    return bool(near.any(0).all() and near.any(1).all())


@dataclass(frozen=True, eq=False)
class MixtureResult:
    mixture: Mixture
    ending: Termination
    events: tuple[str, ...]
    iteration: int


@dataclass(frozen=True)
class FitSettings:
    """How to fit. "auto" is EM on few rows, and CIG-DS from a pilot fit on many."""

    k: int
    family: str
    method: str = "auto"
    mode: str = "full"
    start: str = "auto"
    passes: float | None = None

    def __post_init__(self) -> None:
        check_components(self.k)
        check_choice("family", self.family, FAMILY_KEYS)
        check_choice("method", self.method, ("auto", *METHODS))
        check_choice("mode", self.mode, MODES)
        check_choice("start", self.start, ("auto", *STARTS))

    @property
    def _has_pilot(self) -> bool:
        return self.start == self.method == "auto"

    def solve(self, rows: Floats, random_state: Seed = 0) -> Steps[MixtureResult]:
        """Fit rows that `as_samples` has passed, and whose ties a `MixtureFitter` has handled."""
        rng, (n, m), notes = np.random.default_rng(random_state), rows.shape, []
        if n < self.k * (m + 1):
            raise InputError(
                f"{self.k} components in {m} columns need at least {self.k * (m + 1)} rows, "
                f"not {n}."
            )
        if not (many := n > FEW_ROWS):
            rows = rows[np.lexsort(rows.T)[rng.permutation(n)]]
        method = ("cig-ds" if many else "em") if self.method == "auto" else self.method
        if method == "em" and len(rows := without_strays(rows, self.family)) < n:
            notes.append(_STRAYS.format(n - len(rows)))
        least = _LEAST_READ_BY_AUTO if self.method == "auto" else _LEAST_READ
        passes = max(1, least / max(n, 100)) if self.passes is None else self.passes
        start, early = yield from self._start(rows, rng)
        steps = iterate(
            rows,
            start,
            method,
            passes=passes,
            random_state=rng,
            mode=self.mode,
            growing=many,
            head_start=n // _HEAD_START if self._has_pilot and self.mode == "full" else 0,
            shape_prior=self.method == "auto",
        )
        state = yield from final_state(steps)
        assert state.ending is not None
        events = *notes, *early, *state.events
        return MixtureResult(state.mixture, state.ending, events, state.iteration)

    def _start(
        self, rows: Floats, rng: np.random.Generator
    ) -> Steps[tuple[Mixture, tuple[str, ...]]]:
        if not self._has_pilot:
            kind = "trimmed" if self.start == "auto" else self.start
            return start_mixture(rows, self.k, self.family, kind, rng), ()
        size = min(len(rows), max(_PILOT_ROWS, 20 * self.k * rows.shape[1]))
        pilot = without_strays(rows[rng.choice(len(rows), size, replace=False)], self.family)
        # Trimming withstands outliers, but overlooks a small, distant cluster.
        kinds = ("trimmed", "kmeans", "trimmed")[: 3 if self.k > 1 else 1]
        starts, fits = list[Mixture](), []
        for kind in kinds:
            start = start_mixture(pilot, self.k, self.family, kind, rng)
            if not any(_alike(start, other) for other in starts):
                starts.append(start)
                states = iterate(pilot, start, "em", budget=15, tolerance=3e-4, shape_prior=True)
                fits.append((yield from final_state(states)))
        fits = [fit for fit in fits if fit.ending is not HELD] or fits
        if len(fits) == 1:
            return fits[0].mixture, fits[0].events
        scores = np.array([fit.mixture.logpdf(pilot).mean() for fit in fits])
        best = fits[int(np.argmax(scores >= scores.max() - 1e-6))]
        return best.mixture, best.events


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
        self._fits: dict[tuple[FitSettings, bool, bytes], MixtureResult] = {}

    def fit(self, settings: FitSettings, *, exact: bool = True) -> Steps[MixtureResult]:
        """With `exact`, a Gaussian that is alone in its stratum is fitted without noise."""
        ties, ranked = self.ties, []
        if not ties.masses:
            everything = slice(None), np.ones_like(ties.rounded)
            return (yield from self._solve(settings, *everything, exact))
        choices = [stratify(self._exact, ties.masses, settings.k, s) for s in (0, _LARGE_SHARE)]
        for strata in choices[: 1 if len(choices[0]) == len(choices[1]) else 2]:
            if sizes := (yield from self._allot(settings, strata)):
                tried = yield from self._joined(settings, strata, sizes, exact=False)
                ranked.append((tried.ending is HELD, tried.mixture.bic(self.rows), strata, sizes))
        if not ranked:
            raise InputError(
                f"Too few rows lie off the point masses for {settings.k} components: ask for fewer."
            )
        *_, strata, sizes = min(ranked, key=lambda choice: choice[:2])
        outcome = yield from self._joined(settings, strata, sizes, exact)
        notes = [self._describe(mass, outcome.mixture) for mass in ties.masses]
        return replace(outcome, events=(*notes, *outcome.events))

    def _describe(self, mass: PointMass, mixture: Mixture) -> str:
        own = any(
            law.loc[mass.column] == mass.value and not law.scatter[mass.column].any()
            for law in mixture.components
        )
        advice = "" if own else " It has no component of its own: ask for more."
        return mass.describe(self._names) + advice

    def _allot(self, settings: FitSettings, strata: list[Stratum]) -> Steps[list[int]]:
        """A component for each stratum, and further ones where they gain most; [] if too many."""
        if len(strata) == 1:
            return [settings.k]

        def bic_change(i: int) -> Steps[tuple[bool, float]]:
            members, free = strata[i].members, strata[i].free
            rows = self.rows[members][:, free]
            fewer = yield from self._solve(replace(settings, k=sizes[i]), members, free)
            more = yield from self._solve(replace(settings, k=sizes[i] + 1), members, free)
            return more.ending is HELD, more.mixture.bic(rows) - fewer.mixture.bic(rows)

        sizes = [1] * len(strata)
        limits = [_most_components(len(each.members), int(each.free.sum())) for each in strata]
        for _ in range(settings.k - len(strata)):
            if not (roomy := [i for i, size in enumerate(sizes) if size < limits[i]]):
                return []
            changes = {}
            for i in roomy:
                changes[i] = (yield from bic_change(i)) if len(roomy) > 1 else (False, 0.0)
            sizes[min(changes, key=changes.__getitem__)] += 1
        return sizes

    def _joined(
        self, settings: FitSettings, strata: list[Stratum], sizes: list[int], exact: bool
    ) -> Steps[MixtureResult]:
        weights, laws, parts = list[float](), list[Elliptical](), list[MixtureResult]()
        family = model_for(settings.family, 1).family.key
        for stratum, k in zip(strata, sizes, strict=True):
            members, free = stratum.members, stratum.free
            on_masses = family, self._exact[members[0]], free, self.ties.steps
            if not free.any():
                weights.append(len(members))
                laws.append(Degenerate(*on_masses, None))
                continue
            fit = yield from self._solve(replace(settings, k=k), members, free, exact)
            parts.append(fit)
            weights += list(len(members) * fit.mixture.weights)
            laws += [
                law if free.all() else Degenerate(*on_masses, law) for law in fit.mixture.components
            ]
        endings = [part.ending for part in parts] or [CONVERGED]
        return MixtureResult(
            Mixture(np.array(weights), tuple(laws), settings.family == "gaussian"),
            next((each for each in (HELD, BUDGET_USED) if each in endings), endings[-1]),
            tuple(dict.fromkeys(event for part in parts for event in part.events)),
            max((part.iteration for part in parts), default=1),
        )

    def _solve(
        self, settings: FitSettings, members: Indices | slice, free: Mask, exact: bool = False
    ) -> Steps[MixtureResult]:
        """A mixture for the free columns of these rows."""
        rounded = bool(self.ties.rounded[free].any())
        noisy = rounded and not (exact and settings.k == 1 and settings.family == "gaussian")
        key = settings, noisy, b"" if isinstance(members, slice) else members.tobytes()
        if key not in self._fits:
            rows = (self.rows if noisy else self._exact)[members]
            outcome = yield from self._new_fit(settings, rows if free.all() else rows[:, free])
            self._fits[key] = replace(outcome, events=(PARTED,) * noisy + outcome.events)
        return self._fits[key]

    def _new_fit(self, settings: FitSettings, rows: Floats) -> Steps[MixtureResult]:
        if settings.k == 1 and self.ties.masses and (ties := find_ties(rows)).masses:
            model = model_for(settings.family, rows.shape[1])
            state = unless_failed((yield from LawFitter(model).fit(rows, ties, self._seed)))
            mixture = Mixture(np.ones(1), (model.law(state.estimate),), model.gaussian)
            return MixtureResult(mixture, state.ending, (), state.iteration)
        return (yield from settings.solve(rows, self._seed))


@dataclass(frozen=True, eq=False)
class MixtureFit(MixtureResult):
    log_likelihood: float
    bic: float


@dataclass(frozen=True, eq=False)
class MixtureComparison:
    #: By family and number of components.
    fits: dict[tuple[str, int], MixtureFit]
    notes: tuple[str, ...]
    masses: tuple[PointMass, ...]

    @property
    def sound(self) -> dict[tuple[str, int], MixtureFit]:
        """The fits that compete: those that owe nothing to a collapse or to the dithering."""
        fits = self.fits.items()
        return {key: fit for key, fit in fits if fit.ending not in (HELD, TOO_NARROW)} or self.fits

    @property
    def best(self) -> MixtureFit:
        return min(self.sound.values(), key=lambda fit: fit.bic)


def _most_components(n: int, m: int) -> int:
    """So many that each has more rows than parameters, as BIC assumes."""
    return n // (model_for("mggd", m).unknowns + 1) if m else 1


def sizes_to_try(rows: Floats, most: int = 8) -> range:
    """The numbers of components that the rows can bear."""
    return range(1, max(1, min(most, _most_components(*rows.shape))) + 1)


def compare_mixtures(
    rows: Floats,
    families: Sequence[str],
    sizes: Sequence[int],
    method: str = "auto",
    names: Sequence[str] | None = None,
) -> Steps[MixtureComparison]:
    """Fit rows that `as_samples` has passed."""
    n, notes, fits, done = len(rows), [], {}, 0
    # All are judged on the same rows: strays would swamp a BIC, and ties reward the sharpest peak.
    for family in families:
        rows = without_strays(rows, family)
    if len(rows) < n:
        notes.append(_STRAYS.format(n - len(rows)))
    fitter, work = MixtureFitter(rows, names=names), len(families) * sum(sizes)
    if fitter.ties.rounded.any():
        notes.append(PARTED)
    for family, k in product(families, sizes):
        settings, before, done = FitSettings(k, family, method), done, done + k
        try:
            judged = (yield from part(fitter.fit(settings, exact=False), before, work)).mixture
        except InputError:
            # A search passes over the sizes that the rows cannot bear.
            if k == sizes[0]:
                raise
            continue
        found = yield from part(fitter.fit(settings), before, work)
        total, bic = float(judged.logpdf(fitter.rows).sum()), judged.bic(fitter.rows)
        events = tuple(event for event in found.events if event not in notes)
        wide = all(fitter.ties.resolves(law.covariance.diagonal()) for law in judged.components)
        ending = found.ending if wide else TOO_NARROW
        fits[family, k] = MixtureFit(found.mixture, ending, events, found.iteration, total, bic)
    return MixtureComparison(fits, tuple(notes), fitter.ties.masses)
