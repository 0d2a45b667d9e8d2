import numpy as np
import pytest

from support.tasks import task


@task("drag x to the middle")
def the_pull_narrows_and_then_widens(figure):
    figure.move("pull-observation", 0, 0.47)
    assert figure.number("pull.by_sigma") == pytest.approx(-1, abs=0.01)
    figure.check_labels()
    figure.move("pull-observation", -2.3, 0.47)
    assert figure.number("pull.by_mu") < -2 < 4 < figure.number("pull.by_sigma")


@task("slide n down to 1")
def one_cloud_swells_as_the_other_shrinks(figure):
    def cloud(plot):
        return np.reshape(figure.drawn(f"cloud-{plot}", "Dots")[0]["places"], (-1, 2))

    figure.set("cloud-size", 1)
    across, up = 1.2 * cloud("scores").T
    assert up == pytest.approx(across**2 - 1, abs=1e-3)
    assert not cloud("plane")[:, 1].any()
    figure.set("cloud-size", 50)
    assert figure.number("cloud.inside") == pytest.approx(95, abs=3)
    scores, fits = cloud("scores").std(axis=0), cloud("plane").std(axis=0)
    figure.move("cloud-truth-A", 0, 0.75)
    assert (cloud("scores").std(axis=0) > 1.5 * scores).all()
    assert (cloud("plane").std(axis=0) < fits / 1.5).all()
    figure.set("cloud-size", 80)
    narrow = figure.number("cloud.bound_mu")
    figure.set("cloud-size", 20)
    assert figure.number("cloud.bound_mu") == pytest.approx(2 * narrow, abs=0.002)


@task("drag B close to A")
def the_curves_merge(figure):
    def spread():
        ends = [each["vertices"][-1] for each in figure.drawn("near-growth", "Lines")]
        return max(ends) / min(ends)

    assert spread() > 3
    figure.move("near-two-B", -0.6, 1.05)
    assert spread() < 1.2
