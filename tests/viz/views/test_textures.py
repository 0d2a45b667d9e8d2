import numpy as np
import pytest

from raolab.viz.format_1 import upgrade
from support.monkey import run_monkey
from support.pictures import encoded, stripes
from support.shared import complaint, released, reopened, shared

FILES = [
    ("top/<b>upright/a.png", encoded(stripes(0))),
    ("top/<b>upright/b.tif", encoded(stripes(0, (200, 300), 1), "TIFF")),
    ("top/level/a.jpg", encoded(stripes(90), "JPEG")),
    ("top/also level/a.png", encoded(stripes(90, seed=2))),
    ("top/notes.txt", b"not a picture"),
]


@pytest.fixture
def remote():
    remote = shared("textures", patient=False)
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
    remote = shared("textures")
    before = remote.find("texture")["options"]
    remote.upload("textures", ("a.png", b"broken"), ("b.png", b"too"))
    assert complaint(remote)
    assert remote.find("texture")["options"] == before
    assert len(remote.find("samples")["picked"]) == 12


def test_a_very_small_picture_is_left_out_and_the_tiles_stay_as_they_are():
    remote = shared("textures")
    remote.upload("textures", ("stamp.png", encoded(stripes(0, (140, 140)))))
    assert remote.text("inventory").startswith("12 classes, 192 tiles.")
    assert "128×128 (1): stamp." in remote.text("inventory")


def test_a_flat_picture_can_be_followed_and_own_textures_can_be_put_aside(remote):
    remote.upload("textures", ("flat.png", encoded(np.full((300, 300), 128, np.uint8))))
    assert remote.choose("texture", "flat") == ""
    remote.send("put-aside", "press")
    assert len(remote.find("texture")["options"]) == 12
    remote.send("bring-back", "press")
    assert "flat" in remote.find("texture")["options"]


def test_a_cell_opens_its_tiles_and_a_tile_leads_to_the_method(remote):
    remote.choose("view", "The experiment")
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
    remote.choose("view", "Try a picture")
    remote.upload("subject-drop", ("new.png", encoded(stripes(0, (180, 400), 7))))
    assert remote.rows("verdict")[0][0] == "<b>upright"
    remote.upload("subject-drop", ("bad.png", b"no"))
    assert "bad.png" in complaint(remote)
    assert remote.rows("verdict")[0][0] == "<b>upright"


@pytest.mark.parametrize("seed", range(2))
def test_no_sequence_of_moves_breaks_the_page(remote, seed, caplog):
    remote.patient = False
    for move, notice in run_monkey(remote, seed, 150, avoid=["share", "address"]):
        assert notice == "", move
    remote.page.runs.begin_scene()
    remote.page.runs.end_scene()  # which stops the experiment
    assert caplog.text == ""


def folder(name, *degrees):
    return [(f"{name}/{each}.png", encoded(stripes(each))) for each in degrees]


def classes(remote):
    return remote.find("texture")["options"]


def test_drops_add_up_and_each_good_one_can_be_undone():
    remote = shared("textures")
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
    other = reopened(remote)
    assert (classes(other), complaint(other)) == (classes(remote), "")


def test_transparent_pixels_are_neither_learnt_nor_judged():
    remote, grey = shared("textures"), stripes(0, (512, 512))
    alpha = np.where(np.arange(512) < 256, 255, 0).astype(np.uint8) * np.ones_like(grey)
    file = ("half.png", encoded(np.dstack([grey, alpha])))
    remote.upload("textures", file)
    assert remote.text("inventory") == (
        "13 classes, 200 tiles. "
        "Tiles left out, with transparent or missing pixels (8): in half.png."
    )
    remote.choose("view", "Try a picture")
    remote.upload("subject-drop", file)
    assert "transparent" in remote.text("no-verdict")
    remote.send("subject-picture", "drag", {"place": [100, -100], "gesture": 0})
    assert remote.rows("verdict")[0][0] == "half"


def test_a_displaced_picture_can_be_had_back(remote):
    remote.choose("view", "Try a picture")
    for name, degrees in (("one.png", 0), ("two.png", 90)):
        remote.upload("subject-drop", (name, encoded(stripes(degrees, seed=7))))
    remote.send("back", "press")
    assert remote.rows("verdict")[0][0] == "<b>upright"
    assert remote.find("back")["label"] == "Back to two.png"


def test_the_results_say_whether_colour_was_used(remote):
    remote.choose("view", "The experiment")
    assert "in grey" in remote.text("splits-done")
    remote.choose("colour", "Used")
    assert "in colour" in remote.text("splits-done")


def test_every_tried_picture_stays_listed_and_is_in_a_workspace(remote):
    remote.choose("view", "Try a picture")
    for name, degrees in (("one.png", 0), ("two.png", 90), ("three.png", 90)):
        remote.upload("subject-drop", (name, encoded(stripes(degrees, seed=7))))
    other = reopened(remote)
    assert other.find("subject")["options"][:3] == ["one.png", "two.png", "three.png"]
    other.choose("subject", "one.png")
    assert other.rows("verdict")[0][0] == "<b>upright"


def test_textures_that_were_put_aside_outlast_later_ones(remote):
    first = classes(remote)
    remote.send("put-aside", "press")
    remote.upload("textures", *folder("later", 30, 60))
    remote.send("put-aside", "press")
    other = reopened(remote)
    for expected in (["30", "60"], first, ["30", "60"]):
        other.send("bring-back", "press")
        assert classes(other) == expected


def test_a_drop_that_comes_while_another_is_read_adds_to_it(remote):
    remote.patient = False
    for degrees in (30, 60):
        remote.upload("textures", (f"{degrees}.png", encoded(stripes(degrees, (700, 700)))))
    remote.wait()
    assert {"30", "60", "level"} <= set(classes(remote))


def test_the_experiment_goes_on_in_another_tab_and_can_be_stopped_there(remote):
    remote.patient = False
    remote.choose("view", "The experiment")
    remote.choose("splits", "500")
    remote.choose("view", "The method")
    assert remote.find("run")["label"] == "Stop"
    remote.send("run", "press")
    remote.choose("view", "The experiment")
    assert remote.find("run")["label"] == "Run again"


def test_a_released_link_opens():
    remote = released("textures", "link")
    assert classes(remote) == ["asphalt", "metal", "planks"]
    assert (remote.find("texture")["chosen"], remote.find("band-9")["marked"]) == (2, True)


def test_a_released_workspace_opens():
    remote = released("textures", "workspace")
    assert remote.find("subject-picture")["description"] == "secret.png"
    assert remote.rows("verdict")[0][0] == "secret 60"


def test_released_drops_and_textures_put_aside_are_upgraded():
    stored = {
        "textures put aside": {"samples": ["lawn"], "own": ["a", "b", "c"]},
        "drops of textures put aside": {"starts": [2], "one class": [["top", True]]},
        "shown": 3,
    }
    aside = {"samples": ["lawn"], "drops": [["a", "b"], ["c"]], "one_class": {"top": True}}
    assert upgrade("textures", stored) == {"aside": [aside], "window.texture": 2}
