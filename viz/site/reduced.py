"""A Data view on a table that was reduced to its populations when the site was built."""

import gzip
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple

from raolab.viz.runtime.state import Part, Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, Visit, view_named


class Reduced(NamedTuple):
    view: str
    #: The site's file that holds the populations.
    file: str


def reduced_view(name: str, table: Reduced, fetch: Callable[[str], bytes]) -> type[View]:
    """Registers the same view with the same fields, but with nothing to read."""
    from raolab.viz.views.data.analysis import Analysis, TrainingFile

    def load() -> Any:
        return pickle.loads(gzip.decompress(fetch(table.file)))

    class ReducedFile(TrainingFile):
        table = populations = Task[Any]("Loading the populations", load)
        proposal = Task[Any]("", lambda: None)

        def settle_recipe(self) -> None:
            """The populations are formed already."""

    class ReducedAnalysis(Analysis):
        file = Part(ReducedFile)

    parts = {"name": name, "analysis": Shared(ReducedAnalysis), "visit": lambda _: Visit("data")}
    return type("Reduced", (view_named(table.view),), {"tab": "", **parts})
