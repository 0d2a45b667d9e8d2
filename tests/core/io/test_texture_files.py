from contextlib import suppress

import pytest
from PIL import Image

from raolab.core.io import texture_files
from raolab.core.io.texture_files import list_files, look_like_one_class, read_textures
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


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("1.png 2.png 4.png", True),
        ("IMG_0412.JPG PXL_20240101_120000.jpg", True),
        ("bark.png Bark-2.png", True),
        ("0.png 45.png 90.png", False),
        ("D1.gif D2.gif", False),
        ("bark.png sand.png", False),
    ],
)
def test_files_that_are_only_counted_off_look_like_one_class(names, expected):
    assert look_like_one_class([f"bark/{name}" for name in names.split()]) == expected
