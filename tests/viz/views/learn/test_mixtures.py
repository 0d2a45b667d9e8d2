import numpy as np
import pytest
from matplotlib.path import Path

from raolab.viz.views.learn.mixtures import MixturesLesson
from support.monkey import run_monkey
from support.scenes import Remote


@pytest.fixture(scope="module")
def remote():
    remote = Remote(MixturesLesson())
    remote.wait()
    return remote


def said(remote, name):
    return float(remote.exhibit.live().numbers[name].split()[0])


def likelihoods(remote):
    rows = remote.rows("mixtures-plane-standings")
    return {row[0]: float(row[2].replace("−", "-")) for row in rows}


def area(ring):
    x, y = ring.T
    return abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def cloud(remote):
    return remote.exhibit.live().figures["plane"].children[0].children[0].children[1]


def rings(remote, method):
    """The ellipses drawn round half of each component."""
    remote.choose("focus", method)
    return [each.paths[0] for each in cloud(remote).layers if getattr(each, "width", 0) == 2.6]


def test_the_ellipses_set_out_from_the_diamonds_and_find_their_lumps(remote):
    problem = remote.exhibit.race.problem
    for frame, centres in ((0, problem.start.centres), (10**6, problem.data.sample.truth.centres)):
        remote.send("mixtures-plane-player", "seek", frame)
        middles = [ring[:-1].mean(axis=0) for ring in rings(remote, "CIG-DS")]
        np.testing.assert_allclose(middles, centres, atol=0.2)


def test_a_point_has_its_components_colour_and_is_hollow_if_unsure(remote):
    dots = cloud(remote).layers[0]
    shares = remote.exhibit.race.problem.data.sample.truth.responsibilities(dots.places)
    assert (dots.colour == shares.argmax(axis=1)).mean() > 0.995
    assert dots.hollow[shares.max(axis=1) < 0.7].all()
    assert not dots.hollow[shares.max(axis=1) > 0.99].any()


def test_em_ends_as_high_as_cig(remote):
    remote.choose("source", "Well separated")
    found = likelihoods(remote)
    assert found["EM-FP"] == pytest.approx(found["CIG-DS"], abs=0.005)
    assert found["EM-FP"] == pytest.approx(
        remote.exhibit.race.problem.data.true_log_likelihood, abs=0.02
    )


def test_outliers_swell_only_the_gaussians(remote):
    remote.choose("source", "With outliers")
    heavy = max(area(ring) for method in ("CIG-DS", "EM-FP") for ring in rings(remote, method))
    assert heavy < 8
    assert max(map(area, rings(remote, "Gaussian mixture"))) > 10 * heavy
    lumps = remote.exhibit.race.problem.data.sample.truth.centres
    _, middling, _ = sorted(rings(remote, "Gaussian mixture"), key=area)
    assert Path(middling).contains_points(lumps).sum() == 2
    for method in ("CIG-DS", "EM-FP"):
        covered = [Path(ring).contains_points(lumps) for ring in rings(remote, method)]
        np.testing.assert_array_equal(covered, np.eye(3))
    weights = remote.find("mixtures-plane-standings")["rows"][2][1]["shares"]
    assert min(weights) < 0.1 < 0.5 < max(weights)


def test_a_bad_start_traps_all_three_until_the_diamonds_are_moved(remote):
    remote.choose("source", "A bad start")
    data = remote.exhibit.race.problem.data
    assert max(likelihoods(remote).values()) < data.true_log_likelihood - 0.5
    for k, law in enumerate(data.sample.truth.components):
        drag = {"place": (law.loc + 0.4).tolist(), "gesture": k, "item": 0}
        remote.send(f"mixtures-plane-start-{k}", "drag", drag)
    assert min(likelihoods(remote).values()) > data.true_log_likelihood - 0.2


def test_k_means_is_slightly_ahead_and_the_full_pipeline_levels_all(remote):
    def accuracies():
        for at in range(3):
            remote.send("method", "choose", at)
            yield said(remote, "accuracy")

    mixture, _, k_means = accuracies()
    assert 0 < k_means - mixture < 1.5
    remote.choose("pipeline", "Full: merge and refine")
    full = list(accuracies())
    assert min(full) > 99
    assert np.ptp(full) < 0.25
    first, *_, last = (len(np.unique(shot.labels)) for shot in remote.exhibit.segment.film.shots)
    assert first > last == 4


def test_the_mixture_comes_nearest_to_the_palette(remote):
    mixture, others = said(remote, "palette"), {}
    for name in ("One law", "MKL", "Reinhard"):
        remote.choose("mode", name)
        others[name] = said(remote, "palette")
        assert 0.7 < said(remote, "structure") < 1
    assert min(others.values()) > 1.5 * mixture
    assert others["One law"] == pytest.approx(others["MKL"], rel=0.1)


def test_the_colours_flow_with_the_strength(remote):
    def colours():
        side = remote.exhibit.live().figures["colour"].children[0].children[1]
        return side.children[1].children[1].layers[1].places

    before = colours()
    remote.send("strength", "set", 0)
    assert np.abs(colours() - before).mean() > 3


def test_a_monkey_breaks_nothing(remote):
    remote.patient = False
    for move, notice in run_monkey(remote, 0, 15):
        assert notice == "", move
