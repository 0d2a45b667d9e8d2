import re

import numpy as np
import pytest

from support.tasks import task


def point(figure, name):
    return [float(x) for x in re.findall(r"-?\d+\.?\d*", figure.says(name).replace("−", "-"))]


@task("drag C down")
def the_theta_centroid_follows_the_steadiest(figure):
    def averages():
        return {x: point(figure, f"four.{x}") for x in ("theta", "eta", "barycentre", "centre")}

    assert averages()["theta"][0] < -1
    figure.move("four-three-C", 2.5, 0.2)
    mu, sigma = averages().pop("theta")
    assert mu > 1.5 and sigma < 0.4 and averages()["eta"][1] > 2
    figure.check_labels()
    for name, mu in zip("ABC", (-2.5, 0.8, 2.5), strict=True):
        figure.move(f"four-three-{name}", mu, 1)
    found = averages()
    assert found["theta"] == pytest.approx(found["barycentre"], abs=0.1)
    assert 1.3 < found["centre"][1] < found["eta"][1]
    figure.check_labels()
    figure.press("Reset")
    figure.move("four-three-C", 2.5, 0.2)


@task("drag B straight above A")
def the_centre_has_the_geometric_mean(figure):
    figure.move("pair-B", -2, 4)
    assert point(figure, "pair.middle") == pytest.approx([-2, 2], abs=0.05)
    assert point(figure, "pair.plain") == pytest.approx([-2, 2.5], abs=0.05)
    heights = {x["text"]: x["place"][1] for x in figure.drawn("pair-plane", "Label")}
    assert heights == pytest.approx({"centre of mass": 2, "barycentre": 2.5}, abs=0.05)


@task("drag the guess")
def the_pull_vanishes(figure):
    figure.move("centre-guess", 1, 2)
    figure.check_labels()
    for _ in range(6):
        figure.press("Follow the pull")
    assert figure.number("centre.pull") < 0.005
    assert figure.says("centre.cost") == figure.says("centre.least")


@task("find the λ")
def a_long_step_never_settles(figure):
    box, steps = figure.element.locator("input:not([type=range], [type=checkbox])").first, []
    for step in (0.5, 0.75, 1.1, 1.7):
        box.fill(str(step))
        box.press("Enter")
        figure.visitor.settle()
        if step < 1.7:
            steps.append(figure.number("centre.outcome"))
    assert np.argmin(steps) == 1
    assert "oscillates" in figure.says("centre.outcome") and figure.number("centre.limit") < 1.7
