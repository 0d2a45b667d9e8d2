"""Every reader gives a result or a plain message, whatever has happened to the bytes."""

import io
import traceback
import zipfile
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms

from raolab.core.io.images import read_image
from raolab.core.io.tables import read_table
from raolab.viz.runtime import workspace
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.workspace import from_fragment, to_fragment

TRIALS = 100
TABLE = pd.DataFrame(
    {
        "class": pd.Categorical(["é", "b"] * 6),
        "name": [f"batch {number}" for number in range(12)],
        "day": pd.date_range("2024-01-20", periods=12),
        "count": range(12),
        "weight": np.linspace(1, 2, 12),
    }
)
PIXELS = np.random.default_rng(0).integers(256, size=(12, 10, 3), dtype=np.uint8)
VIEW = {"points": [[0.5, 2], [1, 3]], "name": "é"}


def damage(content, rng):
    at, other = sorted(rng.integers(len(content), size=2))
    flipped = bytearray(content)
    for place in rng.integers(len(content), size=rng.integers(1, 4)):
        flipped[place] ^= 1 << rng.integers(8)
    spliced = content[:at] + content[other:], content[:other] + content[at:]
    return (content[:at], *spliced, *[bytes(flipped)] * 3)[rng.integers(6)]


def damage_inside(content, rng):
    """Checksums would otherwise keep most damage from the parsers behind them."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        chosen = rng.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, damage(old.read(name), rng) if name == chosen else old.read(name))
    return packed.getvalue()


def outcomes(read, content, spoil=damage):
    """What `read` gives for the intact content, then for each damaged copy that it accepts."""
    results, rng = [read(content)], np.random.default_rng(0)
    for _ in range(TRIALS):
        try:
            results.append(read(spoil(content, rng)))
        except ValueError as error:
            # A library's own ValueError names no cause that a user would know.
            thrower = traceback.extract_tb(error.__traceback__)[-1]
            assert thrower.line.startswith("raise "), repr(error)
            assert Path(thrower.filename).parent.name in ("io", "decoders", "runtime"), repr(error)
            assert str(error).isprintable() and len(str(error)) < 400
    return results


def written(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()


@pytest.fixture(autouse=True)
def no_warning(recwarn, caplog):
    """Warnings are recorded: raised, they would pass for the damage that a reader explains."""
    yield
    # An upload's folder is meant to go with its last reference.
    assert {str(each) for each in recwarn if each.category is not ResourceWarning} == set()
    assert {each.getMessage() for each in caplog.get_records("call")} == set()


@pytest.fixture
def on_disk(tmp_path):
    def store(content):
        (tmp_path / "upload").write_bytes(content)
        return tmp_path / "upload"

    return store


@pytest.mark.parametrize(
    ("write", "spoil"),
    [
        pytest.param(TABLE.to_csv, damage, id="csv"),
        pytest.param(partial(TABLE.to_csv, sep="\t", encoding="utf-16"), damage, id="utf-16"),
        pytest.param(TABLE.to_excel, damage, id="excel"),
        pytest.param(TABLE.to_excel, damage_inside, id="excel's parts"),
        pytest.param(partial(TABLE.to_parquet, compression=None), damage, id="parquet"),
    ],
)
def test_tables(write, spoil, on_disk):
    def read(content):
        table = read_table(on_disk(content))
        for column, kind in table.kinds.items():
            (table.read_numbers if kind == "number" else table.categories)(column)
        return table.preview(20)

    assert len(outcomes(read, written(write, index=False), spoil)[0]) == len(TABLE)


def pictures():
    exif = Image.Exif()
    exif[0x0112] = 3
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save = partial(Image.fromarray(PIXELS).save, exif=exif.tobytes())
    for kind in ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "AVIF"):
        yield pytest.param(partial(save, format=kind), id=kind)
    yield pytest.param(partial(save, format="JPEG", icc_profile=profile), id="profile")
    yield pytest.param(partial(save, format="TIFF", compression="tiff_lzw"), id="LZW")
    yield pytest.param(partial(tifffile.imwrite, data=PIXELS / 255, photometric="rgb"), id="float")
    deep = PIXELS * np.uint16(250)
    stack = partial(tifffile.imwrite, data=np.moveaxis(deep, 2, 0), metadata={"axes": "CYX"})
    yield pytest.param(partial(stack, imagej=True), id="ImageJ")
    yield pytest.param(partial(stack, ome=True, photometric="minisblack"), id="OME")
    yield pytest.param(
        partial(tifffile.imwrite, data=deep, tile=(16, 16), compression="zlib"), id="tiled"
    )
    yield pytest.param(lambda file: file.write(imagecodecs.png_encode(deep)), id="16-bit PNG")
    yield pytest.param(pillow_heif.from_pillow(Image.fromarray(PIXELS)).save, id="HEIC")


@pytest.mark.parametrize("write", list(pictures()))
def test_pictures(write, on_disk):
    intact, *others = outcomes(lambda content: read_image(on_disk(content)).rgb, written(write))
    assert intact.shape == PIXELS.shape
    assert all(rgb.dtype == np.uint8 and rgb.shape[2:] == (3,) and rgb.size for rgb in others)


def test_a_link_opens_as_it_was_or_not_at_all():
    views = outcomes(
        lambda link: from_fragment("data", link.decode("latin-1")), to_fragment(VIEW).encode()
    )
    assert all(view == VIEW for view in views)


@pytest.mark.parametrize("spoil", [damage, damage_inside])
def test_workspaces(spoil, on_disk):
    def read(content):
        page, pages = workspace.unpack(Source("mine.raolab", on_disk(content)))
        view = pages[page]
        file = view.get("file")
        return page, view | {"file": isinstance(file, Source) and file.path.read_bytes()}

    packed = workspace.pack(
        "data", {"data": VIEW | {"file": Source("a.csv", on_disk(b"a,b\n1,2\n"))}}
    )
    results = outcomes(read, packed, spoil)
    trusted = results if spoil is damage else results[:1]
    assert all(each == ("data", VIEW | {"file": b"a,b\n1,2\n"}) for each in trusted)
