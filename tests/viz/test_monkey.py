"""A seeded stranger works every view in the registry, so a new one needs no test of its own."""

import time

import pytest

from raolab.viz.course.folder import built_in
from raolab.viz.runtime.workspace import to_fragment
from support.monkey import run_monkey
from support.shared import shared
from support.views import VIEWS, opened

ELSEWHERE = ("view", "previous-lesson", "next-lesson", "share", "address")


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
