"""Columns have meaningless names here, so that only their content can guide the proposal."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from raolab.core.io.grouping import build_populations
from raolab.core.io.recipe import Recipe, complete, propose
from raolab.core.io.tables import read_table

DAYS = pd.date_range("2022-01-01", periods=400)


@pytest.fixture
def recordings(rng):
    number = np.repeat(range(24), 30)
    return pd.DataFrame(
        {
            "p": np.tile(range(30), 24),
            "q": rng.normal(0, 1 + number % 3),
            "r": rng.poisson(20, 720),
            "s": number,
            "t": np.where(number < 12, "early", "late"),
            "u": np.array(["x", "y", "z"])[number % 3],
        }
    )


@pytest.fixture
def prices(rng):
    walks = np.exp(rng.normal(0, 0.01, (400, 3)).cumsum(axis=0)) * [1, 100, 7]
    return pd.DataFrame(walks, columns=["p", "q", "r"]).assign(s=DAYS)


def test_recordings(read, recordings):
    assert propose(read(recordings)) == Recipe(values=("q", "r"), population=("s",), label="u")
    shuffled = recordings.drop(columns="p").sample(frac=1, random_state=0)
    assert propose(read(shuffled)) == propose(read(recordings))


def test_places_by_month_with_the_column_that_is_mostly_zero(read, rng):
    rows = pd.DataFrame({"p": np.repeat(["x", "y"], 400), "q": [*DAYS, *DAYS]})
    rows = rows.assign(r=rng.normal(size=800), s=rng.normal(-1, 2, 800).clip(0))
    assert propose(read(rows)) == Recipe(values=("r", "s"), label="p", date="q", period="month")


def test_prices(read, prices):
    assert propose(read(prices)) == Recipe(
        "wide",
        ("p", "q", "r"),
        label_by_column=True,
        date="s",
        period="month",
        transform="log-return",
    )


def test_columns_alike_are_populations_and_unlike_ones_are_bands(read, rng):
    rows = pd.DataFrame(rng.normal(size=(100, 3)), columns=["p", "q", "r"])
    assert propose(read(rows)) == Recipe("wide", ("p", "q", "r"))
    assert propose(read(rows * [1, 50, 1])) == Recipe("long", ("p", "q", "r"), window=20)


def test_a_database_summary_is_known_by_its_names_alone(read, rng):
    names = "count(*)", "avg(x)", "stddev_samp(x)"
    numbers = rng.integers(5, 90, 12), rng.normal(size=12), rng.uniform(1, 2, 12)
    rows = pd.DataFrame({"p": ["x", "y"] * 6, "q": [f"b{i}" for i in range(12)]})
    found = propose(read(rows.assign(**dict(zip(names, numbers, strict=True)))))
    assert found == Recipe(
        "summary", names[1:2], names[2:], names[:1], population=("q",), label="p"
    )
    assert propose(read(rows.assign(**dict(zip("rst", numbers, strict=True))))).shape == "long"


def test_one_class_is_a_label_only_if_its_column_is_called_so(read, recordings):
    rows = recordings.drop(columns=["t", "u"])
    assert propose(read(rows.assign(site="x"))).label is None
    assert propose(read(recordings.assign(kind="x"))).label == "u"
    table = read(rows.assign(site="x", label="healthy"))
    found = build_populations(table, propose(table))
    assert (len(found), found.classes) == (24, ("healthy",))


def test_the_sample_table():
    table = read_table(files("raolab.assets") / "tables/seattle-weather.csv")
    found = build_populations(table, propose(table))
    assert (len(found), len(found.classes)) == (48, 4)


def test_completion_adds_nothing_that_changes_populations(read, recordings, prices):
    given = {"values": ("q",), "population": ("s",), "label": "t"}
    dated = recordings.assign(day=pd.date_range("2020-01-01", periods=720))
    assert complete(read(dated), **given, window=None) == Recipe(**given, date="day")
    assert complete(read(dated.assign(day=dated.day.shift())), **given).date == "day"
    assert complete(read(recordings), label="t").population == ("s",)
    weekly = complete(read(prices), values=["p", "q"], period="week")
    assert (weekly.shape, weekly.date, weekly.transform) == ("wide", "s", "none")


@pytest.mark.parametrize("shape", [None, "long", "wide", "summary"])
@pytest.mark.parametrize(
    "text", ["a\nb\n", "x\n1\n", "a,b\nu,v\nu,w\n", "x,y\n1,\n", "d,x\n2024-01-01,1\n"]
)
def test_a_table_without_clues_gets_a_proposal_and_then_a_message(read, text, shape):
    table = read(text)
    recipe = propose(table, shape)
    with pytest.raises(ValueError, match=r"Choose|Say what|No population"):
        build_populations(table, recipe)
