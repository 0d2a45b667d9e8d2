import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from raolab.assets import ROOT
from raolab.core import segment
from raolab.core.imaging.mosaics import compose
from raolab.core.imaging.segmentation.clustering import COMPARED, SEGMENTERS
from raolab.core.io.images import read_image
from raolab.viz.cli import main


@pytest.fixture
def path(tmp_path):
    textures = [read_image(ROOT / "textures" / name).rgb for name in ("lawn.jpg", "sand.jpg")]
    Image.fromarray(compose(textures, "disc", size=300)[0][:260]).save(tmp_path / "in.png")
    return tmp_path / "in.png"


def test_the_pixel_values_are_the_labels(path, capsys):
    out, tinted = path.with_name("labels.png"), path.with_name("tinted.JPG")
    main(["segment", str(path), "-k", "2", "-o", str(out), "--overlay", str(tinted), "--json"])
    expected = segment(read_image(path).rgb, 2)
    with Image.open(out) as labels, Image.open(tinted) as shown:
        assert labels.mode == "P" and np.array_equal(labels, expected)
        assert (shown.format, shown.size) == ("JPEG", (300, 260))
    assert json.loads(capsys.readouterr().out)["pixels"] == np.bincount(expected.ravel()).tolist()


def test_k_is_suggested(path, capsys):
    main(["segment", str(path), "-o", str(path.with_name("labels.png")), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["regions"] == len(result["pixels"]) == 2 and "suggested" in result["notes"][0]


@pytest.mark.parametrize("method", SEGMENTERS)
def test_every_method_in_grey(path, method):
    out = path.with_name("labels.png")
    main(["segment", str(path), "-k", "2", "-o", str(out), "--grey", "--method", method])
    expected = segment(read_image(path).rgb, 2, method=method, colour=False)
    with Image.open(out) as labels:
        assert np.array_equal(labels, expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-k 2 -o in.png", "is an input"),
        ("-k 2 -o a.png --overlay in.png", "is an input"),
        ("-k 2 -o a.png --overlay a.png", "same name"),
        ("-k 2 -o a.jpg", "PNG"),
        ("-k 2 -o a.png --overlay a.txt", "overlay"),
        ("-k 0 -o a.png", "number of regions"),
    ],
)
def test_a_refusal_writes_nothing(path, options, cause, monkeypatch):
    monkeypatch.chdir(path.parent)
    before = path.read_bytes()
    with pytest.raises(SystemExit, match=cause):
        main(["segment", str(path), *options.split()])
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before


def test_reproduce(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("raolab.core.imaging.mosaics.compose", partial(compose, size=256))
    main(["reproduce", "segmentation", "-o", str(tmp_path), "--quick"])
    assert "cannot be compared" in capsys.readouterr().out
    basic, full = (pd.read_csv(tmp_path / f"segmentation-{name}.csv") for name in ("basic", "full"))
    assert list(basic.method) == list(full.method) == list(COMPARED.values())
    assert basic.set_index("method").loc["CIG-DS", "published, another mosaic"] == 96.07
    assert full["median"].median() > 90


def test_transparent_pixels_are_counted_and_stay_transparent(path, capsys):
    pixels = np.dstack([read_image(path).rgb, np.full((260, 300), 255, np.uint8)])
    pixels[:40, :, 3] = 0
    Image.fromarray(pixels).save(path)
    main(["segment", str(path), "-k", "2", "-o", str(out := path.with_name("out.png")), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["regions"], sum(result["pixels"])) == (2, 220 * 300)
    assert "12,000 transparent or missing pixels" in result["notes"][-1]
    assert np.array_equal(read_image(out).alpha, pixels[..., 3])
