"""Change points and the control chart on seeded series, beside an X̄–S chart and ruptures."""

import time
from dataclasses import replace

import numpy as np
import ruptures
from scipy.stats import chi2, norm

from raolab.core import change_points
from raolab.core.populations.drift.changes import find_changes
from raolab.core.populations.drift.control_chart import control_chart
from raolab.core.populations.drift.periods import Periods
from raolab.core.populations.samples import Samples
from raolab.core.steps import finish
from support.drift import CHANGING, STEADY
from support.results import Result

# The method's constants were chosen on seeds below 10.
SEED, STEADY_RUNS, CHANGING_RUNS = 2027, 400, 200
BASELINE, RATE = 30, 0.01
#: These are fainter than any target asks for.
FAINT = ("level, 1 SE", "correlation 0 to 0.2")


def ours(populations, rates=(RATE,)):
    """The change points, and for each rate which periods alarm."""
    periods = finish(Periods.of_samples(Samples.of(populations)))
    chart = finish(control_chart(periods, np.arange(BASELINE), RATE))
    charts = [replace(chart, rate=rate) for rate in rates]
    starts = [change.start for change in finish(find_changes(periods))]
    return starts, [chart.distances > chart.limit for chart in charts]


def shewhart(populations):
    """An X̄–S chart for each channel, with probability limits that share the rate."""
    n = np.array([[len(each)] for each in populations])
    means = np.array([each.mean(axis=0) for each in populations])
    squares = np.array([each.var(axis=0, ddof=1) for each in populations]) * (n - 1)
    centre = (n * means)[:BASELINE].sum(axis=0) / n[:BASELINE].sum()
    variance = squares[:BASELINE].sum(axis=0) / (n[:BASELINE] - 1).sum()
    tail = RATE / 4 / means.shape[1]
    of_level = norm.sf(np.abs(means - centre) / np.sqrt(variance / n))
    of_spread = 0.5 - np.abs(chi2.cdf(squares / variance, n - 1) - 0.5)
    return (np.minimum(of_level, of_spread) < tail).any(axis=1)


def pelt(populations):
    """PELT on the means, over the sd that their differences show, with Schwarz's penalty."""
    means = np.array([each.mean(axis=0) for each in populations])
    means /= np.diff(means, axis=0).std(axis=0) / np.sqrt(2)
    search = ruptures.KernelCPD("linear", min_size=3).fit(means)
    return search.predict(pen=(means.shape[1] + 1) * np.log(len(means)))[:-1]


def as_tables(populations):
    return [each.reshape(len(each), -1) for each in populations]


def steady(name, make, rng):
    found = []
    for _ in range(STEADY_RUNS):
        populations = as_tables(make(rng))
        starts, alarms = ours(populations, (RATE, 0.05, 0.001))
        shares = [each[BASELINE:].mean() for each in (*alarms, shewhart(populations))]
        found.append([bool(starts), bool(pelt(populations)), *shares])
    changes, theirs, *alarms, plain = 100 * np.mean(found, axis=0)
    yield Result(f"steady, {name}: a change is reported", changes, "%", at_most=7)
    yield Result("    by ruptures on the means", theirs, "%")
    for rate, share in zip((1, 5, 0.1), alarms, strict=True):
        yield Result(f"    alarms at {rate} %", share, "%", at_most=1.5 * rate)
    yield Result("    alarms of X̄–S at 1 %", plain, "%")


def changing(name, make, rng):
    found = []
    for _ in range(CHANGING_RUNS):
        populations, start = make(rng)
        starts, (alarms,) = ours(populations := as_tables(populations))
        near = [any(abs(x - start) <= 2 for x in each) for each in (starts, pelt(populations))]
        found.append([*near, alarms[start:].mean(), shewhart(populations)[start:].mean()])
    near, theirs, alarms, plain = 100 * np.mean(found, axis=0)
    target = None if name in FAINT else 90
    yield Result(f"{name}: found within two periods", near, "%", at_least=target)
    yield Result("    by ruptures on the means", theirs, "%")
    yield Result("    later periods that alarm", alarms, "%")
    yield Result("    later periods that alarm on X̄–S", plain, "%")


def run(_data):
    for at, (name, make) in enumerate(STEADY.items()):
        yield from steady(name, make, np.random.default_rng([SEED, 0, at]))
    for at, (name, make) in enumerate(CHANGING.items()):
        yield from changing(name, make, np.random.default_rng([SEED, 1, at]))
    rng = np.random.default_rng(SEED)
    for count, runs in ((20, 400), (1000, 100)):
        changed = [bool(change_points(STEADY["normal"](rng, count))) for _ in range(runs)]
        title = f"steady, normal, {count:,} periods: a change is reported"
        yield Result(title, 100 * np.mean(changed), "%", at_most=7)
    for name, channels, every in (
        ("steady", 1, 10_000),
        ("99 steps", 1, 100),
        ("4 channels", 4, 2500),
    ):
        rows = (
            rng.normal(size=(10_000, 50, channels))
            + (np.arange(10_000) // every % 2)[:, None, None]
        )
        began = time.process_time()
        starts = change_points(rows)
        yield Result(f"10,000 periods, {name}", time.process_time() - began, "s", at_most=5)
        yield Result("    changes found", len(starts))
