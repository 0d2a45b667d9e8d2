"""The Segment page's choices, and the jobs that follow from them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import param

from raolab.core.arrays import Pixels
from raolab.core.imaging.mosaics import LAYOUTS
from raolab.core.imaging.segmentation import (
    DEFAULT_FAMILY,
    DEFAULT_METHOD,
    SEGMENTERS,
    Features,
    Frame,
    Stroke,
    run_segmentation,
)
from raolab.viz.figure.controls import selector
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.files import Source
from raolab.viz.figure.history import History
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.figure.layers import Drag
from raolab.viz.figure.playback import Playhead
from raolab.viz.figure.scene import Progress
from raolab.viz.images.label_files import with_alpha
from raolab.viz.pages.segment.film import Film, shoot
from raolab.viz.pages.segment.subject import Subject

MOST_REGIONS = 12
_BRUSH_SHARE = 0.014


class SegmentState(State):
    tab = selector("View", {"Segment": "segment", "Compare": "compare", "Stages": "stages"})
    layout = selector("Layout", {name: key for key, name in LAYOUTS.items()})
    regions = selector("Regions, K", {str(k): k for k in range(1, MOST_REGIONS + 1)})
    method = selector("Estimator", {name: key for key, name in SEGMENTERS.items()})
    pipeline = selector(
        "Pipeline", {"Full: merge and refine": "full", "Basic: the mixture alone": "basic"}
    )
    family = selector("Family", {"Student-t": "student-t", "Generalised Gaussian": "mggd"})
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
        self.incoming: Source | None = None
        self.own: Subject | None = None
        self.own_file: Source | None = None
        self.shows_own = False
        self._other_regions = self.regions
        self.refusal = ""
        self.subject: Subject | None = None
        self.features: Features | None = None
        self.film: Film | None = None
        self.rivals: dict[str, Film] = {}
        self.playhead = Playhead("film")
        self.all_strokes: dict[bool, History[tuple[Stroke, ...]]] = {
            own: History(()) for own in (False, True)
        }
        self._reading: Job[Subject] = Job("Reading the picture")
        self._composing: Job[Subject] = Job("Composing")
        self._filtering: Job[Features] = Job("Filtering")
        self._segmenting: Job[Film] = Job("Segmenting")
        self._comparing: Job[dict[str, Film]] = Job("Segmenting with each")

    @property
    def strokes(self) -> History[tuple[Stroke, ...]]:
        return self.all_strokes[self.shows_own]

    @property
    def busy(self) -> bool:
        return self.progress() is not None

    def progress(self) -> Progress | None:
        jobs = (self._reading, self._composing, self._filtering, self._segmenting, self._comparing)
        return next(filter(None, (job.progress() for job in jobs)), None)

    def show_own(self, own: bool) -> None:
        """The mosaic and the user's picture each keep their own K."""
        if own != self.shows_own:
            self.shows_own = own
            self.regions, self._other_regions = self._other_regions, self.regions

    def pick_textures(self, names: tuple[str, ...]) -> None:
        self.textures, self.refusal = names, ""
        self.regions = int(np.clip(len(names), 1, MOST_REGIONS))

    def paint(self, drag: Drag) -> None:
        assert self.subject and drag.trail is not None
        radius = max(_BRUSH_SHARE * max(self.subject.rgb.shape[:2]), 0.5)
        trail = np.clip((drag.trail[:, ::-1] * [-1, 1]).round(1), 0, self.subject.rgb.shape[:2])
        stroke = Stroke(self.brush, trail, radius)
        self.strokes.record((*self.strokes.before(drag.gesture), stroke), drag.gesture)
        self.regions = max(self.regions, self.brush + 1)
        self.playhead.seek(None)

    def frames(self, features: Features) -> Callable[..., Iterator[Frame]]:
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
        self._admit()
        if self.shows_own and self._composing.running:
            self._composing.clear()
        subject = self.own if self.shows_own else self._compose()
        if subject is not self.subject:
            self.subject, self.film = subject, None
            self.playhead.seek(None)
        self.features, colour = None, self.colour
        if subject:
            self.features = self._filtering.want(
                (subject, colour), lambda _: Features.of(with_alpha(subject.picture), colour)
            )
        if subject is None or self.features is None:
            self._segmenting.clear()
            self._comparing.clear()
            self.rivals = {}
            return
        key = (self.features, self.regions, self.pipeline, self.family, self.strokes.now)
        self._segment(subject, (key, self.method), self.frames(self.features))
        self.rivals = {}
        if self.tab == "compare" and self.film and not self._segmenting.running:
            # All are numbered like the main result, so a region keeps its colour.
            work = partial(
                _compare, subject, self.film.shots[-1].labels, self.frames(self.features)
            )
            self.rivals = self._comparing.want(key, work) or {}
        elif self._comparing.running:
            self._comparing.clear()
        if error := self._filtering.error or self._segmenting.error or self._comparing.error:
            self.refusal = str(error)

    def _admit(self) -> None:
        if (source := self.incoming) is None:
            return
        if subject := self._reading.want(source, lambda _: Subject.read(source)):
            self.own, self.all_strokes[True] = subject, History(())
            self.own_file = source
            self.show_own(True)
        if not self._reading.running:
            self.incoming, self.refusal = None, str(self._reading.error or "")

    def _compose(self) -> Subject | None:
        recipe, before = (self.textures, self.layout, self.seed), self._composing.latest
        self._composing.want(recipe, lambda _: Subject.mosaic(*recipe))
        if error := self._composing.error:
            self.refusal = str(error)
        if self._composing.latest is not before and self.all_strokes[False].now:
            self.all_strokes[False].record(())  # they were about another mosaic; Undo has them
        return self._composing.latest

    def _segment(
        self, subject: Subject, key: object, frames: Callable[[], Iterator[Frame]]
    ) -> None:
        film = self._segmenting.want(key, lambda run: run.follow(shoot(subject, frames())))
        # While the user paints, the last result stays up until the next is whole.
        if film and not (self.film and self.strokes.now and self._segmenting.running):
            self.film = film


def _compare(
    subject: Subject,
    like: Pixels,
    frames: Callable[..., Iterator[Frame]],
    run: Run[dict[str, Film]],
) -> dict[str, Film]:
    films: dict[str, Film] = {}
    for method in SEGMENTERS:
        for frame in frames(method=method):
            last = frame
            run.report(len(films) / len(SEGMENTERS))
        films = {**films, method: next(shoot(subject, [last], like))}
        run.report(len(films) / len(SEGMENTERS), films)
    return films
