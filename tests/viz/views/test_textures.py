import numpy as np
import pytest

from raolab.viz.views.textures.page import TexturesPage
from support.monkey import run_monkey
from support.pictures import encoded, stripes
from support.scenes import Remote
from support.shared import complaint, shared

FILES = [
    ("top/<b>upright/a.png", encoded(stripes(0))),
    ("top/<b>upright/b.tif", encoded(stripes(0, (200, 300), 1), "TIFF")),
    ("top/level/a.jpg", encoded(stripes(90), "JPEG")),
    ("top/also level/a.png", encoded(stripes(90, seed=2))),
    ("top/notes.txt", b"not a picture"),
]


@pytest.fixture
def remote():
    remote = Remote(TexturesPage(), patient=False)
    remote.upload("textures", *FILES)
    remote.patient = True
    remote.wait()
    return remote


def test_a_subfolder_is_a_class_and_other_files_are_counted(remote):
    assert set(remote.find("texture")["options"]) == {"<b>upright", "level", "also level"}
    assert "notes.txt" in remote.text("inventory")


def test_the_band_along_the_stripes_answers_most(remote):
    remote.choose("texture", "<b>upright")
    means = {}
    for band in range(24):
        remote.send(f"band-{band}", "press")
        name, point = remote.text("band-point").split(": μ = ")
        means[name] = float(point.split(",")[0])
    assert max(means, key=means.get) == "8 px, 0°"


def test_files_that_cannot_be_used_displace_nothing():
    remote = Remote(TexturesPage())
    remote.wait()
    before = remote.find("texture")["options"]
    remote.upload("textures", ("a.png", b"broken"), ("b.png", b"too"))
    assert remote.text("refusal")
    assert remote.find("texture")["options"] == before
    assert len(remote.find("samples")["picked"]) == 12


def test_a_very_small_picture_is_left_out_and_the_tiles_stay_as_they_are():
    remote = Remote(TexturesPage())
    remote.upload("textures", ("stamp.png", encoded(stripes(0, (140, 140)))))
    assert remote.text("inventory").startswith("12 classes, 192 tiles.")
    assert "128×128 (1): stamp." in remote.text("inventory")


def test_a_flat_picture_can_be_followed_and_own_textures_can_be_put_aside(remote):
    remote.upload("textures", ("flat.png", encoded(np.full((300, 300), 128, np.uint8))))
    assert remote.choose("texture", "flat") == ""
    remote.send("swap", "press")
    assert len(remote.find("texture")["options"]) == 12
    remote.send("swap", "press")
    assert "flat" in remote.find("texture")["options"]


def test_a_cell_opens_its_tiles_and_a_tile_leads_to_the_method(remote):
    remote.choose("tab", "The experiment")
    matrix = remote.find("confusion")
    row, column, count, _ = next(cell for cell in matrix["cells"] if cell[0] != cell[1])
    true, given = matrix["names"][row], matrix["names"][column]
    assert {true, given} == {"level", "also level"}
    remote.send("confusion", "pick", [row, column])
    tiles = remote.find("gallery")["children"]
    assert sum(int(tile["caption"].split()[-3]) for tile in tiles) == count
    remote.send(tiles[0]["id"], "press")
    assert remote.find("texture")["options"][remote.find("texture")["chosen"]] == true


def test_a_dropped_picture_is_classified_and_a_bad_one_is_not_taken(remote):
    remote.choose("tab", "Try a picture")
    remote.upload("subject-drop", ("new.png", encoded(stripes(0, (180, 400), 7))))
    assert remote.rows("verdict")[0][0] == "<b>upright"
    remote.upload("subject-drop", ("bad.png", b"no"))
    assert "bad.png" in remote.text("refusal")
    assert remote.rows("verdict")[0][0] == "<b>upright"


@pytest.mark.parametrize("seed", range(2))
def test_no_sequence_of_moves_breaks_the_page(remote, seed, caplog):
    remote.patient = False
    for move, notice in run_monkey(remote, seed, 150):
        assert notice == "", move
    remote.exhibit.state.stop()
    assert caplog.text == ""


def folder(name, *degrees):
    return [(f"{name}/{each}.png", encoded(stripes(each))) for each in degrees]


def classes(remote):
    return remote.find("texture")["options"]


def test_drops_add_up_and_each_good_one_can_be_undone():
    remote = Remote(TexturesPage())
    remote.upload("textures", *folder("first", 0, 90))
    remote.upload("textures", *folder("second", 30, 60))
    assert classes(remote) == ["0", "30", "60", "90"]
    remote.upload("textures", ("0.png", encoded(stripes(5))))
    assert classes(remote) == ["0", "30", "60", "90"]
    assert "Replaced by a later file: first/0.png." in remote.text("inventory")
    remote.send("undo", "press")
    assert "Replaced" not in remote.text("inventory")
    remote.send("undo", "press")
    assert classes(remote) == ["0", "90"]
    remote.send("undo", "press")
    assert len(classes(remote)) == 12
    remote.upload("textures", ("a.png", b"broken"), ("b.png", b"too"))
    remote.send("redo", "press")
    assert classes(remote) == ["0", "90"]


def test_folders_become_classes_and_a_workspace_keeps_the_drops():
    remote = shared("textures")
    remote.upload("textures", *folder("upright", 0, 5))
    remote.send("folders", "set", [0])
    remote.upload("textures", *folder("level", 90, 95))
    remote.upload("textures", ("slant.png", encoded(stripes(45))))
    assert classes(remote) == ["level", "slant", "upright"]
    other = shared("textures")
    other.upload("open-workspace", remote.download("save-workspace"))
    assert (classes(other), complaint(other)) == (classes(remote), "")


def test_transparent_pixels_are_neither_learnt_nor_judged():
    remote, grey = Remote(TexturesPage()), stripes(0, (512, 512))
    alpha = np.where(np.arange(512) < 256, 255, 0).astype(np.uint8) * np.ones_like(grey)
    file = ("half.png", encoded(np.dstack([grey, alpha])))
    remote.upload("textures", file)
    assert remote.text("inventory") == (
        "13 classes, 200 tiles. "
        "Tiles left out, with transparent or missing pixels (8): in half.png."
    )
    remote.choose("tab", "Try a picture")
    remote.upload("subject-drop", file)
    assert "transparent" in remote.text("no-verdict")
    remote.send("subject-picture", "drag", {"place": [100, -100], "gesture": 0})
    assert remote.rows("verdict")[0][0] == "half"


def test_a_displaced_picture_can_be_had_back(remote):
    remote.choose("tab", "Try a picture")
    for name, degrees in (("one.png", 0), ("two.png", 90)):
        remote.upload("subject-drop", (name, encoded(stripes(degrees, seed=7))))
    remote.send("back", "press")
    assert remote.rows("verdict")[0][0] == "<b>upright"
    assert remote.find("back")["label"] == "Back to two.png"


def test_the_results_say_whether_colour_was_used(remote):
    remote.choose("tab", "The experiment")
    assert "in grey" in remote.text("splits-done")
    remote.choose("colour", "Used")
    assert "in colour" in remote.text("splits-done")
