"""The Segment page's choices, and the jobs that follow from them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import param

from raolab.core.arrays import Pixels
from raolab.core.imaging.mosaics import LAYOUTS, MOST_TEXTURES
from raolab.core.imaging.segmentation import PIPELINES, Features, Stroke, run_segmentation
from raolab.core.imaging.segmentation.clustering import (
    COMPARED,
    DEFAULT_FAMILY,
    DEFAULT_METHOD,
    SEGMENTERS,
)
from raolab.core.imaging.segmentation.labels import Frame
from raolab.core.steps import finish
from raolab.viz.figure.history import History
from raolab.viz.figure.jobs import Run
from raolab.viz.figure.playback import Playhead
from raolab.viz.runtime.files import Source
from raolab.viz.scene.controls import selector
from raolab.viz.scene.layers import Drag
from raolab.viz.views.common.elliptical.parts import FAMILY_OPTIONS
from raolab.viz.views.common.images.state import PictureJob, PictureState
from raolab.viz.views.segment.film import Film, shoot
from raolab.viz.views.segment.subject import Subject

MOST_REGIONS = 12
_BRUSH_SHARE = 0.014


@dataclass(frozen=True, eq=False)
class Displaced:
    """A picture of the user's as it was left."""

    subject: Subject
    strokes: History[tuple[Stroke, ...]]
    regions: int


class SegmentState(PictureState):
    tab = selector("View", {"Segment": "segment", "Compare": "compare", "Stages": "stages"})
    layout = selector("Layout", {name: key for key, name in LAYOUTS.items()})
    regions = selector("Regions, K", {str(k): k for k in range(1, MOST_REGIONS + 1)})
    method = selector("Estimator", {name: key for key, name in SEGMENTERS.items()})
    pipeline = selector("Pipeline", {name: key for key, name in PIPELINES.items()})
    family = selector("Family", FAMILY_OPTIONS)
    colour = param.Boolean(True, label="Use colour")
    show = selector(
        "Show",
        {
            "Fills": "fills",
            "Borders": "borders",
            "Errors": "errors",
            "Uncertainty": "uncertainty",
            "Picture": "picture",
        },
    )
    painting = param.Boolean(False, label="Paint", doc="Paint strokes to say what belongs together")
    brush = param.Integer(0, bounds=(0, MOST_REGIONS - 1), label="Region")

    def __init__(self) -> None:
        super().__init__()
        self.textures: tuple[str, ...] = ("ballast", "lawn", "sandstone", "soil")
        self.param.update(
            layout=list(LAYOUTS)[-1],
            regions=len(self.textures),
            method=DEFAULT_METHOD,
            family=DEFAULT_FAMILY,
        )
        self.seed = 0
        self.own: Subject | None = None
        #: The last picture before `own`, after any older ones that were painted on.
        self.displaced: list[Displaced] = []
        self.shows_own = False
        self._other_regions = self.regions
        self.subject: Subject | None = None
        self.features: Features | None = None
        self.film: Film | None = None
        self.rivals: dict[str, Film] = {}
        self.playhead = Playhead("film")
        self.all_strokes: dict[bool, History[tuple[Stroke, ...]]] = {
            own: History(()) for own in (False, True)
        }
        self._composing: PictureJob[Subject] = self._job("Composing")
        self._filtering: PictureJob[Features] = self._job("Filtering")
        self._segmenting: PictureJob[Film] = self._job("Segmenting")
        self._comparing: PictureJob[dict[str, Film]] = self._job("Trying each")

    @property
    def strokes(self) -> History[tuple[Stroke, ...]]:
        return self.all_strokes[self.shows_own]

    @property
    def busy(self) -> bool:
        return self.progress() is not None

    def take(self, source: Source) -> None:
        self._open(source, Subject, self._admit)

    def _admit(self, subject: Subject) -> None:
        self.displaced = [each for each in self.displaced if each.strokes.now]
        self._displace(subject, History(()))

    def _displace(self, subject: Subject, strokes: History[tuple[Stroke, ...]]) -> None:
        self.show_own(True)
        if self.own:
            self.displaced.append(Displaced(self.own, self.strokes, self.regions))
        self.own, self.all_strokes[True] = subject, strokes

    def show_picture(self, subject: Subject | None) -> None:
        """One of the user's, with its strokes and K, or with `None` the mosaic."""
        if earlier := next((each for each in self.displaced if each.subject is subject), None):
            self.displaced.remove(earlier)
            self._displace(earlier.subject, earlier.strokes)
            self.regions = earlier.regions
        self.show_own(subject is not None)

    def show_own(self, own: bool) -> None:
        """The mosaic and the user's picture each keep their own K."""
        if own != self.shows_own:
            self.shows_own = own
            self.regions, self._other_regions = self._other_regions, self.regions

    def pick_textures(self, names: tuple[str, ...]) -> None:
        self.textures = names
        if 2 <= len(names) <= MOST_TEXTURES:
            self.regions = len(names)

    def paint(self, drag: Drag) -> None:
        assert self.subject and drag.trail is not None
        radius = max(_BRUSH_SHARE * max(self.subject.rgb.shape[:2]), 0.5)
        trail = np.clip((drag.trail[:, ::-1] * [-1, 1]).round(1), 0, self.subject.rgb.shape[:2])
        stroke = Stroke(self.brush, trail, radius)
        self.strokes.record((*self.strokes.before(drag.gesture), stroke), drag.gesture)
        self.regions = max(self.regions, self.brush + 1)
        self.playhead.seek(None)

    def _frames(self, features: Features) -> Callable[..., Iterator[Frame]]:
        """The present settings, fixed now, so that a job does not see them change."""
        return partial(
            run_segmentation,
            features,
            self.regions,
            method=self.method,
            pipeline=self.pipeline,
            family=self.family,
            strokes=self.strokes.now,
            random_state=0,
        )

    def advance(self) -> None:
        super().advance()
        if self.shows_own and (self._composing.running or self._composing.error):
            self._composing.clear()
        subject = self.own if self.shows_own else self._compose()
        if subject is not self.subject:
            self.subject, self.film = subject, None
            self.playhead.seek(None)
        self.features = self._filter(subject) if subject else None
        self.rivals = {}
        if subject and self.features:
            self._segment(subject, self.features)
        else:
            self._segmenting.clear()
            self._comparing.clear()

    def _compose(self) -> Subject | None:
        recipe, before = (self.textures, self.layout, self.seed), self._composing.latest
        self._composing.want(recipe, lambda _: Subject.mosaic(*recipe), of_samples=True)
        if self._composing.latest is not before and self.all_strokes[False].now:
            self.all_strokes[False].record(())  # they were about another mosaic; Undo has them
        return self._composing.latest

    def _filter(self, subject: Subject) -> Features | None:
        colour, picture = self.colour, subject.picture
        return self._filtering.want(
            (subject, colour),
            lambda run: finish(
                Features.in_steps(picture.levels(), colour, picture.bands()), run.report
            ),
            of_samples=not self.shows_own,
        )

    def _segment(self, subject: Subject, features: Features) -> None:
        strokes, frames = self.strokes.now, self._frames(features)
        key = (features, self.regions, self.pipeline, self.family, strokes)
        of_samples = not (self.shows_own or strokes)
        film = self._segmenting.want(
            (key, self.method),
            lambda run: run.follow(shoot(subject, frames())),
            of_samples=of_samples,
        )
        # While the user paints, the last result stays up until the next is whole.
        if film and not (self.film and strokes and self._segmenting.running):
            self.film = film
        if self.tab == "compare" and self.film and not self._segmenting.running:
            # All are numbered like the main result, so a region keeps its colour.
            work = partial(_compare, subject, self.film.shots[-1].labels, frames)
            self.rivals = (
                self._comparing.want((key, self.method), work, of_samples=of_samples) or {}
            )
        elif self._comparing.running or self._comparing.error:
            self._comparing.clear()


def _compare(
    subject: Subject,
    like: Pixels,
    frames: Callable[..., Iterator[Frame]],
    run: Run[dict[str, Film]],
) -> dict[str, Film]:
    films: dict[str, Film] = {}
    for method in COMPARED:
        for frame in frames(method=method):
            last = frame
            run.report(len(films) / len(COMPARED))
        films = {**films, method: next(shoot(subject, [last], like))}
        run.report(len(films) / len(COMPARED), films)
    return films
