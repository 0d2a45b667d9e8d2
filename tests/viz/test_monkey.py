"""A seeded stranger works every view in the registry, so a new one needs no test of its own."""

import time

import pytest

from raolab.viz.course.folder import built_in
from raolab.viz.runtime.view import all_views
from raolab.viz.runtime.workspace import to_fragment
from support.courses import student, write
from support.monkey import run_monkey
from support.shared import shared
from support.tables import as_csv, batches

VIEWS = {name: view for name, view in all_views().items() if view.__module__.startswith("raolab")}
ELSEWHERE = ("view", "previous-lesson", "next-lesson", "share", "address")


def opened(name, folder):
    """A tab on its page, and any other view with all its parts in a lesson of its own."""
    path, _, key = name.partition(".")
    if not VIEWS[name].tab:
        parts = ", ".join(VIEWS[name]().roles())
        return student(write(folder, a=f"```view {name}\nshow: [{parts}]\n```"))
    if path != "data":
        return shared(path, to_fragment({"view": key}), patient=False)
    remote = shared(path)
    remote.upload("table", ("batches.csv", as_csv(batches(each=6, rows=10))))
    remote.choose("view", VIEWS[name].tab)
    return remote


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
