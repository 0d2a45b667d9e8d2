import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from raolab.core import MGGD, EllipticalEstimator, StudentT
from raolab.core.elliptical.methods import METHODS
from support.streams import ORDERS, streamed

LOC, SCATTER = np.array([1.0, -2, 3]), np.array([[2, 0.6, 0], [0.6, 1, -0.3], [0, -0.3, 0.5]])
LAWS = {"mggd": MGGD(LOC, SCATTER, 2), "student-t": StudentT(LOC, SCATTER, 7)}
each_family = pytest.mark.parametrize("family", LAWS)


def excess(estimator, law):
    """The Kullback–Leibler divergence from the truth, on fresh draws."""
    fresh = law.rvs(20_000, 99)
    return law.logpdf(fresh).mean() - estimator.score(fresh)


@parametrize_with_checks(
    [*map(EllipticalEstimator, LAWS), EllipticalEstimator(method="cig-online")]
)
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)


@each_family
@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_law_in_a_sorted_file(family, method):
    rows = LAWS[family].rvs(20_000, 0)
    rows = rows[rows[:, 0].argsort()]
    fitted, allowed = EllipticalEstimator(family, method=method).fit(rows), 0.002
    if method == "sg":  # one pass leaves it far from the law in any order
        in_order = EllipticalEstimator(family, method=method, shuffle=False).fit(rows)
        allowed = excess(in_order, LAWS[family]) / 20
    if method == "cig-constant":  # a step η leaves an excess of about η/4 for each of 10 unknowns
        allowed = 2 * 10 * 0.003 / 4
    assert excess(fitted, LAWS[family]) < allowed


def test_the_default_ends_where_the_fixed_point_circles():
    rows = np.random.default_rng(0).random((5, 3))
    with pytest.warns(ConvergenceWarning):
        circling = EllipticalEstimator(method="fixed-point").fit(rows)
    default = EllipticalEstimator().fit(rows)
    assert default.ending_.name == "β on a bound"
    assert default.score(rows) > circling.score(rows)


def test_the_default_is_scipys_maximum_on_a_small_sample():
    values = stats.t.rvs(3, 5, 2, size=60, random_state=0)
    law = EllipticalEstimator("student-t").fit(values[:, None]).distribution_
    assert [law.beta, *law.loc, law.factor.item()] == pytest.approx(stats.t.fit(values), rel=2e-3)


def test_the_default_is_the_maximum_on_a_large_sample():
    rows = LAWS["mggd"].rvs(60_000, 0)
    plain = EllipticalEstimator(method="fixed-point").fit(rows)
    assert EllipticalEstimator().fit(rows).score(rows) == pytest.approx(plain.score(rows), abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_known_values_stay(method):
    rows = LAWS["mggd"].rvs(500, 0)
    law = EllipticalEstimator(method=method, loc=LOC, beta=2).fit(rows).distribution_
    assert (law.loc == LOC).all() and law.beta == 2


@pytest.mark.parametrize("rounded", [False, True])
def test_chunks_and_glances_change_nothing(rounded):
    rows = LAWS["mggd"].rvs(1500, 0)
    rows = rows.round() if rounded else rows
    glanced = streamed(EllipticalEstimator(), rows[:1234], 617)
    assert glanced.ending_.name == "all samples seen"
    fits = [streamed(EllipticalEstimator(), rows, size) for size in (1, 57, 100_000)] + [
        glanced.partial_fit(rows[1234:])
    ]
    for fit in fits[1:]:
        assert np.array_equal(fit.distribution_.scatter, fits[0].distribution_.scatter)
        assert fit.n_samples_seen_ == 1500


@pytest.mark.parametrize("seen", [50, 999, 1000, 3001])
def test_the_newest_row_counts(seen):
    estimator = streamed(EllipticalEstimator(), LAWS["mggd"].rvs(seen, 0), 400)
    before = estimator.distribution_.loc[0]
    assert estimator.partial_fit([LOC + np.array([2, 0.6, 0])]).distribution_.loc[0] > before


def test_memory_stops_growing():
    estimator, sizes = EllipticalEstimator(), []
    for seed in range(3):
        sizes.append(len(pickle.dumps(estimator.partial_fit(LAWS["mggd"].rvs(250_000, seed)))))
    assert max(sizes) < 750_000  # the sample of 10,000 rows, and at most a batch of 20,000


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("n", [3000, 40_000])
def test_a_stream_in_any_order_gives_the_right_fit(order, n):
    law = StudentT(LOC, SCATTER, 5)
    rows = law.rvs(n, 0)
    fitted = streamed(EllipticalEstimator("student-t"), ORDERS[order](rows), 700)
    assert fitted.distribution_.df == pytest.approx(stats.t.fit(rows[:, 0])[0], rel=0.25)
    assert excess(fitted, law) < 0.004 and fitted.n_samples_seen_ == n
    assert ("sorted" in fitted.ending_.advice) == (n > 10_000 and order != "shuffled")


def test_a_stream_may_begin_with_a_constant_column():
    rows = ORDERS["first column rising"](np.random.default_rng(0).poisson(1, (6000, 2)))
    fitted = streamed(EllipticalEstimator(beta=1), rows, 500)
    assert fitted.distribution_.loc == pytest.approx(rows.mean(0))


def test_a_stream_goes_on_from_a_fit():
    rows = LAWS["mggd"].rvs(20_000, 0)
    estimator = EllipticalEstimator().fit(rows[:200]).partial_fit(rows[200:])
    assert estimator.n_samples_seen_ == 20_000
    assert excess(estimator, LAWS["mggd"]) < 0.002


@each_family
@pytest.mark.parametrize("row", [50, 500, 5000])
def test_a_stream_recovers_from_a_wild_value(family, row):
    rows = LAWS[family].rvs(50_000, 0)
    rows[row, 1] = 1e9
    assert excess(streamed(EllipticalEstimator(family), rows, 777), LAWS[family]) < 0.005


@pytest.mark.parametrize("method", ["auto", "cig-offline", "cig-online"])
def test_tails_heavier_than_cauchys(method):
    rows = stats.t.rvs(0.7, size=(20_000, 1), random_state=0)
    law = EllipticalEstimator("student-t", method=method).fit(rows).distribution_
    assert (law.beta, law.factor.item()) == pytest.approx((0.7, 1), rel=0.05)


@each_family
def test_units_and_precision_do_not_matter(family):
    rows, units = 0.3 * LAWS[family].rvs(3000, 0), np.array([1e-9, 1, 1e6])
    plain, scaled, single = (
        EllipticalEstimator(family).fit(x).distribution_
        for x in (rows, rows * units, (rows + 9999).astype(np.float32))
    )
    assert scaled.scatter / np.outer(units, units) == pytest.approx(plain.scatter, rel=1e-6)
    assert single.scatter == pytest.approx(plain.scatter, abs=2e-4)


@each_family
@pytest.mark.parametrize("fit", ["fit", "partial_fit"])
@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize("ties", ["rounded", "spike", "spike in one column"])
def test_ties_do_not_collapse_the_fit(family, fit, columns, ties):
    rows = np.random.default_rng(0).normal(size=(4000, columns))
    if ties == "rounded":
        rows = (0.7 * rows).round()
    else:
        rows[::4, : columns if ties == "spike" else 1] = 0
    law = getattr(EllipticalEstimator(family), fit)(rows).distribution_
    held = law.squared_radii(rows) < law.radial_ppf(0.9)
    assert 0.83 < held.mean() < 0.98
    assert law.beta > (0.35 if family == "mggd" else 1.5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table[:2], "at least 4 rows"),
        (lambda table: table.assign(b=7.0), "“b” is constant"),
        (lambda table: table.assign(c=table.a), "“a”, “c” repeat"),
    ],
)
def test_a_flat_table_is_refused_by_name(change, cause):
    table = change(pd.DataFrame(LAWS["mggd"].rvs(50, 0), columns=list("abc")))
    with pytest.raises(ValueError, match=cause):
        EllipticalEstimator().fit(table)
    with pytest.raises(ValueError, match=cause):
        EllipticalEstimator().partial_fit(table).sample()


def test_a_failed_run_gives_no_distribution():
    with pytest.raises(ValueError, match="no covariance"):
        EllipticalEstimator("student-t", method="moments", beta=2).fit(LAWS["mggd"].rvs(50, 0))
