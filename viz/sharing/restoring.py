"""Taking a view from an exhibit, and putting one back."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.layers import Box
from raolab.viz.figure.memory import array, plain

#: An exhibit's fields by name, as plain data and files.
View: TypeAlias = Mapping[str, Any]
#: Keys of a view that belong to no page.
CAMERAS, MISSING = "$cameras", "$without-files"


def view_of(exhibit: Exhibit, private: bool) -> dict[str, Any]:
    """Without `private`, all that tells of the user's data is left out, and the view says so."""
    fields = {name: field for phase in exhibit.memory() for name, field in phase.items()}
    view = {
        name: plain(field.get()) for name, field in fields.items() if private or not field.private
    }
    if len(view) < len(fields):
        return view | {MISSING: True}
    moved = {id: list(seen.box) for id, seen in exhibit.viewports.items() if seen.moved}
    return view | {CAMERAS: moved} if moved else view


class Restoring:
    """Sets fields phase by phase, since some can be checked only after others' jobs."""

    def __init__(self, exhibit: Exhibit, view: View) -> None:
        self._exhibit, self._view = exhibit, view
        self._phase = 0
        #: The names of the fields whose stored values could not be used.
        self.refused: list[str] = []

    @property
    def lacks_files(self) -> bool:
        return MISSING in self._view

    def step(self) -> bool:
        """Set the next phase. False if there was none left."""
        phases = self._exhibit.memory()
        if self._phase >= len(phases):
            return False
        for name, field in phases[self._phase].items():
            try:
                if name in self._view:
                    field.set(self._view[name])
            except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
                self.refused.append(name)
        self._phase += 1
        return True

    def cameras(self) -> list[tuple[str, Box]]:
        try:
            boxes = {
                id: Box(*array([4], 1e100)(box)) for id, box in self._view.get(CAMERAS, {}).items()
            }
            if all(box.right > box.left and box.top > box.bottom for box in boxes.values()):
                return list(boxes.items())
        except (ValueError, TypeError, AttributeError, OverflowError):
            pass
        self.refused.append("zoom")
        return []
