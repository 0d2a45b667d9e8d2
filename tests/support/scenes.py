"""Using a page without a browser, through the same messages."""

import json
import time

from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.workspace import Workspace


def unpack(answer):
    length = int.from_bytes(answer[:8], "little")
    return json.loads(answer[8 : 8 + length])


def plain(span):
    return span if isinstance(span, str) else span["text"]


def nodes(tree, avoid=()):
    """Every block and layer of an encoded scene, outside those with an id in `avoid`."""
    waiting = [tree]
    while waiting:
        branch = waiting.pop()
        if type(branch) is dict:
            if branch.get("id") not in avoid:
                yield branch
                waiting += reversed(branch.values())
        elif type(branch) is list:
            waiting += reversed(branch)


class Remote:
    def __init__(self, session, patient=True):
        self.session, self.page, self.patient = session, session.page, patient
        self.answer, self._events = {"serial": -1}, 0
        self.ask()

    @classmethod
    def of(cls, *views, patient=True, scheduler=None):
        """A page of some views, with a Share menu."""
        scheduler = scheduler or ThreadScheduler()
        remote = cls(Session(Page("plane", scheduler, views), Workspace(scheduler)), patient)
        if patient:
            remote.wait()
        return remote

    @property
    def view(self):
        return self.page.view_at(self.page.view)

    def ask(self, *events):
        events = [event | {"number": self._events + at} for at, event in enumerate(events, 1)]
        self._events += len(events)
        self.bytes = self.session.answer({"events": events, "holding": self.answer["serial"]})
        self.answer = unpack(self.bytes)
        return self.answer["notice"]

    def wait(self):
        """Keep asking, as the browser does, until no work is under way."""
        deadline = time.monotonic() + 120
        while self.all("Progress") and not self.answer["downloads"]:
            assert time.monotonic() < deadline, "a job never ended"
            self._give_threads_time()
            assert self.ask() == ""

    def _give_threads_time(self):
        """Making a scene takes the interpreter from the work, so wait for some of it to end."""
        if self.page and isinstance(self.page.runs.scheduler, ThreadScheduler):
            working = [run for run in self.page.runs._all if run.running]
            for _ in range(100):
                time.sleep(0.002)
                if not (working and all(run.running for run in working)):
                    break

    def upload(self, target, *files):
        """Send pairs of a name and bytes."""
        total, notice = sum(len(content) for _, content in files), ""
        for at, (name, content) in enumerate(files):
            flags = {"opens_drop": at == 0, "opens_file": True, "ends_drop": at == len(files) - 1}
            notice = notice or self.send(
                target, "upload", {"name": name, "bytes": content, "total": total, **flags}
            )
        return notice

    def download(self, button):
        assert self.send(button, "press") == ""
        self.wait()
        ((name, size),) = self.answer["downloads"]
        start = 8 + -(-int.from_bytes(self.bytes[:8], "little") // 8) * 8
        return name, self.bytes[start : start + size]

    def text(self, id=None):
        """The words of one block, or of the whole scene."""
        tree = self.find(id) if id else self.answer["scene"]
        spans = [node["spans"] for node in nodes(tree) if node["type"] == "Text"]
        return "\n".join("".join(map(plain, each)) for each in spans)

    def rows(self, table):
        return [list(map(plain, row)) for row in self.find(table)["rows"]]

    def send(self, target, action, *value):
        event = {"target": target, "action": action} | ({"value": value[0]} if value else {})
        if action == "drag" and "gesture" in value[0]:
            event["gesture"] = value[0]["gesture"]
        notice = self.ask(event)
        if self.patient:
            self.wait()
        return notice

    def all(self, kind):
        return [node for node in nodes(self.answer["scene"]) if node["type"] == kind]

    def find(self, id):
        return next(node for node in nodes(self.answer["scene"]) if node.get("id") == id)

    def choose(self, id, option):
        return self.send(id, "choose", self.find(id)["options"].index(option))
