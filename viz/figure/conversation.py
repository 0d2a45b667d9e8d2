"""One browser's exchange with an exhibit: events come in, and the next scene goes out."""

import logging
from typing import Any

import numpy as np

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.layers import Box, Drag
from raolab.viz.figure.scene import Group, Viewport
from raolab.viz.figure.wire import Packet

logger = logging.getLogger(__name__)


class Conversation:
    def __init__(self, exhibit: Exhibit) -> None:
        self._exhibit = exhibit
        self._shown = Packet(Group("page", []))
        self._serial = 0

    def answer(self, request: dict[str, Any]) -> bytes:
        """Every request gets an answer, since the browser sends nothing more until it has one."""
        notice = ""
        for event in request["events"]:
            try:
                self._apply(event)
            except ValueError as refusal:
                notice = str(refusal)
            except Exception as fault:
                notice = _report(fault)
        known = self._shown.array_names if request["holding"] == self._serial else frozenset()
        self._serial += 1
        try:
            packet = Packet(self._exhibit.scene(), known)
            answer = packet.to_bytes(serial=self._serial, notice=notice)
        except Exception as fault:
            # The last good scene stays up, so that its controls can still undo the cause.
            return self._shown.to_bytes(serial=self._serial, notice=_report(fault))
        self._shown = packet
        return answer

    def _apply(self, event: dict[str, Any]) -> None:
        target, action = event["target"], event["action"]
        value: Any = event.get("value")
        if action == "look":
            box = Box(*value["box"])
            self._exhibit.viewports[target] = Viewport(value["subject"], box, *value["size"])
            return
        # An event can outlive its block, such as a hover over a dot that was just deleted.
        callback = self._shown.callbacks.get((target, action))
        if callback is None:
            return
        if action == "drag":
            callback(Drag(np.array(value["place"], float), value["gesture"], value.get("item", 0)))
        elif action == "click":
            callback(np.array(value, float))
        elif "value" in event:
            callback(value)
        else:
            callback()


def _report(fault: Exception) -> str:
    logger.error("A figure failed", exc_info=fault)
    return "That went wrong inside raolab. The details are in the terminal that started it."
