"""A scene as plain HTML, which reads before any script has run, and without one."""

import re
from collections.abc import Callable, Sequence
from html import escape

from raolab.viz.scene.blocks import Block, Group, Table, Text, plain
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.reading import Options, Prose

#: Groups that hold nothing but controls, or what only a script can keep up to date.
_LEFT_OUT = {"toolbar", "cluster", "share-bar", "standing", "turns"}


class Markup:
    def __init__(self, picture: Callable[[Figure], str], links: Sequence[str] = ()) -> None:
        """`picture` gives the address of a figure's picture, and `links` each link's attributes."""
        self._picture, self._links = picture, links

    def of(self, block: Block | None) -> str:
        match block:
            case Figure():
                # With scripts on, the canvas draws it a moment later, and this is never fetched.
                words = block.title or " and ".join(x.plot.description for x in block.panels)
                image = f'<img src="{escape(self._picture(block))}" alt="{escape(words)}">'
                return f'<div class="column grows still"><noscript>{image}</noscript></div>'
            case Group() if not _LEFT_OUT & set(block.style.split()):
                inner = "".join(map(self.of, block.children))
                return f'<div class="{escape(block.style)}">{inner}</div>'
            case Prose():
                return f'<div class="prose">{self._prose(block)}</div>'
            case Options():
                items = "".join(f"<li>{self.of(each)}</li>" for each in block.children)
                return f'<ol type="a">{items}</ol>'
            # A figure's picture has its own legend, and cannot be tried.
            case Text() if block.role not in ("legend", "hint", "status"):
                tag = {"title": "h1", "heading": "h2"}.get(block.role, "p")
                return f'<{tag} class="{block.role}">{escape(plain(block.spans))}</{tag}>'
            case Table():
                rows = [("th", block.header), *(("td", row) for row in block.rows)]
                lines = (
                    "".join(f"<{t}>{escape(plain([x]))}</{t}>" for x in row) for t, row in rows
                )
                body = "".join(f"<tr>{line}</tr>" for line in lines if line)
                return f'<div class="table {block.style}"><table>{body}</table></div>'
        return ""

    def _prose(self, prose: Prose) -> str:
        values = dict(prose.values)
        html = re.sub(
            r'(data-value="([^"]*)"[^>]*>)…',
            lambda found: found[1] + escape(values.get(found[2], "…")),
            prose.html.decode(),
        )
        return re.sub(
            r'<a [^>]*data-link="(\d+)"[^>]*>',
            lambda found: f"<a {self._links[int(found[1])]}>",
            html,
        )
