import numpy as np
import pytest

from support.tasks import task


def vertices(figure, plot, layer):
    return np.reshape(figure.drawn(plot, "Lines")[layer]["vertices"], (-1, 2))


@task("drag the centre down")
def only_the_axis_changes(figure):
    def shape():
        bells = vertices(figure, "cloud-bells", 0)
        return (bells - bells.min(axis=0)) / np.ptp(bells, axis=0)

    before, size = shape(), np.ptp(vertices(figure, "cloud-plane", 0))
    figure.move("cloud-centre", 0, 0.5)
    assert shape() == pytest.approx(before, abs=1e-6)
    assert np.ptp(vertices(figure, "cloud-plane", 0)) < 0.6 * size
    figure.check_labels()
    figure.set("cloud-gamma", 1.4)
    assert 25 < figure.number("cloud.wider") < 35
    figure.check_labels()
    figure.press("Reset")


@task("drag the diamond straight above")
def twice_and_half_are_equally_odd(figure):
    for sigma in (2, 0.5):
        figure.move("odd-new", 0, sigma)
        assert figure.number("odd.distance") == pytest.approx(0.98, abs=0.05)
        figure.check_labels()


@task("lower γ until")
def a_tight_cloud_is_flat_and_a_wide_one_hollow(figure):
    figure.set("room-gamma", 0.2)
    flat, curved = (vertices(figure, "room-radii", at) for at in (0, 1))
    assert np.abs(flat - curved).max() < 0.02 * flat[:, 1].max()
    figure.set("room-gamma", 3.5)
    radii, density = vertices(figure, "room-radii", 1).T
    assert density[radii < 1].sum() < 0.02 * density.sum()


@task("take a few new draws")
def many_draws_steady_the_fit(figure):
    errors = {5: [], 500: []}
    for size, found in errors.items():
        figure.set("fit-size", size)
        for _ in range(3):
            figure.press("New draw")
            found.append(abs(figure.number("fit.gamma") - 0.7))
    assert max(errors[500]) < 0.05 < max(errors[5])
