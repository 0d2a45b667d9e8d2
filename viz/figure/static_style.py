"""What the shell gives the live canvas, for places that have no shell."""

import re
from base64 import b64encode

from raolab.assets import ROOT
from raolab.viz.figure.palette import theme_css

_SHELL = (ROOT / "style" / "shell.css").read_text("utf-8")


def variables() -> str:
    """The palette, the fonts' names and the margins, as rules for `:root`."""
    return theme_css() + "".join(re.findall(r"^:root \{[^}]*\}", _SHELL, re.MULTILINE))


def font_faces(*, prose: bool) -> str:
    """The fonts, embedded. Only the lessons' prose needs most of the weight."""

    def embed(found: re.Match[str]) -> str:
        font = (ROOT / "fonts" / found[1]).read_bytes()
        return f"data:font/woff2;base64,{b64encode(font).decode()}"

    faces = re.findall(r"@font-face \{[^}]*\}", _SHELL)
    wanted = "".join(face for face in faces if prose or "-400-" not in face)
    return re.sub(r"\.\./fonts/([\w.-]+)", embed, wanted)
