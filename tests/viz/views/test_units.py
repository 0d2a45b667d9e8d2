"""Distances and γ are shown in Fisher–Rao units, or in the 2014 paper's scale."""

import io
import math

import numpy as np
import pandas as pd
import pytest

from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.blocks import Plot, blocks_in
from support.shared import link, released, shared

ROOT_2 = math.sqrt(2)
PAPER = "2014 scale"


def fisher_rao(a, b):
    """The closed form of Atkinson and Mitchell, which shares no code with raolab."""
    shift = (a[0] - b[0]) ** 2
    ratio = (shift + 2 * (a[1] - b[1]) ** 2) / (shift + 2 * (a[1] + b[1]) ** 2)
    return 2 * ROOT_2 * math.atanh(math.sqrt(ratio))


def two(a, b):
    return shared("plane", to_fragment({"view": "two", "two.ends": [a, b]}))


def drawn(remote, id):
    return next(plot for plot in blocks_in(remote.page.scene(), Plot) if plot.id == id)


def test_a_change_of_sigma_by_e_is_root_2_long_and_1_in_the_papers_scale():
    remote = two([0, 1], [0, math.e])
    assert remote.rows("measures")[0] == ["Distance, d (Fisher–Rao)", "1.41"]
    assert {length for _, length in remote.rows("lengths")} == {"1.41"}
    divergences = remote.rows("measures")[1:]
    remote.choose("scale", PAPER)
    (name, apart), *others = remote.rows("measures")
    assert (name, float(apart), others) == ("Distance, d (2014 scale)", 1, divergences)
    assert remote.find("lengths")["header"][1] == "its length (2014 scale)"
    assert remote.view.quantities()["length"] == pytest.approx(1, rel=1e-4)
    assert shared("plane", link(remote)).rows("measures") == remote.rows("measures")


def test_kl_is_half_the_squared_distance_between_near_points():
    found = two([3, 2], [3.002, 2.001]).view.quantities()
    assert found["kl_ab"] == pytest.approx(found["distance"] ** 2 / 2, rel=2e-3)


def test_the_textbook_pair():
    found = two([0, 1], [1, 2]).view.quantities()
    assert [found["kl_ab"], found["kl_ba"]] == pytest.approx([0.443, 1.307], abs=5e-4)
    assert found["distance"] == pytest.approx(fisher_rao((0, 1), (1, 2)))


@pytest.mark.parametrize(
    ("scale", "factor", "named"), [("fisher-rao", 1, "Fisher–Rao"), ("paper", ROOT_2, PAPER)]
)
def test_classify_shows_d_gamma_and_radii_in_one_unit(scale, factor, named):
    remote = shared("plane", to_fragment({"classify.preset_name": "An island", "scale": scale}))
    apart = f"{fisher_rao((3.6, 1.5), (0, 2)) / factor:.2f}"
    assert remote.rows("classes")[0][:3] == ["wide", f"{0.45 * ROOT_2 / factor:.2f}", apart]
    assert f"d = {apart}" in [label["text"] for label in remote.all("Label")]
    assert named in remote.view.plane().legend[-1].text
    remote.choose("geometry", "Poincaré disk")
    remote.send("circles", "set", True)
    assert f"radius d = {0.25 * ROOT_2 / factor:.3g} (" in remote.text()


def test_the_switch_changes_no_decision_and_holds_for_every_tab():
    remote = shared("plane")
    before = [row[-1] for row in remote.rows("classes")], remote.rows("accuracy")
    remote.choose("scale", PAPER)
    assert ([row[-1] for row in remote.rows("classes")], remote.rows("accuracy")) == before
    remote.choose("view", "Centre of mass")
    for name, factor in ((PAPER, ROOT_2), ("Fisher–Rao", 1)):
        assert remote.view.errors().title.endswith(f"({name})")
        apart = fisher_rao((-5, 4.5), remote.view.descents.centre) / factor
        assert drawn(remote, "errors").layers[1].paths[0][0, 1] == pytest.approx(apart)
        remote.choose("scale", "Fisher–Rao")


def test_the_ascents_of_one_normal_start_at_the_fisher_rao_distance():
    remote = shared("estimate", to_fragment({"view": "one", "one.frame": 0}))
    apart = fisher_rao((-3, 1.5), (2, 0.8))
    assert remote.view.quantities()["natural_distance"] == pytest.approx(apart)
    remote.choose("scale", PAPER)
    assert remote.view.quantities()["natural_distance"] == pytest.approx(apart / ROOT_2)
    assert remote.view.distances().title.endswith("(2014 scale)")


def test_the_data_page_converts_what_it_shows_and_not_what_it_saves():
    remote = shared("data")
    remote.send("sample", "press")
    remote.send("explore", "press")
    saved = remote.download("parameters")[1]
    assert "2014 paper's scale" in remote.text("csv-scale")
    gammas = pd.read_csv(io.BytesIO(saved)).query("band == 'temp_max'")["gamma"].to_numpy()
    shown = [float(row[-1]) for row in remote.rows("classes")]
    assert shown == pytest.approx(ROOT_2 * gammas, abs=0.005)
    assert "γ is in Fisher–Rao units." in remote.text()

    remote.send("plane-dots", "pick", 5)
    points = remote.view.analysis.findings.points
    nearest = sorted(math.hypot(*map(fisher_rao, points[5], other)) for other in points)[1]
    assert float(remote.rows("neighbours")[0][1]) == pytest.approx(nearest, rel=0.005)
    remote.choose("scale", PAPER)
    assert float(remote.rows("neighbours")[0][1]) == pytest.approx(nearest / ROOT_2, rel=0.005)
    assert remote.download("parameters")[1] == saved

    remote.choose("view", "Odd ones")
    papers = drawn(remote, "qq-0")
    remote.choose("scale", "Fisher–Rao")
    ours = drawn(remote, "qq-0")
    assert ours.x.label.endswith("(Fisher–Rao)")
    assert np.array(ours.box) == pytest.approx(ROOT_2 * np.array(papers.box))


@pytest.mark.parametrize(
    ("path", "kind"), [("plane", "link"), ("data", "workspace"), ("estimate", "link")]
)
def test_format_1_opens_in_the_papers_scale(path, kind):
    assert released(path, kind).page.stored()["scale"] == "paper"
