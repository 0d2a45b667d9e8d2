"""Every colour of the app, for the light and the dark theme."""

from typing import Literal, TypeAlias

import numpy as np

from raolab.core.arrays import Indices, Pixels

Token: TypeAlias = Literal["paper", "panel", "ink", "muted", "faint", "rule", "accent", "alert"]
#: A class's number, or the name of a colour with a role.
Colour: TypeAlias = int | Token

_ROLES: dict[Token, tuple[str, str]] = {
    "paper": ("#fcfbf8", "#15171c"),
    "panel": ("#ffffff", "#1e2128"),
    "ink": ("#1f232b", "#e9eaee"),
    "muted": ("#5c6370", "#a3a9b6"),
    "faint": ("#a6abb5", "#646b79"),
    "rule": ("#e2e0da", "#31353f"),
    "accent": ("#1663ad", "#7db8f5"),
    "alert": ("#b3341c", "#ff9580"),
}

# Hues from Okabe and Ito's and from Paul Tol's colour-blind-safe schemes, lighter on dark.
_CLASSES = (
    ("#0072b2", "#4aa3e8"),
    ("#e09400", "#f2b134"),
    ("#009e73", "#2fc79b"),
    ("#cc6ca3", "#e690c0"),
    ("#d1500a", "#f57a3d"),
    ("#4b3aa0", "#a396f0"),
    ("#3fa9e0", "#9bdcf7"),
    ("#8f8f24", "#c9c95a"),
    ("#882255", "#d9608c"),
    ("#6b7280", "#aab0bc"),
    ("#8a5a2b", "#c99a68"),
    ("#11662e", "#7fcf6a"),
)

CLASS_COLOURS = len(_CLASSES)


def own_colours(rgb: Pixels) -> Indices:
    """Dots' true colours as negative numbers, to 4 bits a channel, which keeps them few."""
    return np.asarray(-1 - np.rint(rgb / 17).astype(np.intp) @ [256, 16, 1])


def theme_css() -> str:
    """The colours as CSS variables, which the style sheets and the canvas both read."""
    colours = [*_ROLES.items(), *((f"class-{k}", shades) for k, shades in enumerate(_CLASSES))]
    light, dark = (
        "".join(f"--{name}:{shades[theme]};" for name, shades in colours) for theme in (0, 1)
    )
    return (
        f":root{{color-scheme:light;--classes:{CLASS_COLOURS};{light}}}"
        f":root[data-theme=dark]{{color-scheme:dark;{dark}}}"
    )


def class_rgb() -> list[tuple[int, ...]]:
    """The classes' colours in the light theme, from 0 to 255, for pictures that are saved."""
    return [tuple(bytes.fromhex(light[1:])) for light, _ in _CLASSES]
