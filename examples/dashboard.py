"""The Data page inside a dashboard of your own. Run it with: panel serve examples/dashboard.py"""

from importlib.resources import files

import holoviews as hv
import pandas as pd
import panel as pn

from raolab import viz

hv.extension("bokeh")
days = pd.read_csv(files("raolab.assets") / "tables/seattle-weather.csv", parse_dates=["date"])


def days_until(year: int) -> pd.DataFrame:
    return days[days["date"].dt.year <= year]


def selected_days(selected: pd.DataFrame | None) -> object:
    if selected is None or selected.empty or "month" not in selected:
        return pn.pane.Str("Select some months, to see their days here.")
    chosen = days[days["month"].isin(selected["month"])]
    return hv.Scatter(chosen, "date", "temp_max").opts(responsive=True, height=200, size=4)


year = pn.widgets.Select(label="Fit the years up to", options=[2015, 2014, 2013])
page = viz.explore(
    pn.bind(days_until, year), values=["temp_max", "wind"], population="month", label="season"
)
chart = pn.bind(selected_days, page.param.selected)
pn.Column(year, page, chart, sizing_mode="stretch_width").servable(title="Seattle's seasons")
