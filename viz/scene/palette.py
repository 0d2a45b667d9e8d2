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

# Hues from Okabe and Ito's and from Paul Tol's schemes, with their lightness set so that all twelve
# stay apart for red- and green-blind eyes too.
_CLASSES = (
    ("#0072b2", "#1793d5"),
    ("#e09400", "#eaad2f"),
    ("#009e73", "#1eba83"),
    ("#cc6ca3", "#ffa7c3"),
    ("#d1500a", "#e0682b"),
    ("#4b3aa0", "#bbb3ff"),
    ("#00c1ff", "#a8edfe"),
    ("#b0b578", "#eee858"),
    ("#83054e", "#df3786"),
    ("#6c716e", "#818093"),
    ("#795841", "#897b5b"),
    ("#004e09", "#c2eebb"),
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
