"""The live numbers that each view offers to a lesson."""

import pytest

from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.numbers import number, percent
from support.shared import shared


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
