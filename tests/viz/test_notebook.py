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

from raolab import viz
from raolab.core import MGGD, EllipticalEstimator, PopulationClassifier, RiemannianGaussian

TOUR = Path(__file__).parents[2] / "examples" / "tour.ipynb"


def test_the_tour_runs_and_ships_without_outputs():
    tour = nbformat.read(TOUR, as_version=4)
    cells = [cell for cell in tour.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    NotebookClient(tour, timeout=180).execute()
    assert all("text/html" in cell.outputs[-1].data for cell in cells[1:])


def test_importing_viz_loads_nothing_heavy():
    code = "import sys, raolab.viz; sys.exit(bool({'numpy', 'panel'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_regions_drawn_are_the_classifiers():
    laws = [RiemannianGaussian((0, 1), 0.3), RiemannianGaussian((2, 2), 0.5)]
    X = np.concatenate([law.rvs(size, 0) for law, size in zip(laws, (150, 30), strict=True)])
    classifier = PopulationClassifier(priors="frequency").fit(X, np.repeat(["a", "b"], (150, 30)))
    (polygon,) = viz.classifier_plot(classifier, X).traverse(specs=[hv.Polygons])[1].data
    inside = Outline(np.column_stack([polygon["x"], polygon["y"]])).contains_points(X)
    for hole in polygon["holes"][0]:
        inside &= ~Outline(hole).contains_points(X)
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
