"""A lesson's Markdown, as HTML with places for figures, live numbers and links."""

import re
from dataclasses import dataclass
from functools import lru_cache

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from raolab.assets import ROOT

PROSE = ROOT / "lessons"

_FIGURE = re.compile(r"<p>\{\{figure (\w+)\}\}</p>")
_NUMBER = re.compile(r"\{\{(\w+)\}\}")
# The typesetter leaves out the thin space that TeX puts after a function's name.
_OPERATOR = re.compile(
    r"(\\(?:ln|log|exp|sinh|cosh|tanh|coth|det))(?= [A-Za-z]|\\(?!left|big|frac)[a-z])"
)
_LINK = re.compile(r'href="page:(\w+)"')


@dataclass(frozen=True)
class Script:
    title: str
    #: HTML, then a figure's name, then HTML, and so on.
    parts: tuple[str, ...]


def script(name: str) -> Script:
    """Read on every call, so that a lecturer sees a rewording at the next reload."""
    return _parsed((PROSE / f"{name}.md").read_text("utf-8"))


@lru_cache(maxsize=32)
def _parsed(source: str) -> Script:
    # Raw HTML is off, so a prose file can hold words and formulas but no script.
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(
        ["table", "smartquotes"]
    )
    parser.use(
        dollarmath_plugin,
        renderer=lambda tex, how: convert(
            _OPERATOR.sub(r"\1\\,", tex), display="block" if how["display_mode"] else "inline"
        ),
    )
    parser.use(container_plugin, "question")
    parser.use(
        container_plugin,
        "answer",
        render=lambda _self, tokens, at, *_: (
            "<details><summary>Show the answer</summary>"
            if tokens[at].nesting > 0
            else "</details>"
        ),
    )
    html = _LINK.sub(r'data-link="\1" target="_blank"', parser.render(source))
    parts = _FIGURE.split(html)
    parts[::2] = [
        _NUMBER.sub(r'<span class="live" data-value="\1"></span>', part) for part in parts[::2]
    ]
    return Script(source.partition("\n")[0].lstrip("# "), tuple(parts))
