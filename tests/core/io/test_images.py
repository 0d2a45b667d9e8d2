import struct

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms

from raolab.core.io import images
from raolab.core.io.images import Picture, read_grey, read_image


@pytest.fixture
def rgb(rng):
    return rng.integers(0, 256, (10, 14, 3), dtype=np.uint8)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "upload"


def test_colour_is_read_as_luma(file, rgb):
    Image.fromarray(rgb).save(file, "PNG")
    assert_allclose(read_grey(file), rgb @ [0.299, 0.587, 0.114], atol=0.51)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM"])
def test_formats_are_known_by_content(file, rgb, kind):
    Image.fromarray(rgb).save(file, kind, lossless=True)
    picture = read_image(file, "mine")
    assert_array_equal(picture.rgb, rgb)
    assert (picture.name, picture.alpha) == ("mine", None)


def test_ppm_with_a_long_comment_header(file, rgb):
    comments = b"# Vision Texture: 512 512 255\n#\n" * 200
    file.write_bytes(b"P6\n" + comments + b"14 10\n255\n" + rgb.tobytes())
    assert_array_equal(read_image(file).rgb, rgb)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_orientation_is_applied_once(file, rgb, kind):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(rgb).save(file, kind, exif=exif, lossless=True)
    assert_array_equal(read_image(file).rgb, np.rot90(rgb, -1))


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_16_bit_grey_is_rescaled(file, rgb, kind):
    grey = rgb[..., 0] // 2
    Image.fromarray(grey.astype(np.uint16) * 257).save(file, kind)
    assert_array_equal(read_image(file).rgb, np.dstack([grey] * 3))


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize(("kind", "white"), [(">u2", 65535), ("f4", 1), ("f8", 1), ("f4", 255)])
def test_deep_tiff(file, rgb, kind, white, grey):
    shown = rgb[..., [0, 0, 0]] if grey else rgb
    values = ((rgb[..., 0] if grey else rgb) * (white / 255)).astype(kind)
    photometric = "minisblack" if grey else "rgb"
    tifffile.imwrite(file, values, photometric=photometric, extratags=[(274, "H", 1, 3)])
    assert_array_equal(read_image(file).rgb, np.rot90(shown, 2))


def test_alpha_is_kept_apart(file, rgb):
    Image.fromarray(np.dstack([rgb, rgb[..., 1]])).save(file, "PNG")
    picture = read_image(file)
    assert_array_equal(picture.rgb, rgb)
    assert_array_equal(picture.alpha, rgb[..., 1])


def test_a_clear_palette_entry(file):
    image = Image.frombytes("P", (2, 1), bytes([0, 1]))
    image.putpalette([9, 8, 7, 1, 2, 3])
    image.save(file, "PNG", transparency=1)
    picture = read_image(file)
    assert picture.rgb.tolist() == [[[9, 8, 7], [1, 2, 3]]]
    assert picture.alpha.tolist() == [[255, 0]]


def test_cmyk_jpeg(file):
    Image.new("CMYK", (8, 8), (0, 255, 255, 0)).save(file, "JPEG")
    assert_allclose(read_image(file).rgb[0, 0], (255, 0, 0), atol=2)


def test_a_profile_is_applied_and_a_damaged_one_ignored(file, rgb):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    for profile, shown in ((swapped, rgb[..., ::-1]), (b"nonsense", rgb)):
        Image.fromarray(rgb).save(file, "PNG", icc_profile=profile)
        assert_allclose(read_image(file).rgb.astype(int), shown, atol=1)


def test_adobe_rgb_is_converted_by_its_published_matrix(file, rgb):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    gamma = 563 / 256
    for tag, skip, numbers in (
        (b"rXYZ", 8, (0.60974, 0.31111, 0.01947)),
        (b"gXYZ", 8, (0.20528, 0.62567, 0.06087)),
        (b"bXYZ", 8, (0.14919, 0.06322, 0.74457)),
        (b"rTRC", 12, (gamma, 1, 0, 0, 0)),  # the three channels share one curve
    ):
        entry = profile.index(tag) + 4
        start = int.from_bytes(profile[entry : entry + 4]) + skip
        fixed_point = np.rint(np.multiply(numbers, 2**16)).astype(">i4").tobytes()
        profile[start : start + len(fixed_point)] = fixed_point
    Image.fromarray(rgb).save(file, "PNG", icc_profile=bytes(profile))
    to_srgb = np.array([[1.39835, -0.39835, 0], [0, 1, 0], [0, -0.04293, 1.04293]])
    linear = ((rgb / 255) ** gamma @ to_srgb.T).clip(0, 1)
    shown = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
    assert_allclose(read_image(file).rgb, 255 * shown, atol=2)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PPM"])
def test_a_file_cut_short_is_refused(file, rng, kind):
    Image.fromarray(rng.integers(0, 256, (64, 64, 3), dtype=np.uint8)).save(file, kind)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(ValueError, match=r"holiday .*damaged"):
        read_image(file, "holiday")


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"%!PS-Adobe-3.0 EPSF-3.0\n"])
def test_other_files_are_refused(file, content):
    file.write_bytes(content)
    with pytest.raises(ValueError, match="is not a PNG"):
        read_image(file)


@pytest.mark.parametrize("side", [9_000, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(file, side):
    Image.new("RGB", (1, 1)).save(file, "BMP")
    content = file.read_bytes()
    file.write_bytes(content[:18] + struct.pack("<ii", side, side) + content[26:])
    with pytest.raises(ValueError, match="80 megapixels"):
        read_image(file)


def test_too_many_bytes_are_refused(file, rgb, monkeypatch):
    monkeypatch.setattr(images, "MAX_BYTES", 100)
    Image.fromarray(rgb).save(file, "BMP")
    with pytest.raises(ValueError, match="larger than the limit"):
        read_image(file)


def test_white_shows_through_what_is_transparent():
    rgb, alpha = np.random.default_rng(0).integers(256, size=(2, 9, 7, 3), dtype=np.uint8)
    share = alpha[..., :1] / 255
    expected = np.rint(share * rgb + (1 - share) * 255)
    np.testing.assert_array_equal(Picture("", rgb, alpha[..., 0]).on_white(), expected)
