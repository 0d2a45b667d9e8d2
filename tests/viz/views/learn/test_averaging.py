import numpy as np
import pytest

from raolab.core.geometry.halfplane import distance, exp_map
from raolab.viz.scene.layers import Dots
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("averaging")


def step_slider(reader):
    return reader.all("Slider")[0]["id"]


def test_equally_wide_normals_have_a_wider_centre(reader):
    assert reader.numbers("pair.plain") == [0, 1]
    assert reader.numbers("pair.middle") == pytest.approx([0, 3**0.5], abs=0.005)


def test_normals_of_one_mean_average_to_the_geometric_mean(reader):
    reader.drag("averaging-pair-B", (-2, 4))
    assert reader.numbers("pair.middle") == [-2, 2]
    assert reader.numbers("pair.plain") == [-2, 2.5]


@pytest.mark.parametrize("guess", [(3.5, 3.5), (-4, 0.3), (0, 6)])
def test_the_pull_vanishes_where_the_cost_is_least(reader, guess):
    reader.drag("averaging-centre-guess", guess)
    points = reader.layers("averaging-centre-pull", Dots)[0].places
    assert len(points) == 30
    assert reader.number("centre.cost") == pytest.approx(
        2 * np.mean(distance(points, guess) ** 2), rel=0.005
    )
    assert reader.number("centre.cost") > reader.number("centre.least")
    for _ in range(12):
        reader.send("averaging-centre-follow", "press")
    assert reader.number("centre.pull") == 0
    assert reader.says("centre.cost") == reader.says("centre.least")


@pytest.mark.parametrize(
    ("step", "outcome"), [(0.8, "converges"), (1.7, "oscillates"), (2.3, "diverges")]
)
def test_a_step_that_a_flat_plane_allows_is_too_long(reader, step, outcome):
    reader.set(step_slider(reader), step)
    assert outcome in reader.says("centre.outcome")
    error = reader["centre"].descents.constant.errors[-1]
    assert (error <= 1e-6) == (step < reader.number("centre.limit"))
    assert (error > 30) == (step > 2)


@pytest.mark.parametrize("r", [0.1, 1, 4])
def test_a_band_pulls_back_harder_by_r_over_tanh_r(r):
    """r is in the paper's scale here, and is the lesson's s."""
    aside = exp_map((0, 1), (1e-3, 0))
    # In a flat plane, the squared distance would grow by just the square of the step.
    back = (distance(aside, (0, np.exp(r))) ** 2 - r**2) / 1e-6
    assert back == pytest.approx(r / np.tanh(r), rel=1e-3)


def test_a_far_point_lowers_the_limit_and_newton_still_arrives(reader):
    before = reader.number("centre.limit")
    assert reader.number("centre.newton_steps") < reader.number("centre.outcome")
    reader.drag("averaging-centre-points", (4, 0.02), item=2)
    assert reader.number("centre.limit") < before
    assert reader["centre"].descents.newton.errors[-1] <= 1e-6


def test_links_open_the_readers_own_scenes(reader):
    reader.drag("averaging-pair-A", (-1, 2))
    reader.drag("averaging-centre-start", (3, 2))
    reader.set(step_slider(reader), 1.7)
    assert reader.follow("pair").views["two"].ends == pytest.approx(reader["pair"].ends)
    view = reader.follow("centre").views["centre"]
    assert (view.step, list(view.start)) == (1.7, [3, 2])


def test_no_sequence_of_moves_breaks_the_lesson(reader):
    assert reader.survives_a_monkey()
