"""The Plane page in every family."""

import numpy as np
import pytest

from raolab.core import family
from raolab.core.families import classes
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.views.plane.presets import PRESETS, SCENES
from support.courses import mistakes, said, student, write
from support.monkey import run_monkey
from support.shared import complaint, link, picture, released, shared

AVOIDED = ("view", "share", "address", "family")
REFUSALS = ("needs one population", "last class", "at most")


def opened(name, view="classify", **stored):
    return shared("plane", to_fragment({"family": name, "view": view, **stored}))


@pytest.mark.parametrize("view", ["classify", "two", "centre"])
@pytest.mark.parametrize("name", classes())
def test_no_moves_break_a_view_and_a_link_brings_them_back(name, view):
    remote = opened(name, view, **{"classify.editing": True})
    for move, notice in run_monkey(remote, len(name), 25, AVOIDED):
        assert not notice or any(words in notice for words in REFUSALS), move
    other = shared("plane", link(remote))
    assert complaint(other) == ""
    for key, value in remote.view.quantities().items():
        found = other.view.quantities()[key]
        assert found == (pytest.approx(value, rel=1e-6) if isinstance(value, float) else value)


@pytest.mark.parametrize("name", classes())
def test_every_scene_opens_in_every_map_under_every_rule(name):
    remote = opened(name, **{"classify.circles": True, "classify.curvature": True})
    menus = [each["id"] for each in remote.all("Choice")]
    for scene in SCENES[name]:
        assert remote.choose("preset_name", scene) == ""
        assert remote.view.quantities()["training_accuracy"] > 0.4
    for menu in {"geometry", "rule"}.intersection(menus):
        seen = set()
        for option in (options := remote.find(menu)["options"]):
            assert remote.choose(menu, option) == ""
            seen.add(str(picture(remote)))
        assert len(seen) == len(options)
    assert remote.download("export-svg")[1].count(b"<svg") == 1


def test_a_family_offers_only_what_it_supports_and_a_look_elsewhere_loses_nothing():
    remote = opened("normal")
    remote.choose("rule", "Conjugate prior")
    remote.choose("geometry", "Klein disk")
    remote.send("test", "type", ["100", "20"])
    before = picture(remote)
    remote.choose("family", "Gamma")
    assert remote.find("rule")["options"] == [
        "Riemannian prior",
        "Nearest centre",
        "Euclidean distance",
    ]
    assert remote.find("geometry")["options"] == ["Half-plane", "Log scale"]
    assert "scale" not in [each["id"] for each in remote.all("Choice")]
    remote.send("test", "type", ["9", "150"])
    remote.choose("family", "Normal")
    assert picture(remote) == before
    remote.choose("family", "Gamma")
    assert "k = 9.00, mean = 150" in remote.text("test-point")


@pytest.mark.parametrize(
    ("name", "a", "b", "distance"),
    [
        ("gamma", ["2", "1"], ["2", "3"], "1.49"),
        ("beta", ["2", "5"], ["5", "2"], "2.25"),
        ("cauchy", ["0", "1"], ["3", "2"], "1.36"),
        ("weibull", ["1", "1"], ["2", "3"], "1.47"),
        ("poisson", ["0,5"], ["9"], "4.59"),
        ("categorical", ["1", "0"], ["0", "1"], "3.14"),
        ("covariance", ["1", "1", "0"], ["2", "2", "0"], "1.39"),
    ],
)
def test_typed_laws_are_as_far_apart_as_the_oracles_say(name, a, b, distance):
    remote = opened(name, "two")
    assert (remote.send("A", "type", a), remote.send("B", "type", b)) == ("", "")
    assert remote.rows("measures")[0] == ["Distance, d (Fisher–Rao)", distance]
    lengths = [float(row[1]) for row in remote.rows("lengths")]
    assert lengths[0] == float(distance) == min(lengths)
    assert ("∞" in remote.rows("measures")[1]) == (name == "categorical")
    assert "out of range" in remote.send("A", "type", [*a[:-1], "-7"])


def test_a_typed_centre_and_gamma_are_the_fit_of_the_populations_that_follow():
    for name in ("gamma", "beta", "gumbel", "covariance"):
        remote = opened(name, **{"classify.preset_name": "Five made-up classes"})
        typed = [3, 2, 0.5][: len(family(name).symbols)]
        remote.send("centre-0", "type", list(map(str, typed)))
        remote.send("rim-0", "type", ["0.4"])
        fit = remote.view.now.fit
        np.testing.assert_allclose(family(name).parameters(fit.centres[0, 0]), typed, rtol=1e-6)
        assert fit.gammas[0, 0] == pytest.approx(0.4)


def test_a_covariance_changes_its_shape_in_the_disk_and_its_size_on_the_scale():
    remote = opened("covariance", "two")
    shape, size = remote.find("A")["place"], remote.find("A-size")["place"]
    remote.send("A", "drag", {"place": [0.1, 0.2], "gesture": 1})
    assert remote.find("A-size")["place"] == pytest.approx(size)
    remote.send("A-size", "drag", {"place": [0, 0.5], "gesture": 2})
    assert remote.find("A")["place"] == pytest.approx([0.1, 0.2]) != shape
    assert remote.find("A-size")["place"] == pytest.approx([size[0], 0.5])


def test_a_link_with_no_point_of_its_family_is_refused_and_an_old_one_stays_normal():
    for wrong in ([[1, -1], [1, 1]], [[1, 1, 1], [1, 1, 1]], [[1e9, 1], [1, 1]]):
        assert "two.ends_in" in complaint(opened("beta", "two", **{"two.ends_in": {"beta": wrong}}))
    assert released("plane", "link").view.space.is_normal


def test_a_lesson_shows_any_family(tmp_path):
    block = "```view plane.two\nname: t\nset: {family: poisson, ends_in: {poisson: [1, 9]}}\n```"
    assert mistakes(write(tmp_path, a=block + "\n{{t.distance}} {{t.lambda_b}}")) == []
    assert said(student(tmp_path)) == {"t.distance": "4.00", "t.lambda_b": "9.00"}


def test_the_real_scenes_hold_the_tables_own_figures():
    football = PRESETS["categorical: Football results"]().arrangement
    assert (len(football.points), football.held_out.sum()) == (704, 176)
    np.testing.assert_allclose(football.points[0], np.array([2, 6, 9]) / 17)
    assert len(PRESETS["gamma: Bird-strike speeds"]().measured) == 5 * 13


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("name", classes())
def test_every_map_can_be_zoomed_far_in_and_out(name):
    remote = opened(name, **{"classify.circles": True, "classify.curvature": True})
    has_maps = "geometry" in [each["id"] for each in remote.all("Choice")]
    for option in remote.find("geometry")["options"] if has_maps else [None]:
        assert not option or remote.choose("geometry", option) == ""
        plot = next(each for each in remote.all("Plot") if each.get("camera"))
        camera, sides = plot["camera"], np.reshape(plot["box"], (2, 2))
        for zoom in (1e-4, 30, 500, 1e4):
            box = (sides.mean(axis=1)[:, None] + zoom * np.diff(sides) * [-0.5, 0.5]).ravel()
            if camera.get("floor") is not None:
                box[2:] += max(camera["floor"] - box[2], 0)
            seen = {"subject": camera["subject"], "box": box.tolist(), "size": [900, 500]}
            assert remote.send(camera["id"], "look", seen | {"moved": True}) == "", (option, zoom)


def test_a_saved_sphere_does_not_ask_to_be_dragged():
    remote = opened("categorical")
    remote.choose("geometry", "Sphere")
    svg = remote.download("export-svg")[1]
    assert b"training" in svg
    assert b"Drag" not in svg
