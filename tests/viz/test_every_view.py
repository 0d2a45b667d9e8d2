"""What must hold for every view in the registry, so that a new one needs no such test of its own.

These stand in one file, and so in one process, where they share the views' slow first results.
"""

import math
import re
import time

import pytest

from raolab.viz.course.folder import built_in
from raolab.viz.runtime.page import PAGES
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.blocks import Plot, blocks_in
from raolab.viz.scene.figure import Figure
from support.courses import mistakes, write
from support.monkey import run_monkey
from support.shared import shared
from support.tables import batches
from support.views import VIEWS, opened

_DATA = "populations classes bands"
PROMISED = {
    "plane.two": "distance kl_ab kl_ba mu_a sigma_a mu_b sigma_b length t",
    "plane.classify": "winner posterior distance mu sigma training_accuracy held_out_accuracy",
    "plane.centre": "mu sigma limit steps newton_steps outcome",
    "estimate.race": "beta gain seen error eigenvalue threshold",
    "estimate.steps": "gain slope predicted_slope",
    "estimate.chi": "gain mean",
    "segment.segment": "accuracy",
    "colour.transfer": "palette structure",
    "data.explore": _DATA,
    "data.why": f"{_DATA} findings",
    "data.map": f"{_DATA} kept",
    "data.time": f"{_DATA} changes alarms",
    "data.validate": f"{_DATA} accuracy calibration_error",
}
ELSEWHERE = ("view", "previous-lesson", "next-lesson", "share", "address")


@pytest.mark.parametrize("path", PAGES)
def test_every_plot_of_every_view_belongs_to_a_figure_with_a_title(path):
    remote = shared(path)
    if path == "data":
        remote.send("sample", "press")
    for tab in remote.find("view")["options"]:
        remote.choose("view", tab)
        scene = remote.page.scene()
        figures = list(blocks_in(scene, Figure))
        framed = {panel.plot.id for figure in figures for panel in figure.panels}
        assert {plot.id for plot in blocks_in(scene, Plot)} == framed
        assert [figure.id for figure in figures if not figure.title] == []


@pytest.mark.parametrize("name", [name for name, view in VIEWS.items() if view.tab])
def test_every_view_of_a_page_shows_all_its_parts_in_a_lesson(tmp_path, name):
    batches().to_csv(tmp_path / "t.csv", index=False)
    view = VIEWS[name]()
    table = "table: t.csv" if name.startswith("data") else ""
    write(tmp_path, a=f"```view {name}\nshow: [{', '.join(view.roles())}]\n{table}\n```")
    assert mistakes(tmp_path) == []


def settled(remote):
    """Some work starts only when its numbers are asked for, so ask until all have come."""
    deadline = time.monotonic() + 120
    while None in (found := remote.view.quantities()).values():
        assert time.monotonic() < deadline, found
        time.sleep(0.02)
        remote.page.runs.begin_scene()
    return found


@pytest.mark.parametrize("path", sorted(PAGES.keys() - {"learn"}))
def test_every_view_offers_plain_values_under_the_same_names_before_and_after_its_work(path):
    remote = shared(path, patient=False)
    at_first = {key: list(view.quantities()) for key, view in remote.page.views.items()}
    if path == "data":
        remote.send("sample", "press")
        remote.wait()
    for key, view in remote.page.views.items():
        remote.page.view = key
        found = settled(remote)
        assert list(found) == at_first[key] != []
        assert set(PROMISED.get(view.name, "").split()) <= found.keys()
        for name, value in found.items():
            assert re.fullmatch(r"[a-z]+(_[a-z]+)*", name)
            assert isinstance(value, str) or (
                isinstance(value, int | float) and math.isfinite(value)
            )


def check_moves(remote, moves):
    """The stranger gives work a moment, but does not wait for a long experiment to end."""
    remote.patient = False
    for move, notice in run_monkey(remote, 0, moves, ELSEWHERE):
        assert notice == "", move
    for _ in range(50):
        if remote.all("Progress"):
            time.sleep(0.01)
            assert remote.ask() == ""
    remote.page.runs.begin_scene()
    remote.page.runs.end_scene()  # which stops it


@pytest.mark.parametrize("name", VIEWS)
def test_no_sequence_of_moves_breaks_a_view(name, tmp_path, caplog, quick_validation):
    check_moves(opened(name, tmp_path), 25)
    assert caplog.text == ""


@pytest.mark.parametrize("name", built_in().read().numbers)
def test_no_sequence_of_moves_breaks_a_lesson(name, caplog):
    check_moves(shared("learn", to_fragment({"view": name}), patient=False), 60)
    assert caplog.text == ""
