"""Which page shows the files that the command line names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from raolab.core.errors import InputError
from raolab.core.io.images import SUFFIXES
from raolab.core.io.texture_files import list_files
from raolab.viz.figure.files import Source
from raolab.viz.pages import page_at
from raolab.viz.sharing import workspaces
from raolab.viz.sharing.restoring import View


@dataclass(frozen=True)
class Opened:
    """Files, or a workspace's view, for the page at `path`."""

    path: str = ""
    sources: Sequence[Source] = ()
    view: View | None = None


def what_to_open(paths: Sequence[Path]) -> Opened:
    if not paths:
        return Opened()
    if any(path.is_dir() or path.suffix.lower() in SUFFIXES for path in paths):
        if not (pictures := [Source(name, path) for name, path in list_files(paths)]):
            raise InputError(f"There are no files in {paths[0]}.")
        return Opened("textures", pictures)
    if len(paths) > 1:
        raise InputError("Name one table or workspace, or any number of images and folders.")
    source = Source(paths[0].name, paths[0].resolve())
    if paths[0].suffix.lower() != workspaces.SUFFIX:
        return Opened("data", [source])
    path, view = workspaces.unpack(source)
    return Opened(page_at(path).path, view=view)
