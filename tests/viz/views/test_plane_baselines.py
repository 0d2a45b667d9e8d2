"""scikit-learn's classifiers under Compare with."""

import threading

import numpy as np
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from raolab.core.geometry.regions import inside
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.layers import Area
from raolab.viz.scene.numbers import percent
from raolab.viz.views.plane import arrangement
from raolab.viz.views.plane.comparison import BASELINE_OPTIONS
from raolab.viz.views.plane.presets import SCENES
from support.shared import complaint, link, picture, shared


def comparing(rival, scene="An island", family="normal"):
    fields = {"family": family, "classify.preset_name": scene, "classify.rival": rival}
    remote = shared("plane", to_fragment(fields))
    assert (complaint(remote), remote.answer["notice"]) == ("", "")
    return remote


def painted(remote, points):
    """The colour on top at each point, in the baseline's panel."""
    places, colours = remote.view._stage().place(points), np.full(len(points), -1)
    for area in remote.view.plane().panels[1].plot.layers:
        if isinstance(area, Area) and area.opaque:
            colours[sum(inside(places, ring) for ring in area.paths) % 2 == 1] = area.colour
    return colours


def test_its_accuracy_is_scikit_learns_and_the_page_says_who_wins():
    remote = comparing("quadratic", "Texture patches")
    now = remote.view.now
    features, held = np.column_stack([now.points[:, 0], np.log(now.points[:, 1])]), now.held_out
    oracle = QuadraticDiscriminantAnalysis().fit(features[~held], now.labels[~held])
    shares = [oracle.score(features[x], now.labels[x]) for x in (~held, held)]
    assert remote.rows("accuracy")[1] == ["QDA", *map(percent, shares)]
    assert f"QDA wins here: it gets {round(384 * shares[1])} of the 384" in remote.text()
    assert "standardised μ and ln σ" in remote.view.plane().note
    remote.choose("rival", "LDA")
    remote.choose("preset_name", "An island")
    assert "wins here" not in remote.text()


@pytest.mark.parametrize(
    ("family", "rival"), list(zip(SCENES, 9 * [*BASELINE_OPTIONS.values()], strict=False))
)
def test_in_every_family_the_regions_are_its_decisions(family, rival):
    remote = comparing(rival, next(iter(SCENES[family])), family)
    view = remote.view
    stage, now = view._stage(), view.now
    # Many counts are equal, and exactly there a tie decides which are the nearest neighbours.
    aside = 0.02 * (view.space.family.support == "counts")
    # The disk of shapes shows the laws of one size.
    points = stage.points_at(stage.place(now.points) + aside)
    colours = np.array([kind.colour for kind in now.kinds])
    decided = colours[now.baseline(rival).decide(points[:, None])]
    assert np.mean(painted(remote, points) == decided) > 0.9
    assert "…" not in remote.rows("accuracy")[1]


@pytest.mark.parametrize("rival", ["svm", "forest"])
def test_regions_follow_a_drag_and_links_and_undo_give_the_same_picture(rival):
    remote = comparing(rival)
    first, there = picture(remote), np.array([[-3.0, 4]])
    assert painted(remote, there) == [0]
    remote.patient = False
    for _ in range(500):
        remote.send("centre-1-rival", "drag", {"place": there[0].tolist(), "gesture": 1})
        if painted(remote, there) == [1]:
            break
    assert painted(remote, there) == [1]
    assert remote.rows("accuracy")[1][1:] == ["…", "…"]
    remote.patient = True
    remote.wait()
    assert "…" not in remote.rows("accuracy")[1]
    other = shared("plane", link(remote))
    assert picture(other) == picture(remote) != first
    remote.send("undo", "press")
    assert picture(remote) == first


def test_a_scene_does_not_wait_for_a_fit(monkeypatch):
    remote, go, fit = comparing(None), threading.Event(), arrangement.fit_baseline
    monkeypatch.setattr(arrangement, "fit_baseline", lambda *x, **y: go.wait(20) and fit(*x, **y))
    remote.send("centre-0", "drag", {"place": [0.1, 2], "gesture": 1})
    remote.patient = False
    assert remote.choose("rival", "k-NN") == ""
    assert remote.send("centre-0-rival", "drag", {"place": [0.5, 2], "gesture": 2}) == ""
    assert remote.rows("classes")[0][-1] == "…"
    go.set()
    remote.wait()
    assert remote.rows("classes")[0][-1].endswith("%")


def test_classes_may_come_and_go_down_to_one():
    remote = comparing("svm")
    remote.send("editing", "set", True)
    remote.choose("regions", "By posterior")
    for button in ("add-class", "remove-class", "remove-class"):
        assert remote.send(button, "press") == ""
    assert remote.rows("accuracy")[1] == ["SVM", percent(1), percent(1)]
