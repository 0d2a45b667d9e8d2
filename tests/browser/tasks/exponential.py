import re

import numpy as np
import pytest

from raolab.viz.views.learn.parts import EXPONENTIAL, FISHER, MIXTURE
from support.tasks import task


def stroke(figure, plot, colour, width):
    lines = figure.drawn(plot, "Lines")
    (found,) = [x for x in lines if (x["colour"], x.get("width")) == (colour, width)]
    return np.reshape(found["vertices"], (-1, 2))


def height(figure, plot, colour):
    return np.ptp(stroke(figure, plot, colour, 5)[:, 1])


@task("drag A up the curve")
def the_slope_is_the_mean_and_the_bend_is_the_variance(figure):
    def numbers(title):
        said = figure.element.get_by_text(title).first.text_content()
        return re.findall(r"\d\.\d+", said)

    figure.move("bowl-psi-A", 1.5, 4.5)
    assert figure.number("bowl.slope") == pytest.approx(4.48, abs=0.15)
    assert numbers("The curve at A") == numbers("The distribution:") != []
    figure.check_labels()
    figure.choose("Family", "A coin")
    assert figure.number("bowl.bend") < 0.2
    figure.move("bowl-psi-A", 0, 0.7)
    assert numbers("The curve at A") == numbers("The distribution:") != []
    assert figure.number("bowl.bend") == 0.25


@task("drag A down the curve of ψ")
def bars_of_one_colour_are_equally_long(figure):
    for handle, x, y, eta in (("psi", 0.4, 1.5, 1.49), ("phi", 5.5, 3.9, 5.5)):
        figure.move(f"mirror-{handle}-A", x, y)
        figure.check_labels()
        assert figure.number("mirror.eta") == pytest.approx(eta, abs=0.06)
        for colour in (EXPONENTIAL, MIXTURE):
            left, right = (height(figure, f"mirror-{x}", colour) for x in ("psi", "phi"))
            assert left == pytest.approx(right, rel=1e-4)


@task("press Swap A and B")
def the_gap_is_lopsided_until_the_points_are_close(figure):
    forward, reverse = figure.number("gap.kl_ab"), figure.number("gap.kl_ba")
    figure.press("Swap A and B")
    figure.check_labels()
    assert figure.number("gap.kl_ab") == reverse > 1.5 * forward
    for plot in ("gap-psi", "gap-phi"):
        assert height(figure, plot, 4) == pytest.approx(reverse, abs=1e-3)
    figure.move("gap-psi-B", 1.2, 3.3)
    assert figure.number("gap.kl_ab") == pytest.approx(figure.number("gap.kl_ba"), rel=0.13)
    figure.check_labels()
    figure.choose("Family", "A coin")
    figure.move("gap-psi-A", -2, 0.1)
    figure.move("gap-psi-B", 2, 2.1)
    assert figure.number("gap.kl_ab") == pytest.approx(figure.number("gap.kl_ba"), abs=0.02)


@task("drag the point upwards on the η map")
def the_patch_grows_on_one_map_and_shrinks_on_the_other(figure):
    def sizes():
        rings = (stroke(figure, f"maps-{x}", FISHER, 2) for x in ("natural", "mean"))
        return np.array([np.linalg.det(np.cov(ring.T)) for ring in rings])

    before = sizes()
    figure.move("maps-mean-point", 0.5, 2.3)
    assert (sizes() > before).tolist() == [False, True]
    figure.choose("Grid", "Straight in η")
    assert len(stroke(figure, "maps-natural", MIXTURE, 1))
