"""Clusters, probabilities and false alarms under default settings, on seeded draws."""

import numpy as np

from raolab.core.populations.rules import RULES
from support.processes import alarm_rates, cluster_count, overconfidence
from support.results import Result

#: The standard error of the mean of 30 rows of sd 1.
NOISE = 30**-0.5
ONE_PROCESS = {
    "n of 10 or 100": (200, {"n": [10, 100]}),
    "n of 3 or 300": (40, {"n": [3, 300]}),
    "exponential": (200, {"law": "exponential"}),
    "log-normal, n of 5 or 500": (200, {"law": "log-normal", "n": [5, 500]}),
    "log-normal": (2000, {"law": "log-normal"}),
    "t₃": (20, {"law": "t₃"}),
    "t₃, 20 bands, n of 5 or 50": (60, {"law": "t₃", "bands": 20, "n": [5, 50]}),
    "10 bands correlated at 0.9": (100, {"bands": 10, "correlation": 0.9}),
    "counts, n of 8": (300, {"law": "counts", "n": 8}),
}
SEVERAL = {
    "3 standard errors apart": (200, 2, 3 * NOISE, {}),
    "4 standard errors apart": (200, 2, 4 * NOISE, {}),
    "5 standard errors apart": (40, 2, 5 * NOISE, {}),
    "8 standard errors apart": (16, 2, 8 * NOISE, {}),
    "6 standard errors apart": (60, 3, 6 * NOISE, {}),
    "1 sd apart, n of 10 or 100": (200, 2, 1, {"n": [10, 100]}),
    "1 sd apart, exponential": (200, 3, 1, {"law": "exponential"}),
    "1.2 sd apart, 5 correlated bands": (200, 2, 1.2, {"bands": 5, "correlation": 0.9}),
}
DRIFTING = [
    *((50, {"drift": drift}) for drift in (0.5, 1, 3)),
    (15, {"drift": 1}),
    (50, {"drift": 1, "rows": False}),
    (50, {"drift": 1, "n": [10, 100]}),
    (50, {"drift": 1, "sd_drift": 0.3}),
    (15, {"drift": 1, "rows": False, "law": "t₃"}),
]


def run(_data):
    yield from _clusters()
    yield from _probabilities()
    yield from _false_alarms()
    yield from _drifting_means()


def _draws(count, measure, *arguments, **options):
    rng = np.random.default_rng(0)
    return np.array([measure(rng, *arguments, **options) for _ in range(count)])


def _clusters():
    for name, (count, options) in ONE_PROCESS.items():
        for sized, target in ((True, 95), (False, None)):
            found = _draws(100, cluster_count, count, sized=sized, **options)
            title = f"one cluster: {count} × {name}{'' if sized else '; no sizes'}"
            yield Result(title, 100 * (found == 1).mean(), "%", at_least=target)
    for name, (count, processes, gap, options) in SEVERAL.items():
        found = _draws(100, cluster_count, count, processes, gap, **options)
        title = f"{processes} clusters: {count} × {name}"
        yield Result(title, 100 * (found == processes).mean(), "%")


def _probabilities():
    settings = [(rule, (200, 200), {}) for rule in RULES] + [
        ("riemannian", (30, 30), {}),
        ("riemannian", (360, 40), {}),
        ("riemannian", (40,) * 5, {}),
        ("riemannian", (200, 200), {"correlation": 0, "gap": 0.4}),
    ]
    for rule, counts, options in settings:
        own, calibrated = _draws(20, overconfidence, rule, counts, **options).T
        title = f"{rule}, {counts}{', independent' if options else ''}"
        yield Result(f"{title}: overconfidence uncalibrated", own.mean())
        yield Result("  calibrated", calibrated.mean(), at_least=-0.05, at_most=0.05)
        yield Result("  its sd between draws", calibrated.std())


def _alarms(each, **options):
    """Small tables differ more, and get more draws, for a standard error of about 0.15 points."""
    return 100 * _draws(max(40, 3000 // each), alarm_rates, each, **options).mean(axis=0)


def _false_alarms():
    for law in ("normal", "log-normal", "t₃"):
        for each, n in ((15, 30), (50, 30), (200, 30), (50, [10, 100])):
            for rows in (True, False):
                own, new = _alarms(each, law=law, n=n, rows=rows)
                title = f"{law}, 2 × {each}, n of {n}, {'rows' if rows else 'summaries'}"
                yield Result(f"{title}: false alarms", own, "%", at_most=1.5)
                yield Result("  among new populations", new, "%", at_most=1.5)
    for law, scale in (("normal", 1.5), ("log-normal", 3), ("log-normal", 10), ("t₃", 3)):
        found = _draws(20, alarm_rates, 50, scale, law=law)[:, 1]
        yield Result(f"{law}, 2 × 50: found, if {scale} times as wide", 100 * found.mean(), "%")


def _drifting_means():
    for each, options in DRIFTING:
        own, new = _alarms(each, **options)
        yield Result(f"2 × {each}, {options}: false alarms", own, "%", at_most=1.5)
        yield Result("  among new populations", new, "%", at_most=1.5)
    found = _draws(20, alarm_rates, 50, 1.5, drift=1)[:, 1]
    yield Result("normal, 2 × 50, drift 1: found, if 1.5 times as wide", 100 * found.mean(), "%")
