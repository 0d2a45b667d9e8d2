import numpy as np
import pandas as pd
import pytest
from scipy import stats

from raolab.core import InputError, change_points
from raolab.core.populations.drift.changes import find_changes
from raolab.core.populations.drift.control_chart import MAX_DISTANCE, _limit, control_chart
from raolab.core.populations.drift.noise import sampling_noise
from raolab.core.populations.drift.periods import Periods
from raolab.core.populations.samples import Samples
from raolab.core.steps import finish
from support.drift import CHANGING, STEADY


def periods_of(populations):
    return finish(Periods.of_samples(Samples.of([x.reshape(len(x), -1) for x in populations])))


def charted(populations, rate=0.01):
    return finish(control_chart(periods_of(populations), np.arange(30), rate))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("level, 3 SE", "level"),
        ("spread, 3 SE", "spread"),
        ("normal to exponential", "shape"),
        ("normal to uniform", "shape"),
        ("correlation 0 to 0.5", "correlation"),
    ],
)
def test_a_change_is_found_and_named(name, kind, rng):
    populations, start = CHANGING[name](rng)
    periods = periods_of(populations)
    (change,) = finish(find_changes(periods))
    assert abs(change.start - start) <= 2
    assert periods.columns[change.columns[0]].aspect.kind == kind


def test_steady_series_seldom_change_or_alarm(rng):
    series = [make(rng) for make in STEADY.values() for _ in range(5)]
    assert sum(bool(change_points(each)) for each in series) <= 4
    alarms = [np.mean((x := charted(each, 0.05)).distances[30:] > x.limit) for each in series]
    assert 0.015 < np.mean(alarms) < 0.075


@pytest.mark.parametrize(("count", "every"), [(6, 3), (12, 6), (60, 10), (2000, 250)])
def test_glaring_steps_are_all_found_in_short_and_long_series(count, every, rng):
    rows = rng.normal(size=(count, 40)) + 3 * (np.arange(count) // every % 2)[:, None]
    assert change_points(rows) == list(range(every, count, every))


def test_units_and_the_direction_of_time_change_nothing(rng):
    populations, _ = CHANGING["spread, 3 SE"](rng)
    (start,) = change_points(populations)
    assert change_points([1e-9 * (each + 1e4) for each in populations]) == [start]
    assert change_points(populations[::-1]) == [100 - start]


def test_a_lone_outlier_alarms_but_is_no_change(rng):
    rows = rng.normal(size=(80, 50))
    rows[60] += 10
    assert change_points(rows) == []
    assert charted(rows).greatest(1) == [60]


def test_a_wider_spread_is_no_change_of_level(rng):
    rows = rng.normal(size=(80, 50)) * np.where(np.arange(80) < 50, 1, 30)[:, None]
    periods = periods_of(rows)
    (change,) = finish(find_changes(periods))
    assert [periods.columns[x].aspect.kind for x in change.columns] == ["spread"]


def test_categories_missing_values_and_tiny_populations(rng):
    def frame(share, size):
        weights = np.where(rng.random(size) < 0.2, np.nan, rng.normal(size=size))
        return pd.DataFrame(
            {"kind": rng.choice(["a", "b"], size, p=[share, 1 - share]), "w": weights}
        )

    sizes = [1, 2, *[80] * 38]
    assert change_points([frame(0.2 + 0.5 * (at >= 25), n) for at, n in enumerate(sizes)]) == [25]


def test_a_rate_of_defects_changes_only_in_level(rng):
    periods = periods_of(1.0 * (rng.random((60, 80)) < np.repeat([[0.1], [0.4]], 30, axis=0)))
    (change,) = finish(find_changes(periods))
    assert [periods.columns[x].aspect.kind for x in change.columns] == ["level"]


def test_a_constant_series_changes_only_when_it_moves():
    rows = np.full((60, 10), 0.1)
    assert change_points(rows) == []
    assert not len(charted(rows).alarms)
    rows[40:] = 0.2
    assert change_points(rows) == [40]
    assert (charted(rows).distances[40:] == MAX_DISTANCE).all()


def test_few_populations_have_no_change_and_bad_ones_are_refused(rng):
    assert change_points(rng.normal(size=(5, 20)) + 9 * np.arange(5)[:, None]) == []
    with pytest.raises(InputError, match="no populations"):
        change_points([])
    with pytest.raises(InputError, match="at least 5 periods"):
        finish(control_chart(periods_of(rng.normal(size=(9, 9))), np.arange(4), 0.01))


def test_later_periods_move_neither_the_limit_nor_earlier_distances(rng):
    rows = [*rng.exponential(size=(50, 30)), *rng.normal(9, 9, (10, 300))]
    short, long = charted(rows[:50]), charted(rows)
    assert long.limit == pytest.approx(short.limit)
    assert long.distances[:50] == pytest.approx(short.distances, rel=1e-5)


def test_the_bootstrap_agrees_with_normal_theory(rng):
    rows = [rng.normal(3, 2, n) for n in [12, 100] * 100]
    points = np.array([[[x.mean(), x.std()]] for x in rows])
    summaries = Periods.of_points(points, np.array([[len(x)] for x in rows], float))
    drawn, exact = (
        finish(sampling_noise(x, np.arange(200))) for x in (periods_of(rows), summaries)
    )
    assert drawn.values[:, :2] == pytest.approx(exact.values, abs=0.06)
    assert drawn.variances[:, :2] == pytest.approx(exact.variances, rel=0.2)


def test_with_normal_errors_the_limit_is_students(rng):
    expected = stats.t.isf(0.01 / 8, 29)
    assert _limit(0.01, np.full(4, 29.0), None) == pytest.approx(expected, abs=1e-5)
    errors = stats.norm.ppf((np.arange(5000) + 0.5) / 5000)[:, None].repeat(4, axis=1)
    assert _limit(0.01, np.full(4, 29.0), errors) == pytest.approx(expected, rel=0.01)
    assert _limit(0.01, np.full(4, 29.0), rng.laplace(0, 0.5**0.5, (5000, 4))) > 1.15 * expected


@pytest.mark.parametrize(
    "draw",
    [lambda rng: rng.normal(size=(100, 2)), lambda rng: 1.0 * (rng.random((100, 50)) < 0.01)],
    ids=["two rows", "rare events"],
)
def test_coordinates_with_skewed_errors_seldom_change_falsely(draw):
    rng = np.random.default_rng(11)
    assert sum(bool(change_points(list(draw(rng)))) for _ in range(100)) <= 7
