"""One browser's exchange with an exhibit: events come in, and the next scene goes out."""

import logging
from typing import Any

import numpy as np

from raolab.core.errors import InputError
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.files import Download, Receiver
from raolab.viz.figure.jobs import INTERNAL_ERROR
from raolab.viz.figure.layers import Box, Drag
from raolab.viz.figure.scene import Group, Viewport
from raolab.viz.figure.wire import Packet

logger = logging.getLogger(__name__)

_MOTIONS = ("drag", "seek", "hover", "look")


class Conversation:
    def __init__(self, exhibit: Exhibit) -> None:
        self.exhibit = exhibit
        self._shown = Packet(Group("page", []))
        self._serial = 0
        self._receiver = Receiver()

    def answer(self, request: dict[str, Any]) -> bytes:
        """Every request gets an answer, since the browser sends nothing more until it has one."""
        notice, downloads = "", self.exhibit.downloads
        for event in request["events"]:
            try:
                if isinstance(outcome := self._apply(event), Download):
                    downloads.append(outcome)
            except InputError as refusal:
                notice = str(refusal)
            except Exception as fault:
                notice = _report(fault)
        self.exhibit.in_motion = any(event["action"] in _MOTIONS for event in request["events"])
        known = self._shown.array_names if request["holding"] == self._serial else frozenset()
        self._serial += 1
        try:
            self.exhibit.advance()
            packet = Packet(self.exhibit.scene(), known)
            answer = packet.to_bytes(
                b"".join(download.content for download in downloads),
                downloads=[(download.name, len(download.content)) for download in downloads],
                serial=self._serial,
                notice=notice,
            )
        except Exception as fault:
            # The last good scene stays up, so that its controls can still undo the cause.
            return self._shown.to_bytes(downloads=[], serial=self._serial, notice=_report(fault))
        self._shown = packet
        downloads.clear()
        return answer

    def _apply(self, event: dict[str, Any]) -> object:
        target, action = event["target"], event["action"]
        value: Any = event.get("value")
        if action == "look":
            box, (width, height) = Box(*value["box"]), value["size"]
            self.exhibit.viewports[target] = Viewport(
                value["subject"], box, width, height, value.get("moved", False)
            )
            return None
        # An event can outlive its block, such as a hover over a dot that was just deleted.
        block: Any = self._shown.targets.get(target)
        callback = getattr(block, f"on_{action}", None)
        if action == "upload":
            if callback is None:
                raise InputError("The upload stopped, because the page changed. Try it again.")
            self._receiver.take(block, value)
            return None
        if callback is None:
            return None
        if action == "drag":
            place = np.array(value["place"], float)
            trail = np.array(value.get("trail", [place]), float)
            value = Drag(place, value["gesture"], value.get("item", 0), trail)
        elif action in ("click", "lasso"):
            value = np.array(value, float)
        return callback(value) if "value" in event else callback()


def _report(fault: Exception) -> str:
    logger.error("A figure failed", exc_info=fault)
    return INTERNAL_ERROR
