import io

import numpy as np
import pandas as pd
import pytest

from raolab.viz.scene.layers import Label
from raolab.viz.views.data.analysis import Analysis
from raolab.viz.views.data.time_figures import trail
from support.drift import stepped
from support.shared import complaint, picture, reopened, shared
from support.tables import as_csv, batches


def on_time(table):
    remote = shared("data")
    remote.upload("table", ("t.csv", as_csv(table)))
    remote.choose("view", "Time")
    return remote


def test_a_change_is_listed_drawn_and_saved():
    remote = on_time(stepped())
    assert remote.rows("changes") == [["2022-07", "spread"]]
    remote.send("changes", "pick", 0)
    assert remote.text("what-changed").startswith("Change at 2022-07. The spread rose")
    assert remote.find("periods")["caption"] == "2022-07"
    saved = pd.read_csv(io.BytesIO(remote.download("periods-csv")[1]))
    assert saved["period"][saved["change"].notna()].tolist() == ["2022-07"]


def test_a_chosen_baseline_outlives_a_new_file_and_a_workspace_and_can_be_undone():
    table = stepped(last="2022-07-31")
    remote = on_time(table[table["date"] < "2022-07"])
    usual = remote.view.shown.chart.baseline
    remote.send("baseline-end", "type", ["20"])
    limit = remote.view.shown.chart.limit
    assert "baseline, 2020-01 to 2021-08" in remote.text()
    remote.upload("later", ("july.csv", as_csv(table[table["date"] >= "2022-07"])))
    assert "1 alarm in 1 added period, the last at 2022-07." in remote.text("verdict")
    assert remote.text("what-changed").startswith("Alarm at 2022-07")
    assert np.isclose(remote.view.shown.chart.limit, limit)
    assert picture(reopened(remote)) == picture(remote)
    remote.send("undo", "press")
    remote.send("undo", "press")
    assert remote.view.shown.chart.baseline.tolist() == usual.tolist()


def test_every_kind_of_band_has_a_trail_in_every_series():
    rng = np.random.default_rng(0)
    table = batches(each=8, rows=20)
    table["kind"] = rng.choice(["a", "b", "c"], len(table))
    table["faults"] = rng.poisson(1.5, len(table))
    remote = shared("data")
    remote.upload("table", ("t.csv", as_csv(table)))
    remote.view.analysis.file.edit(values=("weight", "kind", "faults"))
    remote.choose("view", "Time")
    remote.send("others", "set", True)
    for band in remote.find("band")["options"]:
        remote.choose("band", band)
        for series in remote.find("series")["options"]:
            remote.choose("series", series)
            assert remote.find("trail-dots") and not complaint(remote)


def test_too_few_periods_are_explained():
    remote = on_time(batches(each=3))
    assert "needs over 5 populations" in remote.text("no-time")


def test_each_weeks_file_stays_until_it_is_removed_and_a_wrong_one_changes_nothing():
    table = stepped(last="2022-08-31")
    cuts = np.searchsorted(table["date"], ["2022-06-20", "2022-07-11", "2022-08-09"])
    old, *weeks = (table.iloc[rows] for rows in np.split(np.arange(len(table)), cuts))
    remote = on_time(old)
    for at, week in enumerate(weeks):
        remote.upload("later", (f"{at}.csv", as_csv(week)))
    whole = on_time(table).view.shown.series
    assert np.allclose(remote.view.shown.series.periods.values, whole.periods.values)
    remote.upload("later", ("wrong.csv", as_csv(batches())))
    assert "wrong.csv has no column" in remote.text("message")
    remote.upload("later", ("good.csv", as_csv(week)), ("junk.csv", bytes(range(256))))
    assert remote.text("message").startswith("junk.csv")
    page = remote.view.root
    assert "0.csv" not in str(page.public(page.stored()))
    again = reopened(remote)
    assert again.view.shown.series.names == whole.names
    again.send("remove-later-2", "press")
    assert again.view.shown.series.periods.sizes[-1, 0] == 8


@pytest.mark.parametrize("dated", [True, False])
def test_the_copied_script_gives_the_download(dated, tmp_path, monkeypatch):
    table = stepped()
    if not dated:
        table = pd.DataFrame({"batch": table.index // 30, "weight": table["weight"]})
    monkeypatch.chdir(tmp_path)
    table[:900].to_csv("t.csv", index=False)
    table[900:].to_csv("next.csv", index=False)
    remote = on_time(table[:900])
    remote.upload("later", ("next.csv", as_csv(table[900:])))
    remote.send("baseline-start", "type", ["4"])
    exec(remote.find("copy-python")["text"], found := {})
    saved = pd.read_csv(io.BytesIO(remote.download("periods-csv")[1]))
    for column in ("regime", "in_baseline", "distance", "limit", "alarm"):
        assert found["periods"][column].tolist() == pytest.approx(saved[column].tolist())


def test_it_opens_on_the_series_and_band_that_changed_and_fits_no_model():
    steady = stepped().assign(weight=lambda x: np.random.default_rng(1).normal(size=len(x)))
    table = pd.concat([steady.assign(site="a"), stepped().assign(site="b")])
    table.insert(1, "length", np.random.default_rng(2).normal(size=len(table)))
    remote = on_time(table)
    shown = remote.view.shown
    assert (shown.series.name, shown.timeline.bands[shown.band]) == ("b", "weight")
    assert (remote.view.analysis, Analysis.fit) not in remote.view.root.runs.outcomes


def test_the_samples_first_screen_names_its_crises():
    remote = shared("data")
    remote.send("sample-rates", "press")
    plot = remote.view.overview().content
    rows = {int(y): name for y, name in plot.y.marks}
    named = {(rows[int(x.place[1])], x.text) for x in plot.layers if isinstance(x, Label)}
    assert {("Australia", "2008-10"), ("United Kingdom", "2016-06")} <= named
    assert {("Switzerland", "2011-09"), ("Switzerland", "2015-01")} <= named
    remote.send("overview", "click", [0.5, len(rows) - 0.1])
    assert remote.view.shown.series.name == rows[len(rows) - 1] == "Euro"


def test_long_names_of_periods_are_short_on_the_page_and_whole_in_the_download():
    weights = stepped()["weight"]
    names = [f"Night shift of the north plant, run {at // 30}" for at in range(len(weights))]
    remote = on_time(pd.DataFrame({"batch": names, "weight": weights}))
    assert remote.rows("changes")[0][0].startswith("…run ")
    saved = pd.read_csv(io.BytesIO(remote.download("periods-csv")[1]))
    assert saved["period"][0] == names[0]


def test_the_trail_skips_gaps_and_periods_without_a_place():
    places = np.arange(12.0).reshape(6, 2)
    places[1] = np.nan
    steps = [layer.paths[0][:, 0].tolist() for layer in trail(places, np.array([4]))]
    assert steps == [[4, 6], [8, 10]]
