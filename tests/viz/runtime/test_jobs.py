"""A job tries a user's input before it takes it, on threads and in slices of time."""

from functools import partial

import pytest

from raolab.core.errors import InputError
from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime.fields import Integer
from raolab.viz.runtime.jobs import RefusalError
from raolab.viz.runtime.tasks import Scheduler, Task
from raolab.viz.runtime.view import View, control, readout
from raolab.viz.scene.blocks import Group, Text
from raolab.viz.scene.controls import Button
from support.scenes import Remote

halved = []


def halve(n):
    halved.append(n)
    if n % 2:
        raise InputError(f"{n} is odd.")
    return n // 2


class Quartering(View):
    name, tab = "test.quartering", "Quartering"
    n = Integer(4)
    half = Task("Halving", halve, "n")
    quarter = Task("Halving", halve, "half")

    def take(self, n):
        try:
            half = yield Quartering.half.run(n)
            yield Quartering.quarter.run(half)
        except InputError as error:
            way_out = Button("twice", "Take twice that", partial(self.take, 2 * n))
            raise RefusalError(str(error), way_out) from None
        self.n = n

    def fail(self):
        yield Quartering.half.run(2)
        self.n = 8
        raise KeyError

    @control
    def buttons(self):
        takes = [Button(f"take-{n}", "Take", partial(self.take, n)) for n in (6, 10, 40)]
        return Group("cluster", [*takes, Button("fail", "Fail", self.fail)])

    @readout
    def result(self):
        return Text(str(self.quarter.result), id="result")


@pytest.fixture(params=[Scheduler, ThreadScheduler])
def remote(request):
    remote = Remote.of(Quartering, scheduler=request.param())
    halved.clear()
    return remote


def test_tasks_take_over_all_that_a_job_has_worked_out_and_one_undo_takes_it_back(remote):
    remote.send("take-40", "press")
    assert (remote.text("result"), halved) == ("10", [40, 20])
    remote.send("undo", "press")
    assert remote.text("result") == "1"


def test_a_refusal_changes_nothing_and_its_way_out_works(remote):
    remote.send("take-6", "press")
    assert (remote.text("message"), remote.text("result")) == ("3 is odd.", "1")
    assert not remote.page.history.past
    remote.send("twice", "press")
    assert (remote.page.banner, remote.text("result")) == (None, "3")


@pytest.mark.parametrize(
    ("second", "message", "result"), [(40, "3 is odd.", "10"), (10, "3 is odd. 5 is odd.", "1")]
)
def test_a_job_that_was_already_waiting_hides_no_refusal(remote, second, message, result):
    for n in (6, second):
        remote.session.act(remote.view.take(n))
    remote.ask()
    remote.session.settle()
    remote.ask()
    assert (remote.text("message"), remote.text("result")) == (message, result)
    remote.send("take-40", "press")
    assert remote.page.banner is None


def test_a_job_with_a_fault_changes_nothing_and_holds_up_no_other(remote, caplog):
    remote.patient = False
    remote.send("fail", "press")
    remote.session.settle()
    assert "KeyError" in caplog.text
    assert remote.view.n == 4
    remote.patient = True
    remote.send("take-40", "press")
    assert remote.text("result") == "10"
