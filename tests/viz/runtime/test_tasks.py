"""Tasks behave alike on threads and in slices of time."""

import threading
import time

import numpy as np
import pytest

from raolab.core import distance
from raolab.viz.hosts import threads
from raolab.viz.hosts.threads import MAX_RUNNING, ThreadScheduler
from raolab.viz.runtime import tasks
from raolab.viz.runtime.failures import INTERNAL_ERROR
from raolab.viz.runtime.fields import Flag, Integer
from raolab.viz.runtime.state import State
from raolab.viz.runtime.tasks import Run, Runs, Scheduler, Task
from raolab.viz.runtime.view import View, readout
from raolab.viz.scene.blocks import Text
from support.scenes import Remote

started, ended = [], []
FAULTS = {
    -1: lambda: distance((0, 1), (0, -1)),
    -2: lambda: np.ones(2) + np.ones(3),
    -3: lambda: np.linalg.cholesky(-np.eye(2)),
}


def count_to(n):
    started.append(n)
    FAULTS.get(n, int)()
    try:
        for done in range(n):
            time.sleep(0.002)
            yield done / n
            yield [done]
        return [n]
    finally:
        ended.append(n)


class Counting(View):
    name, tab = "test.counting", "Counting"
    n = Integer(3, (-9, 10**6), label="n")
    shown = Flag(True, label="Shown")
    counted = Task("Counting", count_to, "n", keep=1)
    doubled = Task("Doubling", lambda counted: 2 * counted[0], "counted")

    @readout
    def result(self):
        return (
            Text(f"{self.counted.latest} {self.doubled.result}", id="result")
            if self.shown
            else None
        )


@pytest.fixture(params=[Scheduler, ThreadScheduler])
def remote(request):
    started.clear()
    ended.clear()
    return Remote.of(Counting, scheduler=request.param())


def until(condition, meanwhile=lambda: None):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        meanwhile()
        time.sleep(0.005)


def test_a_task_follows_its_inputs_and_a_later_one_waits_for_its_whole_result(remote):
    assert remote.text("result") == "[3] 6"
    remote.patient = False
    remote.send("n", "set", 10**6)
    until(lambda: remote.view.counted.partial, remote.ask)
    assert remote.text("result").endswith("None")
    assert remote.all("Progress")[0]["label"] == "Counting"
    remote.send("n", "set", 3)
    assert remote.text("result") == "[3] 6"
    until(lambda: 10**6 in ended, remote.ask)
    assert started == [3, 10**6]


def test_work_stops_when_no_scene_asks_for_it_and_starts_again(remote):
    remote.patient = False
    remote.send("n", "set", 10**6)
    remote.send("shown", "set", False)
    until(lambda: 10**6 in ended, remote.ask)
    assert not remote.all("Progress")
    remote.send("shown", "set", True)
    until(lambda: started.count(10**6) == 2, remote.ask)
    remote.view.counted.stop()
    remote.wait()
    assert remote.view.counted.result is None


def test_a_refusal_is_shown_and_a_fault_is_logged(remote, caplog):
    remote.send("n", "set", -1)
    assert "above 0" in remote.text("refusal")
    assert not caplog.text
    for n, logged in ((-2, "broadcast"), (-3, "LinAlgError")):
        remote.send("n", "set", n)
        assert remote.text("refusal") == INTERNAL_ERROR
        assert logged in caplog.text


@pytest.mark.parametrize("shown", [True, False])
def test_visitors_share_the_first_and_the_latest_results_only_while_they_are_public(shown):
    class Sharing(State):
        counted = Task("Counting", count_to, "n", public="shown")

    def visit(n):
        page = Sharing()
        page.runs, page.moving, page.n, page.shown = Runs(Scheduler(9)), False, n, shown
        assert page.counted.result == [n]

    started.clear()
    for n in (0, 1, 2, 3, 4, 0, 4, 1):
        visit(n)
    assert started == ([0, 1, 2, 3, 4, 1] if shown else [0, 1, 2, 3, 4, 0, 4, 1])


def test_a_closed_tabs_work_stops(monkeypatch):
    monkeypatch.setattr(tasks, "ABANDONED_SECONDS", 0.1)
    ThreadScheduler().start(run := Run("", count_to, 10**6))
    until(lambda: run.cancelled)


def test_short_work_passes_long_work_and_a_full_queue_refuses(monkeypatch):
    monkeypatch.setattr(threads, "MAX_WAITING", 2)
    scheduler, at_once, most, lock = ThreadScheduler(), [0], [0], threading.Lock()

    def endless():
        while True:
            with lock:
                at_once[0] += 1
                most[0] = max(most[0], at_once[0])
            time.sleep(0.002)
            with lock:
                at_once[0] -= 1
            yield

    long = [Run("", endless) for _ in range(MAX_RUNNING + 2)]
    for run in [*long[:-1], short := Run("", lambda: 7)]:
        scheduler.start(run)
    until(lambda: short.finished)
    for run in (long[-1], refused := Run("", endless)):
        scheduler.start(run)
    assert (short.value, most[0]) == (7, MAX_RUNNING)
    assert "too busy" in str(refused.error)
    for run in long:
        run.cancel()
