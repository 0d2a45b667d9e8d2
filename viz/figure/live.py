"""The live canvas: the Panel component that shows an exhibit."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from bokeh.events import Event
from panel.custom import JSComponent

from raolab.assets import ROOT
from raolab.viz.figure.conversation import Conversation
from raolab.viz.figure.exhibit import Exhibit

_LOCAL_IMPORT = re.compile(r'^import \{[^}]*\} from "\./\w+\.js";$', re.MULTILINE)


def _script() -> str:
    """The modules of js/ as one, since Panel takes one. Their top-level names must differ."""
    modules = sorted((Path(__file__).parent / "js").glob("*.js"))
    return "\n".join(_LOCAL_IMPORT.sub("", module.read_text("utf-8")) for module in modules)


class LiveFigure(JSComponent):
    _esm = _script()
    _stylesheets: ClassVar[list[Any]] = [
        (ROOT / "style" / f"{name}.css").read_text("utf-8")
        for name in (
            "layout",
            "arrangements",
            "narrow",
            "blocks",
            "tables",
            "controls",
            "plot",
            "lessons",
        )
    ]

    def __init__(self, exhibit: Exhibit | Callable[[str], Exhibit], **params: Any) -> None:
        """In place of an exhibit, a function may find one from the browser tab's name."""
        super().__init__(**params)  # type: ignore[no-untyped-call]
        self._find = exhibit if callable(exhibit) else lambda _: exhibit
        self._conversation: Conversation | None = None

    @property
    def exhibit(self) -> Exhibit | None:
        return self._conversation.exhibit if self._conversation else None

    def _process_bokeh_event(self, _document: object, event: Event) -> None:
        # Panel's own also keeps count for a busy indicator, which costs a tenth of a frame.
        self._process_event(event)

    def _handle_msg(self, data: Any) -> None:
        if self._conversation is None:
            self._conversation = Conversation(self._find(data["tab"]))
            self._conversation.exhibit.arrive(data["address"])
        self._send_msg(self._conversation.answer(data))
