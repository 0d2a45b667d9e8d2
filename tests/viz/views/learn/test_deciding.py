import numpy as np
import pytest

from raolab.core.geometry.halfplane import circle, distance
from raolab.core.geometry.regions import inside
from raolab.core.simulations.small_populations import trial
from raolab.viz.scene.layers import Area, Lines
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("deciding")


def painted(reader, plot, places):
    """The colour on top at each place."""
    colours = np.full(len(places), -1)
    for area in reader.layers(plot, Area):
        colours[sum(inside(places, ring) for ring in area.paths) % 2 == 1] = area.colour
    return colours


def test_the_nearest_centre_wins(reader):
    reader.drag("deciding-cells-plane-1", (-1, 1.5))
    for place in np.random.default_rng(0).uniform((-6, 0.5), (6, 4), (8, 2)):
        reader.drag("deciding-cells-plane-probe", place)
        away = distance(place, reader["cells"].centres)
        assert reader.says("cells.nearest") == "ABCDE"[away.argmin()]
        assert reader.number("cells.distance") == pytest.approx(2**0.5 * away.min(), rel=0.005)
        assert painted(reader, "deciding-cells-plane", place[None]) == [away.argmin()]


def test_a_border_is_straight_in_the_klein_disk(reader):
    reader.drag("deciding-cells-disk-1", (0.1, -0.4))
    border = np.concatenate(reader.layers("deciding-cells-disk", Area)[1].paths)
    border = border[np.hypot(*border.T) < 0.95]
    along, across = np.linalg.svd(border - border.mean(axis=0))[1]
    assert across < 0.002 * along


def test_equal_dispersions_give_the_nearest_centre(reader):
    for place in [(3.6, 1.5), (-1, 1), (1, 4), (6, 1)]:
        reader.drag("deciding-island-plane-probe", place)
        nearer = reader.number("island.to_first") < reader.number("island.to_second")
        assert reader.says("island.winner") == ("first" if nearer else "second")


def test_a_tight_class_is_an_island(reader):
    assert reader.says("island.winner") == "second"
    reader.set("deciding-island-gamma", 0.17)
    assert reader.says("island.winner") == "first"
    assert reader.number("island.to_second") < reader.number("island.to_first")
    home = reader["island"].centres[1]
    assert set(painted(reader, "deciding-island-plane", circle(home, 0.7))) == {0}
    reader.drag("deciding-island-plane-probe", home)
    assert reader.says("island.winner") == "second"


def test_the_priors_agree_on_tight_classes_and_part_on_wide_ones(reader):
    def oval():
        ring = reader.layers("deciding-priors-conjugate", Lines)[1].paths[0]
        return np.ptp(distance(ring, reader["priors"].centres[0])) / reader["priors"].gamma

    assert reader.number("priors.differ") < 0.03 * reader.number("priors.fresh")
    assert any(
        area.hatched and area.paths for area in reader.layers("deciding-priors-conjugate", Area)
    )
    reader.set("deciding-priors-gamma", 0.15)
    tight = oval()
    assert (
        reader.number("priors.riemannian")
        == reader.number("priors.conjugate")
        == reader.number("priors.fresh")
    )
    reader.set("deciding-priors-gamma", 1.4)
    assert reader.number("priors.differ") > 0.1 * reader.number("priors.fresh")
    assert oval() > 2 * tight


def test_the_shortcut_takes_noise_for_dispersion(reader):
    assert 2 * 0.283 < reader.number("small.shortcut") < 0.7
    assert reader.number("small.exact") == pytest.approx(0.28, abs=0.04)
    assert trial(5).shortcut.centre[1] < 0.9 < trial(5).exact.centre[1]
    reader.set("deciding-small-size", 100)
    assert reader.number("small.shortcut") == pytest.approx(0.28, abs=0.031)
    assert reader.number("small.shortcut") ** 2 - 0.08 == pytest.approx(1 / 100, abs=0.008)


@pytest.mark.parametrize("name", ["cells", "island", "priors"])
def test_links_open_the_readers_own_classes(reader, name):
    reader.set("deciding-island-gamma", 0.2)
    reader.drag(f"deciding-{name}-{'conjugate' if name == 'priors' else 'plane'}-0", (-1, 1))
    there, here = reader.follow(name).views["classify"].now, reader[name]
    rule = there.rule("riemannian")
    assert rule.centres[:, 0] == pytest.approx(here.centres, abs=1e-6)
    assert rule.gammas[:, 0] == pytest.approx(here.gammas)


def test_no_sequence_of_moves_breaks_the_lesson(reader):
    assert reader.survives_a_monkey()
