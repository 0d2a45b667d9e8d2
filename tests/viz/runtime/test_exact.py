"""Typed values and snapped drags, through the browser's messages."""

import runpy
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from raolab.core.errors import InputError
from raolab.viz.runtime import workspace
from raolab.viz.runtime.fields import Integer, Number
from raolab.viz.runtime.view import View, view_named
from raolab.viz.scene.exact import Quantity
from support.scenes import Remote

Sampling = runpy.run_path(str(Path(__file__).parents[3] / "examples/sampling.py"))["Sampling"]
MAPS = ("Half-plane", "Poincaré disk", "Klein disk")


class Sliders(View):
    name, tab = "test.sliders", "Sliders"
    rate = Number(0.1, (0.001, 2), log=True, label="Rate")
    size = Integer(20, (3, 5000), label="Size")


def opened(name):
    return Remote.of(view_named(name))


def values(remote, handle):
    return {each["name"]: each["value"] for each in remote.find(handle)["exact"]}


def through_a_link(remote):
    fragment = workspace.to_fragment(remote.page.public(remote.page.stored()))
    other = Remote.of(type(remote.view))
    other.send("address", "follow", fragment)
    return other


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,5", 0.5), (" −2 ", -2), ("1e-3", 1e-3), ("1E−3", 1e-3), ("+.25", 0.25), ("3.", 3)],
)
def test_numbers_are_read_as_people_write_them(text, value):
    assert Quantity("x", 0, (-5, 5)).read(text) == value


@pytest.mark.parametrize("text", ["", "two", "nan", "inf", "1e999", "1,2,3", "1_0", "1 2", "5.01"])
def test_a_refusal_gives_the_range(text):
    with pytest.raises(InputError, match=r"x must be a number from −5 to 5\."):
        Quantity("x", 0, (-5, 5)).read(text)


def test_a_slider_keeps_a_typed_value_exactly_in_one_step_and_in_a_link():
    remote = Remote.of(Sliders)
    assert remote.send("rate", "type", ["0,123456789"]) == ""
    assert remote.send("size", "type", ["1,200"]) == ""
    assert "whole number from 3 to 5000" in remote.send("size", "type", ["20.5"])
    assert "from 0.001 to 2" in remote.send("rate", "type", ["0"])
    view = through_a_link(remote).view
    assert (view.rate, view.size) == (0.123456789, 1200)
    assert len(remote.page.history.past) == 2


@pytest.mark.parametrize("geometry", MAPS)
def test_two_typed_normals_give_the_textbook_divergences(geometry):
    remote = opened("plane.two")
    remote.choose("geometry", geometry)
    remote.send("A", "type", ["0", "1"])
    remote.send("B", "type", ["1", "2"])
    assert remote.view.ends.tolist() == [[0, 1], [1, 2]]
    assert [row[1] for row in remote.rows("measures")[-2:]] == ["0.443", "1.307"]
    assert "σ must be a number from 0.0001 to 10000" in remote.send("B", "type", ["5", "0"])
    remote.send("undo", "press")
    assert remote.view.ends.tolist() == [[0, 1], [3, 2.2]]


def test_a_box_that_is_left_alone_keeps_every_digit():
    remote = opened("plane.two")
    remote.send("A", "drag", {"place": [1 / 3, 2 / 3]})
    remote.send("A", "type", [None, "2"])
    assert remote.view.ends[0].tolist() == [1 / 3, 2]


@pytest.mark.parametrize("scene", ["Texture patches", "An island"])
def test_a_scene_keeps_typed_centres_rims_and_test_points_unrounded(scene):
    remote = opened("plane.classify")
    remote.choose("preset_name", scene)
    for handle, texts in {
        "test": ["0.1234567", "7.654321"],
        "centre-0": ["0", "1.2345678"],
    }.items():
        assert remote.send(handle, "type", texts) == ""
    assert remote.send("rim-0", "type", ["0.2345678"]) == ""
    other = through_a_link(remote)
    assert values(other, "test") == {"μ": 0.1234567, "σ": 7.654321}
    assert values(other, "centre-0") == {"μ": 0, "σ": pytest.approx(1.2345678, rel=1e-9)}
    assert values(other, "rim-0") == {"γ": pytest.approx(0.2345678, rel=1e-9)}


@pytest.mark.parametrize(
    ("view", "handle"),
    [("plane.two", "A"), ("plane.centre", "start"), ("plane.classify", "test"),
     ("plane.classify", "centre-0"), ("estimate.one", "start"), ("estimate.one", "truth")],
)  # fmt: skip
def test_the_ends_of_a_range_can_be_shown(view, handle):
    remote = opened(view)
    for corner in product(*(each["bounds"] for each in remote.find(handle)["exact"])):
        assert remote.send(handle, "type", list(map(str, corner))) == ""
        assert tuple(values(remote, handle).values()) == corner


def test_any_handle_is_typed_along_its_axes_and_never_clipped():
    remote = Remote.of(Sampling)
    assert values(remote, "centre") == {"μ": 0, "σ": 1.5}
    assert "from 0.1 to 4" in remote.send("centre", "type", ["1", "9"])
    assert remote.view.centre.tolist() == [0, 1.5]
    remote.send("centre", "drag", {"place": [1, 9]})
    assert remote.view.centre.tolist() == [1, 4]


def test_an_ellipse_is_typed_by_its_axes():
    remote = opened("estimate.search")
    for handle, texts in {
        "truth": ["0", "0"],
        "truth-tip": ["2", "90"],
        "truth-side": ["1"],
    }.items():
        assert remote.send(handle, "type", texts) == ""
    assert remote.view.setup.truth.semi_axes == pytest.approx(np.array([[0, -1], [2, 0]]))
    assert values(remote, "truth-tip") == {"semi-axis": 2, "angle, °": 90}


def test_a_player_goes_to_a_typed_position_or_names_the_nearest():
    remote = opened("plane.two")
    assert remote.send("morph", "type", ["0,5"]) == ""
    assert "0.33 and 0.335" in remote.send("morph", "type", ["0.333"])
    assert "from 0 to 1" in remote.send("morph", "type", ["2"])
    assert remote.find("morph")["caption"] == "t = 0.50"


@pytest.mark.parametrize("geometry", MAPS)
def test_a_drag_snaps_in_mu_and_sigma_as_finely_as_the_zoom_allows(geometry):
    remote = opened("plane.two")
    remote.choose("geometry", geometry)
    remote.send("A", "type", ["-1.0312", "1.9713"])
    place, pixel = remote.find("A")["place"], 0.012 if geometry == MAPS[0] else 0.003
    remote.send("A", "snap", {"place": place, "pixel": [pixel] * 2})
    assert values(remote, "A") == {"μ": -1, "σ": 2}
    remote.send("A", "snap", {"place": place, "pixel": [pixel / 20] * 2})
    assert values(remote, "A") == {"μ": -1.03, "σ": 1.97}


def test_keys_go_from_one_round_value_to_the_next_and_never_to_sigma_zero():
    remote, pixel = opened("plane.two"), [0.012, 0.012]
    seen = []
    for towards in ([0, -1], [0, -1], [1, 0], [0, -1], [0, -1], [0, -1]):
        remote.send("B", "nudge", {"pixel": pixel, "towards": towards})
        seen.append(remote.view.ends[1].tolist())
    assert seen == [[3, 2], [3, 1.5], [3.5, 1.5], [3.5, 1], [3.5, 0.5], [3.5, 0.5]]
    remote.send("B", "snap", {"place": [0.1, 0.001], "pixel": pixel})
    assert remote.view.ends[1, 1] >= 0.01
