import time

import numpy as np
import pytest

from raolab.viz.format_1 import upgrade
from raolab.viz.hosts.worker import IdleScheduler
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.session import Session
from support.monkey import run_monkey
from support.pictures import encoded, stripes
from support.scenes import Remote
from support.shared import complaint, link, released, reopened, shared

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
    remote.view.state.splits = 20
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
    remote.upload("subject-drop", ("tiny.png", encoded(stripes(0, (20, 30)))))
    assert remote.text().count("30×20 pixels, smaller than") == 1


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
    remote.upload("textures", ("0.png", encoded(stripes(5))))
    assert classes(remote) == ["0", "90", "30", "60", "0 (2)"]
    remote.send("undo", "press")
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
    remote.send("regroup", "press")
    remote.upload("textures", *folder("level", 90, 95))
    remote.upload("textures", ("slant.png", encoded(stripes(45))))
    remote.choose("view", "The method")
    assert classes(remote) == ["upright", "level", "slant"]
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


def test_a_sample_is_shown_while_the_tiles_are_filtered():
    scheduler = IdleScheduler()
    page = Page.at("textures", scheduler)
    page.view_at(page.view).state.tile_size = 32  # which no other visitor has had filtered
    remote = Remote(Session(page), patient=False)
    while not remote.all("Plot"):
        scheduler.work()
        remote.ask()
    assert [plot["id"] for plot in remote.all("Plot")] == ["picture"]
    assert remote.text("placeholder").startswith("Waiting")


def test_a_displaced_picture_can_be_had_back(remote):
    remote.choose("view", "Try a picture")
    for name, degrees in (("one.png", 0), ("two.png", 90)):
        remote.upload("subject-drop", (name, encoded(stripes(degrees, seed=7))))
    remote.send("back", "press")
    assert remote.rows("verdict")[0][0] == "<b>upright"
    assert remote.find("back")["label"] == "Back to two.png"


def test_the_results_say_whether_colour_was_used(remote):
    remote.view.state.splits = 20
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


def held(collection):
    return {each.name: [file.name for file in each.files] for each in collection.classes}


def own(remote):
    return held(remote.view.state.textures)


def numbered(degrees, *numbers, folder=""):
    return [(f"{folder}{n}.png", encoded(stripes(degrees, seed=n))) for n in numbers]


def test_classes_are_made_named_filled_and_removed_and_each_step_can_be_undone():
    remote = shared("textures")
    remote.choose("view", "Classes")
    steps = [
        lambda: remote.send("new-class", "press"),
        lambda: remote.send("name-0", "enter", " <b>upright "),
        lambda: remote.upload("fill-0", *numbered(0, 1, 2)),
        lambda: remote.send("new-class", "press"),
        lambda: remote.upload("fill-1", *numbered(90, 1)),
        lambda: remote.upload("fill-1", ("1.png", encoded(stripes(90, seed=5)))),
        lambda: remote.choose("move-picture", "<b>upright"),
        lambda: remote.send("remove-picture", "press"),
        lambda: remote.send("remove-class", "press"),
    ]
    seen = [own(remote)]
    for step in steps:
        assert step() == ""
        seen.append(own(remote))
    assert seen[6] == {"<b>upright": ["1.png", "2.png"], "Class 1": ["1.png", "1.png"]}
    assert seen[7] == {"<b>upright": ["1.png", "2.png", "1.png"], "Class 1": ["1.png"]}
    assert (seen[8]["Class 1"], list(seen[9])) == ([], ["<b>upright"])
    for at in range(8, -1, -1):
        remote.send("undo", "press")
        assert own(remote) == seen[at]
        if at in (6, 8):
            assert own(reopened(remote)) == seen[at]
            assert own(shared("textures", link(remote))) == {}
    assert len(remote.find("samples")["picked"]) == 12


def test_a_name_must_be_there_and_free(remote):
    remote.choose("view", "Classes")
    before = own(remote)
    assert "Another class" in remote.send("name-0", "enter", "level")
    assert "needs a name" in remote.send("name-0", "enter", " ")
    assert own(remote) == before


def test_pictures_find_a_class_that_is_renamed_while_they_are_read(remote):
    remote.choose("view", "Classes")
    state = remote.view.state
    remote.session.act(state.add_files(state.textures.classes[1].files, 0))
    remote.send("name-0", "enter", "renamed")
    assert len(own(remote)["renamed"]) == 3


def test_renaming_a_class_filters_nothing_again(remote):
    before = remote.view.state.bench.features.points
    remote.choose("view", "Classes")
    remote.send("name-0", "enter", "renamed")
    features = remote.view.state.bench.features
    assert features.points is before
    assert "renamed" in features.tiles.classes


def test_two_folders_may_each_have_a_first_picture_and_a_second_drop_brings_what_is_new():
    remote = shared("textures")
    remote.upload("textures", *numbered(0, 1, 2, folder="bark/"))
    assert remote.page.view == "classes"
    remote.upload("textures", *numbered(90, 1, 2, folder="sand/"))
    remote.upload("textures", *numbered(0, 1, 3, folder="bark/"))
    assert own(remote) == {
        "bark": ["bark/1.png", "bark/2.png", "bark/3.png"],
        "sand": ["sand/1.png", "sand/2.png"],
    }
    assert "Here already, and not added: bark/1.png." in remote.text("inventory")
    remote.patient = False
    remote.choose("view", "The experiment")
    while not remote.all("Matrix"):
        assert remote.ask() == ""
        time.sleep(0.01)
    remote.send("run", "press")
    split = remote.find("split")
    assert split["options"][split["chosen"]] == "Whole pictures"
    assert "No picture does both" in remote.text("scheme")


def test_the_samples_are_neither_shown_nor_run_while_own_textures_come():
    remote = shared("textures", patient=False)
    remote.choose("view", "The experiment")
    files = folder("set", 0, 40, 90)
    for at, (name, content) in enumerate(files):
        flags = {"opens_drop": at == 0, "opens_file": True, "ends_drop": at == 2}
        remote.send("textures", "upload", {"name": name, "bytes": content, "total": 1, **flags})
        assert at == 2 or not (remote.all("Progress") or remote.all("Plot") or remote.all("Table"))
    while not remote.all("Matrix"):
        assert remote.ask() == ""
        assert not (bench := remote.view.state.bench) or not bench.of_samples
        time.sleep(0.01)
    assert remote.find("confusion")["names"] == ["0", "40", "90"]
    remote.send("run", "press")


@pytest.mark.parametrize(
    ("pixels", "words"),
    [
        (stripes(0, (300, 400), 9), "looks like <b>upright."),
        (stripes(45, seed=9), "looks like none of the classes."),
        (np.full((256, 256), 128, np.uint8), "looks like none of the classes."),
        (np.hstack([stripes(0, seed=8), stripes(90, seed=9)]), "No one class fits"),
        (stripes(0, (20, 20)), "no verdict"),
    ],
)
def test_a_whole_picture_gets_a_verdict(remote, pixels, words):
    remote.choose("view", "Try a picture")
    remote.upload("subject-drop", ("new.png", encoded(pixels)))
    assert words in remote.text("whole-verdict")


def test_a_released_link_opens():
    remote = released("textures", "link")
    assert classes(remote) == ["asphalt", "metal", "planks"]
    assert (remote.find("texture")["chosen"], remote.find("band-9")["marked"]) == (2, True)


def test_a_released_workspace_opens():
    remote = released("textures", "workspace")
    assert remote.find("subject-picture")["description"] == "secret.png"
    assert remote.rows("verdict")[0][0] == "secret 60"


def released_drops(tmp_path, story, **one_class):
    """Drops are parted by |, and "name=7" is a picture of grey 7. Gives the upgraded page."""
    files, starts = [], []
    for drop in story.split("|"):
        starts.append(len(files))
        for name, grey in (each.split("=") for each in drop.split()):
            content = encoded(np.full((8, 8), int(grey), np.uint8))
            (tmp_path / grey).write_bytes(content[:45] if grey == "0" else content)
            files.append(Source(f"{name}.png", tmp_path / grey))
    drops = {"starts": starts, "one class": list(one_class.items())}
    stored = {"textures": {"samples": [], "own": files}, "drops of textures": drops, "shown": 2}
    return upgrade("textures", stored)


def greys(collection):
    classes = collection["classes"]
    return " ".join(f"{each['name']}={x.path.name}" for each in classes for x in each["files"])


@pytest.mark.parametrize(
    ("story", "used", "replaced"),
    [
        ("tex/a=1 tex/b=2 | more/c=3 more/d=4", "a=1 b=2 c=3 d=4", ""),
        ("tex/a=1 tex/b=2 | tex/a=3 | a=4", "a=4 b=2", "a=1 a=3"),
        ("a=1 b=2 | tex/a=1 tex/b=3", "a=1 b=3", "a=1 b=2"),
        ("a=1 b=2 | new/a=3 new/b=4", "a=1 b=2 new/a=3 new/b=4", ""),
        ("top/a/1=1 top/b/1=2 | c/1=3 c/2=4", "a=1 b=2 c=3 c=4", ""),
        ("top/a/1=1 top/b/1=2 | a/1=3 a/2=4", "a=3 a=4 b=2", "a=1"),
        ("top/a/1=1 top/b/1=2 | a=3", "a=1 a (2)=3 b=2", ""),
        ("a=1 b=2 | a=0", "a=1 b=2", ""),
    ],
)
def test_released_drops_keep_their_classes_and_what_they_replaced(tmp_path, story, used, replaced):
    page = released_drops(tmp_path, story)
    assert greys(page["textures"]) == used
    assert "".join(map(greys, page.get("aside", []))) == replaced


def test_released_folders_that_are_one_class_and_the_picture_on_show_stay(tmp_path):
    page = released_drops(tmp_path, "sand/1=1 sand/2=2 | bark/1=3 bark/2=4", sand=True)
    assert (greys(page["textures"]), page["window.texture"]) == ("bark=3 bark=4 sand=1 sand=2", 3)


def test_released_textures_that_were_put_aside_stay_aside(tmp_path):
    (tmp_path / "7").write_bytes(encoded(stripes(0)))
    stored = {"textures put aside": {"samples": ["lawn"], "own": [Source("a.png", tmp_path / "7")]}}
    (aside,) = upgrade("textures", stored)["aside"]
    assert (aside["samples"], greys(aside)) == (["lawn"], "a=7")
