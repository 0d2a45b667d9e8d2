import numpy as np
import pytest

from support.tasks import task


@task("slide α from −1 to 1")
def the_blend_narrows_and_then_travels(figure):
    def blend():
        return figure.number("blends.mu"), figure.number("blends.sigma")

    widths = []
    for alpha in (-1, 0, 1):
        figure.set("blends-alpha", alpha)
        widths.append(blend()[1])
    assert widths[0] > widths[1] > widths[2]
    for share, end in ((0, (-2.5, 0.7)), (1, (2.5, 1.2))):
        figure.set("blends-share", share)
        figure.check_labels()
        assert blend() == end


@task("drag A up close to B")
def the_three_numbers_draw_together(figure):
    def ratio():
        numbers = [figure.number(f"divergence.{x}") for x in ("kl_ab", "kl_ba", "half_squared")]
        return max(numbers) / min(numbers)

    assert ratio() > 5
    figure.move("divergence-pair-A", 0.1, 1.9)
    assert ratio() < 1.25


@task("at α = 0 the arrow comes home turned")
def the_trail_closes_for_e_and_for_m(figure):
    def opening():
        trail = np.reshape(figure.drawn("loop-compass", "Lines")[-2]["vertices"], (-1, 2))
        return np.hypot(*(trail[-1] - trail[0]))

    assert figure.number("loop.turn") == 27.1 and opening() > 0.4
    for alpha in (1, -1):
        figure.set("loop-alpha", alpha)
        assert (figure.number("loop.turn"), figure.number("loop.length")) == (0, 1)
        assert opening() < 1e-5


@task("slide Way round from 0 to 1")
def only_a_dual_pair_keeps_the_right_angle(figure):
    def angles():
        for share in (0, 0.3, 0.6):
            figure.set("pair-travelled", share)
            yield figure.number("pair.angle")

    assert set(angles()) == {90}
    figure.tick("Carry v by −α")
    assert min(angles()) < 45
    figure.set("pair-alpha", 0)
    assert set(angles()) == {90}


@task("drag R along the dashed line")
def the_legs_add_up_as_printed(figure):
    before = figure.number("triangle.direct")
    figure.move("triangle-corners-R", 1.4, 2.6)
    first, second, both, direct = (
        figure.number(f"triangle.{x}") for x in ("first", "second", "sum", "direct")
    )
    assert first + second == pytest.approx(both) and both == direct != before
