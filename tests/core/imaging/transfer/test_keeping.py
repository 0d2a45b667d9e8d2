import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from skimage import color, data

from raolab.core import transfer_colour
from raolab.core.imaging.transfer import MODES, fit_transfer
from raolab.core.imaging.transfer.keeping import KeptColours, colour_at

PORTRAIT = data.astronaut()[::2, ::2]
NOTICEABLE = 2.3  # the least difference in Lab that an eye sees
GREEN = np.random.default_rng(0).normal([60, 110, 50], 25, (60, 60, 3)).clip(0, 255) / 255
CHEEK, OTHER_CHEEK, SUIT = PORTRAIT[62, 100], np.s_[58:65, 120:126], np.s_[150:170, 25:50]


def change(result, part):
    return color.deltaE_cie76(*(color.rgb2lab(x[part]) for x in (PORTRAIT, result))).mean()


@pytest.fixture(scope="module")
def fit():
    return list(fit_transfer(PORTRAIT, GREEN))[-1]


@pytest.mark.parametrize("mode", MODES)
def test_a_cheek_keeps_the_face_and_the_suit_still_changes(mode):
    free, kept = (transfer_colour(PORTRAIT, GREEN, mode=mode, keep=x) for x in ((), CHEEK))
    assert change(free, OTHER_CHEEK) > 20
    assert change(kept, OTHER_CHEEK) < NOTICEABLE
    assert change(kept, SUIT) > 0.8 * change(free, SUIT)


def test_any_kept_colour_stays_at_the_least_tolerance(fit):
    corners = 255 * np.indices((2, 2, 2)).reshape(3, -1).T
    for rgb in np.vstack([corners, np.random.default_rng(0).integers(0, 256, (40, 3))]):
        result = fit.keeping(KeptColours.of(rgb, 7)).apply(rgb.astype(np.uint8)[None, None])
        assert np.abs(result - rgb).max() <= 1


@pytest.mark.parametrize("shift", [-60, 60])
def test_a_rising_tone_curve_keeps_rising_and_has_no_step(shift):
    rng = np.random.default_rng(0)
    lab = np.zeros((50, 101, 3))
    lab[..., 0], lab[..., 1:] = np.arange(101), rng.uniform(-30, 30, (50, 1, 2))
    moved = KeptColours.of(["#808080", "#e0c0a0", "#202030"]).restrain(
        lab, np.add(lab, [shift, 50, 0])
    )
    slopes = np.diff(moved, axis=1)
    assert 0.399 < slopes[..., 0].min() < slopes[..., 0].max() < 1.601
    assert np.abs(slopes[..., 1:]).max() < 0.801


@pytest.mark.parametrize("strength", [1, 0.5])
def test_the_cube_carries_them_to_another_reader(fit, strength):
    kept = fit.keeping(KeptColours.of(CHEEK))
    table = np.loadtxt(kept.cube(strength).decode().splitlines()[1:]).reshape(65, 65, 65, 3)
    read = 255 * RegularGridInterpolator(3 * [np.linspace(0, 255, 65)], table)(PORTRAIT[..., ::-1])
    assert np.abs(read - kept.apply(PORTRAIT, strength)).max() < 1.1
    assert change(read / 255, OTHER_CHEEK) < NOTICEABLE < 10 < change(read / 255, SUIT)


@pytest.mark.parametrize("mode", ["single", "gradient"])
def test_a_detail_is_that_part_of_the_whole(mode):
    *_, last = fit_transfer(PORTRAIT, GREEN, mode=mode, method="moments", keep=CHEEK)
    whole = last.apply(PORTRAIT).astype(int)
    for window in (np.s_[0:50, 10:60], np.s_[100:164, 192:256]):
        assert np.abs(last.detail(PORTRAIT, None, window) - whole[window]).max() <= 1


def test_every_way_of_writing_a_colour_means_the_same():
    rgb = np.array([217, 184, 160], np.uint8)
    ways = ["#D9B8A0", " d9b8a0", rgb, (217, 184, 160), [217, 184, 160, 9], rgb / 255]
    ways += [rgb.astype(np.uint16) * 257]
    assert {KeptColours.of(each).codes for each in ways} == {("#d9b8a0",)}
    assert KeptColours.of(ways).codes == len(ways) * ("#d9b8a0",)
    assert KeptColours.of(np.array([rgb, rgb, rgb])).codes == 3 * ("#d9b8a0",)


@pytest.mark.parametrize(
    "keep", ["skin", "#fff", (1, 2), (300, 0, 0), (217.0, 184, 160), [(np.nan, 0, 0)], None, 7]
)
def test_what_is_no_colour_is_refused(keep):
    with pytest.raises(ValueError, match="not a colour"):
        transfer_colour(PORTRAIT, GREEN, keep=keep)


def test_limits_are_named():
    with pytest.raises(ValueError, match="At most 32"):
        KeptColours.of(PORTRAIT[0])
    with pytest.raises(ValueError, match="from 7 to 30"):
        KeptColours.of(CHEEK, np.nan)


def test_a_picked_colour_ignores_a_speck_and_hidden_pixels():
    rgb, alpha = np.full((9, 20, 3), 90, np.uint8), np.zeros((9, 20), np.uint8)
    rgb[4, 7], rgb[:, 9:], alpha[:, :9] = 255, 0, 255
    assert [colour_at(rgb, alpha, x, 4)[0] for x in (0, 7, 10)] == [90, 90, 90]
    for x, cause in ((15, "transparent"), (20, "20×9"), (-1, "outside")):
        with pytest.raises(ValueError, match=cause):
            colour_at(rgb, alpha, x, 4)
