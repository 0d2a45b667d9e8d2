import gc
import io
import weakref
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from raolab.viz.format_1 import upgrade
from raolab.viz.runtime.workspace import to_fragment
from support.monkey import run_monkey
from support.pictures import encoded, stripes
from support.shared import complaint, link, picture, released, reopened, shared

THREE = np.hstack([stripes(degrees, (150, 300), degrees) for degrees in (0, 90, 45)])
TWO = THREE[:128, 236:364]


@pytest.fixture
def remote(monkeypatch):
    # Drawing each frame at the size of a screen would take longer than segmenting.
    monkeypatch.setattr("raolab.viz.views.segment.film._SHOWN_PIXELS", 200)
    return shared("segment")


@contextmanager
def in_one_go(remote):
    """Wait only for the last run that these moves start."""
    remote.patient = False
    yield
    remote.patient = True
    remote.wait()


def labels(remote):
    return np.asarray(Image.open(io.BytesIO(remote.download("labels")[1])))


def test_the_mosaic_is_segmented_and_all_seven_are_compared(remote):
    assert float(remote.text("score").split()[0]) > 97
    remote.choose("view", "Compare")
    assert remote.text().count("%") == 7


def test_labels_come_at_full_size_and_strokes_join_what_differs(remote):
    remote.upload("drop", ("three.png", encoded(THREE)))
    remote.choose("regions", "3")
    found = labels(remote)
    assert found.shape == THREE.shape
    assert len(set(found[75, [150, 450, 750]])) == 3
    remote.choose("regions", "2")
    remote.send("painting", "set", True)
    with in_one_go(remote):
        for brush, column in [("1", 150), ("1", 750), ("2", 450)]:
            remote.choose("brush", brush)
            paint(remote, [[column, -50], [column, -100]])
    assert labels(remote)[20, [60, 380, 840]].tolist() == [0, 1, 0]


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (64, 64, 4)])
def test_any_picture_shows_in_every_tab(remote, shape):
    remote.upload("drop", ("flat.png", encoded(np.full(shape, 200, np.uint8))))
    for tab in ("Compare", "Stages", "Segment"):
        assert remote.choose("view", tab) == ""
    assert labels(remote).shape == shape[:2]


def test_a_bad_picture_displaces_nothing(remote):
    score = remote.text("score")
    remote.upload("drop", ("bad.jpg", b"\xff\xd8\xff broken"))
    assert "bad.jpg" in complaint(remote)
    assert remote.text("score") == score


def test_too_few_textures_are_refused_until_more_are_picked(remote):
    remote.send("textures", "set", [0])
    assert "2 to 8" in remote.text("refusal")
    remote.send("textures", "set", [0, 1])
    assert "2 to 8" not in remote.text()


def test_visitors_share_what_is_made_of_samples_and_nothing_of_their_own(remote):
    other = shared("segment")
    assert other.view.state.film is remote.view.state.film
    other.upload("drop", ("three.png", encoded(THREE)))
    other.choose("view", "Stages")
    traces = [
        weakref.ref(each) for each in (other.view.state.subject, other.view.state.features.result)
    ]
    del other
    gc.collect()
    assert [trace() for trace in traces] == [None, None]


def test_no_sequence_of_moves_breaks_the_page(remote, caplog):
    remote.patient = False
    for move, notice in run_monkey(remote, 0, 150, avoid=["share", "address"]):
        assert notice == "", move
    assert caplog.text == ""


def test_a_displaced_picture_comes_back_with_its_strokes_and_k(remote):
    remote.upload("drop", ("first.png", encoded(TWO)))
    with in_one_go(remote):
        remote.choose("regions", "2")
        remote.send("painting", "set", True)
        paint(remote, [[30, -50], [100, -50]])
    before = labels(remote)
    remote.upload("drop", ("next.png", encoded(TWO.T)))
    remote.choose("regions", "5")
    assert remote.find("back")["label"] == "Back to first.png"
    remote.send("back", "press")
    assert np.array_equal(labels(remote), before)
    for name in ("a.png", "b.png"):
        remote.upload("drop", (name, encoded(TWO.T)))
    assert remote.find("subject")["options"] == [
        "A mosaic",
        "first.png",
        "next.png",
        "a.png",
        "b.png",
    ]
    remote.choose("subject", "first.png")
    assert np.array_equal(labels(remote), before)
    assert remote.find("undo")["enabled"]


def test_what_is_transparent_is_in_no_region(remote):
    alpha = np.full_like(THREE, 255)
    alpha[:, 600:] = 0
    remote.upload("drop", ("two.png", encoded(np.dstack([THREE, alpha]))))
    remote.choose("regions", "2")
    assert sorted(labels(remote)[75, [150, 450, 750]]) == [0, 1, 255]
    tinted = np.asarray(Image.open(io.BytesIO(remote.download("overlay")[1])))
    assert np.array_equal(tinted[..., 3], alpha)
    for tab in ("Compare", "Stages"):
        assert remote.choose("view", tab) == ""


def paint(remote, trail):
    gesture = remote.answer["serial"]
    remote.send("picture", "drag", {"place": trail[-1], "trail": trail, "gesture": gesture})


def guidance(remote):
    """K, and the regions of the strokes that are drawn."""
    lines = [layer for layer in remote.find("picture")["layers"] if layer["type"] == "Lines"]
    return remote.find("cut")["value"], [line["colour"] for line in lines[1::2]]


def test_a_workspace_holds_every_picture_with_its_own_strokes_and_k(remote):
    remote.send("painting", "set", True)
    paint(remote, [[20, -20], [90, -20]])
    for name, regions, brush in (("a.png", "2", "2"), ("b.png", "5", "3")):
        remote.upload("drop", (name, encoded(TWO)))
        with in_one_go(remote):
            remote.choose("regions", regions)
            remote.choose("brush", brush)
            paint(remote, [[20, -20], [40, -90]])
    other, found = reopened(remote), {}
    for name in other.find("subject")["options"]:
        other.choose("subject", name)
        found[name] = guidance(other)
    assert found == {"A mosaic": (4, [0]), "a.png": (2, [1]), "b.png": (5, [2])}
    assert guidance(shared("segment", link(remote))) == (4, [0])


def test_k_is_suggested_until_it_is_chosen_and_sliding_it_keeps_the_tree(remote):
    remote.upload("drop", ("three.png", encoded(THREE)))
    assert remote.find("regions")["options"][0] == "3, suggested"
    tree, remote.patient = remote.view.state.film.tree, False
    remote.send("cut", "set", 2)
    assert "Each dot is a cell: 2 regions" in remote.text()
    remote.wait()
    assert remote.view.state.film.tree is tree and labels(remote).max() == 1
    remote.patient = True
    remote.send("tree", "click", [1, 1e6])
    assert labels(remote).max() == 0
    remote.send("suggest", "press")
    assert labels(remote).max() == 2 and not remote.find("suggest")["enabled"]


def test_a_format_1_link_that_names_no_k_has_four_regions():
    stored = upgrade("segment", {"textures": ["lawn", "sand"]})
    assert guidance(shared("segment", to_fragment(stored))) == (4, [])


def test_each_mosaic_keeps_its_strokes_and_undo_takes_back_the_k_that_one_raised(remote):
    with in_one_go(remote):
        remote.choose("regions", "4")
        remote.send("painting", "set", True)
        remote.choose("brush", "5")
        paint(remote, [[20, -20], [90, -20]])
        remote.choose("layout", "Strips")
    assert guidance(remote) == (5, [])
    remote.choose("layout", "Wavy cells")
    assert guidance(remote) == (5, [4])
    with in_one_go(remote):
        for _ in range(3):
            remote.send("undo", "press")
    assert guidance(remote) == (4, [])


def test_a_link_with_ten_wavy_strokes_is_short_and_gives_the_same_picture(remote):
    remote.send("painting", "set", True)
    remote.patient, along = False, np.linspace(20.3, 490.7, 200)
    for row in range(40, 490, 45):
        paint(remote, np.column_stack([along, 20 * np.sin(along / 50 + row) - row]).tolist())
    remote.wait()
    assert len(link(remote)) < 1900
    assert picture(shared("segment", link(remote))) == picture(remote)


def standing(remote):
    return remote.find("film")["caption"], [
        layer["text"] for layer in remote.find("picture")["layers"] if layer["type"] == "Label"
    ]


def test_only_the_last_frame_looks_final_and_a_new_run_is_shown_at_its_end(remote):
    assert standing(remote) == ("done", [])
    remote.send("film", "seek", 2)
    assert standing(remote) == ("estimating", ["unfinished"])
    assert shared("segment", link(remote)).find("film")["frame"] == 2
    for change in (("regions", "choose", 2), ("undo", "press"), ("shuffle", "press")):
        remote.send("film", "seek", 2)
        remote.send(*change)
        assert standing(remote) == ("done", [])
    # A player that is running seeks on, after the choice has changed.
    choice = {"target": "regions", "action": "choose", "value": 1}
    remote.ask(choice, {"target": "film", "action": "seek", "value": 3})
    assert standing(remote)[1] == ["unfinished"] or remote.find("labels")["enabled"]
    remote.wait()
    assert standing(remote) == ("done", [])


def test_a_released_link_opens():
    remote = released("segment", "link")
    assert guidance(remote) == (3, [0])
    assert (len(remote.find("textures")["picked"]), remote.find("painting")["value"]) == (3, True)
    assert remote.find("show")["options"][remote.find("show")["chosen"]] == "Borders"


def test_a_released_workspace_opens():
    remote = released("segment", "workspace")
    assert guidance(remote) == (2, [0])
    assert labels(remote)[128, [100, 400]].tolist() == [1, 0]
