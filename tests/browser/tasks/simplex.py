import numpy as np
import pytest

from raolab.core.geometry.charts.simplex import Triangle
from support.tasks import task


def green(figure, plot):
    lines = [each for each in figure.drawn(plot, "Lines") if each["colour"] == 2]
    return np.reshape(lines[0]["vertices"], (-1, 2))


@task("slide Inflate up to 1")
def the_circles_become_equal(figure):
    def unevenness():
        """A circle's longest radius is the one that is not foreshortened."""
        circles = green(figure, "globe-surface").reshape(-1, 25, 2)[:, :24]
        radii = np.linalg.norm(circles - circles.mean(axis=1, keepdims=True), axis=-1).max(axis=1)
        return radii.max() / radii.min()

    assert unevenness() > 1.5
    figure.set("globe-inflation", 1)
    assert unevenness() < 1.02
    figure.check_labels()
    figure.press("Reset")
    heights = [each["vertices"][-5] for each in figure.drawn("globe-bars", "Area")]
    assert heights == pytest.approx([0.25, 0.31, 0.25], abs=0.005)
    figure.set("globe-inflation", 1)
    figure.set("globe-turn", 15)
    far = figure.number("globe.distance")
    figure.move("globe-B", 0.4, 0.2)
    assert figure.number("globe.distance") != far


@task("slide Merge up to 1")
def merging_shortens_unless_the_ratios_agree(figure):
    figure.set("clerk-merge", 1)
    assert figure.number("clerk.euclid_after") > figure.number("clerk.euclid_before")
    assert green(figure, "clerk-lengths")[-1, 1] < 90
    figure.check_labels()
    figure.move("clerk-B", *Triangle().project(np.array([0.2, 0.5, 0.3])))
    assert green(figure, "clerk-lengths")[-1, 1] == pytest.approx(100, abs=0.2)


@task("switch from Flat to Jeffreys")
def jeffreys_crowds_the_edges(figure):
    assert round(figure.number("belief.marked")) == 8
    figure.element.get_by_text("Jeffreys", exact=True).click()
    figure.visitor.settle()
    assert figure.number("belief.marked") == 20
