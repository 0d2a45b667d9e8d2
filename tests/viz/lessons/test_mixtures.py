import numpy as np
import pytest

from raolab.viz.lessons.mixtures import MixturesLesson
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


def areas(remote, method):
    """Of the ellipses drawn round half of each component."""
    remote.choose("focus", method)
    cloud = remote.exhibit.live().figures["plane"].children[0].children[0].children[1]
    rings = [each.paths[0] for each in cloud.layers if getattr(each, "width", 0) == 2.6]
    return np.array([abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 for x, y in map(np.transpose, rings)])


def test_em_ends_as_high_as_cig(remote):
    remote.choose("source", "Well separated")
    found = likelihoods(remote)
    assert found["EM-FP"] == pytest.approx(found["CIG-DS"], abs=0.005)
    assert found["EM-FP"] == pytest.approx(
        remote.exhibit.race.problem.data.true_log_likelihood, abs=0.02
    )


def test_outliers_swell_only_the_gaussians(remote):
    remote.choose("source", "With outliers")
    heavy = max(areas(remote, method).max() for method in ("CIG-DS", "EM-FP"))
    assert heavy < 8
    assert areas(remote, "Gaussian mixture").max() > 10 * heavy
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


def test_the_mixture_comes_nearest_to_the_palette(remote):
    mixture = said(remote, "palette")
    for name in ("One law", "MKL", "Reinhard"):
        remote.choose("mode", name)
        assert said(remote, "palette") > 1.5 * mixture
        assert 0.7 < said(remote, "structure") < 1


def test_the_colours_flow_with_the_strength(remote):
    def cloud():
        side = remote.exhibit.live().figures["colour"].children[0].children[1]
        return side.children[1].children[1].layers[1].places

    before = cloud()
    remote.send("strength", "set", 0)
    assert np.abs(cloud() - before).mean() > 3


def test_a_monkey_breaks_nothing(remote):
    remote.patient = False
    for move, notice in run_monkey(remote, 0, 15):
        assert notice == "", move
