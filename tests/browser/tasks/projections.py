import numpy as np
import pytest

from raolab.core.geometry.charts.simplex import Triangle
from support.tasks import task


def place(*shares):
    return Triangle().project(np.array(shares))


def drawn_angle(figure):
    lines = [x for x in figure.drawn("fit-triangle", "Lines") if x["width"] == 4]
    m, e = (np.reshape(x["vertices"], (-1, 2)) @ [1, 1j] for x in lines)
    return abs(np.angle((m[-2] - m[-1]) / (e[1] - e[0]), deg=True))


@task("slide R along the arch to Q")
def only_the_first_leg_is_left(figure):
    first = figure.number("fit.first")
    figure.move("fit-model", *place(0.4225, 0.1225, 0.455))
    assert figure.number("fit.second") <= 0.001
    assert figure.number("fit.direct") == pytest.approx(first, abs=0.0011)
    figure.check_labels()
    figure.press("Reset")
    assert abs(drawn_angle(figure) - 90) > 10
    figure.tick("Show true angles")
    assert drawn_angle(figure) == pytest.approx(90, abs=2)


@task("drag P straight down")
def the_reverse_projection_takes_a_side(figure):
    def feet():
        return [len(x["places"]) // 2 for x in figure.drawn("both-triangle", "Dots")]

    assert feet() == [1, 1]
    figure.move("both-data", *place(0.545, 0.425, 0.03))
    assert feet() == [1, 2]
    assert figure.number("both.m_best") == pytest.approx(0.44, abs=0.015)
    assert figure.number("both.e_best") < 0.1


@task("nudge P a little to the right")
def the_fit_jumps(figure):
    before = figure.number("ring.m_best")
    figure.move("ring-data", *place(0.33, 0.36, 0.31))
    assert (figure.number("ring.m_best") - before) % 360 == pytest.approx(120, abs=15)


@task("drag the mean down to 1.5")
def no_rival_has_more_entropy(figure):
    figure.move("die-mean", -0.25, -0.12)
    assert figure.number("die.ratio") == pytest.approx(0.434, abs=0.02)
    for height in (0.23, 0.4):
        figure.move("die-rival", -0.25, height)
        rival, gap, best = (figure.number(f"die.{x}") for x in ("rival", "gap", "entropy"))
        assert rival <= best == pytest.approx(rival + gap)
        assert (gap < 0.002) == (height == 0.23)
        figure.check_labels()
