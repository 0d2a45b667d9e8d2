import json
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image, ImageCms
from skimage import data

from raolab.core import transfer_colour
from raolab.core.io.images import Picture
from raolab.viz.cli import main
from raolab.viz.views.common.images.files import picture_file

IMAGE, REFERENCE = data.chelsea()[::4, ::4], data.rocket()[::6, ::6]


@pytest.fixture(autouse=True)
def pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "a private name"
    Image.fromarray(np.rot90(IMAGE)).save("in.png", exif=exif)
    Image.fromarray(REFERENCE).save("ref.png")


def test_saves_the_upright_picture_and_its_table(capsys):
    main(
        [
            "transfer",
            "in.png",
            "ref.png",
            "-o",
            "out.png",
            "--lut",
            "a.cube",
            "--strength",
            "0.5",
            "--json",
        ]
    )
    np.testing.assert_array_equal(
        Image.open("out.png"), transfer_colour(IMAGE, REFERENCE, strength=0.5)
    )
    assert b"private" not in Path("out.png").read_bytes()
    assert Path("a.cube").read_text("utf-8").startswith("LUT_3D_SIZE 65\n")
    summary = json.loads(capsys.readouterr().out)
    assert (summary["height"], summary["width"]) == IMAGE.shape[:2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o in.png", "is an input"),
        ("-o ./ref.png", "is an input"),
        ("-o out.png --lut in.png", "is an input"),
        ("-o out.txt", "must end in"),
        ("-o out.png --lut a.txt", ".cube"),
        ("-o out.png --lut a.cube --mode gradient", "neighbouring pixels"),
        ("-o out.png --strength 50", "from 0 to 1"),
        ("-o out.png --method moments", "fixed-point"),
    ],
)
def test_a_refusal_writes_nothing(arguments, cause, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match=cause):
        main(["transfer", "in.png", "ref.png", *arguments.split()])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_jpeg_shows_transparency_as_white_and_says_so(capsys):
    rgba = np.dstack([IMAGE, np.full(IMAGE.shape[:2], 255, np.uint8)])
    rgba[:32, :, 3] = 0
    Image.fromarray(rgba).save("clear.png")
    main(["transfer", "clear.png", "ref.png", "-o", "out.JPG"])
    assert np.asarray(Image.open("out.JPG"))[:32].min() >= 254
    assert "transparent is white" in capsys.readouterr().out


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".webp"])
def test_files_are_marked_as_srgb_and_keep_alpha_if_they_can(suffix):
    alpha = None if suffix == ".jpg" else IMAGE[..., 0]
    saved = Image.open(BytesIO(picture_file(Picture("", IMAGE, alpha), suffix)))
    assert "sRGB" in ImageCms.getProfileDescription(BytesIO(saved.info["icc_profile"]))
    assert np.abs(np.asarray(saved, float)[..., :3] - IMAGE).mean() < 3
    assert alpha is None or np.array_equal(saved.getchannel("A"), alpha)


def test_a_panorama_too_wide_for_its_format_is_refused():
    with pytest.raises(ValueError, match="16,383"):
        picture_file(Picture("", np.zeros((1, 17_000, 3), np.uint8)), ".webp")


def test_reproduce_compares_four_estimators():
    main(["reproduce", "colour", "--quick", "-o", "out"])
    palette = pd.read_csv("out/colour-sunset.csv", index_col="method")["palette"]
    assert palette.index.str.startswith("5-D").sum() == 4
    # Both reach the maximum of the likelihood.
    assert palette["5-D, FP"] == pytest.approx(palette["5-D, offline CIG"], rel=0.01)
    assert Image.open("out/colour-sunset.png").width > 1920


def test_keeps_colours_by_code_and_by_place(capsys):
    start = ["transfer", "in.png", "ref.png", "-o", "out.png"]
    main([*start, "--keep", "FFFFFF", "--keep-at", "100,20", "--tolerance", "8", "--json"])
    kept = json.loads(capsys.readouterr().out)["kept"]
    picked = np.median(IMAGE[18:23, 98:103], axis=(0, 1)).astype(np.uint8)
    assert kept == ["#ffffff", f"#{picked.tobytes().hex()}"]
    expected = transfer_colour(IMAGE, REFERENCE, keep=kept, tolerance=8)
    np.testing.assert_array_equal(Image.open("out.png"), expected)
    for wrong in (["--keep", "skin"], ["--keep-at", "20,100"], ["--keep-at", "3"]):
        with pytest.raises(SystemExit):
            main([*start[:-1], "other.png", *wrong])
    assert not Path("other.png").exists()
