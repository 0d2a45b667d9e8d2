import io

import numpy as np
import pytest
from PIL import Image

from raolab.core import transfer_colour
from raolab.core.imaging.transfer import MODES
from support.monkey import run_monkey
from support.pictures import encoded
from support.shared import complaint, link, picture, released, reopened, shared


def noise(mean, shape=(90, 120), seed=0):
    return (
        np.random.default_rng(seed)
        .normal(mean, 18, (*shape, len(mean)))
        .clip(0, 255)
        .astype(np.uint8)
    )


BLUE, ORANGE = noise([70, 90, 170]), noise([190, 130, 70], (50, 40), 1)


@pytest.fixture
def remote():
    remote = shared("colour", patient=False)
    remote.upload("drop-photo", ("blue.png", encoded(BLUE)))
    remote.upload("drop-reference", ("orange.png", encoded(ORANGE)))
    remote.patient = True
    remote.wait()
    return remote


def saved(remote):
    return np.asarray(Image.open(io.BytesIO(remote.download("png")[1])))


def test_the_download_is_what_the_library_gives_at_that_strength(remote):
    assert saved(remote).mean(axis=(0, 1)) == pytest.approx([190, 130, 70], abs=4)
    remote.send("strength", "set", 0.4)
    assert (saved(remote) == transfer_colour(BLUE, ORANGE, strength=0.4)).all()
    assert b"LUT_3D_SIZE" in remote.download("cube")[1]


def test_swap_exchanges_the_two(remote):
    remote.send("swap", "press")
    assert saved(remote).shape == ORANGE.shape


def test_the_5d_map_offers_no_table(remote):
    remote.choose("mode", MODES["gradient"])
    assert (remote.find("png")["enabled"], remote.find("cube")["enabled"]) == (True, False)


def test_transparency_is_kept_and_a_bad_file_displaces_nothing(remote):
    glass = noise([70, 90, 170, 200])
    remote.upload("drop-photo", ("glass.png", encoded(glass)))
    remote.upload("drop-photo", ("bad.png", b"no"))
    assert "bad.png" in complaint(remote)
    assert (saved(remote)[..., 3] == glass[..., 3]).all()


@pytest.mark.parametrize("shape", [(1, 1), (40, 60)])
def test_a_flat_grey_picture_works_in_every_map(remote, shape):
    remote.upload("drop-photo", ("flat.png", encoded(np.full(shape, 128, np.uint8))))
    for name in MODES.values():
        assert remote.choose("mode", name) == ""
    assert remote.choose("view", "Compare") == ""
    assert len(remote.rows("scores")) == 8


def test_no_sequence_of_moves_breaks_the_page(remote, caplog):
    remote.patient = False
    for move, notice in run_monkey(remote, 0, 100, avoid=["share", "address"]):
        assert notice == "", move
    assert caplog.text == ""


def own_pictures(remote):
    names = [node["description"] for node in remote.all("Thumbnail") if node["on_press"]]
    return [name[9:] for name in names if name.startswith("Picture: ") and name.endswith(".png")]


def test_every_picture_stays_in_the_gallery_and_in_a_workspace(remote):
    names = [f"{at}.png" for at in range(6)]
    for name in names:
        remote.upload("drop-photo", (name, encoded(noise([9, 99, 9], (20, 30)))))
    other = reopened(remote)
    assert own_pictures(other) == own_pictures(remote) == [*names[::-1], "orange.png", "blue.png"]
    other.send("photo-6", "press")
    assert (saved(other) == transfer_colour(BLUE, ORANGE)).all()


def after(remote):
    return remote.all("Label")[1]["text"]


def test_only_the_last_frame_looks_final_and_a_new_run_is_shown_at_its_end(remote):
    assert after(remote) == "after"
    remote.send("settling", "seek", 1)
    assert after(remote) == "after, unfinished"
    assert reopened(remote).find("settling")["frame"] == 1
    for change in (("swap", "press"), ("undo", "press")):
        remote.send("settling", "seek", 1)
        remote.send(*change)
        assert (after(remote), remote.view.frame) == ("after", None)


def test_a_compared_picture_opens_under_transfer(remote):
    remote.choose("view", "Compare")
    remote.send("entry-2", "click", [5, -5])
    assert (remote.page.view, remote.find("fitting")["label"]) == ("transfer", "Fit by FP")


def test_a_released_link_opens():
    remote = released("colour", "link")
    assert remote.find("reference-3")["marked"]
    assert remote.find("strength")["value"] == 0.5
    assert remote.find("divider")["place"][0] == 300
    assert picture(shared("colour", link(remote))) == picture(remote)
    assert len(link(remote)) < 600


def test_a_released_workspace_opens():
    remote = released("colour", "workspace")
    assert remote.find("reference-6")["description"] == "Reference: secret.png"
    assert [remote.find(id)["marked"] for id in ("photo-0", "reference-6")] == [True, True]
