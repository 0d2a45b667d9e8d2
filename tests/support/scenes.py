"""Using an exhibit without a browser, through the same messages."""

import json

from raolab.viz.figure.conversation import Conversation


def unpack(answer):
    length = int.from_bytes(answer[:8], "little")
    return json.loads(answer[8 : 8 + length])


def nodes(tree):
    """Every block and layer of an encoded scene."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from nodes(branch)


class Remote:
    def __init__(self, exhibit):
        self.exhibit = exhibit
        self._conversation = Conversation(exhibit)
        self.answer = {"serial": -1}
        self.ask()

    def ask(self, *events):
        self.bytes = self._conversation.answer({"events": events, "holding": self.answer["serial"]})
        self.answer = unpack(self.bytes)
        return self.answer["notice"]

    def send(self, target, action, *value):
        return self.ask(
            {"target": target, "action": action} | ({"value": value[0]} if value else {})
        )

    def all(self, kind):
        return [node for node in nodes(self.answer["scene"]) if node["type"] == kind]

    def find(self, id):
        return next(node for node in nodes(self.answer["scene"]) if node.get("id") == id)

    def choose(self, id, option):
        return self.send(id, "choose", self.find(id)["options"].index(option))
