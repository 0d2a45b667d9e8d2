import numpy as np
import pytest

from raolab.core.errors import InputError
from raolab.viz.scene.controls import Button
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.scene.layers import Box, Dots
from raolab.viz.scene.numbers import mean_and_sd, number
from raolab.viz.scene.blocks import Group, Plot
from support.scenes import Remote

PLACES = np.array([[1e9 + 0.25, 3.0], [1e9 + 1, 4.0]])


class Fragile(Exhibit):
    broken = False

    def refuse(self):
        raise InputError("Not that.")

    def scene(self):
        if self.broken:
            raise RuntimeError("a secret")
        plot = Plot("plot", "", Box(0, 1, 0, 1), [Dots(PLACES)])
        flip = Button("flip", "", lambda: setattr(self, "broken", not self.broken))
        return Group("page", [plot, flip, Button("refuse", "", self.refuse)])


def test_arrays_arrive_exactly_and_only_once():
    remote = Remote(Fragile())
    assert remote.bytes.endswith(PLACES.tobytes())
    remote.ask()
    assert remote.answer["new"] == []
    assert remote.answer["kept"] == [remote.all("Dots")[0]["places"]]


def test_a_browser_that_missed_a_scene_gets_every_array():
    remote = Remote(Fragile())
    remote.answer["serial"] = -1
    remote.ask()
    assert remote.bytes.endswith(PLACES.tobytes())


def test_a_refusal_is_shown_and_an_event_for_a_vanished_block_is_dropped():
    remote = Remote(Fragile())
    assert remote.send("refuse", "press") == "Not that."
    assert remote.send("gone", "press") == ""


def test_after_a_fault_the_last_scene_still_works(caplog):
    remote = Remote(Fragile())
    notice = remote.send("flip", "press")
    assert "went wrong" in notice
    assert "secret" not in notice
    assert "a secret" in caplog.text
    assert remote.send("flip", "press") == ""


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (-1.5, "−1.50"), (101325.4, "101,325"), (0.001234, "0.00123"), (2e-9, "2.00e−09")],
)
def test_numbers(value, text):
    assert number(value) == text


def test_a_mean_is_as_fine_as_its_sd():
    assert mean_and_sd(101325.126, 2.5) == "μ = 101,325.13, σ = 2.50"
