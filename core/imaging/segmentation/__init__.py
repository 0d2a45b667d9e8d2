"""Texture segmentation: features on a grid of cells, a mixture, then merging and refining."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from raolab.core.arrays import Floats, Indices, Pixels, Seed
from raolab.core.elliptical.distributions import MGGD
from raolab.core.elliptical.states import last, timed
from raolab.core.errors import InputError, check_choice
from raolab.core.imaging.pictures import Planes
from raolab.core.imaging.segmentation.clustering import (
    DEFAULT_FAMILY,
    DEFAULT_METHOD,
    FAMILIES,
    MASS,
    SEGMENTERS,
    Clusters,
    cluster,
)
from raolab.core.imaging.segmentation.features import Features, blur
from raolab.core.imaging.segmentation.labels import Frame, overlaps
from raolab.core.imaging.segmentation.refining import (
    FREE,
    MAX_REGIONS,
    RIDGE,
    Stroke,
    count_regions,
    evidence,
    later_stages,
    painted_cells,
)

__all__ = ["Features", "Stroke", "run_segmentation", "segment"]

PIPELINES = {"full": "Full: merge and refine", "basic": "Basic: the mixture alone"}
_FLAT = ("The picture is the same all over, so it has no regions to find.",)
_SPARE = 6
_SMOOTHING = {"full": 12, "basic": 16}


def segment(
    image: ArrayLike,
    n_regions: int,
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
    n_regions : int
    method : {"cig-ds", "em", "sg", "cig-ob", "cig-as", "kmeans", "gaussian"} or "cig-<rule>"
    family : {"student-t", "mggd"}
    colour : bool
        Without it only the lightness counts.
    pipeline : {"full", "basic"}
        "basic" stops before merging and refining.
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
    n_regions: int,
    *,
    method: str = DEFAULT_METHOD,
    pipeline: str = "full",
    family: str = DEFAULT_FAMILY,
    strokes: Sequence[Stroke] = (),
    random_state: Seed = 0,
) -> Iterator[Frame]:
    """`segment` step by step: frames while the estimator runs, then one for each later stage.

    Strokes act through merging and refining, so they add those stages to the basic pipeline.
    """
    _check(n_regions, method, pipeline, family)
    strokes = tuple(strokes)
    regions = max([int(n_regions), *(stroke.region + 1 for stroke in strokes)])
    marks, painted = painted_cells(strokes, features)
    count = 1 if features.flat else regions + _SPARE * (pipeline == "full")
    frame, fitted, limit = None, features.fitted, max(count, regions)
    for clusters in cluster(features, count, method, family, random_state):
        score = partial(_smoothed, features, clusters, _SMOOTHING[pipeline])
        names = frame.names if frame else _first_names(score()[:, fitted], painted[fitted], limit)
        stage = "estimating" if frame else "start"
        seconds, notes = clusters.seconds, _FLAT if features.flat else clusters.notes
        frame = Frame(stage, seconds, features, score, names, clusters.outlines, strokes, notes)
        yield frame
    if frame is None or not (strokes or (pipeline == "full" and not features.flat)):
        return
    stages = later_stages(features, frame.scores, regions, marks, painted)
    for (stage, scores, owners), seconds in timed(stages, frame.seconds):
        classes = scores.argmax(axis=0)
        frame = replace(
            frame,
            stage=stage,
            score=scores.view,
            names=_steady_names(classes[fitted], owners, frame.cells[fitted], regions),
            outline=list if method == "kmeans" else partial(_outlines, features, classes, owners),
            seconds=seconds,
        )
        yield frame


def _check(n_regions: int, method: str, pipeline: str, family: str) -> None:
    if n_regions not in range(1, MAX_REGIONS + 1):
        raise InputError(
            f"The number of regions must be a whole number from 1 to {MAX_REGIONS}, "
            f"not {n_regions!r}."
        )
    check_choice("method", method, SEGMENTERS)
    check_choice("pipeline", pipeline, PIPELINES)
    check_choice("family", family, FAMILIES)


def _smoothed(features: Features, clusters: Clusters, sigma: float) -> Planes:
    log_joint = clusters.log_joint(features.points).T.reshape(-1, *features.grid.shape)
    return blur(evidence(np.ascontiguousarray(log_joint, np.float32)), sigma)


def _first_names(scores: Planes, painted: Indices, limit: int) -> Indices:
    """A class that lies under strokes gets their label; the largest others get the lowest left."""
    classes, under = scores.argmax(axis=0), painted != FREE
    sizes = np.bincount(classes.ravel(), minlength=len(scores)) / classes.size
    hits = overlaps(classes[under], painted[under], (len(scores), limit))
    gain = hits - np.outer(sizes, np.arange(limit)) / limit
    return np.asarray(linear_sum_assignment(gain, maximize=True)[1])


def _steady_names(classes: Indices, owners: Indices, before: Indices, regions: int) -> Indices:
    """Labels that change as few cells as they can. A claimed class has its owner's."""
    free = owners == FREE
    limit = max(regions, count_regions(owners))
    if limit > regions:
        limit = max(limit, before.max() + 1)
    spare = np.setdiff1d(np.arange(limit), owners)
    kept = overlaps(classes, before, (len(owners), max(limit, before.max() + 1)))
    names = owners.copy()
    names[free] = spare[linear_sum_assignment(kept[free][:, spare], maximize=True)[1]]
    return names


def _outlines(features: Features, classes: Indices, owners: Indices) -> list[Floats]:
    """Each class's ellipse, from its moments in the plane of the first two principal axes."""
    plane, outlines = features.points[:, :2], []
    for each in range(len(owners)):
        points = plane[((classes == each) & features.fitted).ravel()]
        if not len(points):
            outlines.append(np.empty((0, 2)))
            continue
        scatter = np.cov(points.T, ddof=0) + RIDGE * np.eye(2)
        outlines.append(MGGD(points.mean(axis=0), scatter, 1).ellipse(MASS))
    return outlines
