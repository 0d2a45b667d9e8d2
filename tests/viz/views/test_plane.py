import numpy as np
import pytest
from PIL import Image

from raolab.assets import ROOT
from raolab.core import RiemannianGaussian, distance
from raolab.viz.views.plane.classify import presets
from raolab.viz.views.plane.classify.state import ClassifyState
from raolab.viz.views.plane.page import PlanePage
from support.monkey import run_monkey
from support.scenes import Remote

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
    scene = presets.seattle().arrangement
    moved = scene.with_population_at(np.flatnonzero(scene.held_out)[0], np.array([99.0, 50.0]))
    assert (moved.fit.centres == scene.fit.centres).all()


@pytest.mark.parametrize("carry", [False, True])
def test_a_dragged_class_is_exactly_where_it_was_put(carry):
    scene, prior = presets.seattle().arrangement, RiemannianGaussian((30, 9), 0.7)
    moved = scene.with_prior(1, prior, carry)
    rule = moved.rule("riemannian")
    assert [*rule.centres[1, 0], rule.gammas[1, 0]] == pytest.approx([30, 9, 0.7])
    assert (moved.points == scene.points).all() != carry


def test_a_whole_drag_is_one_step_to_undo_and_each_scene_keeps_its_edits():
    state = ClassifyState()
    first = state.now
    for mu in (80, 90, 100):
        state.move_centre(0, np.array([mu, 20.0]), gesture=1)
    state.preset_name = "An island"
    state.preset_name = "Texture patches"
    assert state.now.prior(0).centre.tolist() == [100, 20]
    state.history.undo()
    assert state.now is first


def test_classes_come_and_go_and_a_lone_population_borrows_gamma():
    remote = Remote(PlanePage())
    state = remote.exhibit.views["classify"].state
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
    for move, notice in run_monkey(Remote(PlanePage()), seed, 200):
        assert not notice or any(refusal in notice for refusal in REFUSALS), move
