"""The marginal likelihood, shrinkage, cross-validation and misfits, on simulated populations."""

import time

import numpy as np

from raolab.core.geometry.halfplane import exp_map
from raolab.core.populations.outliers import OutlierTest
from raolab.core.populations.rules import RULES, fit_rule
from raolab.core.populations.validation import cross_validate
from raolab.core.steps import finish
from support.results import Result
from support.simulated import draw, population_set


def run(_data):
    for part in (small_populations, shrinkage, false_alarms, power, spread, speed):
        yield from part(np.random.default_rng(2014))


def small_populations(rng):
    # Bands are fitted independently, so each is one more trial.
    points, labels, sizes = draw(rng, [0.2], 2000, bands=20, n=5)
    exact = fit_rule("riemannian", points, labels, "auto", sizes).gammas
    laplace = fit_rule("riemannian", points, labels).gammas
    yield Result("γ = 0.2 from 2,000 of n = 5: Laplace, mean of 20", laplace.mean())
    yield Result("  exact, mean", exact.mean())
    yield Result("  exact, largest error", abs(exact - 0.2).max(), at_most=0.03)
    for classes in (1, 4):
        points, labels, sizes = draw(rng, [0.2] * classes, 12, bands=400, n=5)
        for strength in (0, "auto"):
            gammas = fit_rule("riemannian", points, labels, strength, sizes).gammas
            name = f"{classes} class(es) of 12 of n = 5, shrinkage {strength}"
            yield Result(f"{name}: γ < 0.05", 100 * (gammas < 0.05).mean(), "%")
            yield Result("  median γ", np.median(gammas))


def shrinkage(rng):
    for name, gammas in {
        "5 equal γ": [0.3] * 5,
        "5 γ from 0.2 to 0.45": np.geomspace(0.2, 0.45, 5),
        "γ = 0.02 among four of 0.5": [0.02] + [0.5] * 4,
    }.items():
        for count in (3, 8, 30):
            points, labels, _ = draw(rng, gammas, count, bands=300)
            new, truth, _ = draw(rng, gammas, 60, bands=300)
            none, auto = (fit_rule("riemannian", points, labels, s) for s in (0, "auto"))
            gain = np.mean(
                [
                    auto.class_score(k, new[truth == k]) - none.class_score(k, new[truth == k])
                    for k in range(5)
                ]
            )
            yield Result(f"{name}, {count} a class: held-out gain of auto", gain / 300, "nats", 0)
            if gammas[0] < 0.1:
                yield Result("  the tight class's median γ", np.median(auto.gammas[0]))


def _alarms(rng, trials, count, gamma=0.3, **options):
    """The shares of training and of new members of one class with p below 1 %."""
    shares = []
    for _ in range(trials):
        points, labels, sizes = draw(rng, [gamma], count + 200, **options)
        old, new = (None, None) if sizes is None else (sizes[:count], sizes[count:])
        misfits = OutlierTest.fit(points[:count], labels[:count], old)
        found = misfits.training_p_values, misfits.p_values(points[count:], new)
        shares.append([(p < 0.01).mean() for p in found])
    return 100 * np.mean(shares, axis=0)


def false_alarms(rng):
    for name, trials, count, options in [
        ("3 populations", 1500, 3, {}),
        ("8 populations", 1000, 8, {}),
        ("8, γ = 1.5", 500, 8, {"gamma": 1.5}),
        ("8 of n = 5", 500, 8, {"n": 5}),
        ("8, 6 correlated bands", 500, 8, {"bands": 6, "correlation": 0.9}),
        ("8, stretched 4 to 1", 2500, 8, {"stretch": 4}),
        ("200 populations", 100, 200, {}),
        ("200 of n = 3 to 100", 100, 200, {"n": [3, 5, 10, 100], "gamma": 0.1}),
        ("200 of n = 5, 6 correlated bands", 50, 200, {"n": 5, "bands": 6, "correlation": 0.9}),
    ]:
        training, new = _alarms(rng, trials, count, **options)
        yield Result(f"false alarms at 1 %, {name}: training", training, "%", at_most=1.5)
        yield Result("  new", new, "%", at_most=1.5)


def power(rng):
    for count, outliers, away in [
        (8, 1, 6),
        (8, 1, 12),
        (8, 2, 30),
        (50, 1, 4),
        (50, 1, 6),
        (50, 5, 12),
    ]:
        found = []
        for _ in range(200):
            points, labels, _ = draw(rng, [0.1], count)
            angle = rng.uniform(0, 2 * np.pi)
            points[:outliers] = exp_map(
                (0, 1), 0.1 * away * np.array([np.cos(angle), np.sin(angle)])
            )
            found.append(OutlierTest.fit(points, labels).training_p_values[:outliers] < 0.01)
        name = f"found at 1 %: {outliers} of {count} training populations, {away} γ away"
        yield Result(name, 100 * np.mean(found), "%")


def spread(rng):
    new, truth, _ = draw(rng, [0.4] * 3, 3000)
    misses = []
    for _ in range(100):
        points, labels, _ = draw(rng, [0.4] * 3, 20)
        found = finish(cross_validate(population_set(points, labels), ["riemannian"]))
        actual = (fit_rule("riemannian", points, labels).decide(new) == truth).mean()
        errors = found.spread("riemannian"), found.accuracies["riemannian"].std(ddof=1)
        misses.append(abs(found.mean("riemannian") - actual) / 2 <= np.array(errors))
    honest, naive = 100 * np.mean(misses, axis=0)
    yield Result("true accuracy within 2 spreads of the cross-validated one", honest, "%", 90)
    yield Result("  within 2 standard deviations of the repeats", naive, "%")


def _timed(name, work):
    start = time.process_time()
    work()
    return Result(name, time.process_time() - start, "s of CPU")


def speed(rng):
    for count, bands, n in [(600, 3, 10), (20_000, 1, 100)]:
        yield from _speed(*draw(rng, [0.2] * 5, count, bands=bands, n=n))


def _speed(points, labels, sizes):
    table = population_set(points, labels, sizes=sizes, effective_sizes=sizes)
    yield _timed(
        f"{len(points):,} of n = {sizes[0, 0]:g}, {points.shape[1]} band(s): fit and score",
        lambda: fit_rule("riemannian", points, labels, "auto", sizes).scores(points, sizes),
    )
    yield _timed("  misfits", lambda: OutlierTest.fit(points, labels, sizes))
    yield _timed(
        "  cross-validate the exact rule", lambda: finish(cross_validate(table, ["riemannian"]))
    )
    yield _timed("  cross-validate all rules", lambda: finish(cross_validate(table, list(RULES))))
