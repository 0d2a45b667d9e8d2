"""Each variant of a format gives the values that were written, or its true cause of refusal."""

import errno
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, ImageFile, ImageOps
from skimage.color import rgb2lab

from raolab.core.errors import InputError
from raolab.core.io.decoders import tiff
from raolab.core.io.images import read_image

CASES = Path(__file__).parents[2] / "cases"
TRUTH = np.array(Image.open(CASES / "tiff-truth.png"))
DEEP = np.random.default_rng(0).integers(2**16, size=(32, 48, 5), dtype=np.uint16)
RGB = (DEEP[..., :3] >> 8).astype(np.uint8)
RAMP = np.dstack([np.linspace(0, 1, 64 * 96).reshape(64, 96)] * 3)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "upload"


@pytest.fixture
def through_tiff(file):
    def read(values, **options):
        tifffile.imwrite(file, values, **options)
        return read_image(file)

    return read


def test_planar_colour():
    assert_allclose(read_image(CASES / "tiff-planar16.tif").levels() / 257, TRUTH, atol=0.51)


@pytest.mark.parametrize(("name", "turns"), [("big-endian", 0), ("turned", -1), ("decibels", 0)])
def test_grey_forms(name, turns):
    grey = read_image(CASES / f"tiff-{name}.tif").rgb[..., 0]
    assert np.corrcoef(grey.ravel(), np.rot90(TRUTH.mean(axis=2), turns).ravel())[0, 1] > 0.99
    assert np.ptp(grey) > 100


@pytest.mark.parametrize("name", ["lzw-a.tif", "extra-band-a.tif", "heic-a.heic", "avif-a.avif"])
def test_good_files_are_read_and_opaque(name):
    picture = read_image(CASES / name)
    assert picture.alpha is None and picture.rgb.std() > 20


@pytest.mark.parametrize("kind", ["u2", "i2", "u4", "i4", "f4", "f8"])
@pytest.mark.parametrize(
    "options",
    [
        {"byteorder": ">"},
        {"planarconfig": "separate", "compression": "lzw", "predictor": True},
        {"tile": (16, 16), "bigtiff": True, "compression": "zstd"},
    ],
)
def test_storage_changes_no_value(through_tiff, kind, options):
    values = DEEP[..., :3].astype(kind)
    stored = np.moveaxis(values, 2, 0) if "planarconfig" in options else values
    assert_array_equal(through_tiff(stored, photometric="rgb", **options).values, values)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_as_pillow_turns_it(through_tiff, orientation):
    image = Image.fromarray(np.dstack([RGB, RGB[..., 0] | 1]))
    image.getexif()[274] = orientation
    picture = through_tiff(np.array(image), extratags=[(274, "H", 1, orientation)])
    assert_array_equal(picture.pixels(), ImageOps.exif_transpose(image))


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        *((mode, "tiff_lzw") for mode in ("1", "L", "LA", "P", "RGBA", "RGBX", "CMYK", "YCbCr")),
        *((mode, "jpeg") for mode in ("L", "RGB", "YCbCr", "CMYK")),
        ("1", "group4"),
        ("1", "group3"),
        ("RGB", "packbits"),
    ],
)
def test_ordinary_tiffs_are_as_libtiff_reads_them(file, mode, compression):
    Image.fromarray(TRUTH).convert(mode).save(file, "TIFF", compression=compression)
    picture = read_image(file)
    with Image.open(file) as image:
        assert_allclose(picture.rgb.astype(int), image.convert("RGB"), atol=1)
    assert picture.bands() is None


@pytest.mark.parametrize("orientation", range(1, 9))
def test_subsampled_colour_without_jpeg(file, orientation):
    luma = RGB[..., 0]
    blocks = luma.reshape(16, 2, 24, 2).swapaxes(1, 2).reshape(16, 24, 4)
    strip = zlib.compress(np.dstack([blocks, np.full((16, 24, 2), 128, np.uint8)]).tobytes())
    options = {"photometric": "ycbcr", "compression": "zlib", "subsampling": (1, 1)}
    tifffile.imwrite(
        file,
        iter([strip]),
        shape=RGB.shape,
        dtype="u1",
        extratags=[(274, "H", 1, orientation)],
        **options,
    )
    with tifffile.TiffFile(file, mode="r+") as opened:
        opened.pages.first.tags["YCbCrSubSampling"].overwrite((2, 2))
    image = Image.fromarray(luma)
    image.getexif()[274] = orientation
    assert_array_equal(read_image(file).rgb[..., 1], ImageOps.exif_transpose(image))


def test_subsampled_jpeg(through_tiff):
    smooth = (RAMP * [255, 120, 40]).astype(np.uint8)
    assert_allclose(through_tiff(smooth, compression="jpeg").rgb.astype(int), smooth, atol=4)


@pytest.mark.parametrize("kind", ["u1", "u2"])
def test_other_colour_models(through_tiff, kind):
    white = np.iinfo(kind).max
    ink = white - RGB.astype(kind) * (white // 255)
    assert_array_equal(through_tiff(ink[..., 0], photometric="miniswhite").rgb[..., 0], RGB[..., 0])
    cmyk = np.dstack([ink, 0 * ink[..., 0]])
    assert_array_equal(through_tiff(cmyk, photometric="separated").rgb, RGB)
    lab = np.rint(rgb2lab(RAMP * [0.8, 0.6, 0.7]) * [white / 100, *[(white + 1) / 256] * 2])
    picture = through_tiff(lab.astype(int).astype(kind), photometric="cielab")
    assert_allclose(picture.rgb, 255 * RAMP * [0.8, 0.6, 0.7], atol=3)


@pytest.mark.parametrize("associated", [False, True])
def test_alpha_is_found_by_its_tag(through_tiff, associated):
    alpha = DEEP[..., 4] | 0x8000
    colours = DEEP[..., :3] * (alpha[..., None] / 65535 if associated else 1)
    values = np.dstack([np.rint(colours), DEEP[..., 3], alpha]).astype(np.uint16)
    picture = through_tiff(values, photometric="rgb", extrasamples=[0, 1 if associated else 2])
    assert_allclose(picture.bands().astype(int), DEEP[..., :4], atol=2)
    assert_allclose(picture.alpha, alpha / 257, atol=0.51)


@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ("TZCYX", {"imagej": True}),
        ("TZCYX", {"imagej": True, "truncate": True}),
        ("CTZYX", {"ome": True, "photometric": "minisblack"}),
        ("TZYXC", {"photometric": "minisblack", "planarconfig": "contig"}),
    ],
)
def test_a_stack_gives_every_channel_of_its_first_frame(through_tiff, axes, options):
    stack = np.zeros((2, 3, *DEEP.shape), np.uint16)
    stack[0, 0] = DEEP
    stored = stack.transpose(["TZYXC".index(axis) for axis in axes])
    picture = through_tiff(stored, metadata={"axes": axes}, **options)
    assert_array_equal(picture.bands(), DEEP)
    assert picture.frames == 6


def test_an_array_saved_with_its_bands_last(through_tiff):
    assert_array_equal(through_tiff(DEEP).bands(), DEEP)


@pytest.mark.parametrize("flag", [0, 1])
def test_a_thumbnail_is_passed_over_and_a_mask_applied(file, flag):
    with tifffile.TiffWriter(file) as writer:
        writer.write(RGB[::2, ::2], subfiletype=flag, metadata=None)
        writer.write(RGB, metadata=None)
        writer.write(RGB[..., 0] > 9, subfiletype=4, photometric="mask", metadata=None)
    picture = read_image(file)
    assert_array_equal(picture.rgb, RGB)
    assert_array_equal(picture.alpha > 0, RGB[..., 0] > 9)


@pytest.mark.parametrize(
    ("kind", "gap", "tag"),
    [
        ("i2", -9999, "-9999"),
        ("u2", 65535, "65535"),
        ("u1", 0, "0"),
        ("f4", -9999.9, "-9999.9"),
        ("f4", np.finfo("f4").min, "-3.4028234663852886e+38"),
        ("f4", np.nan, "nan"),
        ("f2", np.inf, None),
    ],
)
def test_no_data_is_transparent(through_tiff, kind, gap, tag):
    values = (RGB[..., 0] | 1).astype(kind)
    values[:9] = gap
    picture = through_tiff(values, extratags=[(42113, "s", 0, tag)] if tag else [])
    assert not picture.alpha[:9].any() and (picture.alpha[9:] == 255).all()
    assert np.ptp(picture.rgb[9:]) > 250


def test_a_pure_colour_is_not_taken_for_no_data(through_tiff):
    pixels = np.array([[[0, 0, 0], [200, 0, 0]]], np.uint8)
    assert through_tiff(pixels, extratags=[(42113, "s", 0, "0")]).alpha.tolist() == [[0, 255]]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_16_bit_png(file, channels):
    values = DEEP[..., :channels].copy()
    if channels % 2 == 0:
        values[..., -1] = DEEP[..., 4] // 257 * 257
    file.write_bytes(imagecodecs.png_encode(values))
    assert_array_equal(read_image(file).levels(), values)


@pytest.mark.parametrize("white", [4095, 65535])
@pytest.mark.parametrize("magic", ["P2", "P3", "P5", "P6"])
def test_deep_ppm(file, magic, white):
    values = DEEP[..., : 3 if magic in ("P3", "P6") else 1] & white
    text = " ".join(map(str, values.ravel())).encode()
    raster = text if magic in ("P2", "P3") else values.astype(">u2").tobytes()
    file.write_bytes(f"{magic} 48 32 {white}\n".encode() + raster)
    assert_allclose(read_image(file).levels(), values * (65535 / white), atol=0.5)


def test_a_deep_photograph_is_converted_by_its_profile(through_tiff):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    levels = through_tiff(DEEP[..., :3], iccprofile=swapped).levels()
    assert np.abs(levels.astype(int) - DEEP[..., 2::-1]).mean() < 20
    assert_array_equal(through_tiff(DEEP[..., :3], iccprofile=b"nonsense").levels(), DEEP[..., :3])


@pytest.mark.parametrize("bits", [10, 12])
@pytest.mark.parametrize("kind", ["HEIC", "AVIF"])
def test_deep_heic_and_avif(file, kind, bits):
    values = np.rint(np.dstack([RAMP, RAMP[::-1, :, 0]]) * 65535).astype(np.uint16)
    if kind == "AVIF":
        file.write_bytes(
            imagecodecs.avif_encode(values >> (16 - bits), 100, bitspersample=bits, speed=10)
        )
    else:
        pillow_heif.encode("RGBA;16", (96, 64), values.tobytes(), file, quality=-1, bit_depth=bits)
    error = np.abs(read_image(file).levels() - values.astype(int))
    assert error[..., :3].max() < 100 and error[..., 3].max() < 260  # One 8-bit level is 257.


@pytest.mark.parametrize("kind", ["HEIC", "AVIF"])
def test_heic_and_avif_are_turned_once(file, kind):
    image = Image.fromarray((255 * RAMP[:63, :95]).astype(np.uint8))
    exif = Image.Exif()
    exif[274] = 6
    if kind == "AVIF":
        image.save(file, kind, exif=exif, quality=100)
    else:
        pillow_heif.encode(
            "RGB", image.size, image.tobytes(), file, quality=-1, exif=exif.tobytes()
        )
    assert_allclose(read_image(file).rgb.astype(int), np.rot90(image, -1), atol=3)


def with_tag(file, tag, value, **options):
    tifffile.imwrite(file, RGB[..., 0], metadata=None, **options)
    with tifffile.TiffFile(file, mode="r+") as opened:
        for each in tag.split():
            opened.pages.first.tags[each].overwrite(value)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda file: tifffile.imwrite(file, RGB[..., 0] * 1j), "complex"),
        (lambda file: with_tag(file, "Compression", 32809), "THUNDERSCAN"),
        (lambda file: with_tag(file, "PhotometricInterpretation", 32803), "CFA"),
        (
            lambda file: file.write_bytes(
                imagecodecs.jpeg8_encode(DEEP[..., 0] >> 4, bitspersample=12)
            ),
            "12-bit",
        ),
    ],
)
def test_a_variant_is_named_and_not_called_damaged(file, write, cause):
    write(file)
    with pytest.raises(InputError, match=f"variant.*{cause}"):
        read_image(file)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(MemoryError(), "free memory"), (OSError(errno.EIO, "Input/output error"), "Input/output")],
)
def test_a_failure_of_the_system_is_named(monkeypatch, failure, cause):
    def fail(*_, **__):
        raise failure

    monkeypatch.setattr(ImageFile.ImageFile, "load", fail)
    monkeypatch.setattr(tifffile.TiffFile, "asarray", fail)
    for name in ("tiff-truth.png", "lzw-a.tif"):
        with pytest.raises(InputError, match=cause):
            read_image(CASES / name)


def test_our_own_fault_is_no_refusal(monkeypatch):
    monkeypatch.setattr(tiff, "_grey_or_rgb", lambda *_: np.ones(2) + np.ones(3))
    with pytest.raises(ValueError, match="broadcast") as caught:
        read_image(CASES / "lzw-a.tif")
    assert not isinstance(caught.value, InputError)


def blank_png(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes(height * (1 + (width + 7) // 8)), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(head) + chunk(b"IDAT" + rows) + chunk(b"IEND")


CAPPED = """
import pathlib, resource, sys
from raolab.core.errors import InputError
from raolab.core.io.images import read_image

used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200 * 10**6,) * 2)
spent = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
resource.setrlimit(resource.RLIMIT_CPU, (spent + 4,) * 2)
for path in sys.argv[1:]:
    try:
        read_image(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
def test_small_files_that_swell_are_refused_under_a_cap(tmp_path):
    (tmp_path / "tall").write_bytes(blank_png(1, 80_000_000))
    (tmp_path / "wide").write_bytes(blank_png(80_000_000, 1))
    (tmp_path / "allowed").write_bytes(blank_png(8_900, 8_900))
    with_tag(tmp_path / "tile", "TileWidth TileLength", 60_000, tile=(32, 48), compression="zlib")
    with_tag(tmp_path / "bands", "SamplesPerPixel", 60_000)
    tifffile.imwrite(
        tmp_path / "deep",
        shape=(8_000, 8_000, 3),
        dtype="f8",
        photometric="rgb",
        tile=(256, 256),
        compression="zlib",
        data=iter([bytes(8)] * 1024),
    )
    tifffile.imwrite(tmp_path / "planes", RGB[..., 0], ome=True)
    xml = tifffile.tiffcomment(tmp_path / "planes")
    tifffile.tiffcomment(tmp_path / "planes", xml.replace('SizeT="1"', 'SizeT="900000000"'))
    causes = {
        "tall": "on a side",
        "wide": "on a side",
        "tile": "once unpacked",
        "bands": "1,000 bands",
        "deep": "once unpacked",
        "planes": "1,000,000 planes",
        "allowed": "not enough free memory",
    }
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in causes)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    for cause, line in zip(causes.values(), done.stdout.splitlines(), strict=True):
        assert cause in line
