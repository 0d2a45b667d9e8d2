import gc
import io
import weakref

import numpy as np
import pytest
from PIL import Image

from raolab.viz.views.segment.page import SegmentPage
from support.monkey import run_monkey
from support.pictures import encoded, stripes
from support.scenes import Remote

THREE = np.hstack([stripes(degrees, (150, 300), degrees) for degrees in (0, 90, 45)])


@pytest.fixture
def remote():
    remote = Remote(SegmentPage())
    remote.wait()
    return remote


def labels(remote):
    return np.asarray(Image.open(io.BytesIO(remote.download("labels")[1])))


def test_the_mosaic_is_segmented_and_all_seven_are_compared(remote):
    assert float(remote.text("score").split()[0]) > 97
    remote.choose("tab", "Compare")
    assert remote.text().count("%") == 7


def test_labels_come_at_full_size_and_strokes_join_what_differs(remote):
    remote.upload("drop", ("three.png", encoded(THREE)))
    remote.choose("regions", "3")
    found = labels(remote)
    assert found.shape == THREE.shape
    assert len(set(found[75, [150, 450, 750]])) == 3
    remote.choose("regions", "2")
    remote.send("painting", "set", True)
    for gesture, (brush, column) in enumerate([("1", 150), ("1", 750), ("2", 450)]):
        remote.choose("brush", brush)
        trail = [[column, -50], [column, -100]]
        remote.send("picture", "drag", {"place": trail[-1], "trail": trail, "gesture": gesture})
    assert labels(remote)[20, [60, 380, 840]].tolist() == [0, 1, 0]


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (64, 64, 4)])
def test_any_picture_shows_in_every_tab(remote, shape):
    remote.upload("drop", ("flat.png", encoded(np.full(shape, 200, np.uint8))))
    for tab in ("Compare", "Stages", "Segment"):
        assert remote.choose("tab", tab) == ""
    assert labels(remote).shape == shape[:2]


def test_a_bad_picture_displaces_nothing(remote):
    score = remote.text("score")
    remote.upload("drop", ("bad.jpg", b"\xff\xd8\xff broken"))
    assert "bad.jpg" in remote.text("refusal")
    assert remote.text("score") == score


def test_too_few_textures_are_refused_until_more_are_picked(remote):
    remote.send("textures", "set", [0])
    assert "2 to 8" in remote.text("refusal")
    remote.send("textures", "set", [0, 1])
    assert "2 to 8" not in remote.text()


def test_visitors_share_what_is_made_of_samples_and_nothing_of_their_own(remote):
    other = Remote(SegmentPage())
    other.wait()
    assert other.exhibit.state.film is remote.exhibit.state.film
    other.upload("drop", ("three.png", encoded(THREE)))
    other.choose("tab", "Stages")
    traces = [weakref.ref(each) for each in (other.exhibit.state.own, other.exhibit.state.features)]
    del other
    gc.collect()
    assert [trace() for trace in traces] == [None, None]


def test_no_sequence_of_moves_breaks_the_page(remote, caplog):
    remote.patient = False
    for move, notice in run_monkey(remote, 0, 150):
        assert notice == "", move
    assert caplog.text == ""


def test_a_displaced_picture_comes_back_with_its_strokes_and_k(remote):
    remote.upload("drop", ("three.png", encoded(THREE)))
    remote.choose("regions", "2")
    remote.send("painting", "set", True)
    trail = [[150, -50], [450, -50]]
    remote.send("picture", "drag", {"place": trail[-1], "trail": trail, "gesture": 0})
    before = labels(remote)
    remote.upload("drop", ("next.png", encoded(stripes(0))))
    remote.choose("regions", "5")
    assert remote.find("back")["label"] == "Back to three.png"
    remote.send("back", "press")
    assert np.array_equal(labels(remote), before)
    for name in ("a.png", "b.png"):
        remote.upload("drop", (name, encoded(stripes(0))))
    assert remote.find("subject")["options"] == ["A mosaic", "three.png", "a.png", "b.png"]
    remote.choose("subject", "three.png")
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
        assert remote.choose("tab", tab) == ""
