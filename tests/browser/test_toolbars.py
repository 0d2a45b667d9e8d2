"""Toolbars keep to one line with their longest labels. test_accessibility.py sees every tab."""

import pytest

from support.layout import PROJECTOR, misfits, walk


def test_the_planes_toolbars(visit):
    visitor = visit("plane", viewport=PROJECTOR)
    visitor.choose("Scene", "Euclid gets it wrong")
    visitor.choose("Rule", "Euclidean distance")
    visitor.choose("Map", "Poincaré disk")
    visitor.choose("Unit", "2014 scale")
    visitor.press("Edit")
    for tab in walk(visitor, "plane"):
        assert misfits(visitor) == [], tab


def test_the_races_toolbar(visit):
    visitor = visit("estimate", viewport=PROJECTOR)
    visitor.press("MGGD, 2-D")
    for label, option in (
        ("Family", "Student-t"),
        ("Dimension", "10"),
        ("Data's scale", "× 0.001"),
    ):
        visitor.choose(label, option)
    visitor.page.keyboard.press("Escape")
    visitor.press("Steps")
    visitor.tick("Safeguards")
    assert visitor.page.get_by_role("slider", name="Gain").is_visible()
    assert misfits(visitor) == []


@pytest.mark.parametrize("path", ["plane", "estimate"])
def test_the_fullest_toolbars_fit_a_four_by_three_projector(visit, path):
    visitor = visit(path, viewport={"width": 1024, "height": 768})
    assert misfits(visitor) == []
    if path == "estimate":
        visitor.press("Steps")
        visitor.tick("Safeguards")
    else:
        visitor.choose("Scene", "Euclid gets it wrong")
    assert misfits(visitor) == []
