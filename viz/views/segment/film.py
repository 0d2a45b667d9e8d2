"""A picture, the frames of its segmentation, and the ways to show one over it."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Pixels
from raolab.core.imaging.mosaics import compose
from raolab.core.imaging.segmentation import Features, Stroke, grow_tree, run_segmentation
from raolab.core.imaging.segmentation.labels import NO_REGION, Frame, borders, match_labels
from raolab.core.imaging.segmentation.tree import MergeTree
from raolab.core.io.images import Picture, read_image
from raolab.core.steps import Steps
from raolab.viz.scene.blocks import Plot
from raolab.viz.scene.layers import Layer, Raster
from raolab.viz.scene.palette import class_rgb
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.files import indexed_png
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES, Shown, picture_box

_CLEAR, _WHITE, _RED = (0, 0, 0, 0), (255, 255, 255, 255), (235, 40, 40, 235)
_YELLOWS = [(255, 221, 51, alpha) for alpha in range(256)]
_FILLS = [(*rgb, 135) for rgb in class_rgb()]
# Uncertainty is smooth, so the browser can enlarge it.
_COARSER = 3
_SHOWN_PIXELS = 640


class Subject(Shown):
    """The picture to be segmented: a mosaic of samples, or the user's own."""

    #: A mosaic's right labels.
    truth: Pixels | None = None

    @classmethod
    def mosaic(cls, textures: tuple[str, ...], layout: str, seed: int) -> Self:
        pictures = [read_image(SAMPLE_TEXTURES[name]).rgb for name in textures]
        rgb, truth = compose(pictures, layout, seed)
        subject = cls(Picture.of("mosaic", rgb))
        subject.truth = truth
        return subject

    @property
    def shown_shape(self) -> tuple[int, int]:
        """The size at which labels are shown. A mosaic's is its own, so its truth fits."""
        height, width = self.rgb.shape[:2]
        scale = _SHOWN_PIXELS / max(height, width) if self.truth is None else 1
        return max(round(height * scale), 1), max(round(width * scale), 1)

    def features(self, colour: bool) -> Steps[Features]:
        return Features.in_steps(self.picture.levels(), colour, self.picture.bands())

    def veiled(self, id: str, veil: Bitmap | None, over: Sequence[Layer] = (), **how: Any) -> Plot:
        layers = [Raster(veil, picture_box(self.rgb.shape)), *over] if veil else over
        return self.plot(id, "The picture and its regions", layers, **how)


class Shot:
    """A frame, with its labels at the size that is shown."""

    def __init__(self, subject: Subject, frame: Frame, like: Pixels | None = None) -> None:
        """With `like`, regions are numbered as in those labels."""
        self.frame, self._truth = frame, subject.truth
        self.labels = labels = frame.labels(subject.shown_shape)
        self.accuracy = None if self._truth is None else match_labels(labels, self._truth)[1]
        if like is not None and (visible := labels != NO_REGION).any():
            labels[visible] = match_labels(labels[visible], like[visible])[0]
        self._veils: dict[str, Bitmap] = {}

    def veil(self, show: str) -> Bitmap:
        """What to lay over the picture."""
        if show not in self._veils:
            indices, palette = self._paint(show)
            encoded = indexed_png(indices.astype(np.uint8), np.array(palette, np.uint8))
            self._veils[show] = Bitmap(encoded)
        return self._veils[show]

    def _paint(self, show: str) -> tuple[NDArray[Any], Sequence[tuple[int, ...]]]:
        labels, truth = self.labels, self._truth
        if show == "fills":
            fills = np.where(borders(labels), 1, 2 + labels % len(_FILLS))
            return np.where(labels == NO_REGION, 0, fills), [_CLEAR, _WHITE, *_FILLS]
        if show == "borders":
            return borders(labels), [_CLEAR, _WHITE]
        if show == "uncertainty":
            height, width = labels[::_COARSER, ::_COARSER].shape
            return 255 * self.frame.uncertainty((height, width)), _YELLOWS
        if show == "errors" and truth is not None:
            return match_labels(labels, truth)[0] != truth, [_CLEAR, _RED]
        return np.zeros((1, 1)), [_CLEAR]


class FilmSettings(NamedTuple):
    """The arguments of `run_segmentation`."""

    n_regions: int | None
    method: str
    pipeline: str
    family: str
    strokes: tuple[Stroke, ...]


@dataclass(frozen=True, eq=False)
class Film:
    subject: Subject
    settings: FilmSettings
    shots: tuple[Shot, ...] = ()
    #: In the full pipeline, the tree, and a shot of each of its upper levels by their K.
    tree: MergeTree | None = None
    levels: Mapping[int, Shot] = field(default_factory=dict)

    @property
    def regions(self) -> int:
        """The K that it stands for, whether that was given or suggested."""
        asked = self.settings.n_regions
        return self.tree.regions(asked) if self.tree else len(self.shots[-1].frame.names)

    def then(self, frame: Frame) -> Self:
        return replace(self, shots=(*self.shots, Shot(self.subject, frame)))

    def merged_to(self, asked: int | None) -> Self:
        """The mixture's film, with the merges down to K. This takes no time."""
        film = replace(self, settings=self.settings._replace(n_regions=asked))
        merges = (shot for regions, shot in self.levels.items() if regions >= film.regions)
        return replace(film, shots=(*self.shots, *merges))


def shoot_basic(
    subject: Subject, features: Features, settings: FilmSettings
) -> Generator[Film, None, Film]:
    film = Film(subject, settings)
    for frame in run_segmentation(features, **settings._asdict()):
        yield (film := film.then(frame))
    return film


def shoot_tree(
    subject: Subject, features: Features, settings: FilmSettings
) -> Generator[Film | None, None, Film]:
    """The full pipeline, as far as it is the same for every K."""
    film, levels = Film(subject, settings), {}
    growing = grow_tree(features, settings.method, settings.family, settings.strokes)
    while True:
        try:
            frame = next(growing)
        except StopIteration as end:
            tree: MergeTree = end.value
            break
        film = film.then(frame) if frame else film
        # While the user paints, the last result stays up until the next tree is whole.
        yield None if settings.strokes else film
    for regions, frame in tree.frames():
        levels[regions] = Shot(subject, frame)
        yield None
    return replace(film, tree=tree, levels=levels)


def shoot_cut(grown: Film, asked: int | None) -> Generator[Film, None, Film]:
    """The rest of the full pipeline, for one K."""
    film = grown.merged_to(asked)
    for frame in grown.tree.cut(asked) if grown.tree else ():
        yield (film := film.then(frame) if frame else film)
    return film
