"""The Data page draws each band in its family's space."""

import numpy as np

from support.shared import picture, released, reopened, shared
from support.tables import as_csv, drawn, drinks


def explored(table):
    remote = shared("data")
    remote.upload("table", ("table.csv", as_csv(table)))
    remote.send("explore", "press")
    return remote


def test_a_family_is_told_drawn_overruled_stored_and_undone():
    remote = explored(drawn(5, wait=lambda rng, k: rng.lognormal(k, 1, 60)))
    assert "wait is log-normal. Its log-likelihood beats" in remote.text("family-reason")
    assert "Riemannian rule's in the log-normal space of wait" in remote.text("plane-legend")
    before = picture(remote)
    remote.choose("family", "Gamma")
    assert remote.find("classes")["header"] == ["3 classes", "count", "k", "mean", "γ"]
    assert picture(reopened(remote)) == picture(remote) != before
    remote.send("undo", "press")
    assert picture(remote) == before


def test_every_family_draws_constant_and_absent_populations(caplog):
    table = drawn(
        4,
        share=lambda rng, k: rng.beta(2 + k, 3, 20),
        calls=lambda rng, k: rng.poisson(0.3 + k, 20) * 1.0,
    )
    table.loc[table.batch == "a0", ["share", "calls"]] = np.nan, 0
    table.loc[table.batch == "a1", ["share", "calls"]] = 0.5, np.nan
    remote = explored(table)
    for band, first in (("share", "a · a1"), ("calls", "a · a0")):
        remote.choose("band", band)
        for name in remote.find("family")["options"]:
            remote.choose("family", name)
            assert "Not drawn: 1 population" in remote.text("plane-legend")
            for dot in (0, 5):
                assert remote.send("plane-dots", "hover", dot) == ""
                assert remote.send("plane-dots", "pick", dot) == ""
                assert remote.text("population-name") == (first if dot == 0 else "b · b2")
            remote.send("plane", "click", [0, 0])
    assert caplog.text == ""


def test_a_table_of_categories_goes_through_every_tab(caplog):
    remote = explored(drinks(each=5))
    assert "first axis" in remote.find("plane")["x"]["label"]
    remote.upload("sequel", ("next.csv", as_csv(drinks(1, 1).replace("juice", "ale"))))
    assert "the training file lacks: ale" in remote.text()
    assert [row[2] for row in remote.rows("populations")] == list("abc")
    remote.send("plane-dots", "pick", 10)
    assert max(remote.rows("shares"), key=lambda row: float(row[1][:-2]))[0] == "milk"
    for tab in ("Odd ones", "Validate", "Columns"):
        assert remote.choose("view", tab) == ""
    assert caplog.text == ""


def test_a_released_link_keeps_its_normal_bands_and_its_populations():
    analysis = released("data", "link").view.analysis
    assert {fit.name for fit in analysis.findings.fits} == {"normal"}
    assert analysis.file.recipe.drop_constant
