"""What the live canvas shows: some state, and the scene that follows from it."""

from collections.abc import Sequence

import param

from raolab.viz.figure.files import Download, Source
from raolab.viz.figure.memory import Fields, parameters
from raolab.viz.figure.scene import Block, Viewport


class State(param.Parameterized):
    """Parameters that hold a user's choices, and check them."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]


class Exhibit(State):
    """`scene` is a pure function of the state."""

    def __init__(self) -> None:
        super().__init__()
        #: What each camera shows, as the browser last reported.
        self.viewports: dict[str, Viewport] = {}
        #: The browser is in the middle of a drag or a playback, and will ask again at once.
        self.in_motion = False
        #: Files for the browser to save, which go with the next scene.
        self.downloads: list[Download] = []

    @property
    def holds_work(self) -> bool:
        """Whether the user would lose files or edits with this exhibit."""
        return False

    def open(self, sources: Sequence[Source]) -> None:
        """Take files that were named on the command line."""
        raise NotImplementedError

    def arrive(self, fragment: str) -> None:
        """A browser has come, with this after the # of its address."""

    def memory(self) -> Sequence[Fields]:
        """What links and workspaces hold, in phases: each waits for the jobs of the last."""
        return [parameters(self)]

    def advance(self) -> None:
        """Before each scene: start the jobs that the state calls for, and take in their results."""

    def scene(self) -> Block:
        raise NotImplementedError
