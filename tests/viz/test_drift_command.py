import json

import numpy as np
import pandas as pd
import pytest

from raolab.assets import ROOT
from raolab.core import change_points
from raolab.viz.cli import main
from support.drift import stepped

MONTHS = ("--period", "month")


@pytest.fixture
def drift(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(table, *flags, new=None):
        table.to_csv("t.csv", index=False)
        if new is not None:
            new.to_csv("new.csv", index=False)
            flags = (*flags, "--new", "new.csv")
        main(["drift", "t.csv", "--json", *flags])
        return json.loads(capsys.readouterr().out)

    return run


def starts(found):
    return {x["name"]: [change["period"] for change in x["changes"]] for x in found["series"]}


def batches(names, start, seed=1):
    rows = np.random.default_rng(seed).normal(size=(len(names), 20))
    rows[start:] += 3
    return pd.DataFrame({"batch": np.repeat(names, 20), "weight": rows.ravel()})


def test_the_known_crises_of_the_currencies_leap_out(capsys):
    main(["drift", str(ROOT / "tables/fx_per_usd.csv"), "--json"])
    found = json.loads(capsys.readouterr().out)
    ranked = {
        x["name"]: [a["period"] for a in sorted(x["alarms"], key=lambda a: -a["distance"])]
        for x in found["series"]
    }
    assert ranked["United Kingdom"][0] == "2016-06"
    assert {"2015-01", "2011-09"} <= set(ranked["Switzerland"][:3])
    assert [ranked[x][0] for x in ("Canada", "Australia", "Mexico")] == ["2008-10"] * 3
    assert "2008-09" in starts(found)["United Kingdom"]
    assert "2005-07" in starts(found)["China"]


def test_the_command_the_file_and_python_agree(drift, capsys):
    table = stepped()
    (series,) = drift(table, *MONTHS, "-o", "out.csv")["series"]
    months = [rows for _, rows in table["weight"].groupby(table["date"].str[:7])]
    assert [x["index"] for x in series["changes"]] == change_points(months) == [30]
    what = series["changes"][0]["what"][0]
    assert (what["before"], what["after"]) == pytest.approx((1, 3), rel=0.1)
    saved = pd.read_csv("out.csv")
    assert saved["regime"].tolist() == [1] * 30 + [2] * 18
    assert saved.index[saved["alarm"]].tolist() == [x["index"] for x in series["alarms"]]
    main(["drift", "t.csv", *MONTHS])
    assert "2022-07  The spread rose" in capsys.readouterr().out


def test_shuffled_rows_and_gaps_keep_the_date_of_the_change(drift):
    table = stepped()
    table = table[~table["date"].between("2021-02", "2021-08")].sample(frac=0.7, random_state=0)
    assert starts(drift(table, *MONTHS)) == {"": ["2022-07"]}


@pytest.mark.parametrize("role", ["--population", "--label"])
def test_series_that_run_side_by_side_are_kept_apart(drift, role):
    steady = stepped(seed=1).assign(weight=lambda x: np.random.default_rng(1).normal(size=len(x)))
    table = pd.concat([stepped().assign(site="a"), steady.assign(site="b")])
    assert starts(drift(table, *MONTHS, role, "site")) == {"a": ["2022-07"], "b": []}
    table["month"] = table.pop("date").str[:7]
    flags = ("--population", "month", role, "site")
    assert starts(drift(table, *flags)) == {"a": ["2022-07"], "b": []}


def test_a_label_that_takes_turns_is_no_series(drift):
    table = stepped().assign(era=lambda x: np.where(x["date"] < "2021", "old", "new"))
    assert starts(drift(table, *MONTHS, "--label", "era")) == {"": ["2022-07"]}


def test_undated_populations_go_by_their_numbers_or_else_by_the_file(drift):
    flags = ("--value", "weight", "--population", "batch")
    numbered = batches(range(1, 31), 12).sample(frac=1, random_state=0)
    assert starts(drift(numbered, *flags)) == {"": ["13"]}
    words = [a + b for a in "zma" for b in "qwertyuiop"]
    assert starts(drift(batches(words, 12), *flags)) == {"": [words[12]]}
    assert starts(drift(batches(words, 12)[["weight"]], "--window", "20")) == {"": ["window 13"]}


def test_summaries_and_counts_are_followed_too(drift):
    summary = batches(range(30), 12).groupby("batch")["weight"].agg(mean="mean", sd="std", n="size")
    flags = ("--value", "mean", "--sd", "sd", "--population", "batch")
    assert starts(drift(summary.reset_index(), *flags, "--n", "n")) == {"": ["12"]}
    bad = np.random.default_rng(0).binomial(200, np.where(np.arange(30) < 12, 0.05, 0.3))
    counts = pd.DataFrame({"lot": range(30), "good": 200 - bad, "bad": bad})
    found = drift(counts, "--shape", "counts", "--value", "good", "bad", "--population", "lot")
    assert starts(found) == {"": ["12"]}
    assert "share of bad rose" in found["series"][0]["changes"][0]["sentence"]


@pytest.mark.parametrize("first", ["2022-07-01", "2020-01-01"], ids=["one month", "all again"])
def test_next_months_file_extends_the_same_chart(drift, first):
    table = stepped(last="2022-07-31")
    old, new = table[table["date"] < "2022-07"], table[table["date"] >= first]
    (before,), (after,) = (drift(old, *MONTHS, new=x)["series"] for x in (None, new))
    assert (after["periods"], after["baseline"]) == (31, before["baseline"])
    assert after["limit"] == pytest.approx(before["limit"])
    assert [x["period"] for x in after["alarms"] if x["new"]] == ["2022-07"]


def test_new_batches_may_start_their_numbers_again(drift):
    flags = ("--value", "weight", "--population", "batch")
    found = drift(batches(range(20), 20), *flags, new=batches(range(5), 0, seed=2))
    assert [x["index"] for x in found["series"][0]["changes"]] == [20]


def test_a_baseline_is_given_by_dates_and_mistakes_are_named(drift):
    (series,) = drift(stepped(), *MONTHS, "--baseline", "2022", "2023-03")["series"]
    assert series["baseline"] == ["2022-01", "2023-03"]
    assert "holds the change at 2022-07" in series["note"]
    for flags, words in (
        (("--baseline", "soon", "2023"), "No period is called 'soon'"),
        (("--baseline", "2023", "2021"), "after its end"),
        (("--baseline", "2021-01", "2021-02"), "at least 5 periods"),
        (("-o", "t.csv"), "will not be overwritten"),
    ):
        with pytest.raises(SystemExit, match=words):
            drift(stepped(), *MONTHS, *flags)
    with pytest.raises(SystemExit, match="the longest has 3"):
        drift(stepped(last="2020-03-31"), *MONTHS)
