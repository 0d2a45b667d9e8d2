"""Showing a page's view within a lesson."""

from dataclasses import replace

from raolab.viz.runtime.view import View
from raolab.viz.runtime.workspace import link_to
from raolab.viz.scene.blocks import Plot
from raolab.viz.scene.controls import Player
from raolab.viz.scene.figure import Figure


def retitled(figure: Figure | None, title: str) -> Figure | None:
    """The figure under the lesson's title. It cannot be zoomed, so the wheel scrolls the text."""

    def locked(plot: Plot) -> Plot:
        return replace(plot, camera=plot.camera and replace(plot.camera, locked=True))

    return figure and replace(figure.with_plots(locked), title=title, hidden=("note",))


def player_of(figure: Figure | None) -> Player | None:
    """Its player, which waits for the reader instead of starting by itself."""
    return replace(figure.player, autoplay="") if figure and figure.player else None


def link_to_page(view: View) -> str:
    """A link that opens a view's own page as the lesson has it now."""
    path, _, key = view.name.partition(".")
    shared = {name for prefix, part in view.parts if not prefix for name in part.named_fields()}
    stored = {name if name in shared else f"{key}.{name}": x for name, x in view.dump().items()}
    return link_to(path, {"view": key, **stored})
