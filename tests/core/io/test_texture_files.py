from contextlib import suppress

import pytest
from PIL import Image

from raolab.core.io import texture_files
from raolab.core.io.texture_files import list_files, read_batches, read_textures
from raolab.core.steps import finish


@pytest.fixture
def upload(tmp_path):
    Image.effect_noise((40, 40), 50).save(tmp_path / "upload", "PNG")
    return tmp_path / "upload"


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("Bark.0000.ppm Bark.0001.ppm", "Bark.0000 Bark.0001"),
        ("Bark.0000 Bark.0001", "Bark.0000 Bark.0001"),
        ("top/a.png top/b.JPG", "a b"),
        ("top/a/1.png top/a/2.png top/b/1.png", "a a b"),
        ("a/1.png a/2.png b.png", "a a b"),
        ("c.png top/a/1.png top/b/1.png", "c a b"),
        ("a/x/1.png a/y/1.png b/x/1.png", "a a b"),
        ("test/a/1.png train/a/1.png train/b/1.png", "a a b"),
        ("a.jpg a.png a/1.png", "a.jpg a.png a"),
    ],
)
def test_classes_come_from_names(upload, names, classes):
    textures = finish(read_textures([(name, upload) for name in names.split()]))
    assert [textures.classes[label] for label in textures.labels] == classes.split()


def test_loose_files_of_one_name_stay_apart(upload):
    assert len(finish(read_textures([("a.png", upload)] * 2)).classes) == 2


def test_a_folder_as_people_keep_it(tmp_path, upload):
    top, content = tmp_path / ".mine", upload.read_bytes()
    files = {"a.png": content, "b/1.png": content, "._a.png": content, ".git/x.png": content}
    for name, data in (files | {"notes/n.txt": b"hello", "cut.png": content[:200]}).items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(data)
    with suppress(OSError):  # on Windows, making a link takes a privilege
        (top / "b" / "loop").symlink_to(top)
    shares = []
    textures = finish(read_textures(list_files([top])), shares.append)
    assert [picture.name for picture in textures.pictures] == ["a.png", "b/1.png"]
    assert (textures.classes, shares[-1]) == (("a", "b"), 1)
    assert textures.skipped == (
        "Skipped 2 files that are hidden: ._a.png, .git.",
        "Skipped 1 file that is not PNG, JPEG, TIFF, HEIC, AVIF, WebP, BMP, GIF or PPM: "
        "notes/n.txt.",
        "Skipped 1 file that is damaged or cut short: cut.png.",
    )


@pytest.mark.parametrize(
    "limit", ["MAX_CLASSES", "MAX_FILES", "MAX_TOTAL_PIXELS", "MAX_TOTAL_BYTES"]
)
def test_limits_are_refused_before_decoding(upload, monkeypatch, limit):
    monkeypatch.setattr(texture_files, limit, 2)
    monkeypatch.delattr(texture_files, "read_image")
    with pytest.raises(ValueError, match=r"limit is|more than 2"):
        finish(read_textures([(name, upload) for name in "abc"]))


def test_no_pictures():
    with pytest.raises(ValueError, match="No picture"):
        finish(read_textures([]))


def dropped(folder, story, **one_class):
    """Drops are parted by |, and "name=7" is a picture of grey 7. Gives "class=grey" for each."""
    batches = []
    for drop in story.split("|"):
        batches.append([])
        for name, grey in (each.split("=") for each in drop.split()):
            Image.new("L", (8, 8), int(grey)).save(folder / grey, "PNG")
            batches[-1].append((f"{name}.png", folder / grey))
    found = finish(read_batches(batches, one_class))
    pairs = zip(found.labels, found.pictures, strict=True)
    return " ".join(f"{found.classes[label]}={each.rgb.max()}" for label, each in pairs)


@pytest.mark.parametrize(
    ("story", "classes"),
    [
        ("tex/a=1 tex/b=2 | c=3", "a=1 b=2 c=3"),
        ("tex/a=1 tex/b=2 | more/c=3 more/d=4", "a=1 b=2 c=3 d=4"),
        ("tex/a=1 tex/b=2 | a=3", "a=3 b=2"),
        ("tex/a=1 tex/b=2 | tex/a=3 | a=4", "a=4 b=2"),
        ("tex/a=1 tex/b=2 | tex/a=1 tex/b=2 tex/c=3", "a=1 b=2 c=3"),
        ("a=1 b=2 | tex/a=1 tex/b=3", "a=1 b=3"),
        ("a=1 b=2 | new/a=3 new/b=4", "a=1 b=2 new/a=3 new/b=4"),
        ("bark/1=1 bark/2=2 | sand/1=3 sand/2=4", "1=1 2=2 sand/1=3 sand/2=4"),
        ("top/a/1=1 top/b/1=2 | c/1=3 c/2=4", "a=1 b=2 c=3 c=4"),
        ("top/a/1=1 top/b/1=2 | a/1=3 a/2=4", "a=3 b=2 a=4"),
        ("top/a/1=1 top/b/1=2 | 1=3", "a=1 b=2 1=3"),
        ("top/a/1=1 top/b/1=2 | a=3", "a=1 b=2 a (2)=3"),
        ("train/a/1=1 train/b/1=2 | test/a/1=3 test/b/1=4", "a=1 b=2 a=3 b=4"),
    ],
)
def test_a_later_drop_leaves_earlier_classes_alone(tmp_path, story, classes):
    assert dropped(tmp_path, story) == classes


def test_a_folder_can_be_one_class_and_later_ones_follow(tmp_path):
    story = "bark/1=1 bark/2=2 | sand/1=3 sand/2=4"
    assert dropped(tmp_path, story, bark=True) == "bark=1 bark=2 sand=3 sand=4"
    assert dropped(tmp_path, story, bark=True, sand=False) == "bark=1 bark=2 1=3 2=4"


def test_a_damaged_file_replaces_nothing(tmp_path, upload):
    (cut := tmp_path / "cut").write_bytes(upload.read_bytes()[:200])
    textures = finish(read_batches([[("a.png", upload)], [("a.png", cut)]], {}))
    assert (textures.classes, textures.replaced) == (("a",), ())
    assert "damaged" in textures.skipped[0]
