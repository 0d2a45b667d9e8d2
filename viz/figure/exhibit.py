"""What the live canvas shows: some state, and the scene that follows from it."""

import param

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

    def scene(self) -> Block:
        raise NotImplementedError
