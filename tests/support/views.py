"""Every view in the registry, ready to be worked."""

from raolab.viz.runtime.view import all_views
from raolab.viz.runtime.workspace import to_fragment
from support.courses import student, write
from support.shared import shared
from support.tables import as_csv, batches

VIEWS = {name: view for name, view in all_views().items() if view.__module__.startswith("raolab")}


def opened(name, folder):
    """A tab on its page, and any other view with all its parts in a lesson of its own."""
    path, _, key = name.partition(".")
    if not VIEWS[name].tab:
        parts = ", ".join(VIEWS[name]().roles())
        return student(write(folder, a=f"```view {name}\nshow: [{parts}]\n```"))
    if path != "data":
        return shared(path, to_fragment({"view": key}), patient=False)
    remote = shared(path)
    remote.upload("table", ("batches.csv", as_csv(batches(each=6, rows=10))))
    remote.choose("view", VIEWS[name].tab)
    return remote
