import numpy as np
import pandas as pd
import pytest

from raolab.core.errors import InputError
from raolab.core.io.rows import numeric_rows
from raolab.core.io.transforms import Transformation


@pytest.fixture
def prices():
    """Three tickers' shuffled days, with a gap and a zero."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.exp(rng.normal(size=(120, 2))), columns=["bid", "ask"])
    frame["date"] = np.tile(pd.date_range("2024-01-01", periods=40), 3)
    frame["ticker"] = np.repeat(["A", "B", "C"], 40)
    frame.loc[5, "bid"], frame.loc[50, "ask"] = np.nan, 0
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.mark.parametrize("kind", ["none", "log", "difference", "log-return"])
def test_transforms_agree_with_pandas(read, prices, kind):
    values = prices[["bid", "ask"]]
    values = (np.log(values[values > 0]) if "log" in kind else values).dropna()
    if kind in ("difference", "log-return"):
        in_time = values.loc[prices.date[values.index].sort_values().index]
        values = in_time.groupby(prices.ticker).diff().dropna().sort_index()
    rows = numeric_rows(read(prices), ["bid", "ask"], Transformation(kind))
    np.testing.assert_array_equal(np.flatnonzero(rows.kept), values.index)
    np.testing.assert_allclose(rows.values, values)
    assert sum(each.count for each in rows.left_out) == 120 - len(values)


def test_without_dates_the_file_orders_each_named_series(read, prices):
    rows = numeric_rows(
        read(prices.drop(columns="date")), ["ask"], Transformation("difference", "Ticker")
    )
    np.testing.assert_allclose(rows.values[:, 0], prices.groupby("ticker").ask.diff().dropna())
    assert rows.names == ("ask difference",)
    assert rows.notes == ("Differences follow the order of the file, within each 'ticker'.",)


def test_errors_name_their_cause(read, prices):
    table = read(prices.assign(loss=-prices.bid))
    with pytest.raises(InputError, match="'loss' has no positive value"):
        numeric_rows(table, ["loss"], Transformation("log"))
    with pytest.raises(InputError, match="no column 'desk'"):
        numeric_rows(table, ["bid"], Transformation("difference", "desk"))
