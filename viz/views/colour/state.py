"""The Colour page's choices, and the jobs that follow from them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import param

from raolab.core.imaging import transfer as colour
from raolab.viz.figure.memory import (
    Field,
    Fields,
    array,
    attribute,
    file,
    one_of,
    parameters,
    real,
    several,
    whole,
)
from raolab.viz.figure.playback import Playhead
from raolab.viz.runtime.files import Source
from raolab.viz.scene.controls import selector
from raolab.viz.views.colour.photos import Photo, samples
from raolab.viz.views.colour.results import Entry, Recipe, Result, compare, settle
from raolab.viz.views.common.elliptical.parts import FAMILY_OPTIONS
from raolab.viz.views.common.images.state import PictureJob, PictureState

_MOST_OWN = 4


class ColourState(PictureState):
    tab = selector("View", {"Transfer": "transfer", "Compare": "compare"})
    mode = selector("Map", {name: key for key, name in colour.MODES.items()})
    family = selector("Family", FAMILY_OPTIONS)
    strength = param.Number(1.0, bounds=(0, 1), step=0.01, label="Strength")
    axes = selector(
        "Axes", {"a, b": (1, 2), "b, L": (2, 0), "a, L": (1, 0)}, "Two of the three axes of CIE Lab"
    )

    def __init__(self) -> None:
        super().__init__()
        self.mode, self.method = "mixture", colour.DEFAULT_METHOD
        self.own: list[Photo] = []
        self.chosen = {"photo": samples()[0], "reference": samples()[1]}
        #: As shares of the picture's width, and of its width and height.
        self.divider, self.loupe = 0.35, np.array([0.7, 0.55])
        self.playhead = Playhead("settling")
        self.result: Result | None = None
        self.entries: tuple[Entry, ...] = ()
        self._settling: PictureJob[Result] = self._job("Recolouring")
        self._comparing: PictureJob[tuple[Entry, ...]] = self._job("Trying each")

    @property
    def recipe(self) -> Recipe:
        offered = colour.estimators_for(self.mode)
        method = self.method if self.method in offered else colour.DEFAULT_METHOD
        return Recipe(
            self.chosen["photo"], self.chosen["reference"], self.mode, method, self.family
        )

    @property
    def finished(self) -> Result | None:
        """The result, if it is whole and belongs to the present choices."""
        result = self.result
        return (
            result if result and result.full is not None and result.recipe == self.recipe else None
        )

    def memory(self) -> Sequence[Fields]:
        photos = [*samples(), *self.own]

        def take_all(stored: Any) -> None:
            for source in several(file, _MOST_OWN)(stored):
                self.take("photo", source)

        def chosen(role: str) -> Field:
            def choose(at: Any) -> None:
                self.chosen[role] = photos[whole(0, len(photos) - 1)(at)]

            return Field(
                lambda: photos.index(self.chosen[role]), choose, self.chosen[role] in self.own
            )

        first = {
            **parameters(self, "mode", "family", "strength", "axes"),
            "method": attribute(self, "method", one_of(colour.ESTIMATORS)),
            "divider": attribute(self, "divider", real(0, 1)),
            "loupe": attribute(self, "loupe", array([2], 1)),
            "frame": self.playhead.field,
            "own": Field(lambda: [photo.source for photo in self.own], take_all, bool(self.own)),
        }
        return [first, {role: chosen(role) for role in self.chosen} | dict(parameters(self, "tab"))]

    def swap(self) -> None:
        self.chosen = {"photo": self.chosen["reference"], "reference": self.chosen["photo"]}

    def take(self, role: str, source: Source) -> None:
        self._open(source, Photo, partial(self._admit, role))

    def _admit(self, role: str, photo: Photo) -> None:
        # Before the choice changes, so that the one displaced stays in the gallery.
        if len(self.own) == _MOST_OWN:
            self.own.remove(next(each for each in self.own if each not in self.chosen.values()))
        self.own.append(photo)
        self.chosen[role] = photo

    def advance(self) -> None:
        super().advance()
        recipe, of_samples = self.recipe, set(self.chosen.values()) <= set(samples())
        if self.tab == "compare":
            base = replace(recipe, mode="mixture", method=colour.DEFAULT_METHOD)
            work = partial(compare, base)
            self.entries = self._comparing.want(base, work, of_samples=of_samples) or ()
        elif self._comparing.running or self._comparing.error:
            self._comparing.clear()
        self._settling.want(recipe, partial(settle, recipe), of_samples=of_samples)
        latest = self._settling.latest
        self.result = latest if latest and latest.recipe.photo is recipe.photo else None
