"""Texture segmentation: features on a grid of cells, a mixture, a merge tree, then the borders."""

from collections.abc import Generator, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Indices, Pixels, Seed
from raolab.core.elliptical.states import last
from raolab.core.errors import InputError, check_choice
from raolab.core.imaging.pictures import Planes
from raolab.core.imaging.segmentation.clustering import (
    DEFAULT_FAMILY,
    DEFAULT_METHOD,
    FAMILIES,
    SEGMENTERS,
    Clusters,
    cluster,
)
from raolab.core.imaging.segmentation.features import Features, blur
from raolab.core.imaging.segmentation.labels import Frame
from raolab.core.imaging.segmentation.refining import evidence
from raolab.core.imaging.segmentation.strokes import MAX_REGIONS, Stroke, least_regions
from raolab.core.imaging.segmentation.tree import MergeTree

__all__ = ["Features", "Stroke", "run_segmentation", "segment"]

PIPELINES = {"full": "Full: merge and refine", "basic": "Basic: the mixture alone"}
_FLAT = ("The picture is the same all over, so it has no regions to find.",)
_COMPONENTS, _SPARE = 20, 8
_FULL_BLUR, _BASIC_BLUR = 12, 16


def segment(
    image: ArrayLike,
    n_regions: int | None = None,
    *,
    random_state: Seed = 0,
    method: str = DEFAULT_METHOD,
    family: str = DEFAULT_FAMILY,
    colour: bool = True,
    pipeline: str = "full",
    strokes: Sequence[Stroke] = (),
) -> Pixels:
    """Divide a picture into regions by texture and colour.

    Parameters
    ----------
    image : array of shape (height, width) or (height, width, channels)
        Grey, RGB or RGBA. Values that are not uint8 may be in any unit.
    n_regions : int, optional
        Up to 32. Without it, a number from 1 to 12 is suggested. A plain picture may give fewer.
    method : {"cig-ds", "em", "sg", "cig-ob", "cig-as", "kmeans", "gaussian"} or "cig-<rule>"
    family : {"student-t", "mggd"}
    colour : bool
        Without it only the lightness counts.
    pipeline : {"full", "basic"}
        "basic" is the mixture alone, with a component for each region. Strokes need the full one.
    strokes : sequence of Stroke

    Returns
    -------
    uint8 array of shape (height, width)
        Labels from 0 to `n_regions` − 1, and 255 where a pixel is transparent, NaN or infinite.

    Examples
    --------
    >>> segment(np.random.default_rng(0).random((64, 96)), 2).shape
    (64, 96)
    """
    _check(n_regions, method, pipeline, family)
    frames = run_segmentation(
        Features.of(image, colour),
        n_regions,
        method=method,
        pipeline=pipeline,
        family=family,
        strokes=strokes,
        random_state=random_state,
    )
    return last(frames).labels()


def run_segmentation(
    features: Features,
    n_regions: int | None = None,
    *,
    method: str = DEFAULT_METHOD,
    pipeline: str = "full",
    family: str = DEFAULT_FAMILY,
    strokes: Sequence[Stroke] = (),
    random_state: Seed = 0,
) -> Iterator[Frame]:
    """`segment` step by step. Each frame has a `stage`, a `count` of regions and `labels(shape)`.

    Examples
    --------
    >>> picture = np.random.default_rng(0).normal(0.5, 0.02, (128, 192))
    >>> picture[:, 96:] += 0.2 * np.sin(np.arange(96))
    >>> stroke = Stroke(0, [(30, 150), (100, 150)], radius=4)
    >>> *_, frame = run_segmentation(Features.of(picture), 2, strokes=[stroke])
    >>> frame.labels((128, 192))[64, [10, 180]].tolist()
    [1, 0]
    """
    steps = segmentation_steps(features, n_regions, method, pipeline, family, strokes, random_state)
    return filter(None, steps)


def segmentation_steps(
    features: Features,
    n_regions: int | None,
    method: str,
    pipeline: str,
    family: str,
    strokes: Sequence[Stroke],
    random_state: Seed = 0,
) -> Iterator[Frame | None]:
    """As `run_segmentation`, with a None wherever the work between two frames can pause."""
    _check(n_regions, method, pipeline, family)
    asked = None if n_regions is None else int(n_regions)
    spare = max(asked or 1, least_regions(strokes)) + _SPARE
    growing = grow_tree(features, method, family, strokes, random_state, max(_COMPONENTS, spare))
    if pipeline == "basic" and not strokes:
        count = asked or (yield from _unseen(growing)).suggested
        yield from _estimating(features, count, method, family, (), random_state, _BASIC_BLUR)
        return
    tree = yield from growing
    yield from (frame for regions, frame in tree.frames() if regions > tree.regions(asked))
    yield tree.frame(tree.regions(asked))
    yield from tree.cut(asked)


def grow_tree(
    features: Features,
    method: str,
    family: str,
    strokes: Sequence[Stroke],
    random_state: Seed = 0,
    components: int = _COMPONENTS,
) -> Generator[Frame | None, None, MergeTree]:
    """The part of the full pipeline that is the same for every K up to 12.

    It yields the mixture's frames, and then None while the tree grows.
    """
    frames = _estimating(features, components, method, family, strokes, random_state, _FULL_BLUR)
    for frame in frames:
        yield frame
    return (yield from MergeTree.grow(frame, outlined=method != "kmeans"))


def _unseen(
    growing: Generator[Frame | None, None, MergeTree],
) -> Generator[None, None, MergeTree]:
    """The same work, with a pause in the place of each frame."""
    while True:
        try:
            next(growing)
        except StopIteration as end:
            tree: MergeTree = end.value
            return tree
        yield None


def _check(n_regions: int | None, method: str, pipeline: str, family: str) -> None:
    if n_regions is not None and n_regions not in range(1, MAX_REGIONS + 1):
        raise InputError(
            f"The number of regions must be a whole number from 1 to {MAX_REGIONS}, "
            f"not {n_regions!r}."
        )
    check_choice("method", method, SEGMENTERS)
    check_choice("pipeline", pipeline, PIPELINES)
    check_choice("family", family, FAMILIES)


def _estimating(
    features: Features,
    count: int,
    method: str,
    family: str,
    strokes: Sequence[Stroke],
    random_state: Seed,
    sigma: float,
) -> Iterator[Frame]:
    """The mixture's frames. Its scores are blurred by `sigma` pixels."""
    frame = None
    for clusters in cluster(features, count, method, family, random_state):
        score = partial(_smoothed, features, clusters, sigma)
        names = frame.names if frame else _by_size(score()[:, features.fitted])
        stage = "estimating" if frame else "start"
        seconds, notes = clusters.seconds, _FLAT if features.flat else clusters.notes
        frame = Frame(stage, seconds, features, score, names, clusters.outlines, (*strokes,), notes)
        yield frame


def _smoothed(features: Features, clusters: Clusters, sigma: float) -> Planes:
    log_joint = clusters.log_joint(features.points).T.reshape(-1, *features.grid.shape)
    return blur(evidence(np.ascontiguousarray(log_joint, np.float32)), sigma)


def _by_size(scores: Planes) -> Indices:
    """Labels for the classes, from 0 for the largest."""
    sizes = np.bincount(scores.argmax(axis=0), minlength=len(scores))
    return np.argsort(np.argsort(-sizes, kind="stable"))
