"""The live numbers that each view offers to a lesson."""

import math
import re
import time

import pytest

from raolab.viz.runtime.page import PAGES
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.numbers import number, percent
from support.shared import shared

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
QUICK = {"textures": {"textures": {"samples": ["lawn", "sand"]}, "splits": 20}}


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
    remote = shared(path, to_fragment(QUICK.get(path, {})), patient=False)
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


def test_the_planes_quantities_are_its_readouts():
    remote = shared("plane")
    found = remote.view.quantities()
    row = next(row for row in remote.rows("classes") if row[0] == found["winner"] == "sandstone")
    assert row[1:] == [
        number(found["gamma"], 2),
        f"{found['distance']:.2f}",
        percent(found["posterior"]),
    ]
    shares = found["training_accuracy"], found["held_out_accuracy"]
    assert remote.rows("accuracy")[0][1:] == list(map(percent, shares))
    remote.choose("view", "Centre of mass")
    remote.send("step", "set", 2.4)
    assert remote.view.quantities()["outcome"] == "it diverges"


def test_the_races_error_follows_the_player_and_an_empty_race_has_none():
    remote = shared("estimate")
    remote.send("race", "seek", 0)
    found = remote.view.quantities()
    assert (found["seen"], number(found["error"], 2)) == (0, remote.rows("standings")[0][1])
    assert found["threshold"] == pytest.approx(1 / (2 * found["eigenvalue"]))
    empty = shared("estimate", to_fragment({"race.estimators": []}))
    assert empty.view.quantities()["error"] is None
