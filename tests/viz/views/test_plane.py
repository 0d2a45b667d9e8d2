import numpy as np
import pytest
from PIL import Image

from raolab.assets import ROOT
from raolab.core import RiemannianGaussian, distance
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.views.plane import presets
from raolab.viz.views.plane.edits import Edited
from support.monkey import run_monkey
from support.shared import complaint, link, picture, released, reopened, shared

REFUSALS = ("The last class", "This page holds at most", "needs one population")


def test_a_patch_is_at_the_mean_and_sd_of_its_pixels():
    patch = np.asarray(Image.open(ROOT / "textures" / "planks.jpg").convert("L"))[32:64, 64:96]
    assert presets.textures().arrangement.points[18] == pytest.approx([patch.mean(), patch.std()])


def test_equal_gamma_decides_as_the_nearest_centre():
    scene = presets.voronoi().arrangement
    anywhere = RiemannianGaussian((0, 2), 1.2).rvs(2000, 0)[:, None]
    centres = scene.rule("riemannian").centres[:, 0]
    assert (
        scene.rule("riemannian").decide(anywhere) == distance(anywhere, centres).argmin(1)
    ).all()


def test_the_island_is_surrounded_until_its_gamma_grows():
    scene = presets.island().arrangement
    tight = scene.prior(1)
    far = RiemannianGaussian(tight.centre, 2).rvs(2000, 0)
    far = far[distance(far, tight.centre) > 1][:, None]
    assert scene.rule("riemannian").decide(tight.centre[None]) == 1
    assert not scene.rule("riemannian").decide(far).any()
    widened = scene.with_prior(1, RiemannianGaussian(tight.centre, 0.5), carry=True)
    assert widened.rule("riemannian").decide(far).any()


def test_held_out_populations_do_not_touch_the_fit():
    scene = presets.PRESETS["Seattle's months"]().arrangement
    moved = scene.with_population_at(np.flatnonzero(scene.held_out)[0], np.array([99.0, 50.0]))
    assert (moved.fit.centres == scene.fit.centres).all()


@pytest.mark.parametrize("carry", [False, True])
def test_a_dragged_class_is_exactly_where_it_was_put(carry):
    scene, prior = (
        presets.PRESETS["Seattle's months"]().arrangement,
        RiemannianGaussian((30, 9), 0.7),
    )
    moved = scene.with_prior(1, prior, carry)
    rule = moved.rule("riemannian")
    assert [*rule.centres[1, 0], rule.gammas[1, 0]] == pytest.approx([30, 9, 0.7])
    assert (moved.points == scene.points).all() != carry


def drag(remote, id, place, item=0):
    move = {"place": list(map(float, place)), "item": item, "gesture": remote.answer["serial"]}
    assert remote.send(id, "drag", move) == ""


def test_a_whole_drag_is_one_step_to_undo_and_each_scene_keeps_its_edits():
    remote = shared("plane")
    first = remote.view.now
    for mu in (80, 90, 100):
        remote.send("centre-0", "drag", {"place": [mu, 20], "gesture": 1})
    remote.choose("preset_name", "An island")
    remote.choose("preset_name", "Texture patches")
    assert remote.view.now.prior(0).centre.tolist() == [100, 20]
    for _ in range(3):
        remote.send("undo", "press")
    assert remote.view.now is first


def test_classes_come_and_go_and_a_lone_population_borrows_gamma():
    remote = shared("plane")
    state = remote.view
    remote.send("editing", "set", True)
    remote.send("add-class", "press")
    remote.send("draw", "press")
    assert np.count_nonzero(state.now.labels == 6) == 100
    for _ in range(99):
        state.delete_population(len(state.now.points) - 1)
    remote.choose("tool", "Delete")
    assert "needs one population" in remote.send("dots", "pick", len(state.now.points) - 1)
    assert any("borrowed: class 7" in text["spans"] for text in remote.all("Text"))
    remote.send("remove-class", "press")
    assert len(state.now.kinds) == 6


@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_of_moves_breaks_the_page(seed):
    remote = shared("plane")
    for move, notice in run_monkey(remote, seed, 200, ("share", "address")):
        assert not notice or any(refusal in notice for refusal in REFUSALS), move
    other = shared("plane", link(remote))
    assert complaint(other) == ""
    assert np.array_equal(
        other.page.views["classify"].now.points, remote.page.views["classify"].now.points
    )


@pytest.mark.parametrize("scene", ["Texture patches", "Equal γ: Voronoi"])
def test_a_link_stays_short_after_much_editing_and_draws_the_same(scene):
    remote, generator = shared("plane"), np.random.default_rng(0)
    remote.choose("preset_name", scene)
    remote.send("editing", "set", True)
    for turn in range(12):
        for button in ("add-class", "draw", "add-at-test", "remove-class")[: 4 * (turn % 4 == 0)]:
            assert remote.send(button, "press") == ""
        for handle in (f"centre-{turn % 5}", f"rim-{turn % 5}", "test"):
            drag(remote, handle, remote.find(handle)["place"] * generator.uniform(0.9, 1.1, 2))
        index = int(generator.integers(1000))
        drag(remote, "dots", remote.view.now.points[index] * generator.uniform(0.9, 1.1, 2), index)
    remote.send("plane", "click", [0, 1])  # which ends the selection
    assert len(link(remote)) < 2000 - len("http://localhost:5006/plane#")
    assert picture(shared("plane", link(remote))) == picture(remote) == picture(reopened(remote))


@pytest.mark.parametrize("carry", [False, True])
def test_merged_drags_give_what_all_of_them_would(carry):
    generator, edits = np.random.default_rng(0), []
    for label in generator.integers(3, size=20).tolist():
        edits.append(["centre", label, generator.uniform(0.5, 3, 2).tolist(), carry])
        edits.append(["gamma", label, generator.uniform(0.1, 1), carry])
    edits += [["move", index % 3, [index, 1]] for index in range(20)]
    merged, whole = (
        Edited.replay("Euclid gets it wrong"),
        Edited.replay("Euclid gets it wrong", edits),
    )
    for edit in edits:
        merged = merged.then(edit)
    assert len(merged.edits) == 9
    assert merged.now.points == pytest.approx(whole.now.points, rel=1e-6)
    assert merged.now.centres == pytest.approx(whole.now.centres, rel=1e-6)


@pytest.mark.parametrize(
    "edit", [["add", 0, [9, 3]], ["delete", 0], ["move", 0, [9, 3]], ["draw", 0, 50, 1]]
)
def test_a_class_set_by_hand_stays_while_its_populations_change(edit):
    by_hand = Edited.replay("Seattle's months", [["centre", 0, [3, 5], False]])
    after = by_hand.then(edit)
    assert after.now.prior(0) is by_hand.now.prior(0)
    assert (
        after.then(["refit"]).now.prior(0).centre.tolist()
        == after.now.fit.centres[0, 0].tolist()
        != [3, 5]
    )


@pytest.mark.parametrize(
    "edit",
    [
        ["add", 2, [0, 1]],
        ["add", 0, [0, -1]],
        ["delete", 400],
        ["move", -1, [0, 1]],
        ["remove class", 2],
        ["gamma", 0, 0, True],
        ["replace", [0, 1], [[0, 1]], [0], [False], [-1]],
        ["replace", [], [], [], [], []],
        ["unknown"],
        7,
    ],
)
def test_a_link_with_an_impossible_edit_says_so(edit):
    stored = {"classify.preset_name": "An island", "classify.edits": {"An island": [edit]}}
    remote = shared("plane", to_fragment(stored))
    assert "classify.edits" in complaint(remote)
    assert remote.view.now is presets.island().arrangement


def test_a_figure_holds_both_rules_and_says_what_was_made_up():
    remote = shared("plane")
    assert remote.view.plane().note == ""
    remote.choose("rival", "Conjugate prior")
    drag(remote, "dots", (100, 30))
    figure = remote.view.plane()
    assert [panel.title for panel in figure.panels] == ["Riemannian prior", "Conjugate prior"]
    assert "1 population that you made up or moved" in figure.note


def test_the_released_link_opens_with_its_populations():
    remote = released("plane", "link")
    now = remote.view.now
    assert [kind.name for kind in now.kinds] == ["wide", "tight", "class 3"]
    assert np.bincount(now.labels).tolist() == [200, 200, 50]
    assert now.points[0].tolist() == [-1.8560648726448987, 3.8109239536515407]
    assert (remote.find("plane")["disk"], remote.find("label")["chosen"]) == (True, 2)
    assert remote.page.views["centre"].points[0, 0] == -0.26144347318179295


def test_format_1_keeps_moved_populations_and_classes_set_by_hand():
    kinds = [
        {"name": "first", "colour": 0, "by_hand": {"centre": [1, 3], "gamma": 0.3}},
        {"name": "tight", "colour": 1, "by_hand": None},
    ]
    changes = {"kinds": kinds, "probe": [2, 2], "moved": [7], "points": [[5, 6]]}
    stored = {"classify.preset_name": "An island", "classify.edits of An island": changes}
    remote = shared("plane", to_fragment(stored).replace("v2=", "v1=", 1))
    assert remote.rows("classes")[0][:2] == ["first", "0.30"]
    assert [remote.find(id)["place"] for id in ("centre-0", "test")] == [[1, 3], [2, 2]]
    assert remote.view.now.points[7].tolist() == [5, 6]
