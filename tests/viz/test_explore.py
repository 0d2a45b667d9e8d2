"""The Data page on a DataFrame, and the script that it gives."""

import ast
import json
import pickle

import holoviews as hv
import numpy as np
import pandas as pd
import pytest

import raolab.core
from raolab import viz
from raolab.core import InputError, fit_table
from raolab.core.io.export import to_csv
from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.session import Session
from raolab.viz.scene.numbers import percent
from support.scenes import Remote
from support.tables import as_csv, batches, next_month

COLUMNS = {"values": "weight", "population": "batch", "label": "class", "rule": "riemannian"}
AWKWARD = {"weight": 'w\'); 1/0 #""" {x} \\', "batch": "\u202e<b>σ</b>", "class": "predicted"}


class Line:
    """Stands in for a session, and talks to a component as its script does."""

    page = None

    def __init__(self, component, place):
        self.figure, self.place, self.heard = component.__panel__(), place, []
        self.figure._send_msg = self.heard.append

    def answer(self, request):
        header = json.dumps(request).encode()
        packet = len(header).to_bytes(8, "little") + header + bytes(-len(header) % 8)
        self.figure._handle_msg({"place": self.place, "bytes": packet})
        return next(each["bytes"] for each in self.heard[::-1] if "bytes" in each)


def shown(component, place="cell"):
    (remote := Remote(Line(component, place))).wait()
    return remote


def overlapping():
    """Positive values in classes that overlap, so that a wrong option changes the numbers."""
    table = batches(each=6, rows=12)
    table["weight"] = np.exp(table["weight"] / 40 + table["noise"] / 2).round(3)
    return table


def run(script, **names):
    imports = [node for node in ast.walk(ast.parse(script)) if isinstance(node, ast.ImportFrom)]
    ours = [node for node in imports if node.module.startswith("raolab")]
    assert [node.module for node in ours] == ["raolab.core"]
    assert {each.name for each in ours[0].names} <= set(raolab.core.__all__)
    exec(script, names)
    return names


@pytest.mark.parametrize(
    "choices",
    [
        {"transform": "Logarithms", "priors": "As frequent as here"},
        {
            "transform": "Log returns",
            "rule": "Riemannian prior",
            "shrinkage": "None, as published",
            "laplace": "Ignore, as published",
        },
    ],
    ids=["auto", "published"],
)
def test_the_script_gives_the_pages_numbers(choices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("raolab.core.populations.validation._TESTS", 1)  # One repeat is enough.
    table = overlapping()[12:].rename(columns=AWKWARD)
    files = {'it\'s "mine".csv': table, "new.csv": table[:36].drop(columns="predicted")}
    own, new = ((name, as_csv(each)) for name, each in files.items())
    for name, content in (own, new):
        (tmp_path / name).write_bytes(content)
    remote = Remote(Session(Page.at("data", ThreadScheduler())))
    remote.upload("table", own)
    remote.view.analysis.file.edit(
        values=(AWKWARD["weight"],), population=(AWKWARD["batch"],), label="predicted"
    )
    remote.ask()
    remote.wait()
    for id, option in choices.items():
        remote.choose("view", "Columns" if id == "transform" else "Explore")
        remote.choose(id, option)
    remote.upload("sequel", new)
    found = run(remote.find("copy-python")["text"])
    for name in ("predictions", "posteriors", "parameters", "new-predictions"):
        assert to_csv(found[name.replace("-", "_")]) == remote.download(name)[1]
        remote.ask()
    monkeypatch.setattr("raolab.viz.views.data.validate._LEADING", ())
    monkeypatch.setattr("raolab.viz.views.data.validate.BASELINES", {})
    remote.choose("view", "Validate")
    ((_, accuracy, _),) = remote.rows("accuracies")
    assert accuracy == percent(found["validation"]["accuracy"].item()) != percent(1)


def test_the_script_names_the_sample_and_how_a_file_is_read():
    remote = Remote(Session(Page.at("data", ThreadScheduler())))
    remote.view.analysis.rule = "nearest"
    remote.send("sample", "press")
    remote.choose("day_first", "Day first")
    found = run(script := remote.find("copy-python")["text"])
    assert "day_first=True" in script
    assert to_csv(found["predictions"]) == remote.download("predictions")[1]


def test_clusters_have_a_script_too():
    frame = batches(each=5)
    page = viz.explore(frame, **COLUMNS | {"label": None, "population": ["class", "batch"]})
    assert pd.crosstab(page.predictions["class"], page.predictions["predicted"]).max().min() == 5
    pd.testing.assert_frame_equal(run(page.script, frame=frame)["predictions"], page.predictions)


def test_the_parameters_follow_the_page_and_the_page_follows_the_selection():
    page = viz.explore(batches(each=5), **COLUMNS)
    assert page.predictions["predicted"].equals(page.predictions["class"])
    seen = []
    page.param.watch(lambda _: seen.append(page.selected["class"].tolist()), "selection")
    browser = shown(page)
    browser.send("classes", "pick", 1)
    assert seen == [[browser.rows("classes")[1][0]] * 5]

    page.selection = [7]
    assert browser.session.heard[-1]["refresh"]
    browser.send("", "refresh")
    assert browser.text("population-name") == " · ".join(page.selected.iloc[0, :2])
    with pytest.raises(InputError, match="15 rows"):
        page.selection = [15]
    assert page.selection == [7]
    with pytest.raises(TypeError):
        page.model = None

    browser.choose("rule", "Nearest centre")
    assert "rule='nearest'" in page.script
    assert page.model.study.model.rule == "nearest"
    browser.send("undo", "press")
    assert page.model.study.model.rule == "riemannian"


def test_without_waiting_the_results_come_with_the_page():
    page = viz.explore(batches(each=3), **COLUMNS, wait=False)
    assert page.predictions is None
    shown(page)
    assert len(page.predictions) == 9


def test_a_second_cell_has_its_own_session_and_hears_of_changes():
    page = viz.explore(batches(each=3), **COLUMNS)
    first = shown(page)
    for _ in range(3):
        first.send("classes", "pick", 0)
    second = shown(page, "other cell")
    second.send("classes", "pick", 2)
    assert page.selection == [6, 7, 8]
    assert {"refresh": True, "place": "other cell"} in second.session.heard


def test_another_table_keeps_the_choices_and_an_empty_one_leaves_no_stale_result():
    page = viz.explore(batches(each=4), **COLUMNS, transform="difference")
    page.selection = [11]
    page.table = smaller = batches(each=3)
    assert (len(page.predictions), page.selection) == (9, [])
    assert page.model.recipe.transform == "difference"
    page.table = smaller[:0]
    assert (page.model, page.predictions, page.selected) == (None, None, None)
    assert "no rows" in shown(page).text()
    page.table = smaller
    assert page.model.recipe.transform == "difference"
    assert isinstance(page.plot(), hv.Layout | hv.Overlay)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"label": "clas"}, "no column 'clas'"),
        ({"lable": "class"}, "label"),
        ({"rule": "best"}, "riemannian"),
        ({"values": "weight", "transform": "root"}, "log-return"),
    ],
)
@pytest.mark.parametrize("call", [viz.explore, fit_table])
def test_a_slip_of_the_pen_is_refused(call, keywords, message):
    with pytest.raises(InputError, match=message):
        call(batches(each=3), **keywords)


def test_a_frame_gives_what_its_file_gives_and_keeps_its_types(tmp_path):
    table = batches(("a", "b"), each=5).assign(
        **{"class": lambda x: x["class"] == "b", "batch": lambda x: x["batch"].str[6:].astype(int)}
    )
    table.to_csv(tmp_path / "table.csv", index=False)
    expected = fit_table(tmp_path / "table.csv", **COLUMNS).predictions()
    untidy = table.astype({"weight": object, "class": "category"}).assign(
        bins=pd.cut(table["noise"], 3), mixed=[1, "a"] * 200, wait=pd.Timedelta(1, "h")
    )
    untidy = untidy.rename(columns={"weight": 7}).set_index("batch")
    found = fit_table(untidy, **COLUMNS | {"values": 7}).predictions()
    assert found["probability"].tolist() == expected["probability"].tolist()
    assert found["predicted"].tolist() == [False] * 5 + [True] * 5
    means = table.groupby(["class", "batch"], as_index=False)["weight"].mean().merge(found)
    assert means["7_mean"].to_numpy() == pytest.approx(means["weight"].to_numpy())
    assert len(means) == 10


def test_a_summary_from_groupby_is_read_with_its_index():
    table = batches(each=4)
    summary = table.groupby(["class", "batch"]).agg({"weight": ["mean", "std", "size"]})
    found = fit_table(summary, rule="nearest").predictions()
    expected = fit_table(table, **COLUMNS).predictions()
    assert found.iloc[:, -2].to_numpy() == pytest.approx(expected["weight_sd"].to_numpy())
    assert found["predicted"].equals(found["class"])


@pytest.mark.parametrize("rule", ["auto", "riemannian"])
def test_the_pages_model_survives_pickling(rule):
    model = viz.explore(batches(each=4), **COLUMNS | {"rule": rule}).model
    found = pickle.loads(pickle.dumps(model)).predictions(next_month())
    pd.testing.assert_frame_equal(found, model.predictions(next_month()))
    assert found["predicted"].tolist()[:2] == ["=1+1"] * 2
    assert found["fits_no_class"].tolist() == [False, False, True]
