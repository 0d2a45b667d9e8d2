import numpy as np

from support.tasks import task


def solid(figure, plot):
    lines = [each for each in figure.drawn(plot, "Lines") if not each.get("dash")]
    return [np.reshape(each["vertices"], (-1, 2)) for each in lines]


@task("drag the stray point")
def only_the_normal_follows(figure):
    before = solid(figure, "pull-fits")
    figure.move("pull-stray", 7.9, -4.9)
    normal, student = (
        np.ptp(now[:, 0]) / np.ptp(then[:, 0])
        for now, then in zip(solid(figure, "pull-fits"), before, strict=True)
    )
    assert normal > 1.3
    assert 0.95 < student < 1.05
    assert figure.number("pull.weight") < 0.03


@task("slide β to 1")
def the_tails_become_normal(figure):
    figure.set("stream-beta", 1)
    np.testing.assert_allclose(*solid(figure, "stream-tails"), rtol=1e-4)
    figure.element.get_by_role("button", name="Play").click()
    figure.press("Pause")


@task("drag the two knobs")
def the_geodesic_stays_convex(figure):
    before = solid(figure, "bowl-costs")[1]
    figure.move("bowl-start-tip", 5, -3)
    figure.move("bowl-start-side", 2, 2)
    geodesic = solid(figure, "bowl-costs")[1]
    assert geodesic[0, 1] != before[0, 1]
    assert (np.diff(geodesic[:, 1], 2) > 0).all()
    assert figure.says("bowl.geodesic") == "convex"


@task("lower the gain to 0.2")
def the_slope_flattens(figure):
    figure.set("steps-gain", 0.2)
    assert abs(figure.number("steps.slope") + 0.4) < 0.11


@task("set the gain to 3")
def the_histogram_moves_right(figure):
    figure.set("chi-gain", 3)
    assert figure.number("chi.mean") > 9


@task("switch to the Student-t")
def the_valley_shortens(figure):
    before = np.ptp(solid(figure, "rivals-valley")[0])
    figure.choose("Family", "Student-t")
    assert np.ptp(solid(figure, "rivals-valley")[0]) < before / 3
    assert figure.number("rivals.eigenvalue") > 0.4
