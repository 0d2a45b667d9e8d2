"""The part of the Share menu that saves figures and animations."""

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.saving import Saver
from raolab.viz.figure.scene import Block, Blocks


class ExportMenu:
    def __init__(self, path: str, saver: Saver) -> None:
        self._path, self._saver = path, saver

    def blocks(self, page: Exhibit, scene: Block) -> Blocks:
        return []
