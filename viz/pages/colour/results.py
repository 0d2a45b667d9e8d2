"""The Colour page's jobs: one transfer as it settles, and all of them side by side."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from raolab.core.arrays import Pixels
from raolab.core.imaging import transfer as colour
from raolab.viz.figure.jobs import Run
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.images.label_files import with_alpha
from raolab.viz.pages.colour.photos import Photo, shown


@dataclass(frozen=True)
class Recipe:
    photo: Photo
    reference: Photo
    mode: str
    method: str
    family: str

    def states(self) -> Iterator[colour.Transfer]:
        image, reference = with_alpha(self.photo.picture), with_alpha(self.reference.picture)
        return colour.fit_transfer(
            image, reference, mode=self.mode, method=self.method, family=self.family, random_state=0
        )


@dataclass(frozen=True, eq=False)
class Result:
    recipe: Recipe
    states: tuple[colour.Transfer, ...] = ()
    previews: tuple[Bitmap, ...] = ()
    #: The last state's picture at full size and strength, once it is made.
    full: Pixels | None = None


def settle(recipe: Recipe, run: Run[Result]) -> Result:
    picture, result = recipe.photo.picture, Result(recipe)
    for state in recipe.states():
        preview = shown(state.apply(recipe.photo.small), picture.alpha)
        result = Result(recipe, (*result.states, state), (*result.previews, preview))
        run.report(None, result)
    # The 5-D map depends on the pixels' size, so only the full picture shows it truly.
    full = result.states[-1].apply(picture.rgb)
    return replace(result, previews=(*result.previews[:-1], shown(full, picture.alpha)), full=full)


@dataclass(frozen=True, eq=False)
class Entry:
    recipe: Recipe
    bitmap: Bitmap
    #: To fit, and to recolour the whole picture.
    seconds: float
    scores: colour.Scores
    clipped: float


def rivals(base: Recipe) -> list[Recipe]:
    """The default, one law by each estimator, the published 5-D map and the baselines."""
    plain = replace(base, method=colour.DEFAULT_METHOD)
    return [
        replace(plain, mode="mixture"),
        *(replace(base, mode="single", method=method) for method in colour.ESTIMATORS),
        *(replace(plain, mode=mode) for mode in ("gradient", *colour.BASELINES)),
    ]


def compare(base: Recipe, run: Run[tuple[Entry, ...]]) -> tuple[Entry, ...]:
    picture, recipes = base.photo.picture, rivals(base)
    entries: tuple[Entry, ...] = ()
    for recipe in recipes:
        start = time.thread_time()
        state = deque(recipe.states(), maxlen=1)[0]
        full = state.apply(picture.rgb)
        seconds = time.thread_time() - start
        scores = colour.score(picture.rgb, base.reference.picture.rgb, full)
        entries += (Entry(recipe, shown(full, picture.alpha, 640), seconds, scores, state.clipped),)
        run.report(len(entries) / len(recipes), entries)
    return entries
