import io

import numpy as np
import pandas as pd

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
    remote.upload("sequel", ("july.csv", as_csv(table[table["date"] >= "2022-07"])))
    assert "New file: 1 in 1." in remote.text("verdict")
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
    for band in remote.find("band")["options"]:
        remote.choose("band", band)
        for series in remote.find("series")["options"]:
            remote.choose("series", series)
            assert remote.find("trail-dots") and not complaint(remote)


def test_too_few_periods_are_explained():
    remote = on_time(batches(each=3))
    assert "needs over 5 populations" in remote.text("no-time")
