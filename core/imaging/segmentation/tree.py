"""A picture's merge tree, and the segmentations that cuts through it give."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.elliptical.distributions import MGGD
from raolab.core.elliptical.states import clock, last_in_steps, timed
from raolab.core.imaging.pictures import Planes
from raolab.core.imaging.segmentation.clustering import MASS
from raolab.core.imaging.segmentation.features import Features
from raolab.core.imaging.segmentation.graph_cuts import per_pixel, pixel_classes
from raolab.core.imaging.segmentation.labels import Frame
from raolab.core.imaging.segmentation.merging import Level, merge_levels
from raolab.core.imaging.segmentation.pieces import find_pieces
from raolab.core.imaging.segmentation.refining import RIDGE, as_scores, refine_keeping_all
from raolab.core.imaging.segmentation.strokes import FREE, claim, least_regions, painted_cells
from raolab.core.imaging.segmentation.tones import find_tones, main_tones

#: No more regions than this are suggested.
MAX_SUGGESTED = 12
# Merges get a frame each from this many regions down.
_SHOWN = 16
_TONES = "The picture is made of flat tones, so each pixel simply takes its tone."


class Merge(NamedTuple):
    """The region with the label `gone` joins the one with the label `kept`."""

    kept: int
    gone: int
    cost: float


@dataclass(frozen=True, eq=False)
class MergeTree:
    """How a picture's pieces join into ever fewer regions. It does not depend on K."""

    #: The mixture's last frame.
    mixture: Frame
    #: By their number of regions, from the pieces up.
    levels: dict[int, Level]
    #: When each level was reached, as `Frame.seconds`.
    seconds: dict[int, float]
    #: The region that has claimed each piece, and each cell's painted region.
    owners: Indices
    painted: Indices
    #: Each pixel's tone, in a picture of flat tones.
    tones: Indices | None
    #: Whether the classes are shown with ellipses, as those of k-means are not.
    outlined: bool

    @classmethod
    def grow(cls, mixture: Frame, outlined: bool) -> Generator[None, None, Self]:
        """Split the mixture's classes into pieces, and merge them as far as they go."""
        features = mixture.features
        # Only a picture's first run finds its tones, so they count in no estimator's time.
        tones, began = find_tones(features), clock()
        marks, painted = painted_cells(mixture.strokes, features)
        if tones is None:
            rounds = find_pieces(features, mixture.scores.argmax(axis=0))
        else:
            rounds = iter([_pieces_of_tones(tones, features)])
        pieces, spent = yield from last_in_steps(timed(rounds, mixture.seconds + clock() - began))
        pieces, owners = claim(features, pieces, marks, painted)
        regions = len(set(owners) - {FREE}) + int((owners == FREE).sum())
        merging = merge_levels(features, pieces, owners, painted, refining=tones is None)
        levels, seconds = {}, {}
        for k, reached in zip(count(regions, -1), timed(merging, spent)):
            levels[k], seconds[k] = reached
            yield None
        return cls(mixture, levels, seconds, owners, painted, tones, outlined)

    @cached_property
    def names(self) -> Indices:
        """Each class's label, which it keeps at every K. A claimed class has its owner's."""
        names = self.owners.copy()
        unused = (label for label in count() if label not in self.owners)
        top = self.levels[min(self.levels)].classes
        # Going down the tree, each class that splits off takes the lowest label that is left.
        for each in [int(top[0, 0]), *(self.levels[k].gone for k in sorted(self.levels)[1:])]:
            if names[each] == FREE:
                names[each] = next(unused)
        return names

    @property
    def merges(self) -> dict[int, Merge]:
        """Each merge, by the number of regions before it."""
        return {
            k: Merge(int(self.names[level.kept]), int(self.names[level.gone]), level.cost)
            for k, level in self.levels.items()
            if level.gone != FREE
        }

    @cached_property
    def suggested(self) -> int:
        """How many regions are left when the cheapest merge first costs too much."""
        if self.tones is not None and not self.mixture.strokes:
            return max(self.levels)
        dear = max(k for k, level in self.levels.items() if level.cost > 1)
        return max(min(dear, MAX_SUGGESTED), least_regions(self.mixture.strokes))

    def regions(self, asked: int | None) -> int:
        """The level that answers a K, or the suggestion. The tree may have too few pieces."""
        wanted = max(asked or self.suggested, least_regions(self.mixture.strokes))
        return min(wanted, max(self.levels))

    def frames(self) -> Iterator[tuple[int, Frame]]:
        """The pieces and then the last merges, each with its number of regions."""
        for k in self.levels:
            if k == max(self.levels) or k <= _SHOWN:
                yield k, self.frame(k)

    def frame(self, regions: int) -> Frame:
        """One level as it is, with borders only as fine as the cells."""
        alive, classes = np.unique(self.levels[regions].classes, return_inverse=True)
        features = self.mixture.features
        return replace(
            self.mixture,
            stage="pieces" if regions == max(self.levels) else "merging",
            seconds=self.seconds[regions],
            score=partial(as_scores, classes),
            names=self.names[alive],
            outline=partial(_outlines, features, classes) if self.outlined else list,
            notes=self.mixture.notes if self.tones is None else (_TONES,),
        )

    def cut(self, asked: int | None) -> Iterator[Frame | None]:
        """The frames that finish the segmentation into K regions, with None for each pause."""
        for frame, seconds in timed(self._finishing(asked), self.seconds[min(self.levels)]):
            yield frame and replace(frame, seconds=seconds)

    def _finishing(self, asked: int | None) -> Iterator[Frame | None]:
        regions = self.regions(asked)
        frame, features = self.frame(regions), self.mixture.features
        if regions < (asked or 0) and not features.flat:
            note = f"No more than {regions} of the {asked} regions could be told apart."
            frame = replace(frame, notes=(*frame.notes, note))
        alive, classes = np.unique(self.levels[regions].classes, return_inverse=True)
        if self.tones is None:
            scores = refine_keeping_all(features, classes, self.owners[alive], self.painted)
            yield (frame := replace(frame, stage="refining", score=scores.view))
            pixels = yield from pixel_classes(features, scores, frame.names)
        else:
            pixels = _classes_of_tones(features, self.tones, classes, frame.scores)
        yield replace(frame, stage="borders", pixels=pixels.astype(np.uint8))


def _pieces_of_tones(tones: Indices, features: Features) -> Indices:
    """A piece for each tone, of the cells that it covers most."""
    main = main_tones(tones)
    present = np.unique(main[features.fitted])
    return np.asarray(np.searchsorted(present, main).clip(max=len(present) - 1))


def _classes_of_tones(
    features: Features, tones: Indices, classes: Indices, scores: Planes
) -> Indices:
    """Each pixel takes the class that holds its tone, or the nearest of several that do."""
    main = main_tones(tones)
    holds = np.zeros((len(scores), tones.max() + 1), np.float32)
    holds[classes[features.fitted], main[features.fitted]] = 2 * np.ptp(scores) + 1
    return np.asarray((per_pixel(features, scores) + holds[:, tones]).argmax(axis=0))


def _outlines(features: Features, classes: Indices) -> list[Floats]:
    """Each class's ellipse, from its moments in the plane of the first two principal axes."""
    plane, outlines = features.points[:, :2], []
    for each in range(classes.max() + 1):
        points = plane[((classes == each) & features.fitted).ravel()]
        scatter = np.cov(points.T, ddof=0) + RIDGE * np.eye(2)
        outlines.append(MGGD(points.mean(axis=0), scatter, 1).ellipse(MASS))
    return outlines
