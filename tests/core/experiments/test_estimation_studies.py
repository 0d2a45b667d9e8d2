from dataclasses import replace

import pandas as pd
import pytest

from raolab.core.experiments import estimation as studies
from raolab.viz.cli import main

MGGD = replace(studies.CASES["MGGD, β = 2"], size=2000)


def final(table):
    return table.groupby("estimator").last()


def test_offline_methods_meet_and_the_full_mode_is_there_first():
    found = final(studies.offline_convergence(MGGD))
    assert found["excess cost"].max() < 1e-6
    assert 5 * found.iteration["offline-full"] < found.iteration["offline-cig"]


def test_only_the_full_mode_keeps_the_rate_with_beta_unknown():
    slopes = final(studies.online_rate(MGGD, 60)).slope
    assert slopes["online-full"] == pytest.approx(-1, abs=0.2)
    assert slopes["online-cig"] > -0.7


def test_errors_follow_chi_square_where_the_theory_says_so():
    p = final(studies.asymptotic_normality(MGGD, 100))["Kolmogorov–Smirnov p"]
    assert min(p["online-full"], p[studies.KNOWN_SHAPE]) > 1e-3 > p["online-cig"]


def test_moments_are_inefficient_on_heavy_tails():
    errors = final(studies.efficiency(studies.CASES["Student-t, β = 3"], [1000], 40))["mean n·d²"]
    assert list(errors[["fixed-point", "online-full"]]) == pytest.approx([10, 10], rel=0.3)
    assert errors["moments"] > 50


def test_reproduce_saves_five_studies(tmp_path, monkeypatch):
    monkeypatch.setattr(studies, "CASES", {"one": replace(MGGD, size=1000)})
    main(["reproduce", "estimation", "-o", str(tmp_path), "--quick"])
    assert len(list(tmp_path.glob("*.png"))) == 5
    assert set(pd.read_csv(tmp_path / "estimation-time.csv").ending) >= {"converged", "solved"}
