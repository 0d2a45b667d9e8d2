"""A Data view on a table that was reduced to its populations when the site was built."""

import gzip
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.steps import Steps
from raolab.viz.runtime.state import Part, Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, Visit, view_named

_NEEDS_ROWS = (
    "The automatic blend and the ordinary classifiers need the table's rows, which this site does "
    "not hold, so their results are here only for the lesson's own settings. Go back to those, or "
    "use the installed raolab app."
)


class Reduced(NamedTuple):
    view: str
    #: The site's file that holds the studies and validations that were made in advance.
    file: str


@dataclass(frozen=True, eq=False)
class StoredBlend:
    """What a blend said of its own table. The blend itself remembers too much of the rows."""

    weights: dict[str, float]
    thinned_to: int | None
    held_out: Floats
    #: For the populations that have no label, and so were not fitted to.
    answers: Floats

    def log_posteriors(self, _: object) -> Steps[Floats]:
        yield 1.0
        return self.answers


def reduced_view(name: str, table: Reduced, fetch: Callable[[str], bytes]) -> type[View]:
    """Registers the same view with the same fields, but with nothing to read."""
    from raolab.core.populations.predictor import AUTO
    from raolab.core.populations.rules import RULES
    from raolab.viz.views.data.analysis import Analysis, TrainingFile
    from raolab.viz.views.data.findings import Findings
    from raolab.viz.views.data.validate import Contest, cross_validate

    @cache
    def load(part: str) -> Any:
        return pickle.loads(gzip.decompress(fetch(table.file)))[part]

    def fitted(source: object, populations: Any, model: Any) -> Steps[Findings]:
        if study := load("studies").get(model):
            return Findings.of(source, study)
        if model.rule == AUTO and len(populations.classes) > 1:
            raise InputError(_NEEDS_ROWS)
        return Findings.fit(source, populations, model)

    def validated(contest: Contest, models: Any) -> Any:
        contest.results.update(load("validations"))
        if any(model.rule not in RULES and model not in contest.results for model in models):
            # A table that cannot be validated at all says so first.
            yield from cross_validate(contest, (replace(models[0], rule="euclidean"),))
            raise InputError(_NEEDS_ROWS)
        return (yield from cross_validate(contest, models))

    class ReducedFile(TrainingFile):
        table = populations = Task[Any]("Loading the populations", lambda: load("populations"))
        proposal = Task[Any]("", lambda: None)

        def settle_recipe(self) -> None:
            """The populations are formed already."""

    class ReducedAnalysis(Analysis):
        file = Part(ReducedFile)
        fit = Task[Findings]("Fitting", fitted, "file.table", "file.populations", "model")

    parts = {"name": name, "analysis": Shared(ReducedAnalysis), "visit": lambda _: Visit("data")}
    if table.view == "data.validate":
        parts["validation"] = Task[Any]("Cross-validating", validated, "contest", "models")
    return type("Reduced", (view_named(table.view),), {"tab": "", **parts})
