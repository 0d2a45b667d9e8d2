import io

import numpy as np
import pytest
from PIL import Image

from raolab.core import transfer_colour
from raolab.core.imaging.transfer import MODES, score
from raolab.viz.runtime import workspace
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
    assert len(remote.rows("scores")) == 5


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


def test_compare_shows_the_four_estimators_of_the_chosen_map_with_one_loupe(remote):
    remote.upload("drop-photo", ("large.png", encoded(large := noise([70, 90, 170], (150, 200)))))
    remote.choose("mode", MODES["gradient"])
    remote.choose("view", "Compare")
    names = [f"5-D, {name}" for name in ("MM", "FP", "offline CIG", "online CIG")]
    assert [plot["description"] for plot in remote.all("Plot")][2:] == names
    result = transfer_colour(large, ORANGE, mode="gradient", method="moments")
    assert remote.rows("scores")[0][3] == f"{score(large, ORANGE, result).palette:.1f}"

    def loupes():
        return [remote.find(f"loupe-entry-{at}")["bitmap"] for at in range(4)]

    before = loupes()
    remote.send("entry-3", "drag", {"place": [5, -5]})
    assert not set(before) & set(loupes())
    seen = loupes()[1]
    remote.send("scores", "pick", 1)
    assert (remote.page.view, remote.find("fitting")["label"]) == ("transfer", "Fit by FP")
    assert remote.find("loupe-after")["bitmap"] == seen


def keep(remote, *places):
    remote.send("keeping", "set", True)
    return [remote.send("picture", "click", place) for place in places]


def test_a_kept_colour_is_in_the_downloads_and_a_workspace_and_can_be_undone(remote):
    keep(remote, [30.5, -20.5])
    picked = np.median(BLUE[18:23, 28:33], axis=(0, 1)).astype(np.uint8)
    expected = transfer_colour(BLUE, ORANGE, keep=picked)
    assert (saved(remote) == expected).all()
    assert (saved(reopened(remote)) == expected).all()
    table = remote.download("cube")[1]
    remote.send("undo", "press")
    assert (saved(remote) == transfer_colour(BLUE, ORANGE)).all()
    assert remote.download("cube")[1] != table


def test_each_picture_has_its_own_kept_colours_even_under_one_name(remote):
    keep(remote, [30, -20], [60, -20])
    remote.upload("drop-photo", ("blue.png", encoded(ORANGE)))
    assert remote.find("keeping")["label"] == "Keep colours"
    remote.send("photo-6", "press")
    remote.send("swatch-0", "press")
    assert remote.find("kept-0")["place"] == pytest.approx([60, -20], abs=0.01)
    assert "kept_spots" not in workspace.from_fragment("colour", link(remote))


def test_a_link_holds_a_samples_kept_colours():
    remote = shared("colour")
    free = remote.find("loupe-after")["bitmap"]
    remote.send("keeping", "set", True)
    remote.send("keep-loupe", "press")
    other = shared("colour", link(remote))
    assert other.find("loupe-after")["bitmap"] == remote.find("loupe-after")["bitmap"] != free


def test_a_transparent_spot_cannot_be_kept(remote):
    glass = np.dstack([BLUE, np.tile(np.uint8(255) * (np.arange(120) < 60), (90, 1))])
    remote.upload("drop-photo", ("glass.png", encoded(glass)))
    assert "transparent" in keep(remote, [100, -20])[0]
    assert remote.find("keeping")["label"] == "Keep colours"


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
