"""The Data page's Why and Map tabs."""

import io

import numpy as np
import pandas as pd
import pytest

from raolab.viz.views.data import map as map_tab
from support.shared import picture, reopened, shared
from support.simulated_classes import as_table
from support.tables import as_csv, batches, drinks, next_month


def opened(table, tab):
    remote = shared("data")
    remote.upload("table", ("table.csv", as_csv(table)))
    assert remote.choose("view", tab) == ""
    return remote


@pytest.mark.parametrize(
    ("change", "subject", "proof"),
    [
        ("spread", "spread of y", "pooled"),
        ("skewness", "shape of y", "pooled"),
        ("correlation", "correlation of y with z", "clouds"),
    ],
)
def test_the_difference_is_named_and_drawn(change, subject, proof):
    remote = opened(as_table(change), "Why")
    assert remote.text("verdict") == f"The classes differ in the {subject}."
    assert "in changed than in plain" in remote.text("finding")
    assert remote.find(proof)["type"] == "Plot"


def test_no_difference_is_owned_up_to():
    remote = opened(as_table(None), "Why")
    assert remote.text("verdict").startswith("No single aspect")
    assert "nearest miss" in remote.text("finding")


def test_the_weights_are_the_blends_and_go_with_it():
    remote = opened(batches(each=6), "Why")
    weights = remote.view.analysis.findings.study.blend.weights
    shown = {name.lower(): float(share[:-2]) / 100 for name, share in remote.rows("weights")}
    assert shown == pytest.approx(weights, abs=1e-3)
    remote.choose("rule", "Riemannian prior")
    assert remote.text("predicts") == "What predicts: Riemannian prior"
    assert "Its parts" not in str(remote.answer["scene"])


def test_a_chosen_aspect_is_stored():
    table = as_table("spread")
    table["x"] += 3 * (table.label == "plain")
    remote = opened(table, "Why")
    assert [row[0] for row in remote.rows("aspects")] == ["Level of x", "Spread of y"]
    remote.send("aspects", "pick", 1)
    assert remote.text("finding").startswith("The spread of y")
    assert picture(reopened(remote)) == picture(remote)


def test_categories_are_told_by_their_shares_and_mapped_with_a_new_file(caplog):
    remote = opened(drinks(each=8), "Why")
    assert remote.text("verdict") == "The classes differ in the shares of drink."
    remote.upload("sequel", ("next.csv", as_csv(drinks(1, 1).replace("juice", "ale"))))
    remote.choose("view", "Map")
    assert "all 27" in remote.text("distances-note")
    assert caplog.text == ""


def test_explore_and_map_measure_categories_alike():
    table = drinks(each=5)
    remote = opened(table, "Map")
    remote.send("map-dots", "pick", 2)
    neighbours = remote.rows("neighbours")
    keys = [table[name] for name in table if name != "drink"]
    roots = np.sqrt(pd.crosstab(keys, table["drink"], normalize="index").to_numpy())
    expected = np.sort(2 * np.arccos((roots @ roots[2]).clip(0, 1)))[1:6]
    assert [float(d) for _, d in neighbours] == pytest.approx(expected, rel=0.03)
    remote.choose("view", "Explore")
    assert remote.rows("neighbours") == neighbours


def test_each_row_is_named_by_what_tells_its_class_from_the_others():
    remote = opened(batches(("Low dose of the new drug", "High dose of the new drug"), 6), "Why")
    for panel in remote.view.evidence().children[1].panels:
        assert panel.plot.y.marks == ((0.5, "Low…"), (1.5, "High…"))
    weights, heights = remote.view.picture.result.places.T
    assert np.floor(heights[np.argsort(weights)]).tolist() == [0] * 6 + [1] * 6


def test_constant_and_absent_bands_and_clusters(caplog):
    table = batches(("a", "b"), each=8).assign(batch=lambda x: x["class"] + x.batch)
    table.loc[table.batch == "abatch 1", "weight"] = 1
    table.loc[table.batch == "abatch 2", "noise"] = np.nan
    remote = opened(table.drop(columns="class"), "Why")
    assert "level of weight" in remote.text("verdict")
    assert "no evidence that they are real" in remote.text()
    remote.choose("view", "Map")
    remote.choose("metric", "With correlation")
    assert "The map keeps" in remote.text("kept")
    assert caplog.text == ""


def test_the_map_shares_its_selection_and_gives_its_distances(monkeypatch):
    remote = opened(batches(("=a", "b"), each=4), "Map")
    remote.upload("sequel", ("next.csv", as_csv(next_month())))
    remote.choose("view", "Map")
    remote.send("map-dots", "pick", 2)
    name, neighbours = remote.text("population-name"), remote.rows("neighbours")
    file, content = remote.download("distances")
    table = pd.read_csv(io.BytesIO(content), index_col=0)
    assert (file, table.shape) == ("table-fisher-rao-distances.csv", (11, 11))
    assert table.index[2] == table.columns[2] == f"'{name}"
    assert np.sort(table.iloc[2])[1:6] == pytest.approx([float(d) for _, d in neighbours], rel=0.01)
    remote.choose("view", "Explore")
    assert (remote.text("population-name"), remote.rows("neighbours")) == (name, neighbours)
    monkeypatch.setattr(map_tab, "MAX_DOWNLOADED", 10)
    remote.choose("view", "Map")
    assert not remote.find("distances")["enabled"]
