import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from raolab.core.experiments.textures import METHODS
from raolab.viz.cli import main


@pytest.fixture
def folder(tmp_path):
    """Two classes that differ in colour alone, and a stray file."""
    rng = np.random.default_rng(0)
    (top := tmp_path / "mine").mkdir()
    for name, tint in (("red", (1, 0, 0)), ("green", (0, 0.299 / 0.587, 0))):
        pixels = rng.integers(0, 200, (96, 96, 1)) * np.array(tint)
        Image.fromarray(pixels.astype(np.uint8)).save(top / f"{name}.ppm")
    (top / "README").write_text("Two textures")
    return top


def test_json_and_colour_by_default(folder, capsys):
    def result(*flags):
        main(["textures", str(folder), "--splits", "4", "--tile", "16", "--json", *flags])
        return json.loads(capsys.readouterr().out)

    colour, grey = result(), result("--grey", "--split", "half")
    assert list(colour["accuracy"]) == list(METHODS)
    assert (colour["classes"], colour["tiles"], colour["splits"]) == (["green", "red"], 72, 4)
    assert colour["accuracy"]["joint"]["mean"] > 0.9 > grey["accuracy"]["joint"]["mean"]


def test_the_table_marks_published_figures_and_names_skipped_files(folder, capsys):
    main(["textures", str(folder), "--splits", "2"])
    printed = capsys.readouterr()
    assert all(text in printed.out for text in ("on other images", "71.88 ± 2.16", "README"))
    assert not printed.err


def test_one_class_is_refused_with_what_was_skipped(folder):
    (folder / "red.ppm").write_bytes(b"P6 9")
    with pytest.raises(SystemExit, match=r"two classes.*not PNG.*: red\.ppm"):
        main(["textures", str(folder)])


def test_reproduce_saves_what_the_textures_command_measures(folder, tmp_path, capsys):
    out = tmp_path / "new" / "results"
    main(["reproduce", "textures", "-o", str(out), "--textures", str(folder), "--quick"])
    assert f"Run on the pictures in {folder}" in capsys.readouterr().out
    main(["textures", str(folder), "--grey", "--splits", "3", "--json"])
    means = [
        100 * each["mean"] for each in json.loads(capsys.readouterr().out)["accuracy"].values()
    ]
    assert list(pd.read_csv(out / "textures-accuracy.csv")["random"]) == pytest.approx(means)
    assert "Texture classification on mine" in (out / "textures-accuracy.svg").read_text("utf-8")
    with Image.open(out / "textures-learning-curve.png") as picture:
        assert picture.width > 1000


def test_reproduce_does_not_write_among_its_inputs(folder):
    with pytest.raises(SystemExit, match="outside"):
        main(["reproduce", "-o", str(folder / "results"), "--textures", str(folder)])
    assert not (folder / "results").exists()


@pytest.mark.parametrize(("flags", "advice"), [([], "add --grey"), (["--grey"], "Omit --grey")])
def test_the_output_says_how_to_get_grey_or_colour(folder, capsys, flags, advice):
    main(["textures", str(folder), "--splits", "2", *flags])
    assert advice in capsys.readouterr().out


def test_transparent_tiles_are_left_out(folder, capsys):
    pixels = np.random.default_rng(0).integers(1, 256, (96, 96, 4), np.uint8)
    pixels[48:, :, 3] = 0
    Image.fromarray(pixels).save(folder / "half.png")
    main(["textures", str(folder), "--splits", "2", "--tile", "16", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["tiles"] == 36 + 36 + 18
    assert result["notes"] == [
        "Tiles left out, with transparent or missing pixels (18): in half.png."
    ]
