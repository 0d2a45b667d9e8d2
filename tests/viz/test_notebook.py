import runpy
import subprocess
import sys
from pathlib import Path

import holoviews as hv
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path as Outline
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from raolab import viz
from raolab.core import (
    MGGD,
    DistributionClassifier,
    EllipticalEstimator,
    PopulationClassifier,
    RiemannianGaussian,
    fit_table,
)
from raolab.core.populations.slices import rescaled_scores
from support.tables import batches

EXAMPLES = Path(__file__).parents[2] / "examples"
SOLUTIONS = {
    "found = pair": "pair.settings = {'ends': [[0, 0.55], [2, 0.55]]}\nfound = pair",
    "return ...": "return 2**0.5 * np.arccosh("
    "1 + ((a[0] - b[0]) ** 2 / 2 + (a[1] - b[1]) ** 2) / (2 * a[1] * b[1]))",
    "midpoint = ...": "midpoint = (0, 3**0.5)",
    "error_rates = ...": "error_rates = [(m.predict(X_test) != y_test).mean() for m in models]",
}


def test_the_notebooks_run_and_ship_without_outputs():
    """They share one kernel, whose start takes most of the time, but no variables."""
    books = {x.stem: nbformat.read(x, as_version=4).cells for x in EXAMPLES.glob("*.ipynb")}
    books = {name: [x for x in cells if x.cell_type == "code"] for name, cells in books.items()}
    assert not any(cell.outputs for cells in books.values() for cell in cells)
    checks = [cell for cell in books["assignment"][1:] if "check(" in cell.source]
    solved = [new_code_cell(cell.source) for cell in checks]
    for cell, (blank, solution) in zip(solved, SOLUTIONS.items(), strict=True):
        cell.source = cell.source.replace(blank, solution)
    books["assignment"] += solved
    cells = [cell for book in books.values() for cell in (new_code_cell("%reset -f"), *book)]
    whole = new_notebook()
    whole.cells = cells
    NotebookClient(whole, timeout=180).execute()
    assert all("text/html" in cell.outputs[-1].data for cell in books["tour"][1:])
    assert "text/html" in books["analyst"][1].outputs[-1].data
    assert not [x.text for cell in cells for x in cell.outputs if x.get("name") == "stderr"]
    assert all(cell.outputs[0].text.startswith("Not ") for cell in checks)
    assert [cell.outputs[0].text for cell in solved] == ["Right.\n"] * 4


def test_the_dashboard_follows_its_widget():
    names = runpy.run_path(str(EXAMPLES / "dashboard.py"))
    names["year"].value = 2013
    assert len(names["page"].predictions) == 24
    names["page"].selection = [0]
    assert len(names["chart"]()) == 30


def test_importing_viz_loads_nothing_heavy():
    code = "import sys, raolab.viz; sys.exit(bool({'numpy', 'panel'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def in_second_region(plot, places):
    (polygon,) = plot.traverse(specs=[hv.Polygons])[1].data
    inside = Outline(np.column_stack([polygon["x"], polygon["y"]])).contains_points(places)
    for hole in polygon["holes"][0]:
        inside &= ~Outline(hole).contains_points(places)
    return inside


def test_the_regions_drawn_are_the_classifiers():
    laws = [RiemannianGaussian((0, 1), 0.3), RiemannianGaussian((2, 2), 0.5)]
    X = np.concatenate([law.rvs(size, 0) for law, size in zip(laws, (150, 30), strict=True)])
    classifier = PopulationClassifier(priors="frequency").fit(X, np.repeat(["a", "b"], (150, 30)))
    inside = in_second_region(viz.classifier_plot(classifier, X), X)
    assert (inside == (classifier.predict(X) == "b")).all()
    with pytest.raises(ValueError, match="band must be from 0 to 0"):
        viz.classifier_plot(classifier, band=1)


def test_the_dots_follow_the_columns_names():
    rng = np.random.default_rng(0)
    names = ["a_mean", "b_mean", "a_sd", "b_sd"]
    X = pd.DataFrame(rng.uniform(1, 2, (20, 4)), columns=names)
    classifier = PopulationClassifier().fit(X, np.arange(20) % 2)
    dots = viz.classifier_plot(classifier, X, band=1).traverse(specs=[hv.Points])
    drawn = {tuple(dot) for each in dots for dot in each.array([0, 1])}
    assert drawn >= set(zip(X["b_mean"], X["b_sd"], strict=True))


@pytest.mark.parametrize("backend", ["bokeh", "matplotlib"])
def test_a_run_ends_at_the_fit_and_leaves_the_estimator_alone(backend):
    rows, estimator = MGGD([0, 0], np.eye(2), 0.7).rvs(300, 0), EllipticalEstimator()
    run = viz.run_plot(estimator, rows)
    assert not hasattr(estimator, "stream_")
    last = run.traverse(specs=[hv.Points])[-1].array()[-1]
    assert last == pytest.approx([300, estimator.fit(rows).score(rows)])
    assert hv.render(run, backend=backend) is not None


def test_an_unknown_page_is_refused():
    with pytest.raises(ValueError, match="The pages are plane, "):
        viz.live_page("plain")


@pytest.mark.parametrize(
    "classifier",
    [
        LogisticRegression(),
        LinearSVC(),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.8),
    ],
    ids=["with probabilities", "without", "against them"],
)
@pytest.mark.parametrize("names", [["a_mean", "b_mean", "a_sd", "b_sd"], ["p", "r", "q", "s"]])
def test_any_classifiers_regions_are_its_predictions_at_the_medians(classifier, names):
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (100, 4)), columns=names)
    y = X @ [1, 2, -1, -2] > 0
    X["site"] = ["north", "north", "north", "south"] * 25
    coding = make_column_transformer((OneHotEncoder(), ["site"]), remainder="passthrough")
    model = make_pipeline(coding, classifier).fit(X, y)
    shown = ["b_mean", "b_sd"] if "b_sd" in names else ["q", "s"]
    held = X.assign(site="north", **{x: X[x].median() for x in names if x not in shown})
    inside = in_second_region(viz.classifier_plot(model, X, y, band=1), X[shown])
    assert 10 < inside.sum() < 90
    # A row within half a cell of the border may fall on its other side.
    assert (inside != model.predict(held)).sum() <= 1
    with pytest.raises(ValueError, match="pass X"):
        viz.classifier_plot(model)


def test_whole_populations_are_drawn_at_their_means_and_sds():
    X = np.random.default_rng(0).normal(size=(12, 20, 2))
    model = DistributionClassifier().fit(X, np.arange(12) % 2)
    dots = viz.classifier_plot(model, X, [0] * 12, band=1).traverse(specs=[hv.Points])[0]
    expected = np.column_stack([X[..., 1].mean(1), X[..., 1].std(1)])
    assert dots.array([0, 1]) == pytest.approx(expected)


def test_a_live_view_takes_settings_and_gives_numbers():
    pair = viz.live_view("plane.two", {"ends": np.array([(0, 1), (0, np.e)])})
    assert pair.quantities["distance"] == pytest.approx(2**0.5)
    pair.settings = {"scale": "paper"}
    assert pair.quantities["distance"] == pytest.approx(1)
    with pytest.raises(ValueError, match="ends cannot be"):
        pair.settings = {"scale": "fisher-rao", "ends": [[0, -1], [0, 1]]}
    assert (pair.settings["scale"], pair.settings["ends"]) == ("paper", [[0, 1], [0, np.e]])
    for arguments in ({"show": ["plain"]}, {"settings": {"end": 1}}, {"table": "a.csv"}):
        with pytest.raises(ValueError, match=r"plane\.two"):
            viz.live_view("plane.two", **arguments)


@pytest.mark.parametrize("backend", ["bokeh", "matplotlib"])
def test_a_views_figures_are_holoviews_objects(backend, monkeypatch):
    monkeypatch.setattr("raolab.viz.views.data.validate._LEADING", ())
    monkeypatch.setattr("raolab.viz.views.data.validate.BASELINES", {})
    table = batches(each=5)
    plot = viz.view_plot("data.validate", {"rule": "nearest"}, show=["confusion"], table=table)
    (heat,) = plot.traverse(specs=[hv.HeatMap])
    assert {cell for cell in zip(*heat.columns().values(), strict=True) if cell[2]} == {
        (name, name, 5) for name in table["class"]
    }
    assert hv.render(plot, backend=backend) is not None


def test_a_classifier_of_whole_populations_has_its_border_between_the_classes():
    y = np.arange(16) % 2
    X = np.random.default_rng(0).normal(size=(16, 30, 2)) + 4 * y[:, None, None] * [0, 1]
    model = DistributionClassifier().fit(X, y)
    scores = rescaled_scores(model, X, 1, np.array([[0.0, 1], [4, 1]]))
    assert scores.argmax(axis=1).tolist() == [0, 1]
    assert viz.classifier_plot(model, X, band=1).traverse(specs=[hv.Polygons])


def test_a_tables_model_is_drawn_with_its_own_populations_or_others():
    table = pd.DataFrame({"batch": np.arange(240) // 20, "kind": np.arange(240) // 120})
    table["x"] = np.random.default_rng(0).normal(3 * table["kind"])
    model = fit_table(table, values="x", population="batch", label="kind")
    for other, rows in ((None, table), (table[:60], table[:60])):
        plot = viz.classifier_plot(model, other)
        dots = np.concatenate([each.array([0]) for each in plot.traverse(specs=[hv.Points])])
        assert np.isin(rows.groupby("batch")["x"].mean().round(4), dots.round(4)).all()
        assert plot.traverse(specs=[hv.Polygons])
