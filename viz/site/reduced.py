"""A Data view on a table that was reduced to its populations when the site was built."""

import gzip
import pickle
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from raolab.viz.runtime.state import Part, Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, Visit, view_named


class Reduced(NamedTuple):
    view: str
    #: The site's file that holds the study that the view starts with, and any validation of it.
    file: str


def reduced_view(name: str, table: Reduced, fetch: Callable[[str], bytes]) -> type[View]:
    """Registers the same view with the same fields, but with nothing to read."""
    from raolab.core.populations.study import Study
    from raolab.viz.views.data.analysis import Analysis, TrainingFile
    from raolab.viz.views.data.findings import Findings
    from raolab.viz.views.data.validate import Contest, cross_validate

    @cache
    def load(part: str) -> Any:
        return pickle.loads(gzip.decompress(fetch(table.file)))[part]

    def fitted(source: object, populations: Any, model: Any) -> Findings:
        first = load("study")
        return Findings.of(source, first if model == first.model else Study.fit(populations, model))

    def validated(contest: Contest) -> Any:
        return load("validations").get(contest.options) or (yield from cross_validate(contest))

    class ReducedFile(TrainingFile):
        table = populations = Task[Any](
            "Loading the populations", lambda: load("study").populations
        )
        proposal = Task[Any]("", lambda: None)

        def settle_recipe(self) -> None:
            """The populations are formed already."""

    class ReducedAnalysis(Analysis):
        file = Part(ReducedFile)
        fit = Task[Findings]("Fitting", fitted, "file.table", "file.populations", "model")

    parts = {"name": name, "analysis": Shared(ReducedAnalysis), "visit": lambda _: Visit("data")}
    if table.view == "data.validate":
        parts["validation"] = Task[Any]("Cross-validating", validated, "contest")
    return type("Reduced", (view_named(table.view),), {"tab": "", **parts})
