"""Lesson 8: mixtures at work in the plane, on textures and on colours.

The views of pictures need Pillow, so they are imported only when the lesson is opened.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from raolab.viz.course import Lesson, exhibit, link_to_page, player_of, retitled
from raolab.viz.runtime.state import Part, State
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import figure
from raolab.viz.scene.blocks import Block, Group, Plot, Text
from raolab.viz.scene.controls import choose
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Handle
from raolab.viz.scene.numbers import percent
from raolab.viz.views.mixtures.race import ESTIMATORS, MixturesRace

if TYPE_CHECKING:
    from raolab.core.imaging.transfer import TransferScores
    from raolab.viz.views.colour.state import Photo
    from raolab.viz.views.colour.transfer import Result, TransferView
    from raolab.viz.views.segment.segment import Segment

_SOURCES = {"Well separated": "separated", "With outliers": "outliers", "A bad start": "bad-start"}
_FITS = ("cig-ds", "em", "gaussian")
_SEGMENTERS = ("cig-ds", "gaussian", "kmeans")
_MAPS = ("mixture", "single", "mkl", "reinhard")


def _score(result: "Result", reference: "Photo") -> "TransferScores":
    from raolab.core.imaging.transfer import score

    assert result.full is not None
    return score(result.photo.picture.rgb, reference.picture.rgb, result.full)


def _some_options(state: State, name: str, offered: Sequence[str]) -> Block:
    """A field's menu with only some options, and with any other that a link has chosen."""
    names = {value: label for label, value in getattr(type(state), name).options.items()}
    return state.control(name, among={names[key]: key for key in (*offered, state.values[name])})


def _without_loupe(plot: Plot) -> Plot:
    layers = [x for x in plot.layers if not (isinstance(x, Handle) and x.shape == "lens")]
    return replace(plot, layers=layers)


class MixturesLesson(Lesson):
    name = "learn.mixtures"

    plane = Part(MixturesRace, {"estimators": _FITS})
    textures: "Segment"
    colour: "TransferView"
    scores: "Task[TransferScores]" = Task(
        "Scoring", _score, "colour.recolouring", "colour.state.loaded_reference", quiet=True
    )

    def setup_parts(self, parent: State | None) -> None:
        from raolab.viz.views.colour.transfer import TransferView
        from raolab.viz.views.segment.segment import Segment

        super().setup_parts(parent)
        self.textures, self.colour = Segment(self, {"pipeline": "basic"}), TransferView(self)
        self.parts += [("textures.", self.textures), ("colour.", self.colour)]

    def links(self) -> Mapping[str, str]:
        views = {"mixtures": self.plane, "segment": self.textures, "colour": self.colour}
        return {name: link_to_page(view) for name, view in views.items()}

    def numbers(self) -> Mapping[str, str]:
        moment, scores = self.textures.moment, self.scores.result
        return {
            "accuracy": percent(moment.shot.accuracy or 0) if moment else "…",
            "palette": f"{scores.palette:.1f}" if scores else "…",
            "structure": f"{scores.structure:.2f}" if scores else "…",
        }

    def _show_source(self, source: str) -> None:
        self.plane.setup.source, self.plane.frame = source, None

    @figure
    def lumps(self) -> Block:
        race, cloud = self.plane, self.plane.cloud()
        source, name = race.setup.source, ESTIMATORS.get(race.shown, "no estimator")
        figures = [
            retitled(cloud, f"The fit of {name}; the truth is dashed"),
            retitled(race.log_likelihoods(), "Mean log-likelihood; the truth's is dashed"),
        ]
        # A link may have chosen what the lesson does not offer.
        sources = _SOURCES if source in _SOURCES.values() else {**_SOURCES, source: source}
        fits = {ESTIMATORS[key]: key for key in (*_FITS, race.focus)}
        controls = [
            choose("source", "Data", sources.items(), source, self._show_source),
            choose("focus", "Show", fits.items(), race.focus, race.setter("focus")),
            replace(race.restore(), label="Reset start"),
            player_of(cloud),
        ]
        return exhibit(
            "plane",
            figures,
            controls,
            try_this="choose the data with outliers, and show the Gaussian mixture.",
            below=race.standings(),
        )

    @figure
    def mosaic(self) -> Block:
        state, picture = self.textures.state, self.textures.picture()
        figures = [
            retitled(picture, "The mosaic and its regions"),
            retitled(self.textures.cells(), "Each dot is a cell of the mosaic"),
        ]
        method = _some_options(state, "method", _SEGMENTERS)
        return exhibit(
            "textures",
            figures,
            [method, state.control("pipeline"), player_of(picture)],
            try_this="compare the estimators. Then switch to the full pipeline, and press play.",
        )

    @figure
    def recolouring(self) -> Block:
        from raolab.viz.views.colour.state import SAMPLES, credited

        view, state = self.colour, self.colour.state
        side: list[Block | None] = []
        if reference := state.loaded_reference.result:
            title = "The reference"
            plot = reference.plot("mixtures-reference", title)
            side.append(Figure(plot, title, legend=state.credits()[1:], hidden=("legend",)))
        if clouds := view.clouds():
            plot, title = replace(clouds.panels[0].plot, camera=None), "The picture's colours"
            side.append(Figure(plot, title, legend=clouds.legend, hidden=("legend",)))
        picture = view.picture()
        picture = retitled(picture and picture.with_plots(_without_loupe), "The picture")
        photos = {source.name: source for source in (*SAMPLES.values(), state.reference)}
        controls = [
            _some_options(state, "mode", _MAPS),
            choose(
                "reference", "Reference", photos.items(), state.reference, state.setter("reference")
            ),
            view.control("strength"),
        ]
        credit = f"Picture: {credited(state.photo)}. Reference: {credited(state.reference)}."
        return exhibit(
            "colour",
            [picture, Group("column grows", side)],
            controls,
            try_this="slide the strength to see the cloud flow. Then go through the four maps.",
            below=Text(credit, "note"),
        )
