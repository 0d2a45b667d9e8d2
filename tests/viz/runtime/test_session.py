"""The session, with the example view and a fragile one."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from raolab.core.errors import InputError
from raolab.viz.runtime import workspace
from raolab.viz.runtime.fields import Array, File, Flag, Integer, ListOf, Maybe, String
from raolab.viz.runtime.files import FileDrop, Source
from raolab.viz.runtime.page import MissingFile
from raolab.viz.runtime.state import Part
from raolab.viz.runtime.view import View, control, figure, view_named
from raolab.viz.scene.blocks import Group, Plot
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Dots
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import mean_and_sd, number
from support.scenes import Remote
from support.shared import link

EXAMPLE = Path(__file__).parents[3] / "examples/sampling.py"
Sampling = runpy.run_path(str(EXAMPLE))["Sampling"]
PLACES = np.array([[1e9 + 0.25, 3.0], [1e9 + 1, 4.0]])


class Fragile(View):
    name, tab = "test.fragile", "Fragile"
    broken = Flag(False, label="Broken")
    count = Integer()
    marks = Array(shape=[None, 2])
    file = Maybe(File())
    column = String(private=True)

    def refuse(self):
        self.count += 1
        raise InputError("Not that.")

    def take(self, sources):
        self.file, self.column = sources[0], "secret"

    def mark(self, drag):
        self.marks = np.vstack([self.marks, drag.place])

    @figure
    def plot(self):
        if self.broken:
            raise ValueError("a secret")
        return Figure(Plot("plot", "", Box(0, 1, 0, 1), [Dots(PLACES)], on_drag=self.mark))

    @control
    def buttons(self):
        drop = FileDrop("drop", "", self.take, invitation="", suffixes=(), max_bytes=99)
        add = Button("add", "", lambda: setattr(self, "count", self.count + 1))
        return Group("cluster", [Button("refuse", "", self.refuse), add, drop])


class Twice(View):
    name, tab = "test.twice", "Twice"
    left, right = Part(Sampling), Part(Sampling, {"gamma": 0.8})

    def layout(self):
        shown = [view.show(name) for view in (self.left, self.right) for name in ("plane", "gamma")]
        return Layout("", "", [], [], shown, None)


def test_the_example_is_one_short_file_with_undo_a_link_and_an_export():
    source = EXAMPLE.read_text("utf-8")
    assert len(source.splitlines()) < 60
    remote = Remote.of(Sampling)
    first = remote.text("spread")
    remote.send("gamma", "set", 0.9)
    for place in ([1, 1], [2, 99]):
        remote.send("centre", "drag", {"place": place, "gesture": 1})
    assert remote.find("centre")["place"] == [2, 4]
    other = Remote.of(Sampling)
    other.send("address", "follow", link(remote))
    assert other.text("spread") == remote.text("spread") != first
    assert b"<svg" in remote.download("export-svg")[1]
    remote.send("undo", "press")
    assert (remote.find("centre")["place"], remote.view.gamma) == ([0, 1.5], 0.9)
    remote.send("undo", "press")
    assert remote.text("spread") == first
    remote.send("redo", "press")
    assert remote.view.gamma == 0.9


def test_a_view_can_stand_twice_with_other_starting_values():
    remote = Remote.of(Twice)
    remote.send("twice-right-centre", "drag", {"place": [1, 1]})
    remote.send("twice-left-gamma", "set", 0.5)
    assert remote.page.dump() == {
        "view": "twice",
        **{"twice.left.gamma": 0.5, "twice.left.centre": [0, 1.5]},
        **{"twice.right.gamma": 0.8, "twice.right.centre": [1, 1]},
    }
    assert view_named("test.twice") is Twice
    assert (Sampling.offers("figure"), Sampling.offers("control")) == (["plane"], ["gamma"])


def test_the_moves_of_one_gesture_do_not_add_up():
    remote = Remote.of(Fragile)
    for gesture, x in ((1, 0.1), (1, 0.2), (2, 0.3), (2, 0.4)):
        remote.send("plot", "drag", {"place": [x, 0], "gesture": gesture})
    assert list(remote.view.marks[:, 0]) == [0.2, 0.4]


def test_arrays_arrive_exactly_and_only_once_unless_a_scene_was_missed():
    remote = Remote.of(Fragile)
    assert remote.bytes.endswith(PLACES.tobytes())
    remote.ask()
    assert (remote.answer["new"], remote.answer["kept"]) == ([], [remote.all("Dots")[0]["places"]])
    remote.answer["serial"] -= 1
    remote.ask()
    assert remote.bytes.endswith(PLACES.tobytes())


def test_an_event_that_is_sent_again_after_a_cut_counts_once():
    remote = Remote.of(Fragile)
    press = {"target": "add", "action": "press", "number": 1}
    for _ in range(2):
        remote.session.answer({"events": [press], "holding": 1})
    assert remote.view.count == 1


def test_a_refusal_changes_nothing_and_an_event_for_a_vanished_block_is_dropped():
    remote = Remote.of(Fragile)
    assert (remote.send("refuse", "press"), remote.view.count) == ("Not that.", 0)
    assert remote.send("gone", "press") == ""
    assert remote.send("broken", "set", "yes") == "That value is out of range."


def test_after_a_fault_the_last_scene_still_works(caplog):
    remote = Remote.of(Fragile)
    notice = remote.send("broken", "set", True)
    assert "went wrong" in notice
    assert "secret" not in notice
    assert "a secret" in caplog.text
    assert remote.send("broken", "set", False) == ""


def test_a_link_holds_private_fields_only_while_there_is_no_file():
    remote = Remote.of(Fragile)
    assert "fragile.column" in workspace.from_fragment("plane", link(remote))
    remote.upload("drop", ("secret.csv", b"1"))
    stored = workspace.from_fragment("plane", link(remote))
    assert "secret" not in str(stored)
    assert {"fragile.count", "$without-files"} <= stored.keys()


def test_after_a_restart_settings_come_back_and_wait_for_their_file():
    before, after = Remote.of(Fragile), Remote.of(Fragile)
    before.send("add", "press")
    before.upload("drop", ("secret.csv", b"1"))
    after.page.open(workspace.from_backups(before.answer["backups"])["plane"], resuming=True)
    after.ask()
    assert (after.view.count, after.view.file) == (1, None)
    assert "secret.csv" in after.text("missing")
    assert after.answer["backups"] == before.answer["backups"]
    after.upload("missing-files", ("secret.csv", b"1"))
    assert (after.view.file.name, after.view.column) == ("secret.csv", "secret")


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (-1.5, "−1.50"), (101325.4, "101,325"), (0.001234, "0.00123"), (2e-9, "2.00e−09")],
)
def test_numbers(value, text):
    assert number(value) == text


def test_a_mean_is_as_fine_as_its_sd():
    assert mean_and_sd(101325.126, 2.5) == "μ = 101,325.13, σ = 2.50"


class Gallery(View):
    name, tab = "test.gallery", "Gallery"
    files = ListOf(File())


def test_going_on_without_one_file_keeps_the_others(tmp_path):
    page, here = Remote.of(Gallery).page, Source("b.png", tmp_path)
    page.open({"gallery.files": [MissingFile("a.png", 1), MissingFile("b.png", 1)]}, resuming=True)
    page.supply([here])
    page.do_without()
    assert page.dump()["gallery.files"] == [here]
