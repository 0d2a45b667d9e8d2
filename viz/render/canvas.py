"""The script and the styles of the live canvas, and a recording that plays in it with no server."""

import gzip
import html
import json
import re
from base64 import b64encode
from functools import cache
from pathlib import Path
from string import Template

from raolab.assets import ROOT
from raolab.viz.scene.palette import theme_css

_HERE = Path(__file__).parent
_SHEETS = (
    *("layout", "arrangements", "narrow", "blocks", "tables", "controls", "plot", "exact"),
    *("colour", "sharing", "lessons", "present"),
)
_SHELL = (ROOT / "style" / "shell.css").read_text("utf-8")


def module_sources() -> dict[str, str]:
    """Each module of js/, under a name such as "raolab/dom.js"."""
    return {
        f"raolab/{module.relative_to(_HERE / 'js').as_posix()}": module.read_text("utf-8")
        for module in sorted((_HERE / "js").rglob("*.js"))
    }


@cache
def import_map() -> dict[str, dict[str, str]]:
    """It holds the modules themselves, so no other file is needed."""
    encoded = {name: b64encode(x.encode()).decode() for name, x in module_sources().items()}
    return {"imports": {name: f"data:text/javascript;base64,{x}" for name, x in encoded.items()}}


def style_sheets() -> list[str]:
    return [(ROOT / "style" / f"{name}.css").read_text("utf-8") for name in _SHEETS]


def variables() -> str:
    """The palette, the fonts' names and the margins, which the app's own shell would give."""
    return theme_css() + "".join(re.findall(r"^:root \{[^}]*\}", _SHELL, re.MULTILINE))


def font_faces(*, prose: bool) -> str:
    """The fonts, embedded. Only the lessons' prose needs most of the weight."""

    def embed(found: re.Match[str]) -> str:
        font = (ROOT / "fonts" / found[1]).read_bytes()
        return f"data:font/woff2;base64,{b64encode(font).decode()}"

    faces = re.findall(r"@font-face \{[^}]*\}", _SHELL)
    wanted = "".join(face for face in faces if prose or "-400-" not in face)
    return re.sub(r"\.\./fonts/([\w.-]+)", embed, wanted)


def recording_page(title: str, packet: bytes) -> bytes:
    """An HTML file that plays the scenes in a packet. In base 64, no text can close its element."""
    page = Template((_HERE / "recording.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        style="\n".join([font_faces(prose=False), variables(), *style_sheets()]),
        modules=json.dumps(import_map()),
        packet=b64encode(gzip.compress(packet, compresslevel=4)).decode(),
    )
    return page.encode()
