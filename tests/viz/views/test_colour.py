import io

import numpy as np
import pytest
from PIL import Image

from raolab.core import transfer_colour
from raolab.core.imaging.transfer import MODES
from raolab.viz.views.colour.page import ColourPage
from support.monkey import run_monkey
from support.pictures import encoded
from support.scenes import Remote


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
    remote = Remote(ColourPage(), patient=False)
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
    picture = noise([70, 90, 170, 200])
    remote.upload("drop-photo", ("glass.png", encoded(picture)))
    remote.upload("drop-photo", ("bad.png", b"no"))
    assert "bad.png" in remote.text("refusal")
    assert (saved(remote)[..., 3] == picture[..., 3]).all()


@pytest.mark.parametrize("shape", [(1, 1), (40, 60)])
def test_a_flat_grey_picture_works_in_every_map(remote, shape):
    remote.upload("drop-photo", ("flat.png", encoded(np.full(shape, 128, np.uint8))))
    for name in MODES.values():
        assert remote.choose("mode", name) == ""
    assert remote.choose("tab", "Compare") == ""
    assert len(remote.rows("scores")) == 8


def test_no_sequence_of_moves_breaks_the_page(remote, caplog):
    remote.patient = False
    for move, notice in run_monkey(remote, 0, 100):
        assert notice == "", move
    assert caplog.text == ""


def test_the_displaced_picture_stays_in_a_full_gallery(remote):
    for name in ("a.png", "b.png"):
        remote.upload("drop-photo", (name, encoded(BLUE)))
    remote.send("photo-6", "press")
    remote.upload("drop-photo", ("c.png", encoded(BLUE)))
    names = [photo.name for photo in remote.exhibit.state.own]
    assert names == ["blue.png", "orange.png", "b.png", "c.png"]
