import numpy as np
import pytest
from matplotlib.path import Path
from scipy import stats

from raolab.core.simulations.hidden_coins import em_path
from raolab.viz.format_1 import upgrade
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.layers import Lines
from support.reader import Reader
from support.shared import complaint, link, shared


@pytest.fixture(scope="module")
def remote():
    return Reader("mixtures")


def likelihoods(remote):
    rows = remote.rows("mixtures-plane-standings")
    return {row[0]: float(row[2].replace("−", "-")) for row in rows}


def area(ring):
    x, y = ring.T
    return abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def cloud(remote):
    return remote.part("mixtures-plane-cloud")


def rings(remote, method):
    """The ellipses drawn round half of each component."""
    remote.choose("mixtures-plane-focus", method)
    return [each.paths[0] for each in cloud(remote).layers if getattr(each, "width", 0) == 2.6]


def test_the_worked_round_and_the_exercises_round():
    _, completed, refitted = em_path(0.9, 0.6, 2)
    assert completed.round(3).tolist() == [0.568, 0.032, 0.4]
    assert refitted[0].round(3) == 0.568
    for w in np.arange(0.1, 0.41, 0.05):
        assert em_path(w, 0.8, 2)[-1, 0] == pytest.approx(1.6 * w / (1 + w))


def test_each_step_arrives_at_a_right_angle(remote):
    lines = remote.layers("mixtures-coins-zigzag", Lines)
    marks = next(each.paths for each in lines if each.colour == "muted")
    assert len(marks) >= 4
    for first, middle, last in marks:
        a, b = first - middle, last - middle
        assert abs(a @ b) < 0.04 * (a @ a)


def test_a_sharper_angle_takes_more_steps():
    sharp, blunt = (em_path(2 * h - 1 + 0.01, h, 10)[-1, 0] - (2 * h - 1) for h in (0.6, 0.9))
    assert sharp > 5 * blunt > 0


def test_the_divergence_falls_to_the_models_misfit(remote):
    found = []
    for steps in (1, 2, 3, 4, 24):
        remote["coins"].steps = steps
        found.append(remote["coins"].quantities()["divergence"])
    assert found[0] == pytest.approx(stats.entropy([0.6, 0.4], [0.95, 0.05]))
    assert (np.diff(found) < 0).all() and found[-1] < 0.001
    remote.set("mixtures-coins-heads", 0.35)
    misfit = stats.entropy([0.35, 0.65], [0.5, 0.5])
    assert 0.03 < misfit < remote.number("coins.divergence") < misfit + 0.002


def test_the_ellipses_set_out_from_the_diamonds_and_find_their_lumps(remote):
    problem = remote["plane"].setup
    for frame, centres in ((0, problem.start), (10**6, problem.data.sample.truth.centres)):
        remote.send("mixtures-plane-race", "seek", frame)
        middles = [ring[:-1].mean(axis=0) for ring in rings(remote, "CIG-DS")]
        np.testing.assert_allclose(middles, centres, atol=0.2)


def test_a_point_has_its_components_colour_and_is_hollow_if_unsure(remote):
    dots = cloud(remote).layers[0]
    shares = remote["plane"].setup.data.sample.truth.responsibilities(dots.places)
    assert (dots.colour == shares.argmax(axis=1)).mean() > 0.995
    assert dots.hollow[shares.max(axis=1) < 0.7].all()
    assert not dots.hollow[shares.max(axis=1) > 0.99].any()


def test_em_ends_as_high_as_cig(remote):
    remote.choose("mixtures-plane-source", "Well separated")
    found = likelihoods(remote)
    assert found["EM-FP"] == pytest.approx(found["CIG-DS"], abs=0.005)
    assert found["EM-FP"] == pytest.approx(remote["plane"].setup.data.true_log_likelihood, abs=0.02)


def test_outliers_swell_only_the_gaussians(remote):
    remote.choose("mixtures-plane-source", "Tails and outliers")
    heavy = max(area(ring) for method in ("CIG-DS", "EM-FP") for ring in rings(remote, method))
    assert heavy < 8
    assert max(map(area, rings(remote, "Gaussian mixture"))) > 10 * heavy
    lumps = remote["plane"].setup.data.sample.truth.centres
    _, middling, _ = sorted(rings(remote, "Gaussian mixture"), key=area)
    assert Path(middling).contains_points(lumps).sum() == 2
    for method in ("CIG-DS", "EM-FP"):
        covered = [Path(ring).contains_points(lumps) for ring in rings(remote, method)]
        np.testing.assert_array_equal(covered, np.eye(3))
    weights = remote.find("mixtures-plane-standings")["rows"][2][1]["shares"]
    assert min(weights) < 0.1 < 0.5 < max(weights)


def test_a_bad_start_traps_all_three_until_the_diamonds_are_moved(remote):
    remote.choose("mixtures-plane-source", "A bad start")
    data = remote["plane"].setup.data
    assert max(likelihoods(remote).values()) < data.true_log_likelihood - 0.5
    for k, law in enumerate(data.sample.truth.components):
        remote.drag(f"mixtures-plane-start-{k}", law.loc + 0.4)
    assert min(likelihoods(remote).values()) > data.true_log_likelihood - 0.2


def test_k_means_is_slightly_ahead_and_the_full_pipeline_levels_all(remote):
    def accuracies():
        for at in range(3):
            remote.send("mixtures-textures-method", "choose", at)
            yield remote.number("textures.accuracy")

    mixture, _, k_means = accuracies()
    assert 0 < k_means - mixture < 1.5
    remote.choose("mixtures-textures-pipeline", "Full: merge and refine")
    full = list(accuracies())
    assert min(full) > 99
    assert np.ptp(full) < 0.25
    first, *_, last = (shot.frame.count for shot in remote["textures"].state.film.shots)
    assert first > last == 4


def test_the_mixture_comes_nearest_to_the_palette(remote):
    mixture, others = remote.number("colour.palette"), {}
    for name in ("One law", "MKL", "Reinhard"):
        remote.choose("mixtures-colour-mode", name)
        others[name] = remote.number("colour.palette")
        assert 0.7 < remote.number("colour.structure") < 1
    assert min(others.values()) > 1.5 * mixture
    assert others["One law"] == pytest.approx(others["MKL"], rel=0.1)


def test_the_colours_flow_with_the_strength(remote):
    def colours():
        return remote.part("mixtures-colour-flow").layers[1].places

    before = colours()
    remote.send("mixtures-colour-strength", "set", 0)
    assert np.abs(colours() - before).mean() > 3


def test_links_open_the_pages_as_the_lesson_has_them(remote):
    race = remote.follow("plane").views["race"]
    np.testing.assert_array_equal(race.setup.start, remote["plane"].setup.start)
    assert (
        remote.follow("textures").views["segment"].state.method == remote["textures"].state.method
    )
    assert remote.follow("colour").views["transfer"].strength == remote["colour"].strength
    assert len(link(remote)) < 2000


def test_format_1_opens_whole():
    start = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]
    old = {
        "plane.source": "outliers",
        "plane.focus": "em",
        "plane.start": start,
        "plane.frame": 9,
        "textures.method": "kmeans",
        "textures.pipeline": "full",
        "textures.frame": 0,
        "colour.mode": "mkl",
        "colour.strength": 0.5,
        "colour.divider": 0.25,
        "colour.reference": 3,
    }
    new = upgrade("learn", {"lesson": "mixtures", **old})
    remote = shared("learn", to_fragment(new))
    assert complaint(remote) == ""
    assert {name: remote.page.dump()[name] for name in new} == new
    assert [handle["place"] for handle in remote.all("Handle")[1:4]] == start
    assert [player["frame"] for player in remote.all("Player")] == [9, 0, 0]
    assert "Reference: brushes" in remote.text()
