import numpy as np
import pandas as pd
import pytest
from scipy import stats

from raolab.core import MGGD, StudentT
from raolab.core.elliptical.comparison import compare_families
from raolab.core.io.rows import numeric_columns, numeric_rows
from raolab.core.io.tables import read_table
from raolab.core.steps import finish

SCATTER = [[2, 0.5], [0.5, 1]]


@pytest.fixture
def table_of(tmp_path):
    def write(frame):
        pd.DataFrame(frame).to_csv(tmp_path / "table.csv", index=False)
        return read_table(tmp_path / "table.csv")

    return write


@pytest.mark.parametrize(
    ("key", "law"),
    [
        ("gaussian", MGGD([0, 5], SCATTER, 1)),
        ("mggd", MGGD([0, 5], SCATTER, 3)),
        ("student-t", StudentT([0, 5], SCATTER, 3)),
    ],
)
def test_the_true_family_wins_and_follows_the_line(table_of, key, law):
    x, y = law.rvs(3000, 0).T
    found = finish(compare_families(table_of({"x": x, "y": y}), ["x", "y"]))
    fit = found.fits[found.best]
    assert found.best == key
    assert 0 < fit.log_likelihood / 3000 - fit.held_out < 0.01
    assert len(fit.quantiles) <= 300
    assert np.median(np.abs(np.log(fit.quantiles[:, 1] / fit.quantiles[:, 0]))) < 0.03


def test_one_column_agrees_with_scipy(table_of):
    x = np.random.default_rng(0).normal(3, 2, 400)
    fit, normal = (
        finish(compare_families(table_of({"x": x}), ["X"])).fits["gaussian"],
        stats.norm.fit(x),
    )
    assert fit.bic == pytest.approx(2 * np.log(400) - 2 * stats.norm.logpdf(x, *normal).sum())
    assert fit.curve()[:, 1] == pytest.approx(stats.norm.pdf(fit.curve()[:, 0], *normal))


def test_rounding_does_not_pass_for_heavy_tails(table_of):
    x = np.random.default_rng(0).normal(0, 1, 1000).round()
    found = finish(compare_families(table_of({"x": x}), ["x"]))
    assert found.best == "gaussian"
    assert "Values repeat in x" in found.notes[0]


def test_a_gap_within_its_error_is_no_gap(table_of):
    leads = 0
    for seed in range(8):
        found = finish(
            compare_families(table_of({"x": MGGD(0, 1, 1).rvs(2000, seed)[:, 0]}), ["x"])
        )
        leads += any(fit.held_out > found.fits[found.best].held_out for fit in found.fits.values())
        assert "cannot tell" in found.verdict
    assert leads
    heavy = finish(compare_families(table_of({"x": StudentT(0, 1, 3).rvs(2000, 0)[:, 0]}), ["x"]))
    rows = [heavy.fits[key].held_out_rows for key in ("gaussian", heavy.best)]
    gap, error = heavy.held_out_gap("gaussian")
    assert gap / error == pytest.approx(stats.ttest_rel(*rows).statistic)
    assert "Gaussian" not in heavy.verdict


def test_only_measurements_are_proposed_and_only_complete_rows_read(table_of):
    x, y = np.random.default_rng(0).normal(size=(2, 60)).astype(object)
    x[3], y[3], y[8] = None, None, "broken"
    codes = {
        "id": range(60),
        "year": [2007, 2008] * 30,
        "unit": 1.5,
        "rare": [0.3, 2.1] + [""] * 58,
    }
    table = table_of(codes | {"x": x, "y": y})
    assert numeric_columns(table) == ("x", "y")
    read = numeric_rows(table, ["x", "y"])
    rows, left_out = read.values, read.left_out
    assert rows.shape == (58, 2)
    assert [each.examples for each in left_out] == [("line 5",), ("line 10 ('broken')",)]


def test_a_long_table_is_sampled_if_asked_and_progress_comes_within_each_fit(table_of):
    table, shares = table_of({"x": StudentT(0, 1, 3).rvs(5000, 0)[:, 0]}), []
    found = finish(
        compare_families(table, ["x"], families=["student-t"], most_rows=2000), shares.append
    )
    assert len(found.rows) == 2000 and "5,000" in found.notes[0]
    assert found.fits["student-t"].law.beta == pytest.approx(3, rel=0.2)
    assert shares == sorted(shares) and shares.count(0) > 2
