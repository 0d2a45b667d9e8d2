"""Playing back a run whose frames may still be arriving."""

from dataclasses import replace

from raolab.viz.runtime.fields import Integer, Maybe
from raolab.viz.runtime.state import same
from raolab.viz.runtime.view import View
from raolab.viz.scene.controls import Player

#: What a picture says of itself until it shows the last frame of a whole run.
UNFINISHED = "unfinished"


class Replay(View):
    """A frame's number belongs to one run. Another run is shown at its end."""

    frame = Maybe(Integer(), undo=False)
    #: How many links the page had opened when it was last drawn, and the run's choices then.
    _drawn: tuple[int, object] = (-1, None)

    def player_of(
        self, choices: object, id: str, frames: int, *, outdated: bool, pace: float, autoplay: str
    ) -> Player:
        """The player of the run that `choices` define. Its caption is left to the caller.

        An `outdated` run stays up until the next has a frame, and cannot be sought in.
        """
        # A link brings a run and its frame together.
        openings = self.page.openings
        if openings == self._drawn[0] and not same(choices, self._drawn[1]):
            self.frame = None
        self._drawn = openings, choices
        # An estimator outruns the eye, so a run plays at a pace that can be followed.
        autoplay = autoplay if frames > 3 else ""
        player = self.player("frame", id, frames, "", frames_per_second=pace, autoplay=autoplay)
        return replace(player, frame=frames - 1, on_seek=lambda _: None) if outdated else player
