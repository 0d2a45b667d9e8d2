import numpy as np
import pytest

from raolab.core.geometry.normal import kl_divergence
from raolab.viz.views.learn.parts import EXPONENTIAL, FISHER, MIXTURE
from support.reader import Reader

TRIANGLES = np.random.default_rng(1).uniform([-3, 0.4], [3, 3], (10, 3, 2))


@pytest.fixture
def reader():
    return Reader("lines")


def test_data_from_the_wider_bell_diverge_more(reader):
    for a, b, _ in TRIANGLES:
        reader.put("lines-divergence-pair", A=a, B=b)
        assert (reader.number("divergence.kl_ab") > reader.number("divergence.kl_ba")) == (
            a[1] > b[1]
        )


def test_up_close_both_divergences_are_half_the_squared_distance(reader):
    reader.put("lines-divergence-pair", A=(0, 2), B=(0.05, 2.03))
    for name in ("divergence.kl_ab", "divergence.kl_ba"):
        assert reader.number(name) == pytest.approx(
            reader.number("divergence.half_squared"), rel=0.03
        )


def test_the_m_blend_covers_and_the_e_blend_leans_to_the_narrower_end(reader):
    reader.put("lines-blends-ends", A=(-2, 1), B=(2, 2))
    assert reader.part("lines-blends-m-point").places[0] == pytest.approx([0, np.sqrt(6.5)])
    assert reader.part("lines-blends-e-point").places[0] == pytest.approx([-1.2, np.sqrt(1.6)])
    e, fisher, m = (
        np.interp(np.linspace(-1.9, 1.9, 9), *reader.path("lines-blends-plane", colour).T)
        for colour in (EXPONENTIAL, FISHER, MIXTURE)
    )
    assert ((e < fisher) & (fisher < m) & (e < 2)).all()


def test_the_legs_add_up_and_q_is_the_best_model_on_the_line(reader):
    for p, q, r in TRIANGLES:
        reader.put("lines-triangle-corners", P=p, Q=q, R=r)
        assert (reader.number("triangle.angle"), reader.says("triangle.sum")) == (
            90,
            reader.says("triangle.direct"),
        )
        line = reader.path("lines-triangle-plane", EXPONENTIAL)
        assert kl_divergence(p, line).min() >= kl_divergence(p, q) - 1e-12


def test_a_sharper_corner_makes_the_direct_way_less(reader):
    reader.send("lines-triangle-square", "set", False)
    assert reader.number("triangle.angle") == 90
    sharp = set()
    for p, q, r in TRIANGLES:
        reader.put("lines-triangle-corners", P=p, Q=q, R=r)
        sharp.add(reader.number("triangle.angle") < 90)
        assert (reader.number("triangle.angle") < 90) == (
            reader.number("triangle.direct") < reader.number("triangle.sum")
        )
    assert sharp == {True, False}


def test_monkey(reader):
    assert reader.survives_a_monkey(60)
