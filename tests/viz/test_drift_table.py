"""Files that are cut anywhere give what the whole file gives."""

import numpy as np
import pandas as pd
import pytest

from raolab.core import InputError
from raolab.viz import drift_table
from support.drift import stepped

BASELINE = {"baseline": ("2020", "2020")}
MONTHS = {"values": "weight", "date": "date", "period": "month"}


def tables():
    days, rng = stepped(last="2021-06-30"), np.random.default_rng(0)
    shifts = days.loc[days.index.repeat(4)].assign(weight=lambda x: rng.normal(size=len(x)))
    sites = pd.concat([days.assign(site="a"), stepped(last="2021-06-30", seed=1).assign(site="b")])
    prices = days.assign(other=50 + rng.normal(size=len(days)).cumsum() / 9)
    wide = {"shape": "wide", "values": ["weight", "other"], "transform": "log-return"}
    return {
        "one series": (days, MONTHS),
        "several rows a date": (shifts, MONTHS),
        "categories": (days.assign(weight=rng.choice(["a", "b", "c"], len(days))), MONTHS),
        "machines": (sites.sort_values("date"), MONTHS | {"population": "site"}),
        "counted": (days.assign(n=rng.integers(1, 9, len(days))), MONTHS | {"count": "n"}),
        "returns": (prices, MONTHS | wide),
        "windows": (days, {"values": "weight", "date": "date", "window": 20}),
        "named months": (
            days.assign(month=days["date"].str[:7]),
            {"values": "weight", "date": "date", "population": "month"},
        ),
    }


@pytest.mark.parametrize("overlap", [0, 50])
@pytest.mark.parametrize("kind", tables())
def test_cut_files_give_the_whole_files_numbers(kind, overlap):
    table, columns = tables()[kind]
    cut = int(0.8 * len(table)) + 1
    later = [table[cut - overlap : cut + 1], table[cut + 1 : cut + 30], table[cut + 30 :]]
    whole = drift_table(table, **BASELINE, **columns)
    parts = drift_table(table[:cut], later=later, **BASELINE, **columns)
    pd.testing.assert_frame_equal(parts, whole)


def test_a_later_file_corrects_the_rows_that_it_repeats():
    table = stepped()
    wrong = table.assign(weight=table["weight"].where(table["date"] != "2021-03-05", 500))
    mended = drift_table(wrong, later=[table[table["date"] == "2021-03-05"]], **MONTHS)
    pd.testing.assert_frame_equal(mended, drift_table(table, **MONTHS))
    assert "repeats (1)" in mended.attrs["notes"][1]


def test_dated_batches_whose_numbers_start_again_stay_apart():
    table = stepped()[:600]
    table = table.assign(batch=table.index // 30 % 10)
    found = drift_table(table[:300], later=[table[300:]], values="weight", population="batch")
    assert found["period"].tolist() == list(map(str, range(10))) * 2


def test_a_later_file_without_numbers_is_refused():
    table = stepped()
    with pytest.raises(InputError, match="does not hold numbers"):
        drift_table(table[:900], later=[table[900:].assign(weight="broken")], **MONTHS)


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_a_weeks_dates_are_read_as_the_first_files_are(form):
    table = stepped(last="2022-08-07")
    table["date"] = pd.to_datetime(table["date"]).dt.strftime(form)
    parts = drift_table(table[:-7], later=[table[-7:]], **BASELINE, **MONTHS)
    pd.testing.assert_frame_equal(parts, drift_table(table, **BASELINE, **MONTHS))


def test_a_longer_export_completes_the_last_undated_batch():
    table = stepped()[["weight"]].assign(batch=lambda x: x.index // 20)
    columns = {"values": "weight", "population": "batch", "baseline": range(20)}
    parts = drift_table(table[:610], later=[table], **columns)
    pd.testing.assert_frame_equal(parts, drift_table(table, **columns))
