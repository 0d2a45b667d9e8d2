import threading
import time

import numpy as np

from raolab.core import distance
from raolab.viz.figure import jobs, turns
from raolab.viz.figure.jobs import INTERNAL_ERROR, Job
from raolab.viz.figure.turns import MOST_RUNNING


def finish(job, key, work):
    while (result := job.want(key, work), job.running)[1]:
        time.sleep(0.005)
    return result


def test_a_newer_wish_stops_the_older_work_and_the_last_result_stays():
    job, started, ended = Job("Working"), threading.Event(), threading.Event()
    assert finish(job, 1, lambda _: "first") == "first"

    def endless(run):
        try:
            while True:
                run.report(0.5)
                started.set()
                time.sleep(0.001)
        finally:
            ended.set()

    assert job.want(2, endless) is None
    assert started.wait(30)
    assert (job.latest, job.progress().share) == ("first", 0.5)
    assert finish(job, 3, lambda _: "third") == "third"
    assert ended.wait(30)
    assert job.progress() is None


def test_a_refusal_is_passed_on_and_a_fault_is_logged(caplog):
    job = Job("Working")
    finish(job, 1, lambda _: distance((0, 1), (0, -1)))
    assert "above 0" in str(job.error)
    assert not caplog.text
    for fault, logged in (
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: np.ones(2) + np.ones(3), "broadcast"),
        (lambda _: np.linalg.cholesky(-np.eye(2)), "LinAlgError"),
    ):
        finish(job, logged, fault)
        assert str(job.error) == INTERNAL_ERROR
        assert logged in caplog.text


def spin(ended):
    def work(run):
        try:
            while True:
                run.report()
                time.sleep(0.002)
        finally:
            ended.set()

    return work


def test_work_that_nobody_asks_after_stops_and_starts_again_when_wanted(monkeypatch):
    monkeypatch.setattr(jobs, "ABANDONED_SECONDS", 0.1)
    job, ended = Job("Working"), threading.Event()
    job.want(1, spin(ended))
    assert ended.wait(30)
    assert finish(job, 1, lambda _: "again") == "again"


def test_a_short_job_passes_long_ones(monkeypatch):
    monkeypatch.setattr(jobs, "ABANDONED_SECONDS", 60)
    endings = [threading.Event() for _ in range(MOST_RUNNING + 1)]
    hogs = [Job("Hogging") for _ in endings]
    for hog, ended in zip(hogs, endings, strict=True):
        hog.want(1, spin(ended))
    assert finish(Job("Quick"), 1, lambda _: "done") == "done"
    assert not any(ended.is_set() for ended in endings)
    for hog in hogs:
        hog.stop()


def test_superseded_work_gives_up_its_place_in_the_queue(monkeypatch):
    monkeypatch.setattr(jobs, "_TURNS", turns.Turns())
    release, job = threading.Event(), Job("Following a slider")
    for _ in range(MOST_RUNNING):
        Job("Hogging").want(1, lambda _: release.wait(60))
    for position in range(5):
        superseded = job._run
        job.want(position, lambda _, position=position: position)
        assert superseded is None or superseded.ended.wait(30)
    release.set()
    assert finish(job, 4, None) == 4


def test_past_the_queues_limit_work_is_refused(monkeypatch):
    monkeypatch.setattr(turns, "MOST_WAITING", -MOST_RUNNING)
    job = Job("Working")
    assert finish(job, 1, lambda _: "done") is None
    assert "too busy" in str(job.error)


def test_a_job_that_is_no_longer_asked_after_leaves_no_spinner(monkeypatch):
    job, ended = Job("Working"), threading.Event()
    job.want(1, spin(ended))
    assert job.progress()
    monkeypatch.setattr(jobs, "ABANDONED_SECONDS", 0.01)
    assert ended.wait(30)
    assert job.progress() is None
