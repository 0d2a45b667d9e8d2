import numpy as np
import pytest

from raolab.viz.views.learn.metric import NAMES
from raolab.viz.views.learn.parts import EUCLID, FISHER
from support.tasks import task


def routes_on_each_map(figure, plot):
    """For each colour, the route that each choice of coordinates draws."""
    routes = {EUCLID: [], FISHER: []}
    for name in NAMES:
        figure.element.get_by_text(name, exact=True).click()
        figure.visitor.settle()
        figure.check_labels()
        for line in figure.drawn(plot, "Lines"):
            if line["colour"] in routes:
                routes[line["colour"]].append(np.reshape(line["vertices"], (-1, 2)))
    return {
        colour: np.ptp([np.trapezoid(*route.T[::-1]) for route in each])
        for colour, each in routes.items()
    }


@task("compare the rings")
def the_geodesic_climbs_unless_the_means_agree(figure):
    assert figure.number("geodesic.distance") < 0.6 * figure.number("geodesic.straight")
    figure.tick("Same scale on both axes")
    figure.move("geodesic-ends-B", -2.5, 3)
    figure.check_labels()
    straight = figure.number("geodesic.straight")
    assert figure.number("geodesic.distance") == pytest.approx(straight, abs=0.02)
    figure.press("Reset")
    figure.move("geodesic-ends-A", -5, 0.5)
    figure.move("geodesic-ends-B", 5, 0.5)
    assert figure.number("geodesic.distance") == pytest.approx(7.5, abs=0.2)


@task("drag A down")
def the_circle_shrinks_in_proportion(figure):
    top = figure.number("circle.highest")
    figure.move("circle-centre-A", 0, 0.7)
    assert figure.number("circle.highest") < top / 2
    ratio = figure.number("circle.highest") / figure.number("circle.lowest")
    assert ratio == pytest.approx(2.03**2, abs=0.1)


@task("make the sides as short")
def the_sums_part(figure):
    def sums():
        figure.check_labels()
        return [figure.number(f"angles.{key}_sum") for key in ("sphere", "plane", "gamma")]

    figure.set("angles-side", 0.5)
    assert sums() == pytest.approx([180] * 3, abs=3.5)
    figure.set("angles-side", 3.14)
    sphere, plane, gamma = sums()
    assert sphere == pytest.approx(270, abs=0.1)
    assert plane + 10 < gamma < 140
    figure.set("angles-shape", 20)
    assert sums()[2] == pytest.approx(plane, abs=0.7)


@task("switch coordinates")
def only_the_geodesic_stays(figure):
    change = routes_on_each_map(figure, "maps-plane")
    assert change[FISHER] == 0 < 0.5 < change[EUCLID]


@task("go through all four")
def only_the_natural_path_stays(figure):
    change = routes_on_each_map(figure, "descent-plane")
    assert change[FISHER] < 0.01 < 0.5 < change[EUCLID]
