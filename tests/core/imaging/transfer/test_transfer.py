import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from scipy.interpolate import RegularGridInterpolator
from skimage import color, data

from raolab.core import transfer_colour
from raolab.core.imaging.transfer import MODES, estimators_for, fit_transfer, maps, score

IMAGE, REFERENCE = data.chelsea()[::3, ::3], data.rocket()[::4, ::4]
RECIPES = [(mode, method) for mode in MODES for method in estimators_for(mode) or ["moments"]]
FLAT = np.full((20, 30, 3), (200, 120, 40), np.uint8)
AWKWARD = {
    "one pixel": FLAT[:1, :1],
    "one row": IMAGE[:1],
    "black": 0 * FLAT,
    "grey": IMAGE[..., 1],
    "two colours": np.vstack([FLAT, 255 - FLAT]),
    "mostly white": np.pad(IMAGE[::4, ::4], [(30, 30), (30, 30), (0, 0)], constant_values=255),
}


def gap(a, b):
    return np.abs(np.asarray(a, float) - b)


def mean_lab(image):
    return color.rgb2lab(image if image.ndim == 3 else color.gray2rgb(image)).mean((0, 1))


@pytest.fixture(scope="module")
def states():
    return list(fit_transfer(IMAGE, REFERENCE))


@pytest.mark.parametrize(("mode", "method"), RECIPES)
@pytest.mark.parametrize("family", ["mggd", "student-t"])
def test_a_spread_of_10_becomes_the_reference_spread_of_20(mode, method, family):
    rng = np.random.default_rng(0)
    image, reference = (rng.normal(m, s, (90, 90, 3)) / 255 for m, s in ((110, 10), (140, 20)))
    result = transfer_colour(image, reference, mode=mode, method=method, family=family)
    np.testing.assert_allclose(result.std((0, 1)), 20, rtol=0.08)
    np.testing.assert_allclose(result.mean((0, 1)), 140, atol=2)


@pytest.mark.parametrize("mode", MODES)
def test_a_picture_that_is_its_own_reference_stays(mode):
    assert gap(transfer_colour(REFERENCE, REFERENCE, mode=mode), REFERENCE).max() <= 1


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("mode", ["mixture", "single", "gradient", "mkl"])
def test_awkward_pictures_move_towards_the_reference(name, mode):
    for image, reference in ((AWKWARD[name], REFERENCE), (REFERENCE, AWKWARD[name])):
        result = transfer_colour(image, reference, mode=mode)
        assert result.shape == (*image.shape[:2], 3)
        before, after = (np.linalg.norm(mean_lab(x) - mean_lab(reference)) for x in (image, result))
        assert after < before / 2


def test_depth_makes_no_difference(states):
    for image in (IMAGE.astype(np.uint16) * 257, IMAGE / 255):
        np.testing.assert_array_equal(transfer_colour(image, REFERENCE), states[-1].apply(IMAGE))


@pytest.mark.parametrize("mode", ["mixture", "gradient"])
def test_alpha_is_kept_and_hidden_colours_have_no_effect(mode):
    def cut_out(rgb, hidden):
        rgba = np.dstack([rgb, np.full(rgb.shape[:2], 200, np.uint8)])
        rgba[:, 70:] = (*hidden, 0)
        return rgba

    first, second = (
        transfer_colour(cut_out(IMAGE, hidden), cut_out(REFERENCE, hidden), mode=mode)
        for hidden in ((0, 0, 0), (0, 255, 0))
    )
    np.testing.assert_array_equal(first[..., 3], cut_out(IMAGE, (0, 0, 0))[..., 3])
    assert gap(first[:, :70], second[:, :70]).max() <= 1


def test_strength_is_a_blend_in_srgb(states):
    last = states[-1]
    np.testing.assert_array_equal(last.apply(IMAGE, 0), IMAGE)
    assert gap(last.apply(IMAGE, 0.3), 0.7 * IMAGE + 0.3 * last.apply(IMAGE)).max() <= 0.501
    np.testing.assert_array_equal(last.flow(0.3)[1], last.apply(last.source.rgb[None], 0.3)[0])
    np.testing.assert_allclose(last.flow(0)[0], last.source.lab, atol=1e-3)


@pytest.mark.parametrize("mode", ["mixture", "single", "gradient"])
def test_the_picture_settles_as_pixels_stream_in(mode):
    run = list(fit_transfer(IMAGE, REFERENCE, mode=mode))
    assert 15 <= len(run) <= 25
    assert (np.diff([state.pixels_seen for state in run]) > 0).all()
    first, late = (gap(run[k].apply(IMAGE), run[-1].apply(IMAGE)).mean() for k in (0, -2))
    assert first > 3 > late


def test_only_the_last_state_is_mapped(monkeypatch):
    calls, real = [], maps.mixture_map
    monkeypatch.setattr(maps, "mixture_map", lambda *laws: calls.append(1) or real(*laws))
    transfer_colour(IMAGE, REFERENCE)
    assert len(calls) == 1


def test_notes_name_a_grey_picture_and_a_held_beta():
    *_, last = fit_transfer(AWKWARD["grey"], AWKWARD["mostly white"], mode="single")
    assert "The reference's β is held at its bound, 0.5." in last.notes
    assert "tinted" in last.notes[0]


def test_clipped_share_is_what_lies_beyond_black_and_white():
    rng = np.random.default_rng(0)
    image, reference = rng.normal(0.5, 0.1, (200, 200)).clip(0, 1), np.eye(2)
    *_, last = fit_transfer(image, reference, mode="mkl")
    # Black and white are each one standard deviation from the reference's mean.
    assert last.clipped == pytest.approx(0.317, abs=0.02)


@pytest.mark.parametrize("mode", ["mixture", "single", "gradient"])
def test_radial_curves_are_densities_of_one_spread(mode):
    *_, last = fit_transfer(IMAGE, REFERENCE, mode=mode)
    for radii, density in (curve.T for curve in last.source.radial):
        assert np.trapezoid(density, radii) == pytest.approx(1, abs=0.03)
    for radii, density in (curve.T for curve in last.source.radial[1:]):
        assert np.trapezoid(density * radii**2, radii) == pytest.approx(
            5 if mode == "gradient" else 3, rel=0.08
        )
    assert all(np.array_equal(line[0], line[-1]) for line in last.source.outlines((2, 0)))


@pytest.mark.parametrize("strength", [1, 0.4])
def test_cube_gives_the_picture_in_another_reader(states, strength):
    header, *lines = states[-1].cube(strength).decode().splitlines()
    n = int(header.removeprefix("LUT_3D_SIZE "))
    read = RegularGridInterpolator(
        3 * [np.linspace(0, 255, n)], np.loadtxt(lines).reshape(n, n, n, 3)
    )
    assert gap(255 * read(IMAGE[..., ::-1]), states[-1].apply(IMAGE, strength)).max() < 1


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_cube_gives_the_picture_in_ffmpeg(states, tmp_path):
    (tmp_path / "a.cube").write_bytes(states[-1].cube())
    Image.fromarray(IMAGE).save(tmp_path / "in.png")
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        "in.png",
        "-vf",
        "lut3d=a.cube:interp=trilinear",
        "out.png",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    assert gap(Image.open(tmp_path / "out.png"), states[-1].apply(IMAGE)).max() <= 1


def test_5d_has_no_cube():
    with pytest.raises(ValueError, match="neighbouring pixels"):
        next(fit_transfer(IMAGE, REFERENCE, mode="gradient")).cube()


def test_scores_of_known_results():
    same = score(IMAGE, IMAGE, IMAGE)
    assert (same.palette, same.structure, same.reversals) == (0, pytest.approx(1), 0)
    assert score(IMAGE, IMAGE, 255 - IMAGE).reversals > 0.9
    # A shift of length d has a mean square of d²/3 over directions.
    black = AWKWARD["black"]
    assert score(black, black + 255, black).palette == pytest.approx(100 / np.sqrt(3), rel=0.1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mode": "best"}, "mode"),
        ({"method": "moments"}, "method"),
        ({"family": "normal"}, "family"),
        ({"strength": np.nan}, "strength"),
        ({"image": IMAGE[:0]}, "picture must be grey, RGB"),
        ({"reference": np.zeros((3, 8, 8))}, "reference must be grey, RGB"),
        ({"image": IMAGE.astype(complex)}, "real numbers"),
        ({"image": np.full((2, 2), np.nan)}, "missing"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        transfer_colour(**{"image": IMAGE, "reference": REFERENCE} | change)
