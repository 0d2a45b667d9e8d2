"""Lesson 8: mixtures at work in the plane, on textures and on colours."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from raolab.core.imaging import transfer as colour
from raolab.core.imaging.segmentation.clustering import SEGMENTERS
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.memory import Fields, attribute, joined, one_of
from raolab.viz.runtime.workspace import link_to
from raolab.viz.scene.blocks import Block, Group, Text
from raolab.viz.scene.controls import Button, choice, choose, slider
from raolab.viz.scene.layout import titled
from raolab.viz.scene.numbers import percent
from raolab.viz.views.colour import transfer_view
from raolab.viz.views.colour.photos import samples
from raolab.viz.views.colour.state import ColourState
from raolab.viz.views.common.images.parts import picture_plot
from raolab.viz.views.learn.borrowing import Borrowed, only, values
from raolab.viz.views.mixtures.race import RaceView
from raolab.viz.views.mixtures.recording import ENTRANTS
from raolab.viz.views.segment import views
from raolab.viz.views.segment.memory import fields
from raolab.viz.views.segment.state import SegmentState

_SOURCES = {"Well separated": "separated", "With outliers": "outliers", "A bad start": "bad-start"}
_FITS = {ENTRANTS[key]: key for key in ("cig-ds", "em", "gaussian")}
_SEGMENTERS = {SEGMENTERS[key]: key for key in ("cig-ds", "gaussian", "kmeans")}
_MAPS = {colour.MODES[key]: key for key in ("mixture", "single", "mkl", "reinhard")}


class MixturesLesson(Lesson):
    prose = "mixtures"

    def __init__(self) -> None:
        super().__init__()
        self.race, self.segment, self.colour = RaceView(), SegmentState(), ColourState()
        self.segment.pipeline = "basic"
        self._scoring: Job[colour.TransferScores] = Job("Scoring")
        self._scores: colour.TransferScores | None = None
        # The Colour page's figures are slow to build, so other figures' drags reuse them.
        self._colour_page = lru_cache(maxsize=1)(
            lambda *_shown: Borrowed("mixtures-colour", transfer_view.content(self.colour))
        )

    def memory(self) -> Sequence[Fields]:
        race, segment = self.race, self.segment
        offered = {
            "plane.source": attribute(race.problem, "source", one_of(_SOURCES.values())),
            "plane.focus": attribute(race, "focus", one_of(_FITS.values())),
            "textures.method": attribute(segment, "method", one_of(_SEGMENTERS.values())),
            "colour.mode": attribute(self.colour, "mode", one_of(_MAPS.values())),
        }
        return joined(
            [offered],
            plane=only(race.memory(), "start", "frame"),
            textures=only(fields(segment), "pipeline", "frame"),
            colour=only(self.colour.memory(), "strength", "divider", "reference"),
        )

    def advance(self) -> None:
        # The page enters the Gaussian only against outliers; here it always runs.
        self.race.methods = tuple(_FITS.values())
        for part in (self.race, self.segment, self.colour):
            part.advance()
        self._scores = None
        if (result := self.colour.finished) and result.full is not None:
            pictures = result.recipe.photo.picture.rgb, result.recipe.reference.picture.rgb
            score = partial(colour.score, *pictures, result.full)
            self._scores = self._scoring.want(result, lambda _: score())
        else:
            self._scoring.clear()

    def live(self) -> Live:
        film, scores = self.segment.film, self._scores
        shot = film.shots[self.segment.playhead.at(len(film.shots))] if film else None
        numbers = {
            "accuracy": percent(shot.accuracy or 0) if shot else "…",
            "palette": f"{scores.palette:.1f}" if scores else "…",
            "structure": f"{scores.structure:.2f}" if scores else "…",
        }
        memories = {
            "mixtures": self.race.memory(),
            "segment": fields(self.segment),
            "colour": self.colour.memory(),
        }
        links = {page: link_to(page, values(memory)) for page, memory in memories.items()}
        figures = {"plane": self._plane(), "textures": self._textures(), "colour": self._colour()}
        return Live(figures, numbers, links)

    def _plane(self) -> Block:
        race, problem = self.race, self.race.problem
        page = Borrowed("mixtures-plane", race.content())
        plots = [
            titled(f"The fit of {ENTRANTS[race.focus]}; the truth is dashed", page.plot("cloud")),
            titled("Mean log-likelihood; the truth's is dashed", page.plot("log_likelihoods")),
        ]
        controls = [
            choice(problem.param.source, options=_SOURCES),
            choose("focus", "Show", _FITS.items(), race.focus, partial(setattr, race, "focus")),
            Button("restore", "Reset start", problem.restore_start, enabled=problem.moved),
            page.player(),
            page.progress(),
        ]
        return exhibit(
            "plane",
            plots,
            controls,
            try_this="choose the data with outliers, and show the Gaussian mixture.",
            below=page.table("standings"),
        )

    def _textures(self) -> Block:
        state = self.segment
        page = Borrowed("mixtures-textures", views.forming(state, state.subject, {}))
        plots = [
            titled("The mosaic and its regions", page.plot("picture")),
            titled("Each dot is a cell of the mosaic", page.plot("features")),
        ]
        set_method = partial(setattr, state, "method")
        controls = [
            choose("method", "Estimator", _SEGMENTERS.items(), state.method, set_method),
            choice(state.param.pipeline),
            page.player(),
            state.progress(),
        ]
        return exhibit(
            "textures",
            plots,
            controls,
            try_this="compare the estimators. Then switch to the full pipeline, and press play.",
        )

    def _colour(self) -> Block:
        state, reference = self.colour, self.colour.chosen["reference"]
        page = self._colour_page(state.result, state.strength, state.divider)
        shape = reference.picture.rgb.shape
        shown = picture_plot("mixtures-reference", "The reference", reference.bitmap, shape)
        shown = replace(shown, camera=shown.camera and replace(shown.camera, locked=True))
        side = Group(
            "column grows",
            [
                titled("The reference", shown),
                titled("The picture's colours", page.plot("flow", camera=None)),
            ],
        )
        photos = [(photo.picture.name, photo) for photo in samples()]
        take = partial(state.chosen.__setitem__, "reference")
        controls = [
            choice(state.param.mode, options=_MAPS),
            choose("reference", "Reference", photos, reference, take),
            slider(state.param.strength),
            state.progress() or self._scoring.progress(quiet=True),
        ]
        credit = f"Picture: {state.chosen['photo'].credit}. Reference: {reference.credit}."
        picture = titled("The picture", page.plot("picture", without="loupe"))
        return exhibit(
            "colour",
            [picture, side],
            controls,
            try_this="slide the strength to see the cloud flow. Then go through the four maps.",
            below=Text(credit, "note"),
        )
