"""The Colour page's jobs: one transfer as it settles, and all of them side by side."""

from dataclasses import dataclass, replace

from raolab.core.arrays import Pixels
from raolab.core.experiments.colour import run_trial
from raolab.core.imaging import transfer as colour
from raolab.core.io.images import Picture
from raolab.core.steps import finish
from raolab.viz.figure.jobs import Run
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.colour.photos import Photo


@dataclass(frozen=True)
class Recipe:
    photo: Photo
    reference: Photo
    mode: str
    method: str
    family: str


@dataclass(frozen=True, eq=False)
class Result:
    recipe: Recipe
    states: tuple[colour.Transfer, ...] = ()
    previews: tuple[Bitmap, ...] = ()
    #: The last state's picture at full size and strength, once it is made.
    full: Pixels | None = None


def _preview(picture: Picture, recoloured: Pixels, longest: int = 1280) -> Bitmap:
    return Bitmap.photo(replace(picture, rgb=recoloured[..., :3]).on_white(), longest)


def settle(recipe: Recipe, run: Run[Result]) -> Result:
    picture, small, result = recipe.photo.picture, recipe.photo.small, Result(recipe)
    image = picture.levels()
    for state in colour.fit_transfer(
        image,
        recipe.reference.picture.levels(),
        mode=recipe.mode,
        method=recipe.method,
        family=recipe.family,
    ):
        preview = _preview(small, state.apply(small.rgb))
        result = Result(recipe, (*result.states, state), (*result.previews, preview))
        run.report(None, result)
    # The 5-D map depends on the pixels' size, so only the full picture shows it truly.
    full = finish(result.states[-1].apply_in_steps(image), run.report)[..., :3]
    return replace(result, previews=(*result.previews[:-1], _preview(picture, full)), full=full)


@dataclass(frozen=True, eq=False)
class Entry:
    recipe: Recipe
    bitmap: Bitmap
    #: To fit, and to recolour the whole picture.
    seconds: float
    scores: colour.TransferScores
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
    image, reference = picture.levels(), base.reference.picture.levels()
    entries: tuple[Entry, ...] = ()

    def report(_share: float | None = None) -> None:
        run.report(len(entries) / len(recipes), entries)

    for recipe in recipes:
        trial = finish(
            run_trial(image, reference, recipe.mode, recipe.method, recipe.family), report
        )
        report()
        bitmap = _preview(picture, trial.result, 640)
        entries += (Entry(recipe, bitmap, trial.seconds, trial.scores, trial.transfer.clipped),)
        report()
    return entries
