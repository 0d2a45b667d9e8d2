"""The frame round every page: the navigation, the theme and the fonts."""

from functools import partial
from pathlib import Path

import panel as pn

from raolab.viz.figure.live import LiveFigure
from raolab.viz.figure.palette import theme_css
from raolab.viz.pages import PAGES, Page
from raolab.viz.visits import Visits

# Panel's own templates fetch fonts and icons from other hosts.
_TEMPLATE = (Path(__file__).parent / "shell.html").read_text("utf-8")


def framed(page: Page, visits: Visits, query: str) -> pn.Template:
    """`query` goes on the navigation's links, so that a copied address keeps the token."""
    figure = LiveFigure(partial(visits.resume, page), sizing_mode="stretch_both", margin=0)

    def leave(_session: object) -> None:
        if figure.exhibit:
            visits.leave(figure.exhibit)

    pn.state.on_session_destroyed(leave)
    template = pn.Template(_TEMPLATE, items={"figure": figure})
    template.add_variable("pages", PAGES)
    template.add_variable("query", query)
    template.add_variable("current", page)
    template.add_variable("theme_css", theme_css())
    return template
